import re
import subprocess
import sys
from pathlib import Path

import pytest

import kenyon
from kenyon_cli.main import app


@pytest.fixture
def passed_on(monkeypatch):
    """Runs `kenyon eval`, and returns the options that it gives to `evaluate`."""
    calls = []

    def evaluate(protocol, out, progress, **options):
        calls.append(options)
        return {"headline": {}}

    def run(line):
        app(["eval", *line.split(), "--out", "out"], standalone_mode=False)
        return calls.pop()

    monkeypatch.setattr("eval.harness.evaluate", evaluate)
    return run


def test_flags_become_keywords_wherever_they_stand(passed_on):
    assert passed_on("--model a,b --seed 0 places --model c --set rows=4 --length-m 30") == {
        "models": ["a", "b", "c"],
        "seed": 0,
        "settings": {"rows": 4},
        "length_m": 30,
    }
    assert passed_on("corridor") == {}


def test_the_offset_is_the_videos_in_capacity_and_otherwise_the_rides(passed_on):
    ride = "--teach a --camera forward --offset 1.5 --start 2"
    assert passed_on(f"places {ride}")["reading"] == {"start_s": 2, "offset_s": 1.5}
    options = passed_on(f"capacity {ride} --video v --other b --other c --other-video w")
    assert (options["reading"], options["offset_s"]) == ({"start_s": 2}, 1.5)
    assert (options["others"], options["other_videos"]) == ([Path("b"), Path("c")], [Path("w")])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("follow --teach a.bag", "^--teach is not an option of follow; follow takes --data, .*--routes"),
        ("follow --end 3", "^--end is not an option of follow;"),
        ("--seeds 2 corridor", r"; corridor takes --data, --seed, --profile, --test-texture\.$"),
        ("places --profile oheo-gulch", "^--profile is not an option of places;.* --frame-step"),
        ("places --start 2", "^--start has no effect without --teach;"),
        ("capacity --teach a --camera forward --offset 1", "^--offset has no effect without --video;"),
        ("capacity --other a", "^--other has no effect without --teach;"),
        ("places --model matcher --set kc_count=64", "^--set has no effect .* 'kc_count'"),
        ("places --scheduler here", "^--scheduler is not an option of places;"),
        ("sweep grid.toml --seed 0", r"^--seed is not an option of sweep.*; sweep takes --scheduler\.$"),
        ("sweep grid.toml --topic left", "^--topic is not an option of sweep"),
        ("sweep", "TOML file goes with"),
        ("places grid.toml", "TOML file goes with"),
        ("plaices", "no protocol 'plaices'"),
        ("", "name a protocol"),
    ],
)
def test_a_refusal_names_the_flag(line, message, tmp_path):
    with pytest.raises(kenyon.SettingError, match=message):
        app(["eval", *line.split(), "--out", str(tmp_path)], standalone_mode=False)


def test_help_lists_the_protocols_or_the_flags_of_one(capsys):
    def help_of(*words):
        app(["eval", *words], standalone_mode=False)
        return capsys.readouterr().out

    corridor = help_of("corridor", "--help")
    flags = set(re.findall(r"--[a-z-]+", corridor))
    assert flags == {"--out", "--help", "--seed", "--data", "--profile", "--test-texture"}
    assert "Not with --test-texture: --data." in corridor
    assert help_of("--help", "corridor") == corridor
    assert "Only with --video: --other-video, --offset." in help_of("capacity", "--help")
    assert "--scheduler" in help_of("sweep", "--help")
    assert re.search(r"seville +Ardin's protocol.*--cpu-watts", help_of("--help"), re.DOTALL)


def test_help_loads_no_numpy():
    command = [sys.executable, "-X", "importtime", "-m", "kenyon_cli", "eval", "places", "--help"]
    assert "numpy" not in subprocess.run(command, capture_output=True, text=True, check=True).stderr
