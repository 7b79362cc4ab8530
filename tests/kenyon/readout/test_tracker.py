"""The tracker on made-up scores: noise, and a match at the true compartment."""

import numpy as np
import pytest

from kenyon.readout.layout import layout_of
from kenyon.readout.tracker import Belief, Tracker
from kenyon.readout.tracking import Motion, Weighing

PLACES = 200
MATCH = 0.4
SPREAD = 0.09
ONE_ROUTE = [(np.arange(PLACES), PLACES)]


def scores_of(truth, count=PLACES):
    """A true compartment of None is off the route."""
    scores = np.random.default_rng(0).normal(0, SPREAD, (len(truth), count)).astype(np.float32)
    for view, compartment in enumerate(truth):
        if compartment is not None:
            scores[view, compartment] = MATCH
    return scores


def follow(scores, routes=ONE_ROUTE, asked=None):
    """The belief after each view. How many scores the tracker wanted of each is added to `asked`."""
    tracker = Tracker(layout_of(routes), Weighing(), Motion())
    beliefs = []
    for view in scores:
        if asked is not None:
            asked.append(len(tracker.watch.wanted))
        beliefs.append(tracker.update(view[tracker.watch.wanted]))
    return Belief(*np.transpose(beliefs))


def ride(truth, routes=ONE_ROUTE, asked=None):
    return follow(scores_of(truth, sum(len(starts) for starts, _ in routes)), routes, asked)


def with_stop(scores, at, views):
    """The view `at`, so many times more, with a camera's noise."""
    noise = np.random.default_rng(1).normal(0, SPREAD / 8, (views, scores.shape[1])).astype(np.float32)
    return np.concatenate([scores[: at + 1], scores[at] + noise, scores[at + 1 :]])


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
    scores = scores_of(range(30))
    scores[20, 40] = 1.2 * MATCH
    assert follow(scores).view[20] == pytest.approx(20, abs=0.5)


def test_leaving_the_route_and_being_carried_along_it():
    beliefs = ride([*range(20), *[None] * 15, *range(120, 135)])
    assert beliefs.confidence[19] > 0.9
    assert beliefs.confidence[30:35].max() < 0.5
    assert beliefs.view[-1] == pytest.approx(134, abs=0.5)
    assert beliefs.confidence[-1] > 0.9


def test_views_are_counted_within_their_own_route():
    routes = [(np.arange(0, 100, 2), 100), (np.arange(0, 150, 3), 150)]
    beliefs = ride(50 + np.arange(60) // 3, routes)
    assert beliefs.route[-1] == 1
    assert beliefs.view[-1] == pytest.approx(59, abs=1.5)
    assert beliefs.compartment[-1] == pytest.approx(69.3, abs=0.5)


def test_the_end_of_a_route_holds_a_robot_that_stays_there_and_not_one_that_goes_on():
    staying = follow(with_stop(scores_of(range(180, 200)), 19, 30))
    assert staying.view[-1] == pytest.approx(199, abs=0.5)
    assert staying.confidence[-1] > 0.5
    assert ride([*range(180, 200), None, None]).confidence[-1] < 0.5


def test_a_frame_that_comes_twice_changes_nothing():
    scores = scores_of(range(40))
    np.testing.assert_array_equal(np.array(follow(np.repeat(scores, 2, axis=0)))[:, ::2], follow(scores))


def test_an_hours_stop_keeps_the_place_though_another_matches_a_little_better():
    scores = scores_of(range(60))
    scores[30, 50] = MATCH + 0.1 * SPREAD
    beliefs = follow(with_stop(scores, 30, 36_000))
    assert abs(beliefs.view[35:-29] - 30).max() < 1
    assert beliefs.confidence[35:-29].min() > 0.9
    assert beliefs.view[-1] == pytest.approx(59, abs=0.5)


def test_a_sudden_stop_is_noticed_even_where_the_view_matches_poorly():
    scores = scores_of(range(60))
    scores[30, 20:60] = SPREAD
    assert abs(follow(with_stop(scores, 30, 20)).view[50] - 30) < 5


def test_where_the_taught_ride_lingered_an_unchanging_view_is_no_stop():
    """As in a tunnel: compartment 30 has 40 views."""
    routes = [(np.append(np.arange(31), np.arange(70, 239)), 239)]
    beliefs = follow(with_stop(scores_of(range(60)), 30, 39), routes)
    assert abs(beliefs.view - np.arange(99))[5:].max() < 1.5


def test_a_changing_scene_does_not_cling_to_a_tunnel_that_resembles_it():
    """Compartment 30 has 40 views."""
    assert ride([30] * 30, [(np.append(np.arange(31), np.arange(70, 239)), 239)]).confidence[10:].max() < 0.5


def test_through_a_stretch_with_nothing_to_see_the_place_goes_on():
    scores = scores_of(range(60))
    scores[30:50] = 0
    beliefs = follow(scores)
    assert beliefs.confidence[49] < 0.01
    assert beliefs.view[49] == pytest.approx(49, abs=1)


def test_a_ride_is_expected_at_the_start_of_a_route():
    assert ride([0, 1]).confidence[-1] > 0.9 > ride([100, 101]).confidence[-1]


def test_while_the_place_is_known_only_a_few_compartments_are_read():
    asked = []
    truth = [*range(3000, 3100), *range(15_000, 15_020)]
    beliefs = ride(truth, [(np.arange(20_000), 20_000)], asked)
    assert asked[0] == max(asked[100:]) == 20_000
    assert max(asked[10:100]) <= 256 >= asked[-1]
    assert abs(beliefs.view - truth)[[*range(10, 100), -1]].max() < 0.5


def test_two_poor_views_are_enough_to_look_everywhere_again():
    asked = []
    scores = scores_of(range(500, 530), 1000)
    scores[20:22, 490:560] = 0
    beliefs = follow(scores, [(np.arange(1000), 1000)], asked)
    assert beliefs.confidence[21] > 0.5
    assert asked[21] < asked[22] == 1000 > asked[-1]


@pytest.mark.parametrize(("before", "on_route"), [(2.5, True), (10, False)])
def test_a_modest_match_is_a_mere_likeness_after_very_good_ones(before, on_route):
    scores = scores_of([None] * 120)
    scores[np.arange(120), np.arange(120)] = SPREAD * np.repeat([before, 2], [80, 40])
    assert (follow(scores).confidence[-1] > 0.5) == on_route


def test_a_stretch_that_is_busier_than_when_it_was_taught_keeps_its_pace():
    """Compartments have 2 views, but from 30 to 39 they have 16."""
    spans = np.where(np.arange(PLACES) // 10 == 3, 16, 2)
    truth = np.repeat(np.arange(PLACES), spans)[:240]
    beliefs = ride(truth, [(np.cumsum(spans) - spans, spans.sum())])
    assert abs(beliefs.view - np.arange(240))[10:].max() < 6
    assert beliefs.confidence[10:].min() > 0.5
