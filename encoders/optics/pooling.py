"""From a camera's pixels to the cells of an unwrapped grid."""

from __future__ import annotations

from functools import cache, cached_property

import numpy as np
from scipy.sparse import csr_matrix, diags

from encoders.optics.camera import Camera
from lava_models.base.errors import RecordingError

LUMA = np.array([0.299, 0.587, 0.114], np.float32)
"""The share of red, green and blue in grey (ITU-R BT.601)."""

SAMPLES_PER_CELL_SIDE = 3
"""The ring is sampled about this finely, so that no cell of the grid is missed."""

MAX_SAMPLES_PER_PIXEL_SIDE = 12


class FramePooler:
    """Turns a grey or colour frame into a grid of mean brightness."""

    def __init__(self, camera: Camera, columns: int, rows: int, name: str) -> None:
        self._camera = camera
        self._columns = columns
        self._rows = rows
        self._name = name
        self._ring = ring_matrix(camera, columns, rows) if camera.mirror else None

    def pool(self, frame: np.ndarray) -> np.ndarray:
        size = frame_size(frame, self._name)
        if size != self._camera.size:
            self._camera.fitted(size, self._name)
        grid = self.pool_grey(grey(frame))
        if not np.isfinite(grid).all():
            raise RecordingError(f"{self._name} has a frame with NaN or infinite values.")
        return grid

    def pool_grey(self, image: np.ndarray) -> np.ndarray:
        """As `pool`, for a float32 image that is known to have the camera's size."""
        if self._ring is None:
            return area_resize(image, (self._columns, self._rows))
        return (self._ring @ image.ravel()).reshape(self._rows, self._columns)


class EventPooler:
    """Turns events into a grid of events per sensor pixel: they are counted in bins, and `pool` spreads those.

    A bin is a cell, unless the grid is finer than the mirror's ring; then it is an unwrapped pixel.
    A sensor pixel always has the bin of its unwrapped pixel, so events pool alike before and after unwrapping.

    sensor_bins: for each (y, x) of the sensor, its bin; -1 off the ring.
    pixel_count: how many sensor pixels have a bin.
    """

    def __init__(self, camera: Camera, columns: int, rows: int) -> None:
        self._camera = camera
        self._shape = (rows, columns)
        self.sensor_bins = camera.cells(columns, rows)
        self._unwrapped_bins = self.sensor_bins
        seen = self.sensor_bins >= 0
        self.pixel_count = int(np.count_nonzero(seen))
        if camera.mirror:
            unwrapped = unwrapped_pixels(camera)[seen]
            self._unwrapped_bins = self._cells_of_unwrapped(unwrapped, self.sensor_bins[seen])
            self.sensor_bins[seen] = self._unwrapped_bins[unwrapped]
        pixels = np.bincount(self.sensor_bins[seen], minlength=columns * rows)
        self._spread = diags(1 / np.maximum(pixels, 1).astype(np.float32), format="csr")
        if camera.mirror and not pixels.all():
            self._bin_by_unwrapped_pixel(unwrapped, seen)

    @property
    def bin_count(self) -> int:
        return self._spread.shape[1]

    def pool(self, counts: np.ndarray) -> np.ndarray:
        """(slices, rows, columns) from float32 counts of (slices, bins)."""
        return (self._spread @ counts.T).T.reshape(-1, *self._shape)

    def count_unwrapped(self, image: np.ndarray) -> np.ndarray:
        """The events in each bin, from those in each unwrapped pixel."""
        return np.bincount(self._bins_without_gaps, image.ravel(), self.bin_count)

    @cached_property
    def _bins_without_gaps(self) -> np.ndarray:
        """An unwrapped pixel that has no bin takes that of the nearest one that has."""
        bins = self._unwrapped_bins.reshape(self._camera.unwrapped_size[::-1])
        if bins.min() < 0:
            from scipy.ndimage import distance_transform_edt

            bins = bins[tuple(distance_transform_edt(bins < 0, return_distances=False, return_indices=True))]
        return bins.ravel().astype(np.intp)

    def _cells_of_unwrapped(self, unwrapped: np.ndarray, sensor_cells: np.ndarray) -> np.ndarray:
        """The cell that an unwrapped pixel's sensor pixels agree on, or else the cell of its own centre."""
        rows, columns = self._shape
        by_centre = Camera("panorama", size=self._camera.unwrapped_size).cells(columns, rows).ravel()
        cells = by_centre.copy()
        cells[unwrapped] = sensor_cells
        disputed = unwrapped[cells[unwrapped] != sensor_cells]
        cells[disputed] = by_centre[disputed]
        return cells

    def _bin_by_unwrapped_pixel(self, unwrapped: np.ndarray, seen: np.ndarray) -> None:
        """A bin's events are shared among its sensor pixels, and go from those to the cells that they cover."""
        rows, columns = self._shape
        occupied, bins, sharers = np.unique(unwrapped, return_inverse=True, return_counts=True)
        self.sensor_bins[seen] = bins
        self._unwrapped_bins[:] = -1
        self._unwrapped_bins[occupied] = np.arange(len(occupied))
        shares = (1 / sharers[bins]).astype(np.float32)
        to_pixels = csr_matrix((shares, (np.flatnonzero(seen), bins)), (seen.size, len(occupied)))
        self._spread = ring_matrix(self._camera, columns, rows) @ to_pixels


