"""The published models' input: a small grey image, prepared as each paper does it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from typing import Annotated, Literal

import numpy as np
from numba import njit
from PIL import Image

from encoders.optics.pooling import area_resize
from encoders.spiking.scanning import RunningEncoder, ScanningEncoder
from lava_models.base.cores import in_threads
from lava_models.base.settings import check_range, setting

TILES, BINS, CLIP_LIMIT = 8, 256, 0.01


@dataclass(frozen=True, eq=False, kw_only=True)
class Pixels(ScanningEncoder):
    """The middle `window` columns of a view, as `height` x `width` values from 0 to 1.

    `ardin` resizes, inverts and equalises adaptively; `thesis` equalises globally and resizes
    (Verheyen 2022, section 8.4); `plain` only resizes, as Baddeley et al. do.

    spike_unit, driven_steps: a circuit gets each value, in this unit, for so many steps.
    """

    window: Annotated[int, setting("How many of the view's columns are used, around the middle.", 1, 1024)]
    width: Annotated[int, setting("The pixels across the model's image.", 1, 1024)]
    height: Annotated[int, setting("The pixels down the model's image.", 1, 1024)]
    preprocessing: Annotated[Literal["ardin", "thesis", "plain"], setting("Whose way of preparing the image.")]
    norm: Annotated[float, setting("The image is scaled to this length; 0 is the model's own choice.", 0, 1e6)] = 0.0
    spike_unit: float = 1.0
    driven_steps: int = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("window", self.window, 1, self.columns)
        check_range("width x height", self.inputs, 2, 16_384)

    @property
    def inputs(self) -> int:
        return self.width * self.height

    def at(self, shifts: tuple[int, ...]) -> RunningEncoder:
        return _RunningPixels(self, shifts)

    def spikes(self, features: np.ndarray) -> np.ndarray:
        return self._held(np.minimum(np.rint(features / self.spike_unit), 2**15 - 1).astype(np.int16))

    def float_input(self, features: np.ndarray) -> np.ndarray:
        return self._held(features.astype(float) / self.spike_unit)

    def _held(self, values: np.ndarray) -> np.ndarray:
        held = np.zeros((values.size // self.inputs, self.steps, self.inputs), values.dtype)
        held[:, : self.driven_steps] = values.reshape(-1, 1, self.inputs)
        return held


class _RunningPixels(RunningEncoder):
    settings: Pixels

    def features(self, views: np.ndarray) -> np.ndarray:
        s = self.settings
        images = s.turned(views.reshape(-1, s.rows, s.columns), self.shifts, s.window)
        bicubic = s.preprocessing == "ardin"
        images = np.ascontiguousarray(images.reshape(-1, s.rows, s.window), np.float32)
        method = (
            _resizer(s.rows, s.height, bicubic),
            _resizer(s.window, s.width, bicubic),
            s.preprocessing == "thesis",
            bicubic,
            float(s.norm),
        )
        parts = in_threads(lambda _, span: _prepare(images[span], *method), len(images), least=16)
        return np.concatenate(parts).reshape(len(views), self.headings, 1, -1)


@cache
def _resizer(before: int, after: int, bicubic: bool) -> np.ndarray:
    """(before, after) weights."""
    identity = np.eye(before, dtype=np.float32)
    if bicubic:
        return np.array(Image.fromarray(identity).resize((after, before), Image.Resampling.BICUBIC))
    return np.ascontiguousarray(area_resize(identity, (after, before)), np.float32)


@njit(cache=True, fastmath=True, nogil=True)
def _prepare(
    images: np.ndarray, down: np.ndarray, across: np.ndarray, equalise: bool, ardin: bool, norm: float
) -> np.ndarray:
    prepared = np.zeros((len(images), down.shape[1], across.shape[1]), np.float32)
    line = np.empty(across.shape[1], np.float32)
    for index in range(len(images)):
        image, small = images[index] - min(images[index].min(), np.float32(0)), prepared[index]
        image /= max(image.max(), np.float32(1e-20))
        if equalise:
            _equalise(image)
        for row in range(len(image)):
            line[:] = 0
            for column in range(image.shape[1]):
                for k in range(len(line)):
                    line[k] += image[row, column] * across[column, k]
            for target in range(len(small)):
                for k in range(len(line)):
                    small[target, k] += down[row, target] * line[k]
        if ardin:
            _equalise_adaptively(small)
        power = np.sum(small * small)
        if norm and power:
            small *= np.float32(norm / np.sqrt(power))
    return prepared


@njit(cache=True, inline="always")
def _bin(value: float) -> int:
    return int(min(max(value, 0.0), 1.0) * (BINS - 1) + 0.5)


@njit(cache=True)
def _equalise(image: np.ndarray) -> None:
    flat, below = image.reshape(-1), np.zeros(BINS, np.int64)
    for value in flat:
        below[_bin(value)] += 1
    darkest, below = below[_bin(flat.min())], np.cumsum(below)
    for k in range(len(flat)):
        flat[k] = (below[_bin(flat[k])] - darkest) / max(len(flat) - darkest, 1)


@njit(cache=True, fastmath=True)
def _equalise_adaptively(image: np.ndarray) -> None:
    """Invert, then equalise 8 x 8 tiles with clipped histograms and blend between them (CLAHE).

    As in MATLAB's `adapthisteq`, the image is mirrored outwards until the tiles have even sides.
    """
    rows, columns = image.shape
    high, wide = 2 * -(-rows // (2 * TILES)), 2 * -(-columns // (2 * TILES))
    top, left, size = (TILES * high - rows) // 2, (TILES * wide - columns) // 2, high * wide
    limit = -(-size // BINS)
    limit += round(CLIP_LIMIT * (size - limit))
    levels = np.empty((rows, columns), np.int16)
    for row in range(rows):
        for column in range(columns):
            levels[row, column] = BINS - 1 - _bin(image[row, column])
    # Each tile as the list of its levels once the histogram's excess has been spread evenly.
    tiles, counts = np.empty((TILES, TILES, size), np.int16), np.zeros(BINS, np.int64)
    for tile in range(TILES * TILES):
        members, kept = tiles[tile // TILES, tile % TILES], 0
        for k in range(size):
            row = _mirrored(tile // TILES * high + k // wide - top, rows)
            level = levels[row, _mirrored(tile % TILES * wide + k % wide - left, columns)]
            if counts[level] < limit:
                counts[level], members[kept], kept = counts[level] + 1, level, kept + 1
        start = 0
        while kept < size:
            for level in range(start % BINS, BINS, max(BINS // (size - kept), 1)):
                if counts[level] < limit and kept < size:
                    counts[level], members[kept], kept = counts[level] + 1, level, kept + 1
            start += 1
        for level in members:
            counts[level] = 0
    for row in range(rows):
        upper, down = divmod(row + top + high // 2, high)
        for column in range(columns):
            before, right = divmod(column + left + wide // 2, wide)
            total, level = 0, levels[row, column]
            for corner in range(4):
                i, j = upper - 1 + corner // 2, before - 1 + corner % 2
                members, below = tiles[min(max(i, 0), TILES - 1), min(max(j, 0), TILES - 1)], 0
                for k in range(size):
                    below += members[k] <= level
                total += below * (down if corner // 2 else high - down) * (right if corner % 2 else wide - right)
            image[row, column] = total / size**2


@njit(cache=True, inline="always")
def _mirrored(index: int, length: int) -> int:
    index %= 2 * length
    return index if index < length else 2 * length - 1 - index
