"""The compiled loops that prepare a small grey image: resizing, and global and adaptive equalisation."""

from __future__ import annotations

import math

import numpy as np
from numba import njit

# The defaults of MATLAB's adapthisteq, which Ardin et al. use.
TILES = 8
BINS = 256
CLIP_LIMIT = 0.01


@njit(cache=True, fastmath=True, nogil=True)
def prepare(
    images: np.ndarray, down: np.ndarray, across: np.ndarray, as_thesis: bool, as_ardin: bool, norm: float
) -> np.ndarray:
    """Scale each image to at most 1, resize it by the (from, to) weights, and give it the length `norm`, if not 0."""
    prepared = np.zeros((len(images), down.shape[1], across.shape[1]), np.float32)
    for index in range(len(images)):
        image = images[index] - min(images[index].min(), np.float32(0))
        image /= max(image.max(), np.float32(1e-20))
        if as_thesis:
            _equalise(image)
        small = prepared[index]
        _add_resized(image, down, across, small)
        if as_ardin:
            _invert_and_equalise_adaptively(small)
        power = np.sum(small * small)
        if norm and power:
            small *= np.float32(norm / np.sqrt(power))
    return prepared


@njit(cache=True, fastmath=True)
def _add_resized(image: np.ndarray, down: np.ndarray, across: np.ndarray, small: np.ndarray) -> None:
    line = np.empty(across.shape[1], np.float32)
    for row in range(len(image)):
        line[:] = 0
        for column in range(image.shape[1]):
            for k in range(len(line)):
                line[k] += image[row, column] * across[column, k]
        for target in range(len(small)):
            for k in range(len(line)):
                small[target, k] += down[row, target] * line[k]


@njit(cache=True, inline="always")
def _bin(value: float) -> int:
    return int(min(max(value, 0.0), 1.0) * (BINS - 1) + 0.5)


@njit(cache=True)
def _equalise(image: np.ndarray) -> None:
    """Each pixel becomes the share of pixels that are no brighter, leaving out those of the darkest level."""
    flat = image.reshape(-1)
    histogram = np.zeros(BINS, np.int64)
    for value in flat:
        histogram[_bin(value)] += 1
    darkest = histogram[_bin(flat.min())]
    up_to = np.cumsum(histogram)
    for k in range(len(flat)):
        flat[k] = (up_to[_bin(flat[k])] - darkest) / max(len(flat) - darkest, 1)


@njit(cache=True, fastmath=True)
def _invert_and_equalise_adaptively(image: np.ndarray) -> None:
    """Equalise 8 x 8 tiles with clipped histograms, and blend between the nearest four (CLAHE)."""
    rows, columns = image.shape
    levels = np.empty((rows, columns), np.int16)
    for row in range(rows):
        for column in range(columns):
            levels[row, column] = BINS - 1 - _bin(image[row, column])
    tiles = _clipped_tiles(levels)
    high, top = _tiling(rows)
    wide, left = _tiling(columns)
    size = high * wide
    for row in range(rows):
        next_tile_row, rows_past_centre = divmod(row + top + high // 2, high)
        for column in range(columns):
            next_tile_column, columns_past_centre = divmod(column + left + wide // 2, wide)
            level = levels[row, column]
            total = 0
            for corner in range(4):
                is_lower, is_right = divmod(corner, 2)
                tile_row = min(max(next_tile_row - 1 + is_lower, 0), TILES - 1)
                tile_column = min(max(next_tile_column - 1 + is_right, 0), TILES - 1)
                row_weight = rows_past_centre if is_lower else high - rows_past_centre
                column_weight = columns_past_centre if is_right else wide - columns_past_centre
                up_to = 0
                for k in range(size):
                    up_to += tiles[tile_row, tile_column, k] <= level
                total += up_to * row_weight * column_weight
            image[row, column] = total / size**2


@njit(cache=True, fastmath=True)
def _clipped_tiles(levels: np.ndarray) -> np.ndarray:
    """(TILES, TILES, pixels): each tile's levels, with those beyond the clip limit moved evenly to other levels.

    A tile has far fewer pixels than there are bins, so a list is quicker to count than a histogram.
    """
    rows, columns = levels.shape
    high, top = _tiling(rows)
    wide, left = _tiling(columns)
    size = high * wide
    limit = math.ceil(size / BINS)
    limit += round(CLIP_LIMIT * (size - limit))
    tiles = np.empty((TILES, TILES, size), np.int16)
    histogram = np.zeros(BINS, np.int64)
    for tile_row, tile_column in np.ndindex(TILES, TILES):
        members = tiles[tile_row, tile_column]
        kept = 0
        for k in range(size):
            row = _mirrored(tile_row * high + k // wide - top, rows)
            column = _mirrored(tile_column * wide + k % wide - left, columns)
            level = levels[row, column]
            if histogram[level] < limit:
                histogram[level] += 1
                members[kept] = level
                kept += 1
        first = 0
        while kept < size:
            for level in range(first % BINS, BINS, max(BINS // (size - kept), 1)):
                if histogram[level] < limit and kept < size:
                    histogram[level] += 1
                    members[kept] = level
                    kept += 1
            first += 1
        for level in members:
            histogram[level] = 0
    return tiles


@njit(cache=True, inline="always")
def _tiling(pixels: int) -> tuple[int, int]:
    """A tile's side, and the margin before the image, which is mirrored outwards until that side is even."""
    side = 2 * math.ceil(pixels / (2 * TILES))
    return side, (TILES * side - pixels) // 2


@njit(cache=True, inline="always")
def _mirrored(index: int, length: int) -> int:
    index %= 2 * length
    return index if index < length else 2 * length - 1 - index
