import numpy as np
import pytest

from eval.bench import case, inputs, scaling
from eval.bench.formats import Format
from eval.bench.scaling import Finished, run_process
from lava_models.base.errors import ProcessError


def test_a_process_reports_its_own_memory_and_what_it_printed():
    finished = run_process(["-c", "import sys; held = b'x' * 40_000_000; print(*sys.argv[1:], end='')", 1, "two"])
    assert finished.printed == ["1", "two"]
    assert 40 < finished.peak_mb < 70


def test_a_process_that_fails_gives_its_last_line():
    with pytest.raises(ProcessError, match=r"-c 1/0 failed: ZeroDivisionError: division by zero$"):
        run_process(["-c", "1/0"])


@pytest.fixture
def answer(monkeypatch):
    """Has processes answer with these results in turn, and returns the list of their arguments."""
    monkeypatch.setattr(inputs, "frames", np.zeros)

    def install(*results):
        calls = []

        def run(arguments):
            calls.append(list(arguments))
            return results[(len(calls) - 1) % len(results)]

        monkeypatch.setattr(scaling, "run_process", run)
        return calls

    return install


def test_a_reader_is_timed_at_two_sizes_unless_its_writer_is_missing(answer, monkeypatch, tmp_path):
    counts = []

    def write(count, path):
        counts.append(count)
        path.touch()

    monkeypatch.setattr(scaling, "FORMATS", {"mine": Format(".a", write), "other": Format(".b", write, needs="absent")})
    answer(Finished(99, 50, ["2"]), Finished(99, 60, ["16"]))
    (row,) = scaling.readers(tmp_path, scale=0.002)
    assert counts == [2000, 20_000]
    assert row == {
        "format": "mine",
        "size": "2,000 events",
        "s": 2,
        "MB": 50,
        "10x s": 16,
        "10x MB": 60,
        "growth": 8,
        "per second at 10x": 1250,
    }


def test_each_model_is_timed_on_its_back_ends_at_a_size_that_suits_them(answer, tmp_path):
    calls = answer(Finished(99, 50, ["1", "2"]), Finished(99, 60, ["4", "8"]))
    rows = {(row["model"], row["back end"]): row for row in scaling.models(tmp_path, scale=1)}
    assert [backend for model, backend in rows if model == "longrange"] == ["lava", "direct", "stock", "reference"]
    for model, backend, size in [
        ("longrange", "reference", "200 views"),
        ("longrange", "stock", "2 views, no scan"),
        ("opponent", "lava", "200 views"),
        ("matcher", "reference", "200 views"),
        ("ardin", "direct", "30 views"),
        ("ardin", "reference", "2 views, no scan"),
        ("zhu", "reference", "2 views, no scan"),
        ("perfect", "reference", "30 views"),
    ]:
        assert rows[model, backend]["size"] == size
        scan = "no-scan" if "no scan" in size else "scan"
        assert [call[-1] for call in calls if call[-3:-1] == [model, backend]] == [scan, scan]
    row = rows["longrange", "lava"]
    assert [row[column] for column in ("s", "10x s", "10x learn s", "10x recall s")] == [3, 12, 4, 8]


def test_without_lava_its_back_ends_are_left_out(answer, monkeypatch, tmp_path):
    answer(Finished(1, 1, ["1", "1"]))
    monkeypatch.setattr(scaling, "lava_installed", lambda: False)
    assert {row["back end"] for row in scaling.models(tmp_path, 1)} == {"direct", "reference"}


def test_each_command_is_timed_on_a_short_and_a_long_ride(answer, tmp_path):
    calls = answer(Finished(2, 50, []), Finished(6, 60, []))
    rows = scaling.commands(tmp_path, scale=0.5)
    assert calls[0] == ["-m", "kenyon_cli", "simulate", "--length-m", 50, "-o", tmp_path / "50-ride.bag"]
    assert calls[13][2:] == ["loihi", "plan", tmp_path / "500-route.h5", tmp_path / "500-ride.bag"]
    assert (rows[0]["size"], rows[0]["growth"]) == ("50 m", 3)
    assert rows[-2:] == [{"command": "--help", "s": 2, "MB": 50}, {"command": "demo", "s": 6, "MB": 60}]


def test_stock_teaches_only_the_models_that_it_can():
    teachers = {name: case.backend_for_teaching(name, "stock") for name in ("longrange", "ardin-lif", "zhu")}
    assert teachers == {"longrange": "stock", "ardin-lif": "direct", "zhu": "direct"}
    assert case.backend_for_teaching("zhu", "lava") == "lava"


def test_a_case_prints_its_times(frames, tmp_path, capsys):
    np.save(tmp_path / "frames.npy", frames[:10])
    case.main(["read", str(tmp_path / "frames.npy")])
    case.main(["model", str(tmp_path / "frames.npy"), "longrange", "direct", "no-scan"])
    assert [len(line.split()) for line in capsys.readouterr().out.splitlines()] == [1, 2]
