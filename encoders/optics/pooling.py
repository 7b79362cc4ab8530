"""From sensor pixels to the cells of an unwrapped grid."""

from __future__ import annotations

from functools import cache

import numpy as np
from scipy.sparse import csr_matrix, diags

from encoders.optics.camera import Camera
from lava_models.base.errors import RecordingError

LUMA = np.array([0.299, 0.587, 0.114], np.float32)
SUBPIXELS = 3


def ring_matrix(camera: Camera, columns: int, rows: int) -> csr_matrix:
    """(cells, pixels): each cell as the mean of the ring's pixels, by the area they share."""
    assert camera.mirror and camera.size
    ring = np.flatnonzero(camera.cells(1, 1) == 0)
    y, x = np.divmod(ring, camera.size[0])
    # Sample each pixel finely enough that no cell of the grid is missed.
    fine = int(np.clip(np.ceil(SUBPIXELS * np.sqrt(columns * rows / len(ring))), 1, 12))
    offsets = (np.mgrid[:fine, :fine].reshape(2, -1, 1) + 0.5) / fine - 0.5
    across, down = camera.mirror.unwrap(x + offsets[0], y + offsets[1])
    cell = np.clip(down * rows, 0, rows - 1).astype(int) * columns + (across * columns).astype(int)
    pixel = np.broadcast_to(ring, cell.shape)
    shape = (columns * rows, camera.size[0] * camera.size[1])
    return _means(csr_matrix((np.ones(cell.size, np.float32), (cell.ravel(), pixel.ravel())), shape))


def event_cells(camera: Camera, columns: int, rows: int) -> tuple[np.ndarray, csr_matrix]:
    """The bin in which each pixel's events are counted, and the grid's events per pixel from bins."""
    cells = camera.cells(columns, rows)
    pixels = np.bincount(cells[cells >= 0], minlength=columns * rows)
    if pixels.all() or not camera.mirror:
        return cells, diags(1 / np.maximum(pixels, 1).astype(np.float32), format="csr")
    # The grid is finer than the ring, so count by pixel and spread.
    ring = np.flatnonzero(cells >= 0)
    cells.flat[ring] = np.arange(len(ring))
    return cells, ring_matrix(camera, columns, rows)[:, ring]


class FramePooler:
    """Turns a grey or colour frame into a grid of mean brightness."""

    def __init__(self, camera: Camera, columns: int, rows: int, name: str) -> None:
        self._camera, self._size, self._name = camera, (columns, rows), name
        self._ring = ring_matrix(camera, columns, rows) if camera.mirror else None

    def pool(self, frame: np.ndarray) -> np.ndarray:
        size = frame_size(frame, self._name)
        if size != self._camera.size:
            self._camera.fitted(size, self._name)
        image = grey(frame)
        grid = area_resize(image, self._size) if self._ring is None else self._ring @ image.ravel()
        if not np.isfinite(grid).all():
            raise RecordingError(f"{self._name} has a frame with NaN or infinite values.")
        return grid.reshape(self._size[::-1])


def grey(frame: np.ndarray) -> np.ndarray:
    if frame.ndim == 3:
        frame = frame[..., :3].astype(np.float32) @ LUMA if frame.shape[2] > 2 else frame[..., 0]
    return np.ascontiguousarray(frame, np.float32)


def area_resize(image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Resize to (width, height), each new pixel the mean over its area."""
    return _areas(image.shape[0], size[1]) @ (_areas(image.shape[1], size[0]) @ image.T).T


@cache
def _areas(before: int, after: int) -> csr_matrix:
    edges, pixel = np.arange(after + 1)[:, None] * before / after, np.arange(before)
    shared = np.minimum(edges[1:], pixel + 1) - np.maximum(edges[:-1], pixel)
    return _means(csr_matrix(np.maximum(shared, 0).astype(np.float32)))


def frame_size(frame: np.ndarray, name: str) -> tuple[int, int]:
    """(width, height), if this is a frame."""
    colour = frame.ndim == 3 and 1 <= frame.shape[2] <= 4
    if not (frame.ndim == 2 or colour) or frame.dtype.kind not in "biuf" or not frame.size:
        raise RecordingError(
            f"{name}: a frame is a (height, width) or (height, width, 3) array of numbers, "
            f"not {frame.dtype} of shape {frame.shape}."
        )
    return frame.shape[1], frame.shape[0]


def _means(matrix: csr_matrix) -> csr_matrix:
    totals = np.asarray(matrix.sum(axis=1), np.float32).ravel()
    return diags(1 / np.maximum(totals, np.float32(1e-9)), format="csr") @ matrix