def unwrapped_pixels(camera: Camera) -> np.ndarray:
    """For each (y, x) of the sensor, the flat index of its pixel in the unwrapped view; -1 off the ring.

    Of sensor pixels that fall on the same one, all but one move a row down or up, where that is free. A
    row is a third of a sensor pixel, and on a small ring this gives each pixel a place of its own.
    """
    width, height = camera.unwrapped_size
    pixels = camera.cells(width, height)
    if camera.mirror:
        seen = pixels >= 0
        places = pixels[seen]
        for offset in (width, -width):
            _move_sharers(places, offset, width * height)
        pixels[seen] = places
    return pixels


def _move_sharers(places: np.ndarray, offset: int, place_count: int) -> None:
    """The last pixel in each place owns it. The others move by `offset`, if that place exists and has no owner."""
    pixels = np.arange(len(places))
    owners = np.full(place_count, -1)
    owners[places] = pixels
    wanted = places + offset
    movers = np.flatnonzero((owners[places] != pixels) & (wanted >= 0) & (wanted < place_count))
    movers = movers[owners[wanted[movers]] < 0]
    places[movers] = wanted[movers]


def ring_matrix(camera: Camera, columns: int, rows: int) -> csr_matrix:
    """(cells, pixels): each cell as the mean of the ring's pixels, by the area they share."""
    assert camera.mirror and camera.size
    width, height = camera.size
    ring = np.flatnonzero(camera.cells(1, 1) == 0)
    y, x = np.divmod(ring, width)
    cells_per_pixel_side = np.sqrt(columns * rows / len(ring))
    samples = int(np.clip(np.ceil(SAMPLES_PER_CELL_SIDE * cells_per_pixel_side), 1, MAX_SAMPLES_PER_PIXEL_SIDE))
    dx, dy = (np.mgrid[:samples, :samples].reshape(2, -1, 1) + 0.5) / samples - 0.5
    across, down = camera.mirror.unwrap(x + dx, y + dy)
    cell = np.clip(down * rows, 0, rows - 1).astype(int) * columns + (across * columns).astype(int)
    pixel = np.broadcast_to(ring, cell.shape)
    hits = csr_matrix((np.ones(cell.size, np.float32), (cell.ravel(), pixel.ravel())), (columns * rows, width * height))
    return _means(hits)


def grey(frame: np.ndarray) -> np.ndarray:
    """A float32 image. Alpha is left out."""
    if frame.ndim == 3:
        frame = frame[..., :3].astype(np.float32) @ LUMA if frame.shape[2] > 2 else frame[..., 0]
    return np.ascontiguousarray(frame, np.float32)


def area_resize(image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Resize to (width, height), each new pixel the mean over its area."""
    width, height = size
    narrowed = (_areas(image.shape[1], width) @ image.T).T
    return _areas(image.shape[0], height) @ narrowed


def frame_size(frame: np.ndarray, name: str) -> tuple[int, int]:
    """(width, height), if this is a frame."""
    colour = frame.ndim == 3 and 1 <= frame.shape[2] <= 4
    if not (frame.ndim == 2 or colour) or frame.dtype.kind not in "biuf" or not frame.size:
        raise RecordingError(
            f"{name}: a frame is a (height, width) or (height, width, 3) array of numbers, "
            f"not {frame.dtype} of shape {frame.shape}."
        )
    return frame.shape[1], frame.shape[0]


@cache
def _areas(before: int, after: int) -> csr_matrix:
    """(after, before): the share of each new pixel that each old one covers, along one axis."""
    edges = np.arange(after + 1)[:, None] * before / after
    pixel = np.arange(before)
    shared = np.minimum(edges[1:], pixel + 1) - np.maximum(edges[:-1], pixel)
    return _means(csr_matrix(np.maximum(shared, 0).astype(np.float32)))


def _means(matrix: csr_matrix) -> csr_matrix:
    """Each row scaled to a sum of 1, unless it is empty."""
    totals = np.asarray(matrix.sum(axis=1), np.float32).ravel()
    return diags(1 / np.maximum(totals, np.float32(1e-9)), format="csr") @ matrix
