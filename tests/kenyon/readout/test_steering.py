import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kenyon.readout.steering import PARALLAX_DEG, Aim, refine, steer

HEADINGS_DEG = np.arange(-42.0, 43, 6)


def scan(*peaks_deg):
    """(headings, lobes, 1 compartment), with a parabola for each lobe."""
    return np.float32(1 - ((HEADINGS_DEG[:, None] - peaks_deg) / 40) ** 2)[:, :, None]


def turn(similarity, at=0.0, first=0, last=1, reach=1.0, spread=0.0):
    return steer(similarity, HEADINGS_DEG, Aim(at, reach, first, last), spread)


@given(st.floats(-36, 36))
def test_the_top_of_a_parabola_is_found_between_headings(top_deg):
    scores = -((HEADINGS_DEG - top_deg) ** 2)
    assert refine(scores, HEADINGS_DEG, scores.argmax()) == pytest.approx(top_deg, abs=1e-6)


def test_the_edge_of_the_scan_and_a_flat_scan_are_not_refined():
    assert refine(HEADINGS_DEG.copy(), HEADINGS_DEG, 14) == 42
    assert refine(np.ones(15), HEADINGS_DEG, 5) == -12


def test_lobes_that_agree_give_the_heading_and_no_parallax():
    assert turn(scan(10, 10)) == pytest.approx((10, 0), abs=0.01)
    assert turn(scan(-20)) == pytest.approx((-20, 0), abs=0.01)


def test_half_their_difference_is_the_parallax_up_to_a_limit():
    assert turn(scan(8, 2)) == pytest.approx((5, 3), abs=0.01)
    spikes = np.zeros((15, 2, 1), np.float32)
    spikes[4, 0] = spikes[9, 1] = 1
    assert turn(spikes) == pytest.approx((-3, -PARALLAX_DEG))


def test_only_compartments_of_this_route_near_the_place_are_heard():
    similarity = np.concatenate([scan(-30)] * 4 + [scan(12)] * 6 + [scan(30)] * 2, axis=2)
    assert turn(similarity, 4.0, 4, 10)[0] == pytest.approx(12, abs=0.01)
    assert turn(similarity, 9.0, 4, 10)[0] == pytest.approx(12, abs=0.01)
    assert turn(similarity, 3.5, 0, 12)[0] == pytest.approx(-9, abs=0.5)


def test_with_a_short_reach_the_neighbours_are_hardly_heard():
    similarity = np.concatenate([scan(-30), scan(12), scan(-30)], axis=2)
    assert turn(similarity, 1.0, 0, 3, reach=0.25)[0] == pytest.approx(12, abs=0.1)
    assert turn(similarity, 1.0, 0, 3)[0] < -5


@pytest.mark.parametrize(("far_score", "heading_deg"), [(0.15, 0), (0.4, 42)])
def test_a_wild_turn_must_match_better_than_chance_would(far_score, heading_deg):
    similarity = np.zeros((15, 1, 1), np.float32)
    similarity[7] = 0.1
    similarity[14] = far_score
    assert turn(similarity, spread=0.03)[0] == heading_deg


def test_a_blank_view_goes_straight_on():
    assert turn(np.zeros((15, 2, 3), np.float32), 1.0, 0, 3) == (0, 0)
