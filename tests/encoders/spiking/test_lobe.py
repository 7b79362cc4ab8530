"""The optic lobe: each stage by hand, and all of them against the float reference."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter1d

from encoders.spiking.centre_surround import CentreSurround
from encoders.spiking.edges import Edges
from encoders.spiking.lobe import OpticLobe
from kenyon import SettingError
from kenyon.reference.front_end import float_features, float_input


def lobe_of(rows, columns, **settings):
    contrasts = {name: settings.pop(name) for name in vars(CentreSurround()) if name in settings}
    grid = {"rows": rows, "columns": columns, "lobe_columns": columns}
    return OpticLobe(filter=CentreSurround(**contrasts), **grid | settings)


def features(grids, scan=False, **settings):
    """(views, headings, lobes, cells), from (views, rows, columns)."""
    grids = np.array(grids, np.float32)
    return lobe_of(*grids.shape[1:], **settings).start(scan).features(grids[:, None])


def unit(values):
    return values / np.sqrt(np.mean(np.square(values)))


def log_brightness(grid, dark=0.02):
    return np.log(grid / grid.mean() + dark)


def standardised(values):
    return unit(values - values.mean()).ravel()


def around_the_ring(row, sd):
    return gaussian_filter1d(row, sd, mode="wrap")


RING = np.random.default_rng(0).uniform(0.1, 1, (1, 24))
LEFT = [[4, 4, 1, 1]]
STRIPES = [[4, 1, 4, 1]]


def test_with_no_filter_it_gives_standardised_log_brightness():
    found = features([RING], dark=0.5)
    np.testing.assert_allclose(found.ravel(), standardised(log_brightness(RING, 0.5)), atol=1e-5)


def test_the_blur_comes_before_the_logarithm_and_is_sideways_only():
    grid = RING.reshape(2, 12)
    expected = standardised(log_brightness(around_the_ring(grid, 0.8)))
    np.testing.assert_allclose(features([grid], blur=0.8, wraps=True).ravel(), expected, atol=1e-5)


def test_the_surround_is_subtracted_from_the_centre():
    centre = log_brightness(RING)
    expected = standardised(centre - around_the_ring(centre, 2))
    np.testing.assert_allclose(features([RING], surround=2, wraps=True).ravel(), expected, atol=1e-5)


def test_a_bright_spot_darkens_its_neighbours_on_every_side():
    grid = np.ones((15, 15))
    grid[7, 7] = 9
    found = features([grid], surround=1).reshape(15, 15)
    assert found[7, 7] > 10
    assert found[0, 0] == pytest.approx(0, abs=1e-3)
    assert found[[6, 8, 7, 7], [7, 7, 6, 8]] == pytest.approx(4 * [-1.66], abs=0.01)


def test_contrast_is_divided_by_its_local_size():
    signal = standardised(log_brightness(RING))
    expected = unit(signal / np.sqrt(around_the_ring(signal**2, 2) + 0.3))
    np.testing.assert_allclose(features([RING], contrast=2, wraps=True).ravel(), expected, atol=1e-5)


def test_level_rows_removes_the_horizon():
    found = features([[[400, 100], [1, 4]]], level_rows=True, dark=1e-6)
    np.testing.assert_allclose(found.ravel(), [1, -1, -1, 1], atol=1e-3)


@pytest.mark.parametrize("level", [0, 7, -3])
def test_an_even_view_is_blank(level):
    assert not features([np.full((3, 8), level)], surround=1, contrast=2, adapt_views=5).any()


def test_negative_light_is_lifted_to_zero():
    lifted = RING - RING.min()
    np.testing.assert_allclose(features([lifted - 5]), features([lifted]), atol=1e-4)


def test_the_rear_lobe_lies_opposite_the_front_and_both_turn_with_the_scan():
    bright = [[1, 1, 1, 9, 9, 1, 1, 9]]
    found = features([bright], scan=True, wraps=True, lobes=2, lobe_columns=2, shifts=(-1, 0, 1))
    assert np.sign(found[0]).tolist() == [[[1, -1], [-1, -1]], [[1, 1], [1, -1]], [[-1, 1], [-1, 1]]]


def test_past_the_edge_of_a_forward_view_there_is_nothing():
    found = features([STRIPES], scan=True, shifts=(-1, 0, 2))
    expected = [unit(np.array([-1, 1, -1, 0])), [1, -1, 1, -1], unit(np.array([0, 0, 1, -1]))]
    np.testing.assert_allclose(found[0, :, 0], expected, atol=1e-5)


def test_a_lobe_is_its_whole_maps_and_then_the_rest():
    lobe = OpticLobe(
        filter=Edges(2), rows=3, columns=8, lobe_columns=4, lobes=2, wraps=True, shifts=(-1, 0), adapt_views=3
    )
    views = np.random.default_rng(0).random((5, 1, 6, 16))
    maps = lobe.whole().start(scan=False).features(views).reshape(5, 1, 4 * 3, 8)
    in_two_steps = lobe.after_filter().start(scan=True).features(maps)
    np.testing.assert_allclose(in_two_steps, lobe.start(scan=True).features(views), atol=1e-5)


def test_one_step_of_adaptation():
    """The view is wholly new, so it counts as one beside the prior's 20."""
    view = np.array([1, 1, -1, -1])
    mean = np.array([0.5, 0, 0, -0.25], np.float32)
    variance = np.array([1, 2, 0.1, 0], np.float32)
    new_mean = mean + (view - mean) / 21
    new_variance = variance + ((view - mean) ** 2 - variance) / 21
    expected = unit((view - new_mean) / np.sqrt(new_variance + 0.1 * new_variance.mean() + 0.02))
    found = features([LEFT], adapt_views=100, mean=mean, variance=variance)
    np.testing.assert_allclose(found.ravel(), expected, atol=1e-5)


