"""The tracker on made-up scores: noise, and a match at the true compartment."""

import numpy as np
import pytest

from kenyon.readout.tracker import Belief, Tracker, Tracking

PLACES = 200
MATCH = 0.4
ONE_ROUTE = [(np.arange(PLACES), PLACES)]


def ride(truth, routes=ONE_ROUTE, alias=None):
    """The belief after each view. A true compartment of None is off the route."""
    tracker = Tracker(routes, Tracking())
    rng = np.random.default_rng(0)
    beliefs = []
    for view, compartment in enumerate(truth):
        scores = rng.normal(0, 0.09, sum(len(starts) for starts, _ in routes)).astype(np.float32)
        if compartment is not None:
            scores[compartment] = MATCH
        if alias and view in alias:
            scores[alias[view]] = 1.2 * MATCH
        beliefs.append(tracker.update(scores))
    return Belief(*np.transpose(beliefs))


@pytest.mark.parametrize("speed", [0.5, 1, 2, 3])
def test_a_ride_is_followed_at_any_speed(speed):
    truth = (20 + speed * np.arange(50)).astype(int)
    beliefs = ride(truth)
    assert np.abs(beliefs.view[8:] - truth[8:]).max() < 1
    assert beliefs.confidence[8:].min() > 0.9


def test_noise_and_a_ride_backwards_are_not_the_route():
    assert ride([None] * 100).confidence.max() < 0.5
    assert ride(range(150, 50, -4)).confidence.max() < 0.5


def test_one_better_match_elsewhere_does_not_move_the_place():
    assert ride(range(30), alias={20: 150}).view[20] == pytest.approx(20, abs=0.5)


def test_leaving_the_route_and_being_carried_along_it():
    beliefs = ride([*range(20), *[None] * 15, *range(120, 135)])
    assert beliefs.confidence[19] > 0.9
    assert beliefs.confidence[28:35].max() < 0.5
    assert beliefs.view[-1] == pytest.approx(134, abs=0.5)
    assert beliefs.confidence[-1] > 0.9


def test_views_are_counted_within_their_own_route():
    routes = [(np.arange(0, 100, 2), 100), (np.arange(0, 150, 3), 150)]
    beliefs = ride(50 + np.arange(60) // 3, routes)
    assert beliefs.route[-1] == 1
    assert beliefs.view[-1] == pytest.approx(59, abs=1.5)
    assert beliefs.compartment[-1] == pytest.approx(69.3, abs=0.5)


def test_the_end_of_a_route_holds_a_robot_that_stays_there():
    assert ride([*range(180, 200), *[199] * 10]).view[-1] == pytest.approx(199, abs=0.5)
