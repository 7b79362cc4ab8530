"""The optic lobe's usual filter: oriented edges, as cells in a fly's medulla have them."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numba import njit

from encoders.spiking.centre_surround import Blur, Contrast, Dark, Surround
from encoders.spiking.maps import Gaussian, Grid, blur, centre, gaussian, logarithm
from lava_models.base.settings import Settings, setting

ORIENTATIONS = 4
"""Gradients to the right, down and to the right, down, and down and to the left."""

ENERGY_FLOOR = 0.3
"""A share of the view's mean energy is added to the local one, or a plain region's noise would count as edges."""

BLANK_ENERGY = 1e-5
"""A mean gradient of log brightness up to this is taken for rounding error."""

SKY_ROWS = 0.75
"""The share of the height over which the weight rises from `sky` to 1. The horizon of a panorama lies about there."""

LEAST_SQUARE = 1e-14
"""Added to a gradient's square, so that it has an angle even where the image is flat."""

MARGIN = 2
"""In pixels: one for smoothing, and one for the gradient."""


@dataclass(frozen=True)
class Edges(Settings):
    """Maps of the edges at each orientation, with a cell for each square of `cell_px`.

    An edge counts whichever side is brighter, as a sky that was darker than the houses may be brighter
    next time. With `signed`, four more maps say which side that is. The surround is only sideways, and
    without one each map loses its mean. `kenyon.reference.edges` has the equations.
    """

    cell_px: Annotated[int, setting("The pixels of the view along the side of a cell.", 1, 16)] = 4
    dark: Dark = 0.02
    blur: Blur = 0.7
    contrast: Contrast = 2.0
    surround: Surround = 0.0
    signed: Annotated[float, setting("The weight of which side of an edge is brighter; 0 ignores it.", 0, 10)] = 0.0
    sky: Annotated[float, setting("The weight of the view's top edge, where clouds are.", 0, 1)] = 1.0

    @property
    def channels(self) -> int:
        return 2 * ORIENTATIONS if self.signed else ORIENTATIONS

    def start(self, grid: Grid) -> Callable[[np.ndarray], np.ndarray]:
        """A function from (views, rows, columns) of pixels to (views, channels, rows, columns) of cells."""
        down = (np.arange(grid.rows) + 0.5) / grid.rows
        arguments = (
            self.cell_px,
            grid.wraps,
            self.dark,
            gaussian(grid, self.blur, self.blur),
            gaussian(grid, self.contrast, self.contrast),
            gaussian(grid, self.surround, 0),
            self.contrast > 0,
            self.surround > 0,
            self.signed,
            np.interp(down, [0, SKY_ROWS], [self.sky, 1]).astype(np.float32),
        )
        return lambda views: _edge_maps(views, *arguments)


