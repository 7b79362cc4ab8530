"""The published models' preprocessing: by hand, for the product and the float reference, and one against the other."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from encoders.spiking.pixels import Pixels
from kenyon import SettingError
from kenyon.reference.front_end import float_features, float_input


def pixels_of(rows, columns, preprocessing="plain", **settings):
    whole = {"window": columns, "width": columns, "height": rows}
    return Pixels(rows=rows, columns=columns, preprocessing=preprocessing, **whole | settings)


@pytest.fixture(params=["product", "reference"])
def prepared(request):
    """From a (rows, columns) image to the (height, width) one that a model gets."""

    def prepare(image, preprocessing, **settings):
        image = np.array(image, np.float32)
        pixels = pixels_of(*image.shape, preprocessing, **settings)
        encode = pixels.start(False).features if request.param == "product" else float_features(pixels, False)
        return encode(image[None, None]).reshape(pixels.height, pixels.width)

    return prepare


def test_plain_takes_means_by_area_of_the_brightest_pixel_s_share(prepared):
    found = prepared([[10, 4, 1], [2, 0, 7]], "plain", width=2, height=1)
    np.testing.assert_allclose(found, [[(6 + 2 / 2) / 15, (2 / 2 + 4) / 15]], rtol=1e-6)


def test_only_the_middle_window_counts(prepared):
    np.testing.assert_allclose(prepared([[99, 1, 4, 99]], "plain", window=2, width=2), [[0.25, 1]])


def test_negative_light_is_lifted_to_zero(prepared):
    np.testing.assert_allclose(prepared([[-1, 0, 3]], "plain"), [[0, 0.25, 1]])


def test_the_norm_is_the_image_s_length_unless_it_is_black(prepared):
    np.testing.assert_allclose(prepared([[3, 4]], "plain", norm=10), [[6, 8]], rtol=1e-6)
    assert prepared([[0, 0]], "plain", norm=10).tolist() == [[0, 0]]


def test_global_equalisation_ranks_pixels_before_they_are_resized(prepared):
    image = [[5, 200, 5, 6, 255, 6]]
    np.testing.assert_allclose(prepared(image, "thesis"), [[0, 0.75, 0, 0.5, 1, 0.5]])
    np.testing.assert_allclose(prepared(image, "thesis", width=3), [[0.375, 0.25, 0.75]])
    assert not prepared([[7, 7]], "thesis").any()


def test_adaptive_equalisation_inverts_and_ranks_within_a_tile(prepared):
    """In tiles of 2 x 2 that are all alike, blending changes nothing."""
    found = prepared(np.tile([[255, 10], [200, 201]], (8, 8)), "ardin")
    np.testing.assert_allclose(found, np.tile([[0.25, 1], [0.75, 0.5]], (8, 8)))


def test_adaptive_equalisation_clips_an_even_tile(prepared):
    """Of four pixels of the level 100, one stays, and three are dealt to the levels 0, 85 and 170."""
    image = np.full((16, 16), 255 - 100)
    image[0, 0] = 255
    assert prepared(image, "ardin")[8, 8] == 0.75


def test_adaptive_equalisation_blends_neighbouring_tiles(prepared):
    """The left tiles are brighter than any pixel on the right. A tile's centre is at its second column."""
    image = np.hstack([np.tile([[255, 254], [253, 252]], (8, 4)), np.tile([[40, 30], [20, 10]], (8, 4))])
    expected_across = [0.25, 0.5, (0.25 + 1) / 2, 0.5, 0.25]
    np.testing.assert_allclose(prepared(image, "ardin")[4, 6:11], expected_across)
    np.testing.assert_allclose(prepared(image.T, "ardin")[6:11, 4], expected_across)


def test_pixels_are_held_as_graded_spikes_for_the_driven_steps():
    pixels = pixels_of(1, 3, steps=3, driven_steps=2, spike_unit=0.25)
    values = np.array([0.1, 0.65, 1e5], np.float32)
    assert pixels.spikes(values).tolist() == [[[0, 3, 32_767], [0, 3, 32_767], [0, 0, 0]]]
    np.testing.assert_allclose(float_input(pixels, values), [[[0.4, 2.6, 4e5], [0.4, 2.6, 4e5], [0, 0, 0]]], 1e-6)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"window": 5}, "window must be from 1 to 4"),
        ({"width": 1, "height": 1}, "width x height must be from 2 to 16,384"),
        ({"width": 129, "height": 128}, "width x height"),
    ],
)
def test_settings_that_do_not_fit_are_refused(settings, message):
    with pytest.raises(SettingError, match=message):
        pixels_of(2, 4, **settings)


@given(st.integers(1, 90), st.integers(2, 180), st.sampled_from([3, 30, 256]), st.integers(0, 1000))
def test_adaptive_equalisation_agrees_with_the_float_reference_at_any_size(rows, columns, greys, seed):
    """Whole grey levels that are not resized, so that no pixel lies between two bins."""
    image = 255 - np.random.default_rng(seed).integers(0, greys, (1, 1, rows, columns)).astype(np.float32)
    image[..., 0, 0] = 255
    pixels = pixels_of(rows, columns, "ardin")
    np.testing.assert_allclose(pixels.start(False).features(image), float_features(pixels, False)(image), atol=1e-6)


PIXELS = st.builds(
    Pixels,
    rows=st.integers(2, 19),
    columns=st.integers(20, 40),
    window=st.integers(8, 20),
    width=st.integers(6, 24),
    height=st.integers(3, 10),
    wraps=st.booleans(),
    shifts=st.sampled_from([(0,), (-9, 0, 3)]),
    preprocessing=st.sampled_from(["ardin", "thesis", "plain"]),
    norm=st.sampled_from([0, 3]),
)


@given(PIXELS, st.integers(0, 1000))
def test_it_agrees_with_the_float_reference_in_any_batches(pixels, seed):
    views = np.random.default_rng(seed).uniform(-0.1, 1, (2, 1, pixels.rows, pixels.columns)).astype(np.float32)
    expected = float_features(pixels, scan=True)(views)
    errors = np.abs(pixels.start(scan=True).features(views) - expected)
    # In float32, a pixel can fall into the next bin of a histogram.
    assert errors.max() < 1e-5 if pixels.preprocessing == "plain" else errors.mean() < 1e-3
    np.testing.assert_array_equal(float_features(pixels, scan=True)(views[1:]), expected[1:])
