"""What the optic lobe's filters share: compiled operations on maps of cells, in float32."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numba import njit

GAUSSIAN_REACH_SD = 4
"""Further out, a weight is under 0.04% of the peak."""

BLANK_POWER = 1e-8
"""A mean square up to this is taken for rounding error."""


class Grid(NamedTuple):
    """With `wraps` its left and right edges meet."""

    columns: int
    rows: int
    wraps: bool


class Gaussian(NamedTuple):
    """A blur, as (from, to) weights along each axis."""

    across: np.ndarray
    down: np.ndarray


def gaussian(grid: Grid, across_sd: float, down_sd: float) -> Gaussian:
    """An sd of 0 leaves that axis as it is."""
    return Gaussian(_weights(grid.columns, across_sd, grid.wraps), _weights(grid.rows, down_sd, wraps=False))


def _weights(size: int, sd: float, wraps: bool) -> np.ndarray:
    """(from, to) weights of a blur, which sum to 1 for each cell that is written."""
    apart = np.abs(np.arange(size)[:, None] - np.arange(size))
    if wraps:
        apart = np.minimum(apart, size - apart)
    weights = np.exp(-0.5 * (apart / max(sd, 1e-3)) ** 2)
    weights[apart > GAUSSIAN_REACH_SD * sd + 0.5] = 0
    return (weights / weights.sum(axis=0)).astype(np.float32)


@njit(cache=True, fastmath=True)
def blur(grid: np.ndarray, weights: Gaussian) -> np.ndarray:
    across, down = weights
    rows, columns = grid.shape
    wide = np.zeros_like(grid)
    blurred = np.zeros_like(grid)
    for row in range(rows):
        for source in range(columns):
            value = grid[row, source]
            for column in range(columns):
                wide[row, column] += value * across[source, column]
        for target in range(rows):
            weight = down[row, target]
            for column in range(columns):
                blurred[target, column] += weight * wide[row, column]
    return blurred


@njit(cache=True, fastmath=True)
def logarithm(light: np.ndarray, dark: float) -> bool:
    """In place. The same at any scale, so 8 bits, 16 bits and floats read alike. False for a black view."""
    lowest = 0.0
    total = 0.0
    for k in range(len(light)):
        lowest = min(lowest, light[k])
        total += light[k]
    mean = total / len(light) - lowest
    if not mean > 0:
        return False
    for k in range(len(light)):
        light[k] = math.log(np.float32((light[k] - lowest) / mean + dark))
    return True


@njit(cache=True, fastmath=True)
def centre(values: np.ndarray) -> None:
    total = 0.0
    for k in range(len(values)):
        total += values[k]
    for k in range(len(values)):
        values[k] -= total / len(values)


@njit(cache=True, fastmath=True)
def standardise(values: np.ndarray) -> None:
    """Scale to a root mean square of 1, unless there is nothing but rounding error."""
    power = np.float32(0)
    for k in range(len(values)):
        power += values[k] * values[k]
    gain = np.float32(math.sqrt(len(values) / power) if power > BLANK_POWER * len(values) else 0)
    for k in range(len(values)):
        values[k] *= gain
