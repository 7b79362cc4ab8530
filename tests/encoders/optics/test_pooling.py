import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from encoders.optics.camera import NAVDATASET, Camera, Mirror
from encoders.optics.pooling import EventPooler, FramePooler, area_resize, frame_size, grey, unwrapped_pixels
from lava_models.base.errors import RecordingError

SMALL_MIRROR = Camera("mirror", size=(40, 36), mirror=Mirror((19.5, 17.5), 8, 16))


def pooled(pooler, sensor_counts):
    seen = pooler.sensor_bins >= 0
    counts = np.bincount(pooler.sensor_bins[seen], sensor_counts[seen], pooler.bin_count)
    return pooler.pool(counts[None].astype(np.float32))[0]


def test_resizing_takes_the_mean_over_each_area():
    image = np.array([[0, 3, 6], [2, 5, 14]], np.float32)
    np.testing.assert_allclose(area_resize(image, (2, 1)), [[(1 + 4 / 2) / 1.5, (4 / 2 + 10) / 1.5]], rtol=1e-6)


def test_grey_is_luma_without_alpha():
    np.testing.assert_allclose(grey(np.array([[[100, 0, 0, 9], [0, 100, 0, 9], [0, 0, 100, 9]]])), [[29.9, 58.7, 11.4]])
    assert grey(np.array([[[7, 255]]])).tolist() == [[7]]


@pytest.mark.parametrize("frame", [np.ones(3), np.ones((2, 2, 5)), np.ones((0, 2)), np.array([["a"]])])
def test_what_is_no_frame_is_refused(frame):
    with pytest.raises(RecordingError, match="a frame is"):
        frame_size(frame, "ride")


def test_a_frame_of_another_size_or_with_nan_is_refused():
    pooler = FramePooler(Camera("forward", size=(3, 2)), 1, 1, "ride")
    with pytest.raises(RecordingError, match="2 x 3 pixels"):
        pooler.pool(np.ones((3, 2)))
    with pytest.raises(RecordingError, match="NaN"):
        pooler.pool(np.full((2, 3), np.nan))


@pytest.mark.parametrize(("columns", "rows"), [(4, 2), (120, 20)])
def test_the_rings_upper_right_is_ahead_to_the_right_and_its_rim_is_the_top(columns, rows):
    y, x = np.mgrid[:36, :40]
    image = 3.0 * ((x > 19.5) & (y < 17.5)) + (np.hypot(x - 19.5, y - 17.5) > 12)
    from_frame = FramePooler(SMALL_MIRROR, columns, rows, "ride").pool(image)
    for grid in (from_frame, pooled(EventPooler(SMALL_MIRROR, columns, rows), image)):
        np.testing.assert_allclose(area_resize(grid, (4, 2)), [[1, 1, 4, 1], [0, 0, 3, 0]], atol=0.1)


def test_events_are_counted_per_pixel_of_their_cell():
    pooler = EventPooler(Camera("forward", size=(3, 2)), 2, 1)
    assert pooled(pooler, np.array([[2, 1, 0], [4, 0, 1]])).tolist() == [[3, 0.5]]
    assert pooler.pixel_count == 6


def test_each_pixel_of_navdatasets_ring_has_its_own_unwrapped_pixel_at_most_a_row_away():
    pixels = unwrapped_pixels(NAVDATASET)
    assert len(np.unique(pixels[pixels >= 0])) == 7712
    moves = np.abs(pixels - NAVDATASET.cells(360, 66))
    assert moves[moves > 0].tolist() == [360] * 60


@pytest.mark.parametrize(("columns", "rows"), [(60, 8), (32, 7), (90, 19)])
def test_so_each_counts_in_its_own_cell(columns, rows):
    np.testing.assert_array_equal(EventPooler(NAVDATASET, columns, rows).sensor_bins, NAVDATASET.cells(columns, rows))


def test_on_a_large_ring_pixels_that_share_an_unwrapped_one_count_where_its_centre_is():
    camera = Camera("mirror", size=(420, 420), mirror=Mirror((209.7, 210.2), 200, 204))
    bins = EventPooler(camera, 7, 1).sensor_bins
    moved = bins != camera.cells(7, 1)
    places = camera.cells(*camera.unwrapped_size)
    pixels = unwrapped_pixels(camera)
    assert not np.isin(pixels[pixels != places], places).any()  # None has moved to a place that was taken.
    assert moved.any()
    np.testing.assert_array_equal(bins[moved], (pixels[moved] % 360 + 0.5) * 7 // 360)


@settings(max_examples=15)
@given(st.integers(2, 150), st.floats(2, 9), st.floats(0, 360), st.integers(1, 400), st.integers(1, 30))
def test_events_pool_alike_before_and_after_unwrapping(inner, width, ahead_deg, columns, rows):
    camera = Camera("mirror", size=(322, 320), mirror=Mirror((160.3, 159.6), inner, inner + width + 0.01, ahead_deg))
    pooler = EventPooler(camera, columns, rows)
    counts = np.random.default_rng(0).integers(0, 4, (320, 322))
    pixels = unwrapped_pixels(camera)
    image = np.bincount(pixels[pixels >= 0], counts[pixels >= 0], np.prod(camera.unwrapped_size))
    unwrapped = pooler.pool(pooler.count_unwrapped(image)[None].astype(np.float32))[0]
    np.testing.assert_array_equal(unwrapped, pooled(pooler, counts))
    even = pooled(pooler, np.ones_like(counts))
    np.testing.assert_allclose(even[even > 0], 1, rtol=1e-4)


@pytest.mark.parametrize(("columns", "rows"), [(8, 2), (120, 20)])
def test_an_unwrapped_pixel_that_no_sensor_pixel_reaches_goes_by_its_place(columns, rows):
    pooler = EventPooler(SMALL_MIRROR, columns, rows)
    image = np.zeros((24, 360))
    image[16:20, 100:120] = 1
    image.flat[np.maximum(unwrapped_pixels(SMALL_MIRROR), 0)] = 0
    grid = pooler.pool(pooler.count_unwrapped(image)[None].astype(np.float32))[0]
    assert np.argwhere(area_resize(grid, (8, 2))).tolist() == [[1, 2]]
