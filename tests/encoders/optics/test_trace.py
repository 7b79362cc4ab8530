"""Views that are rebuilt from the events' polarity."""

import math

import numpy as np
import pytest

from encoders.events.array import EVENT
from encoders.events.denoise import Denoising
from encoders.optics.camera import Camera
from encoders.optics.trace import _brightness
from encoders.optics.views import EventCutter, ViewSettings


def levels(*views):
    """Each view is (OFF, ON) events for each of two pixels. Returns (views, pixels) of log brightness, in events."""
    rows = [
        (x, 0, 10_000 * view, polarity)
        for view, pixels in enumerate(views)
        for x, counts in enumerate(pixels)
        for polarity, count in enumerate(counts)
        for _ in range(count)
    ]
    settings = ViewSettings("events", 2, 1, view_ms=10, polarity=True, denoising=Denoising(0, 0, 0, 0))
    cutter = EventCutter(Camera("forward", size=(2, 1)), settings, "ride")
    return np.log(cutter.feed(np.array(rows, EVENT), time_s=0.01 * len(views)).grids[:, 0, 0]) / 0.2


def test_on_brightens_and_off_darkens():
    balance = math.sqrt(8 / 9)
    assert levels([(0, 1), (1, 0)])[0] == pytest.approx([balance, -balance], abs=1e-5)


def test_the_level_fades_with_the_change_and_not_with_time():
    found = levels([(0, 1), (1, 0)], [(0, 0), (0, 0)], [(0, 0), (0, 1)])
    np.testing.assert_array_equal(found[1], found[0])
    assert found[2, 0] == pytest.approx(found[0, 0] * math.exp(-0.8), abs=1e-5)


def test_a_slight_change_fades_only_a_little():
    trace = np.ones((3, 10, 10), np.float32)
    events = np.zeros((2, 10, 10), np.float32)
    events[1, 0, :5] = 1
    _brightness(events, trace)
    assert trace[2, 5, 5] == pytest.approx(math.exp(-6 * 0.05 * math.sqrt(9 / 10)))


def test_a_pixel_with_unequal_thresholds_is_balanced():
    """Both pixels flicker alike, but the second needs three ON events for each OFF."""
    found = levels(*[[(0, 2), (0, 3)], [(2, 0), (1, 0)]] * 100)
    assert found[-2] + found[-1] == pytest.approx([0, 0], abs=0.15)


@pytest.mark.parametrize("view", [[(0, 4), (0, 1)], [(4, 0), (1, 0)]], ids=["ON", "OFF"])
def test_events_of_one_polarity_give_their_count(view):
    assert np.exp(0.2 * levels(view)[0]) == pytest.approx([4 + 2.5, 1 + 2.5])


def test_a_hot_pixel_does_not_outshine_the_view():
    assert levels([(0, 3000), (1, 0)])[0, 0] == pytest.approx(3 / 0.2)
