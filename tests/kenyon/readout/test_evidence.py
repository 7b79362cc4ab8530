import math

import numpy as np
import pytest

from kenyon.readout.evidence import LEAST_NEWS, place_odds, route_evidence, standardise


def floats(*values):
    return np.array(values, np.float32)


def test_without_a_prior_scores_are_standardised_by_their_own_mean_and_deviation():
    z, news = standardise(floats(1, 2, 3, 6), floats(0, 0, 0, 0), 0.0, 1.0, 0.0)
    assert z == pytest.approx(np.array([-2, -1, 0, 3]) / math.sqrt(14 / 4), abs=1e-6)
    assert news == 1


def test_a_large_prior_sets_the_mean_and_the_spread():
    z, _ = standardise(floats(0.1, 0.5), floats(0, 0), 0.1, 0.2, 1e6)
    assert z == pytest.approx([0, 2], abs=1e-3)


@pytest.mark.parametrize(
    ("before", "news"), [((1, -1, 0, 0), 0), ((0, 0, 1, -1), 1), ((-1, 1, 0, 0), 1), ((1, 0, -1, 0), 0.5)]
)
def test_news_is_one_minus_the_correlation_with_the_last_view(before, news):
    assert standardise(floats(1, -1, 0, 0), floats(*before), 0.0, 1.0, 0.0)[1] == pytest.approx(news, abs=1e-6)


def test_a_places_odds_grow_with_its_clipped_score_and_with_the_news():
    z = floats(-3, 1.5, 2.5, 9)
    assert np.log(place_odds(z, 1.0, 2.0, 1.5)) == pytest.approx([-5, 0, 2, 7], abs=1e-4)
    assert np.log(place_odds(z, 0.0, 2.0, 1.5)) == pytest.approx(LEAST_NEWS * np.array([-5, 0, 2, 7]), abs=1e-4)


def evidence(z, habit, expected, likeness=0.0):
    return route_evidence(z, 1.0, habit, expected, 2.0, 1.0, 0.5, 2.0, likeness, 0.0)


def test_only_the_expected_place_speaks_for_the_route():
    z = floats(3, 0, 0)
    assert evidence(z, floats(0, 0, 0), floats(1, 0, 0)) == pytest.approx(2 * (3 - 1))
    assert evidence(z, floats(0, 0, 0), floats(0, 1, 0)) == pytest.approx(2 * (0 - 1))


def test_a_place_that_keeps_matching_soon_stops_raising_the_confidence():
    habit = floats(0, 0, 0)
    gains = [evidence(floats(3, 0, 0), habit, floats(1, 0, 0)) for _ in range(4)]
    assert gains == pytest.approx([4, 2, 0.5, 0], abs=1e-5)


def test_a_view_that_resembles_the_whole_stretch_counts_for_less():
    assert evidence(floats(3, 3, 3), floats(0, 0, 0), floats(1, 0, 0), likeness=0.5) == pytest.approx(2 * (1.5 - 1))