@njit(cache=True, fastmath=True, nogil=True, error_model="numpy")
def _edge_maps(
    views: np.ndarray,
    cell_px: int,
    wraps: bool,
    dark: float,
    pooling: Gaussian,
    contrast: Gaussian,
    surround: Gaussian,
    even_contrast: bool,
    subtract_surround: bool,
    signed: float,
    row_weights: np.ndarray,
) -> np.ndarray:
    count, height, width = views.shape
    channels = 2 * ORIENTATIONS if signed else ORIENTATIONS
    maps = np.zeros((count, channels, height // cell_px, width // cell_px), np.float32)
    for view in range(count):
        light = views[view].copy()
        if not logarithm(light.reshape(-1), dark):
            continue
        energy = _oriented_energy(_smoothed(light, wraps), cell_px, channels)
        for channel in range(channels):
            energy[channel] = blur(energy[channel], pooling)
        total = energy[0] + energy[1] + energy[2] + energy[3]
        if total.mean() <= BLANK_ENERGY:
            continue
        if even_contrast:
            energy /= blur(total, contrast) + np.float32(ENERGY_FLOOR * total.mean())
        _compress(energy, signed, maps[view])
        for orientation in range(ORIENTATIONS):
            unsigned = maps[view, orientation]
            if subtract_surround:
                unsigned -= blur(unsigned, surround)
            else:
                centre(unsigned.reshape(-1))
        for row in range(len(row_weights)):
            maps[view, :, row] *= row_weights[row]
    return maps


@njit(cache=True, fastmath=True)
def _smoothed(image: np.ndarray, wraps: bool) -> np.ndarray:
    """By (1, 4, 1) / 6 along each axis, with a pixel more on every side. An edge that does not wrap is repeated."""
    height, width = image.shape
    smoothed = np.empty((height + 2, width + 2), np.float32)
    line = np.empty(width + 2 * MARGIN, np.float32)
    inside = line[MARGIN:]
    for row in range(-1, height + 1):
        above = image[min(max(row - 1, 0), height - 1)]
        middle = image[min(max(row, 0), height - 1)]
        below = image[min(max(row + 1, 0), height - 1)]
        for x in range(width):
            inside[x] = above[x] + np.float32(4) * middle[x] + below[x]
        for x in range(MARGIN):
            line[x] = inside[(x - MARGIN) % width if wraps else 0]
            inside[width + x] = inside[x % width if wraps else width - 1]
        out = smoothed[row + 1]
        for x in range(width + 2):
            out[x] = (line[x] + np.float32(4) * line[x + 1] + line[x + 2]) * np.float32(1 / 36)
    return smoothed


@njit(cache=True, fastmath=True, error_model="numpy")
def _oriented_energy(smoothed: np.ndarray, cell_px: int, channels: int) -> np.ndarray:
    """Each cell's mean of |gradient| cos^4(its angle to the orientation). Further channels have the cosine's sign."""
    height = smoothed.shape[0] - 2
    width = smoothed.shape[1] - 2
    energy = np.zeros((channels, height // cell_px, width // cell_px), np.float32)
    cosines = np.empty((ORIENTATIONS, width), np.float32)
    magnitude = np.empty(width, np.float32)
    by_column = np.zeros((channels, width), np.float32)
    for row in range(height):
        _gradients(smoothed[row], smoothed[row + 1], smoothed[row + 2], magnitude, cosines)
        for channel in range(channels):
            cosine = cosines[channel % ORIENTATIONS]
            total = by_column[channel]
            for x in range(width):
                last_factor = cosine[x] if channel < ORIENTATIONS else abs(cosine[x])
                total[x] += magnitude[x] * cosine[x] * cosine[x] * cosine[x] * last_factor
        if (row + 1) % cell_px == 0:
            _pool_columns(by_column, cell_px, energy[:, row // cell_px])
            by_column[:] = 0
    return energy


@njit(cache=True, fastmath=False, error_model="numpy")  # Fast maths would merge the powers, and underflow.
def _gradients(
    above: np.ndarray, middle: np.ndarray, below: np.ndarray, magnitude: np.ndarray, cosines: np.ndarray
) -> None:
    """Of a row: each gradient's `magnitude`, and the `cosines` of its angle to each orientation."""
    diagonal = np.float32(math.sqrt(0.5))
    for x in range(len(magnitude)):
        right = (middle[x + 2] - middle[x]) * np.float32(0.5)
        down = (below[x + 1] - above[x + 1]) * np.float32(0.5)
        magnitude[x] = np.sqrt(right * right + down * down + np.float32(LEAST_SQUARE))
        cosines[0, x] = right / magnitude[x]
        cosines[2, x] = down / magnitude[x]
    for x in range(len(magnitude)):
        cosines[1, x] = (cosines[2, x] + cosines[0, x]) * diagonal
        cosines[3, x] = (cosines[2, x] - cosines[0, x]) * diagonal


@njit(cache=True, fastmath=True)
def _pool_columns(by_column: np.ndarray, cell_px: int, cells: np.ndarray) -> None:
    share = np.float32(1 / cell_px**2)
    for channel in range(len(cells)):
        for offset in range(cell_px):
            pixels = by_column[channel, offset::cell_px]
            for column in range(len(pixels)):
                cells[channel, column] += share * pixels[column]


@njit(cache=True, fastmath=False)  # The fast root of a denormal number is NaN.
def _compress(energy: np.ndarray, signed: float, maps: np.ndarray) -> None:
    """The root of each orientation's energy, and with `signed`, the difference between its two directions' roots."""
    maps[:ORIENTATIONS] = np.sqrt(energy[:ORIENTATIONS])
    if signed:
        zero = np.float32(0)
        rising = np.maximum(energy[:ORIENTATIONS] + energy[ORIENTATIONS:], zero)
        falling = np.maximum(energy[:ORIENTATIONS] - energy[ORIENTATIONS:], zero)
        maps[ORIENTATIONS:] = np.float32(signed * math.sqrt(0.5)) * (np.sqrt(rising) - np.sqrt(falling))
