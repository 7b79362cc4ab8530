"""The optic lobe's compiled loops, in float32."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numba import njit

CONTRAST_FLOOR = 0.3
"""Added to the local power, which is 1 on average, so that a plain region's noise is not raised to full contrast."""

BLANK_POWER = 1e-8
"""A mean square up to this is taken for rounding error."""

# Added to each input's variance, so that one that hardly changes is not amplified without limit:
# a share of the mean variance, and a constant.
SHARED_VARIANCE = 0.1
VARIANCE_FLOOR = 0.02


class Gaussian(NamedTuple):
    """A blur, as (from, to) weights along each axis."""

    across: np.ndarray
    down: np.ndarray


class Adaptation(NamedTuple):
    """For each input: its running mean and variance, and its value in the last view."""

    mean: np.ndarray
    variance: np.ndarray
    previous: np.ndarray


@njit(cache=True, fastmath=True)
def _blur(grid: np.ndarray, gaussian: Gaussian) -> np.ndarray:
    across, down = gaussian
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
def _logarithm(light: np.ndarray, dark: float) -> bool:
    """The same at any scale, so 8 bits, 16 bits and floats read alike. False for a black view."""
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
def _centre(values: np.ndarray) -> None:
    total = 0.0
    for k in range(len(values)):
        total += values[k]
    for k in range(len(values)):
        values[k] -= total / len(values)


@njit(cache=True, fastmath=True)
def _standardise(values: np.ndarray) -> None:
    """Scale to a root mean square of 1, unless there is nothing but rounding error."""
    power = np.float32(0)
    for k in range(len(values)):
        power += values[k] * values[k]
    gain = np.float32(math.sqrt(len(values) / power) if power > BLANK_POWER * len(values) else 0)
    for k in range(len(values)):
        values[k] *= gain


@njit(cache=True, fastmath=True, nogil=True)
def contrasts(
    grids: np.ndarray,
    blur: Gaussian,
    surround: Gaussian,
    contrast: Gaussian,
    windows: np.ndarray,
    dark: float,
    subtract_surround: bool,
    even_contrast: bool,
    level_rows: bool,
) -> np.ndarray:
    """(views, headings, lobes, cells), for `windows` of (headings, lobes, cells)."""
    features = np.zeros((len(grids), *windows.shape), np.float32)
    for view in range(len(grids)):
        grid = _blur(grids[view], blur)
        flat = grid.reshape(-1)
        if not _logarithm(flat, dark):
            continue
        if subtract_surround:
            around = _blur(grid, surround).reshape(-1)
            for k in range(len(flat)):
                flat[k] -= around[k]
        if level_rows:
            for row in range(len(grid)):
                _centre(grid[row])
        _centre(flat)
        _standardise(flat)
        if even_contrast:
            power = _blur(grid * grid, contrast).reshape(-1)
            for k in range(len(flat)):
                flat[k] /= math.sqrt(power[k] + np.float32(CONTRAST_FLOOR))
        for heading in range(windows.shape[0]):
            for lobe in range(windows.shape[1]):
                window = windows[heading, lobe]
                out = features[view, heading, lobe]
                for cell in range(len(window)):
                    out[cell] = flat[np.uint64(window[cell])] if window[cell] >= 0 else 0
                _standardise(out)
    return features


@njit(cache=True, fastmath=True, nogil=True)
def adapt(features: np.ndarray, ahead: int, adaptation: Adaptation, seen_views: float, span_views: float) -> float:
    """Adapt in proportion to how much the view has changed, so that a stop fades nothing. Returns `seen_views`."""
    mean, variance, previous = adaptation
    views, headings, lobes, cells = features.shape
    flat = features.reshape(views, headings, -1)
    gain = np.empty_like(mean)
    for view in range(views):
        now = flat[view, ahead]
        change = 0.0
        power = 0.0
        for k in range(len(now)):
            change += (now[k] - previous[k]) ** 2
            power += now[k] ** 2
        if power == 0:
            continue
        change = min(change / len(now), 1.0)
        seen_views = min(seen_views + change, span_views)
        rate = change / max(seen_views, 1.0)
        mean_variance = 0.0
        for k in range(len(now)):
            previous[k] = now[k]
            deviation = now[k] - mean[k]
            mean[k] += rate * deviation
            variance[k] += rate * (deviation * deviation - variance[k])
            mean_variance += variance[k] / len(now)
        for k in range(len(now)):
            gain[k] = 1 / math.sqrt(variance[k] + SHARED_VARIANCE * mean_variance + VARIANCE_FLOOR)
        for heading in range(headings):
            out = flat[view, heading]
            for k in range(len(out)):
                out[k] = (out[k] - mean[k]) * gain[k] if out[k] else 0
            for lobe in range(lobes):
                _standardise(out[lobe * cells : (lobe + 1) * cells])
    return seen_views
