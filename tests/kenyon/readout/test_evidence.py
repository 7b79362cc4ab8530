import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from kenyon.readout.evidence import SAMPLE, Weigher
from kenyon.readout.tracking import Weighing

COUNT = 101
NORMAL = norm.ppf((np.arange(COUNT) + 0.5) / COUNT).astype(np.float32)
SETTINGS = Weighing(sharpness=1, conviction=2, neutral=1)


def log_likelihoods(weigher, scores, followed):
    evidence = weigher.weigh(np.float32(scores), np.float32(followed), 0, patience=1000)
    return np.log(evidence.place), np.log(evidence.route)


@given(st.floats(-1, 1), st.floats(0.01, 10))
def test_scores_of_any_level_and_spread_calibrate_themselves(level, spread):
    followed = level + spread * np.array([-2, 0, 3, 30])
    place, route = log_likelihoods(Weigher(COUNT, SETTINGS), level + spread * NORMAL, followed)
    assert place == pytest.approx([0, 0, 3, 10], abs=0.05)
    assert route == pytest.approx(2 * (place - 1), abs=1e-6)


def test_good_matches_do_not_widen_the_spread():
    scores = np.where(NORMAL > 1, 20, NORMAL)
    place, _ = log_likelihoods(Weigher(COUNT, SETTINGS), scores, [3])
    assert place == pytest.approx([3], abs=0.05)


def test_a_view_with_little_news_still_tells_places_apart_but_says_little_of_the_route():
    weigher = Weigher(COUNT, SETTINGS)
    log_likelihoods(weigher, NORMAL, [0])
    place, route = log_likelihoods(weigher, NORMAL + 1e-3 * NORMAL**2, [4])
    assert place == pytest.approx([0.35 * 4], abs=0.02)
    assert abs(route) < 1e-3


def test_a_compartment_that_resembles_everything_must_match_the_better():
    weigher = Weigher(COUNT, SETTINGS)
    rng = np.random.default_rng(0)
    for view in range(200):
        log_likelihoods(weigher, rng.permutation(NORMAL), [2, 0, 2 * (-1) ** view])
    place, route = log_likelihoods(weigher, rng.permutation(NORMAL), [4, 4, 4])
    news = weigher.news.share
    assert place / news == pytest.approx([2, 4, 4], abs=0.2)
    assert route / news / 2 + 1 == pytest.approx([2, 4, 2], abs=0.2)


def test_a_ride_that_has_matched_very_well_must_go_on_doing_so():
    weigher = Weigher(COUNT, SETTINGS)
    for _ in range(100):
        weigher.confirm(10)
    _, route = log_likelihoods(weigher, NORMAL, [2, 4])
    assert route == pytest.approx([2 * (2 - 3), 2 * (4 - 3)], abs=0.1)


def test_a_route_of_one_compartment_goes_by_the_given_spread():
    place, _ = log_likelihoods(Weigher(1, Weighing(sharpness=1, chance=0, spread=0.1)), [0.5], [0.5])
    assert place == pytest.approx([5], abs=0.4)


def test_a_blank_view_speaks_against_the_route_and_for_no_place():
    place, route = log_likelihoods(Weigher(3, SETTINGS), [0, 0, 0], [0, 0, 0])
    assert not place.any()
    assert route == pytest.approx([-2, -2, -2])


def test_the_sample_spans_a_long_route_and_does_not_grow_with_it():
    sample = Weigher(50_000, SETTINGS).sample
    assert (len(sample), sample[0], sample[-1]) == (SAMPLE, 0, 49_999)
