import numpy as np
import pytest

import kenyon
from encoders.events.array import CHUNK_EVENTS, EVENT, join
from encoders.readers import open_recording


@pytest.mark.parametrize(
    ("last", "size"),
    [((230, 170), (240, 180)), ((239, 179), (240, 180)), ((99, 49), (100, 50)), ((240, 179), (241, 180))],
)
def test_the_likely_size_is_a_common_sensor_that_the_events_nearly_fill(last, size):
    assert open_recording(np.array([(0, 0, 1, 1), (*last, 2, 0)], EVENT)).likely_size() == size


def test_a_long_table_gives_each_event_once_after_its_size_was_guessed():
    table = np.ones((CHUNK_EVENTS + 5, 4), np.int32)
    table[:, 0] = np.arange(len(table))
    recording = open_recording(table, columns="txyp", time_unit="us")
    recording.likely_size()
    np.testing.assert_array_equal(join(list(recording.events()))["t"], table[:, 0])


def test_a_stated_unit_overrides_microseconds(few, read):
    few["t"] = np.arange(len(few))
    assert read(few, time_unit="ms")["t"][:3].tolist() == [0, 1000, 2000]


def test_an_archive_gives_its_only_array_or_its_events(tmp_path, few, read):
    np.savez(tmp_path / "one.npz", ride=few)
    np.savez(tmp_path / "two.npz", labels=[1], events=few)
    np.savez(tmp_path / "none.npz", labels=[1], ride=few)
    np.testing.assert_array_equal(read(tmp_path / "one.npz"), few)
    np.testing.assert_array_equal(read(tmp_path / "two.npz"), few)
    with pytest.raises(kenyon.RecordingError, match="holds labels, ride"):
        read(tmp_path / "none.npz")


@pytest.mark.parametrize(
    ("source", "message"),
    [([], "is empty"), ([1, 2], "of shape"), ([[1], [1, 2]], "as an array"), ([list("abcd")], "lists of numbers")],
)
def test_other_arrays_are_refused(source, message):
    with pytest.raises(kenyon.RecordingError, match=message):
        open_recording(source)


@pytest.mark.parametrize("dtype", [EVENT, [(field, "i4") for field in "xytp"]])
def test_progress_through_events(dtype):
    recording = open_recording(np.zeros(2 * CHUNK_EVENTS, dtype))
    assert [recording.done for _ in recording.events()] == [0, 0.5]


def test_progress_through_frames():
    recording = open_recording(np.zeros((4, 2, 2)))
    assert [recording.done for _ in recording.frames()] == [0, 0.25, 0.5, 0.75]
