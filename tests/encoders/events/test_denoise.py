from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kenyon
from encoders.events.array import EVENT
from encoders.events.denoise import KEPT, REASONS, Denoiser, Denoising

OFF = {"background_ms": 0, "refractory_ms": 0, "hot_ratio": 0, "flash_ratio": 0}


def verdicts(rows, **settings):
    events = np.sort(np.array(rows, EVENT), order="t")
    denoiser = Denoiser(Denoising(**settings), np.ones((50, 50), bool), Counter(), "test")
    return Counter(REASONS[verdict] for verdict in denoiser.judge(events)), denoiser


def test_each_filter_drops_its_own_kind_and_says_so():
    edge = [(x, y, 5000 * x + y, 1) for x in range(20) for y in (10, 11)]
    assert verdicts(edge)[0] == {"kept": 39, "background": 1}
    assert verdicts([*edge, (40, 40, 50_000, 1)])[0]["background"] == 2
    assert verdicts([*edge, (5, 11, 25_100, 1)])[0]["refractory"] == 1
    assert verdicts(edge + [(x, y, 62_010, 1) for x in range(30, 45) for y in range(30, 45)])[0]["flash"] == 225


def test_a_pair_of_hot_pixels_is_masked_for_good():
    hot = [(x, 30, t + x, 1) for x in (30, 31) for t in [*range(0, 10**6, 2000), 10**8]]
    counts, denoiser = verdicts(hot)
    assert denoiser.hot_pixels.tolist() == [[30, 30], [31, 30]]
    assert counts["hot pixel"] == 2 * 376


def test_a_fast_sensor_is_not_taken_for_a_flash(events):
    fast = events.copy()
    fast["t"] = (events["t"] - events["t"][0]) // 100
    denoiser = Denoiser(Denoising(0, 0, 0), np.ones((180, 240), bool), Counter(), "test")
    assert np.mean(denoiser.judge(fast) == KEPT) > 0.99


@given(
    st.lists(
        st.tuples(st.integers(0, 4), st.integers(0, 3), st.integers(0, 30), st.booleans()), min_size=1, max_size=40
    )
)
def test_background_and_refractory_filters_are_as_their_settings_say(rows):
    rows = sorted(((x, y, 100 * step, on) for x, y, step, on in rows), key=lambda row: row[2])
    last_us = {}
    expected = []
    for x, y, t_us, _ in rows:
        if t_us - last_us.get((x, y), -np.inf) < 300:
            expected.append("refractory")
            continue
        around_us = [then_us for (u, v), then_us in last_us.items() if max(abs(u - x), abs(v - y)) == 1]
        expected.append("kept" if any(t_us - then_us <= 500 for then_us in around_us) else "background")
        last_us[x, y] = t_us
    dropped = Counter()
    denoiser = Denoiser(Denoising(0.5, 0.3, 0, 0), np.ones((4, 5), bool), dropped, "test")
    assert [REASONS[verdict] for verdict in denoiser.judge(np.array(rows, EVENT))] == expected
    assert +dropped == Counter(reason for reason in expected if reason != "kept")


@pytest.mark.parametrize(("dx", "dy"), [(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)])
def test_each_neighbour_vouches_for_an_event(dx, dy):
    assert verdicts([(5 + dx, 5 + dy, 0, 1), (5, 5, 30_000, 1)])[0] == {"background": 1, "kept": 1}


@pytest.mark.parametrize(("on", "off", "flash"), [(41, 0, 41), (0, 41, 41), (40, 0, 0), (86, 14, 100), (84, 16, 0)])
def test_a_flash_is_far_fuller_than_usual_and_of_one_polarity(on, off, flash):
    """The usual bin has 2 events, so a flash has more than 20 + 10 * 2."""
    rows = [(0, 0, 0, 1)] * 2 + [(0, 0, 100, 1)] * on + [(0, 0, 199, 0)] * off
    assert verdicts(rows, **OFF | {"flash_ratio": 10})[0]["flash"] == flash


@pytest.mark.parametrize(("count", "flash"), [(41, 41), (39, 0)])
def test_the_usual_bin_follows_the_rate_slowly(count, flash):
    """After a bin of 1 and one of 251, the usual one has 1 + 250 / 256."""
    rows = [(0, 0, 0, 1)] + [(0, 0, 100, k % 2) for k in range(251)] + [(0, 0, 200, 1)] * count
    assert verdicts(rows, **OFF | {"flash_ratio": 10})[0]["flash"] == flash


@pytest.mark.parametrize(
    ("fired", "neighbours", "checked_s", "hot"),
    [
        (31, 0, 1, True),
        (30, 0, 1, False),
        (41, 0, 2, True),
        (39, 0, 2, False),
        (40, 1, 1, True),
        (40, 2, 1, False),
        (99, 0, 0.2, False),
    ],
)
def test_a_hot_pixel_is_fast_and_has_at_most_one_busy_neighbour(fired, neighbours, checked_s, hot):
    start_us = 10**9
    rows = [(7, 9, start_us, 1)] * fired + [(6 + k, 8, start_us, 1) for k in range(neighbours)]
    _, denoiser = verdicts([*rows, (0, 0, start_us + round(checked_s * 1e6), 1)], **OFF | {"hot_ratio": 10})
    assert denoiser.hot_pixels.tolist() == ([[7, 9]] if hot else [])


def test_events_off_the_mask_or_the_sensor():
    denoiser = Denoiser(Denoising(**OFF), np.array([[True, False, True]]), Counter(), "test")
    events = np.array([(2, 0, 0, 1), (1, 0, 0, 1), (3, 0, 0, 1), (0, 1, 0, 1), (-1, 0, 0, 1), (0, -1, 0, 1)], EVENT)
    assert [REASONS[verdict] for verdict in denoiser.judge(events)] == [
        "kept",
        "off the ring",
        *["outside the sensor"] * 4,
    ]
    denoiser.judge(np.repeat(events[2:3], 16))
    with pytest.raises(kenyon.RecordingError, match="up to x = 3, y = 0, on a sensor of 3 x 1"):
        denoiser.judge(events[2:3])
