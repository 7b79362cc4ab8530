from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kenyon
from encoders.events.array import EVENT, join
from encoders.events.ordering import Orderer

HORIZON_US = 1000
UNIX_US = 1_700_000_000 * 10**6


def at(times_us):
    """Events whose x is their place in the stream."""
    return np.array([(index, 0, t_us, True) for index, t_us in enumerate(times_us)], EVENT)


def ordered(times_us, chunk=10**6):
    dropped = Counter()
    orderer = Orderer(HORIZON_US, dropped, "test")
    events = at(times_us)
    released = [events[:0]]
    for first in range(0, len(events), chunk):
        released += orderer.push(events[first : first + chunk])
    return join(released + orderer.flush()), +dropped


@given(st.lists(st.integers(0, 9), min_size=1, max_size=60), st.integers(1, 20))
def test_disorder_within_the_horizon_is_sorted_stably_however_it_is_chunked(jitters, chunk):
    times_us = [100 * (index + jitter) for index, jitter in enumerate(jitters)]
    events, dropped = ordered(times_us, chunk)
    assert events["x"].tolist() == sorted(range(len(times_us)), key=times_us.__getitem__)
    assert not dropped


@pytest.mark.parametrize("chunk", [1, 7, 100])
@pytest.mark.parametrize(
    ("t_us", "reasons"), [(9019, {}), (9018, {"late": 1}), (50_000, {"stray time": 1}), (UNIX_US, {"stray time": 1})]
)
def test_one_event_out_of_place(t_us, reasons, chunk):
    events, dropped = ordered([*range(10_000, 10_020), t_us, *range(10_020, 10_040)], chunk)
    assert dropped == reasons
    assert (t_us in events["t"]) == (not reasons)
    assert len(events) + dropped.total() == 41


def test_a_pause_is_no_stray_time_but_a_last_event_after_a_long_gap_is():
    assert not ordered([*range(20), *range(599 * 10**6, 599 * 10**6 + 20)])[1]
    assert ordered([*range(20), 601 * 10**6])[1] == {"stray time": 1}


def test_events_from_before_the_clock_was_set_are_dropped():
    events, dropped = ordered([*range(20), *range(UNIX_US, UNIX_US + 30)])
    assert (len(events), dropped) == (30, {"before the clock was set": 20})


@pytest.mark.parametrize(("first_us", "second_us"), [(0, 601 * 10**6), (700 * 10**6, UNIX_US)])
def test_any_other_long_gap_is_refused(first_us, second_us):
    with pytest.raises(kenyon.RecordingError, match=f"has a gap of {(second_us - first_us) // 10**6:,} s"):
        ordered([*range(first_us, first_us + 20), *range(second_us, second_us + 20)])


def test_a_fifth_of_the_events_and_a_thousand_more_may_be_late():
    on_time = [10**6] * 1000
    assert ordered(on_time + [0] * 1500)[1] == {"late": 1500}
    with pytest.raises(kenyon.RecordingError, match="more than 1 ms out of order"):
        ordered(on_time + [0] * 1501)


def test_whole_bins_are_released_a_horizon_later_or_on_a_promise():
    dropped = Counter()
    orderer = Orderer(HORIZON_US, dropped, "test")
    buffer = at(range(0, 1300, 50))
    assert join(orderer.push(buffer))["t"].tolist() == [0, 50, 100, 150]
    buffer["t"] = 0
    assert join(orderer.push(at([]), until_us=450))["t"].tolist() == [200, 250, 300, 350]
    assert orderer.push(at([399])) == []
    assert (orderer.released_us, dropped["late"]) == (400, 1)
