"""The optic lobe: from a view to ON and OFF vPN spikes, at each heading of a scan."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numba import njit

from encoders.spiking.scanning import RunningEncoder, ScanningEncoder
from lava_models.base.settings import check_range, limits, setting

SATURATION_SD = 2.5
CONTRAST_FLOOR = 0.3
PRIOR_VIEWS = 20
"""The adaptation starts as if it had seen the taught route for this many views."""


@dataclass(frozen=True, eq=False, kw_only=True)
class OpticLobe(ScanningEncoder):
    """Log brightness, centre-surround, local contrast, and adaptation, all in grid cells.

    lobes, lobe_columns: the parts of the view that are coded apart: ahead, and then behind.
    mean, variance: where each input's adaptation starts.
    strobe: add an input that spikes with the view's last spikes.
    """

    lobe_columns: int
    lobes: Annotated[int, limits(1, 2)] = 1
    steps: Annotated[int, setting("The circuit's steps in a view; a vPN fires in all but two.", 1, 4096)] = 8
    dark: Annotated[float, setting("Added before the logarithm, as a share of the view's mean.", 1e-6, 100)] = 0.02
    blur: Annotated[float, setting("The sd of a sideways blur, in cells; 0 skips it.", 0, 100_000)] = 0.0
    surround: Annotated[float, setting("The sd of the surround that is subtracted; 0 skips it.", 0, 100_000)] = 0.0
    contrast: Annotated[float, setting("The sd over which contrast is evened out; 0 skips it.", 0, 100_000)] = 0.0
    level_rows: Annotated[bool, setting("Subtract each row's mean, which says nothing about heading.")] = False
    adapt_views: Annotated[
        float, setting("Each input adapts its mean and variance over this many changed views; 0 never.", 0, 100_000)
    ] = 0.0
    strobe: bool = True
    mean: np.ndarray | None = None
    variance: np.ndarray | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("lobe_columns", self.lobe_columns, 1, self.columns)
        for prior in (self.mean, self.variance):
            if prior is not None:
                check_range("the size of the adaptation", prior.size, self.size, self.size)

    @property
    def cells(self) -> int:
        """Inputs per lobe."""
        return self.lobe_columns * self.rows

    @property
    def size(self) -> int:
        return self.lobes * self.cells

    @property
    def inputs(self) -> int:
        return 2 * self.size + self.strobe

    @property
    def levels(self) -> int:
        """The most spikes that a vPN sends; the last two steps are left for the circuit to answer."""
        return max(self.steps - 2, 1)

    def at(self, shifts: tuple[int, ...]) -> RunningLobe:
        return RunningLobe(self, shifts)

    def spikes(self, features: np.ndarray) -> np.ndarray:
        """(presentations, steps, inputs): each feature as a rate on its ON or its OFF vPN."""
        features = features.reshape(-1, self.size)
        spikes = np.zeros((len(features), self.steps, self.inputs), np.uint8)
        _rate_code(features, self.levels, spikes)
        spikes[:, self.levels - 1, 2 * self.size :] = 1
        return spikes


class RunningLobe(RunningEncoder):
    """An optic lobe with its adaptation. Views must come in order."""

    settings: OpticLobe

    def __init__(self, lobe: OpticLobe, shifts: tuple[int, ...]) -> None:
        super().__init__(lobe, shifts)
        self._ahead = shifts.index(0)
        self._windows = _windows(lobe, shifts)
        self._across = np.stack(
            [_gaussian(lobe.columns, sd, lobe.wraps) for sd in (lobe.blur, lobe.surround, lobe.contrast)]
        )
        self._down = np.stack([_gaussian(lobe.rows, sd, False) for sd in (0, lobe.surround, lobe.contrast)])
        self._adaptation = np.zeros((3, lobe.size), np.float32)
        self._adaptation[0] = 0 if lobe.mean is None else lobe.mean
        self._adaptation[1] = 1 if lobe.variance is None else lobe.variance
        self._seen = np.full(1, float(PRIOR_VIEWS))

    def contrasts(self, views: np.ndarray) -> np.ndarray:
        """(views, headings, lobes, cells), each lobe with a standard deviation of 1, or blank."""
        lobe = self.settings
        grids = np.ascontiguousarray(views, np.float32).reshape(-1, lobe.rows, lobe.columns)
        return _contrasts(
            grids,
            self._across,
            self._down,
            self._windows,
            float(lobe.dark),
            lobe.surround > 0,
            lobe.contrast > 0,
            lobe.level_rows,
        )

    def features(self, views: np.ndarray) -> np.ndarray:
        """The contrasts after adaptation: what the vPNs code."""
        features = self.contrasts(views)
        if self.settings.adapt_views:
            _adapt(features, self._ahead, self._adaptation, self._seen, float(self.settings.adapt_views))
        return features


def _gaussian(size: int, sd: float, wraps: bool) -> np.ndarray:
    """(from, to) weights of a blur, which sum to 1 for each cell that is written."""
    apart = np.abs(np.arange(size)[:, None] - np.arange(size))
    apart = np.minimum(apart, size - apart) if wraps else apart
    weights = np.exp(-0.5 * (apart / max(sd, 1e-3)) ** 2) * (apart <= 4 * sd + 0.5)
    return (weights / weights.sum(axis=0)).astype(np.float32)


def _windows(lobe: OpticLobe, shifts: tuple[int, ...]) -> np.ndarray:
    """(headings, lobes, cells) indices into the flat grid; -1 past the edge of the view."""
    ahead = (lobe.columns - lobe.lobe_columns) // 2 + np.arange(lobe.lobe_columns)
    behind = np.arange(lobe.lobes)[:, None] * (lobe.columns // 2)
    column = (ahead + behind - np.array(shifts)[:, None, None])[:, :, None]
    column = column % lobe.columns if lobe.wraps else column
    index = np.arange(lobe.rows)[:, None] * lobe.columns + column
    return np.where((column >= 0) & (column < lobe.columns), index, -1).reshape(len(shifts), lobe.lobes, -1)


@njit(cache=True, fastmath=True)
def _blur(grid: np.ndarray, across: np.ndarray, down: np.ndarray) -> np.ndarray:
    rows, columns = grid.shape
    wide, blurred = np.zeros_like(grid), np.zeros_like(grid)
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
    lowest, total = 0.0, 0.0
    for k in range(len(light)):
        lowest, total = min(lowest, light[k]), total + light[k]
    mean = total / len(light) - lowest
    for k in range(len(light) if mean > 0 else 0):
        light[k] = math.log(np.float32((light[k] - lowest) / mean + dark))
    return mean > 0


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
    gain = np.float32(math.sqrt(len(values) / power) if power > 1e-8 * len(values) else 0)
    for k in range(len(values)):
        values[k] *= gain


@njit(cache=True, fastmath=True, nogil=True)
def _contrasts(
    grids: np.ndarray,
    across: np.ndarray,
    down: np.ndarray,
    windows: np.ndarray,
    dark: float,
    surround: bool,
    contrast: bool,
    level_rows: bool,
) -> np.ndarray:
    features = np.zeros((len(grids), *windows.shape), np.float32)
    for view in range(len(grids)):
        grid = _blur(grids[view], across[0], down[0])
        flat = grid.reshape(-1)
        if not _logarithm(flat, dark):
            continue
        if surround:
            around = _blur(grid, across[1], down[1]).reshape(-1)
            for k in range(len(flat)):
                flat[k] -= around[k]
        for row in range(len(grid) if level_rows else 0):
            _centre(grid[row])
        _centre(flat)
        _standardise(flat)
        if contrast:
            power = _blur(grid * grid, across[2], down[2]).reshape(-1)
            for k in range(len(flat)):
                flat[k] /= math.sqrt(power[k] + np.float32(CONTRAST_FLOOR))
        for heading in range(windows.shape[0]):
            for lobe in range(windows.shape[1]):
                window, out = windows[heading, lobe], features[view, heading, lobe]
                for cell in range(len(window)):
                    out[cell] = flat[np.uint64(window[cell])] if window[cell] >= 0 else 0
                _standardise(out)
    return features


@njit(cache=True, fastmath=True, nogil=True)
def _adapt(features: np.ndarray, ahead: int, adaptation: np.ndarray, seen: np.ndarray, span: float) -> None:
    """Adapt in proportion to how much the view has changed, so that a stop fades nothing."""
    mean, variance, previous = adaptation[0], adaptation[1], adaptation[2]
    views, headings, lobes, cells = features.shape
    flat, gain = features.reshape(views, headings, -1), np.empty_like(mean)
    for view in range(views):
        now = flat[view, ahead]
        change, power, typical = 0.0, 0.0, 0.0
        for k in range(len(now)):
            change, power = change + (now[k] - previous[k]) ** 2, power + now[k] ** 2
        if power == 0:
            continue
        change = min(change / len(now), 1.0)
        seen[0] = min(seen[0] + change, span)
        rate = change / max(seen[0], 1.0)
        for k in range(len(now)):
            previous[k], deviation = now[k], now[k] - mean[k]
            mean[k] += rate * deviation
            variance[k] += rate * (deviation * deviation - variance[k])
            typical += variance[k] / len(now)
        for k in range(len(now)):
            gain[k] = 1 / math.sqrt(variance[k] + 0.1 * typical + 0.02)
        for heading in range(headings):
            out = flat[view, heading]
            for k in range(len(out)):
                out[k] = (out[k] - mean[k]) * gain[k] if out[k] else 0
            for lobe in range(lobes):
                _standardise(out[lobe * cells : (lobe + 1) * cells])


@njit(cache=True, fastmath=True, nogil=True)
def _rate_code(features: np.ndarray, levels: int, spikes: np.ndarray) -> None:
    """Spread each input's spikes evenly over the first `levels` steps, on its ON or its OFF vPN."""
    size = features.shape[1]
    counts, charge = np.empty(2 * size, np.int16), np.empty(2 * size, np.int16)
    full, scale = np.int16(levels), np.float32(levels / SATURATION_SD)
    for view in range(len(features)):
        for cell in range(size):
            count = np.int16(min(abs(features[view, cell]) * scale + np.float32(0.5), np.float32(levels)))
            counts[cell] = count if features[view, cell] > 0 else 0
            counts[size + cell] = count - counts[cell]
        charge[:] = 0
        for step in range(levels):
            out = spikes[view, step]
            for vpn in range(2 * size):
                total = np.int16(charge[vpn] + counts[vpn])
                out[vpn] = total >= full
                charge[vpn] = np.int16(total - full) if total >= full else total
