"""Oriented edges, on pictures whose maps are known. `test_lobe` sets them against the float reference."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from encoders.spiking.edges import Edges
from encoders.spiking.maps import Grid
from kenyon.reference.edges import FloatEdges

Y, X = np.mgrid[:24, :24]


def maps(picture, wraps=False, **settings):
    """(channels, 6, 6)"""
    return Edges(**settings).start(Grid(6, 6, wraps))(np.float32(picture)[None])[0]


@pytest.mark.parametrize(("bright", "orientation"), [(X >= 12, 0), (X + Y >= 24, 1), (Y >= 12, 2), (Y >= X, 3)])
def test_an_edge_drives_its_own_orientation_most(bright, orientation):
    found = maps(1 + 4 * bright)
    assert np.ptp(found, axis=(1, 2)).argmax() == orientation
    assert found[orientation, 3, 3] > 0 > found[orientation].min()


def test_an_edge_is_the_same_whichever_side_is_brighter_and_only_signed_maps_tell():
    day = maps(np.where(X < 12, 1, 5), signed=0.5)
    night = maps(np.where(X < 12, 5, 1), signed=0.5)
    np.testing.assert_allclose(day[:4], night[:4], atol=1e-3)
    np.testing.assert_allclose(day[4:], -night[4:], atol=1e-3)
    assert day[4, 3, 3] > 0.1


def test_a_faint_edge_counts_as_much_as_a_strong_one_in_another_view():
    np.testing.assert_allclose(maps(100 + (X >= 12)), maps(1 + 9 * (X >= 12)), atol=0.01)


def test_the_surround_takes_out_the_horizon():
    assert abs(maps(1 + (Y >= 12), surround=2)).max() < 1e-3 < maps(1 + (Y >= 12)).max()


def test_in_a_full_panorama_the_two_ends_meet():
    picture = np.random.default_rng(0).random((24, 24))
    turned = maps(np.roll(picture, 8, axis=1), wraps=True, surround=2)
    np.testing.assert_allclose(turned, np.roll(maps(picture, wraps=True, surround=2), 2, axis=2), atol=1e-5)


def test_rows_count_for_more_from_the_sky_down_to_the_horizon():
    picture = 1 + (X >= 12)
    weights = maps(picture, sky=0.1)[0, :, 3] / maps(picture)[0, :, 3]
    assert weights == pytest.approx([0.2, 0.4, 0.6, 0.8, 1, 1], abs=1e-4)


@pytest.mark.parametrize("level", [0, 255, 1e-9, 0.1])
def test_an_even_view_is_blank(level):
    assert not maps(np.full((24, 24), level), signed=0.5).any()


@given(st.integers(0, 1000), st.floats(0.001, 0.5), st.sampled_from([1e-6, 1, 65535]))
def test_flat_and_saturated_regions_agree_with_the_reference(seed, lit_share, white):
    """Event counts are mostly 0, and a sky is often clipped: gradients there are exactly 0."""
    picture = white * (np.random.default_rng(seed).random((24, 24)) < lit_share)
    expected = FloatEdges(Edges(signed=0.5), 6, 6, wraps=False)(picture[None])[0]
    np.testing.assert_allclose(maps(picture, signed=0.5), expected, atol=0.01)
