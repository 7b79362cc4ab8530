from types import SimpleNamespace

import numpy as np
import pytest

import kenyon
from encoders.events.array import EVENT, join
from eval.bench import formats, inputs
from eval.sim.recording import EPOCH_US


@pytest.fixture(autouse=True)
def tiny_laps(monkeypatch):
    events = np.zeros(3, EVENT)
    events["t"] = EPOCH_US + np.array([0, 50, 990])
    events["x"] = [5, 239, 7]
    events["y"] = [179, 1, 2]
    events["p"] = [1, 0, 1]
    frames = np.zeros((2, 24, 180), np.uint8)
    frames[0, :, 0] = frames[1, :, 1] = 255
    monkeypatch.setattr(inputs, "_lap_of_events", lambda: events)
    monkeypatch.setattr(inputs, "_lap_of_frames", lambda: frames)


def test_each_lap_of_frames_is_turned_further():
    assert inputs.frames(5)[:, 0].argmax(axis=1).tolist() == [0, 1, 37, 38, 74]


def test_events_are_sped_up_and_repeated_up_to_the_count():
    events = join(list(inputs.LongRide(7).events()))
    assert (events["t"] - EPOCH_US).tolist() == [0, 5, 99, 100, 105, 199, 200]
    assert events["x"].tolist() == [5, 239, 7, 5, 239, 7, 5]


def test_best_time_is_the_shortest(monkeypatch):
    clock = iter([0, 5, 10, 12, 20, 23])
    monkeypatch.setattr(inputs, "time", SimpleNamespace(perf_counter=lambda: next(clock)))
    assert inputs.best_time(lambda: None) == 2


@pytest.mark.parametrize("name", [name for name, each in formats.FORMATS.items() if each.unit == "events"])
def test_each_format_reads_back_as_the_ride(name, tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "MESSAGE_EVENTS", 2)
    file_format = formats.FORMATS[name]
    if file_format.needs:
        pytest.importorskip(file_format.needs)
    path = tmp_path / f"ride{file_format.suffix}"
    file_format.write(7, path)
    assert list(tmp_path.iterdir()) == [path]
    read = join(list(kenyon.read_events(path)))
    written = join(list(inputs.LongRide(7).events()))
    assert read[["x", "y", "p"]].tolist() == written[["x", "y", "p"]].tolist()
    np.testing.assert_array_equal(np.diff(read["t"]), np.diff(written["t"]))
