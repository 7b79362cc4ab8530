import numpy as np
import pytest

import kenyon
from encoders.events.array import EVENT, as_events, coalesce, make_events, microseconds


@pytest.mark.parametrize(
    ("time", "per_second", "t_us"),
    [
        (3, 1, 3_000_000),
        (3, 10**3, 3000),
        (1_700_000_000_000_001_999, 10**9, 1_700_000_000_000_001),
        (1_700_000_000.000_001, 1, 1_700_000_000_000_001),
        (-1.5, 10**3, -1500),
    ],
)
def test_microseconds(time, per_second, t_us):
    assert microseconds(np.array([time]), per_second, "test").tolist() == [t_us]


@pytest.mark.parametrize("time", [np.nan, 1e13, -1e13])
def test_an_impossible_time_is_refused(time):
    with pytest.raises(kenyon.RecordingError, match="out of range"):
        microseconds(np.array([0, time]), 1, "test")


def test_coordinates_past_16_bits_do_not_wrap_onto_the_sensor():
    events = make_events(
        np.array([65_540, -65_530]), np.uint16([65_535, 7]), np.array([1, 2]), np.array([255, 1]), "test"
    )
    assert events.tolist() == [(32_767, 32_767, 1, False), (-1, 7, 2, True)]


def test_other_fields_become_events():
    array = np.array([(9.0, -1, 2, 1)], [("Timestamp", "f8"), ("polarity", "i1"), ("y", "u2"), ("x", "u2")])
    assert as_events(array).tolist() == [(1, 2, 9, False)]
    with pytest.raises(kenyon.RecordingError, match="numeric fields"):
        as_events(array[["y", "x"]])
    array["Timestamp"] = 9.5
    with pytest.raises(kenyon.RecordingError, match="fractional times"):
        as_events(array)


def test_small_chunks_are_joined_and_none_is_lost():
    events = np.array([(0, 0, t, True) for t in range(9)], EVENT)
    chunks = coalesce(np.split(events, [1, 3, 7]), at_least=3)
    assert [chunk["t"].tolist() for chunk in chunks] == [[0, 1, 2], [3, 4, 5, 6], [7, 8]]