def test_what_never_changes_fades():
    found = features([LEFT, STRIPES] * 40, adapt_views=10)[-1].ravel()
    np.testing.assert_allclose(found, [0, -np.sqrt(2), np.sqrt(2), 0], atol=0.02)


def test_neither_a_stop_nor_darkness_fades_anything():
    moving = features([LEFT, STRIPES, LEFT], adapt_views=5)
    stopping = features([LEFT, *[STRIPES] * 30, [[0, 0, 0, 0]], LEFT], adapt_views=5)
    np.testing.assert_array_equal(stopping[-1], moving[-1])


@pytest.mark.parametrize("code", [OpticLobe.spikes, float_input], ids=["product", "reference"])
def test_the_rate_code_spreads_spikes_evenly_over_on_and_off(code):
    """Six steps to fire in, so a spike for each 2.5 / 6 of a standard deviation."""
    spikes = code(lobe_of(1, 5), np.array([0.2, 0.22, -1.25, 9, -0.8], np.float32))[0]
    steps = [np.flatnonzero(train).tolist() for train in spikes.T]
    assert steps[:5] == [[], [5], [], [0, 1, 2, 3, 4, 5], []]
    assert steps[5:10] == [[], [], [1, 3, 5], [], [2, 5]]
    assert steps[10:] == [[5]]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"lobe_columns": 5}, "lobe_columns must be from 1 to 4"),
        ({"mean": np.zeros(3)}, "size of the adaptation"),
        ({"variance": np.zeros(9)}, "size of the adaptation"),
        ({"lobes": 3}, "lobes must be from 1 to 2"),
    ],
)
def test_settings_that_do_not_fit_are_refused(settings, message):
    with pytest.raises(SettingError, match=message):
        lobe_of(2, 4, **settings)


SDS = st.sampled_from([0, 0.6, 1.5, 5])
BLURS = st.sampled_from([0, 0.6, 1.5])
DARKS = st.sampled_from([0.02, 0.5])
LOBES = st.builds(
    OpticLobe,
    rows=st.integers(2, 6),
    columns=st.integers(8, 15),
    lobe_columns=st.integers(3, 8),
    lobes=st.integers(1, 2),
    wraps=st.booleans(),
    shifts=st.sampled_from([(0,), (-2, 0, 3), (0, 1)]),
    steps=st.integers(1, 12),
    filter=st.one_of(
        st.none(),
        st.builds(CentreSurround, DARKS, BLURS, SDS, SDS, st.booleans()),
        st.builds(Edges, st.integers(1, 4), DARKS, BLURS, SDS, SDS, st.sampled_from([0, 0.5]), st.floats(0, 1)),
    ),
    shared_variance=st.sampled_from([0.1, 1]),
    adapt_views=st.sampled_from([0, 0.5, 4, 100]),
    strobe=st.booleans(),
)


@given(LOBES, st.integers(0, 1000))
def test_it_agrees_with_the_float_reference_in_any_batches(lobe, seed):
    side = getattr(lobe.filter, "cell_px", 1)
    views = np.random.default_rng(seed).uniform(-0.1, 1, (6, 1, side * lobe.rows, side * lobe.columns))
    views = views.astype(np.float32)
    views[1] = views[0] + 0.1 * views[1]
    views[3] = 0
    running = lobe.start(scan=True)
    found = np.concatenate([running.features(batch) for batch in np.split(views, [2])])
    expected = float_features(lobe, scan=True)(views)
    np.testing.assert_allclose(found, expected, atol=5e-3)
    np.testing.assert_array_equal(lobe.spikes(found), float_input(lobe, found.astype(float)))

    one_by_one = float_features(lobe, scan=True)
    np.testing.assert_array_equal(np.concatenate([one_by_one(view[None]) for view in views]), expected)
