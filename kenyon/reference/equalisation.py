"""Histogram equalisation of (images, rows, columns) grey levels: global, and adaptive (CLAHE)."""

from __future__ import annotations

import math
from itertools import product

import numpy as np

LEVELS = 256

# The defaults of MATLAB's adapthisteq, which Ardin et al. use.
TILES = 8
CLIP_LIMIT = 0.01


def grey_levels(images: np.ndarray) -> np.ndarray:
    """From 0 to 1, to the nearest of the whole numbers from 0 to 255."""
    return np.floor(images.clip(0, 1) * (LEVELS - 1) + 0.5).astype(int)


def equalised(levels: np.ndarray) -> np.ndarray:
    """With c(l) the number of pixels up to level l, a pixel becomes (c(l) - c(darkest)) / (pixels - c(darkest))."""
    flat = levels.reshape(len(levels), -1)
    up_to = np.take_along_axis(_histograms(flat).cumsum(axis=1), flat, axis=1)
    darkest = up_to.min(axis=1, keepdims=True)
    return ((up_to - darkest) / np.maximum(flat.shape[1] - darkest, 1)).reshape(levels.shape)


def equalised_adaptively(levels: np.ndarray) -> np.ndarray:
    """A tile maps a level to the share of its clipped histogram up to there. A pixel blends the nearest four tiles."""
    count, rows, columns = levels.shape
    down = _Tiling(rows)
    across = _Tiling(columns)
    padded = np.pad(levels, ((0, 0), down.padding, across.padding), mode="symmetric")
    tiles = padded.reshape(count, TILES, down.side, TILES, across.side).swapaxes(2, 3)
    tile_pixels = down.side * across.side
    histograms = _clipped(_histograms(tiles.reshape(-1, tile_pixels)), tile_pixels)
    mappings = histograms.cumsum(axis=1).reshape(count, TILES, TILES, LEVELS)

    image = np.arange(count)[:, None, None]
    blended = np.zeros(levels.shape)
    for (tile_row, row_share), (tile_column, column_share) in product(down.neighbours, across.neighbours):
        blended += np.outer(row_share, column_share) * mappings[image, tile_row[:, None], tile_column, levels]
    return blended / tile_pixels


class _Tiling:
    """Along one axis. The image is mirrored outwards until the tiles have an even side.

    neighbours: for the tile before each pixel and the one after it, its index and its share in the blend.
    """

    def __init__(self, pixels: int) -> None:
        self.side = 2 * math.ceil(pixels / TILES / 2)
        extra = TILES * self.side - pixels
        self.padding = (extra // 2, extra - extra // 2)
        tiles_past_first_centre = (np.arange(pixels) + self.padding[0]) / self.side - 0.5
        before = np.floor(tiles_past_first_centre).astype(int)
        share_after = tiles_past_first_centre - before
        self.neighbours = [(np.maximum(before, 0), 1 - share_after), (np.minimum(before + 1, TILES - 1), share_after)]


def _histograms(levels: np.ndarray) -> np.ndarray:
    """From (n, pixels) to (n, LEVELS)."""
    bins = levels + LEVELS * np.arange(len(levels))[:, None]
    return np.bincount(bins.ravel(), minlength=len(levels) * LEVELS).reshape(-1, LEVELS)


def _clipped(histograms: np.ndarray, pixels: int) -> np.ndarray:
    """Cuts each bin to the limit, and deals the excess out again.

    A round gives one each to evenly spaced bins that have room, and the next round starts one bin later.
    """
    flat_height = math.ceil(pixels / LEVELS)
    limit = flat_height + round(CLIP_LIMIT * (pixels - flat_height))
    histograms = np.minimum(histograms, limit)
    excess = pixels - histograms.sum(axis=1)
    first = 0
    while excess.any():
        spacings = np.maximum(LEVELS // np.maximum(excess, 1), 1) * (excess > 0)
        for spacing in np.unique(spacings[spacings > 0]):
            tiles = spacings == spacing
            has_room = histograms[tiles, first::spacing] < limit
            dealt = has_room & (has_room.cumsum(axis=1) <= excess[tiles, None])
            histograms[tiles, first::spacing] += dealt
            excess[tiles] -= dealt.sum(axis=1)
        first = (first + 1) % LEVELS
    return histograms
