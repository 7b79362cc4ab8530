"""The optic lobe: from a view to ON and OFF vPN spikes, at each heading of a scan."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from encoders.spiking import lobe_kernels
from encoders.spiking.lobe_kernels import Adaptation, Gaussian
from encoders.spiking.rates import RateCoded, RunningRates
from lava_models.base.settings import check_range, setting

PRIOR_VIEWS = 20
"""The adaptation starts as if it had seen the taught route for this many views."""

GAUSSIAN_REACH_SD = 4
"""Further out, a weight is under 0.04% of the peak."""


@dataclass(frozen=True, eq=False, kw_only=True)
class OpticLobe(RateCoded):
    """Log brightness, centre-surround, local contrast, and adaptation, all in grid cells.

    lobe_columns: the width of each lobe.
    mean, variance: where each input's adaptation starts.
    """

    lobe_columns: int
    steps: Annotated[int, setting("The circuit's steps in a view; a vPN fires in all but two.", 1, 4096)] = 8
    dark: Annotated[float, setting("Added before the logarithm, as a share of the view's mean.", 1e-6, 100)] = 0.02
    blur: Annotated[float, setting("The sd of a sideways blur, in cells; 0 skips it.", 0, 100_000)] = 0.0
    surround: Annotated[float, setting("The sd of the surround that is subtracted; 0 skips it.", 0, 100_000)] = 0.0
    contrast: Annotated[float, setting("The sd over which contrast is evened out; 0 skips it.", 0, 100_000)] = 0.0
    level_rows: Annotated[bool, setting("Subtract each row's mean, which says nothing about heading.")] = False
    adapt_views: Annotated[
        float, setting("Each input adapts its mean and variance over this many changed views; 0 never.", 0, 100_000)
    ] = 0.0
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
        return self.lobe_columns * self.rows

    def at(self, shifts: tuple[int, ...]) -> RunningLobe:
        return RunningLobe(self, shifts)


class RunningLobe(RunningRates):
    """An optic lobe with its adaptation. Views must come in order."""

    settings: OpticLobe

    def __init__(self, lobe: OpticLobe, shifts: tuple[int, ...]) -> None:
        super().__init__(lobe, shifts)
        self._ahead = shifts.index(0)
        self._windows = _windows(lobe, shifts)
        self._blur = _gaussian(lobe, across_sd=lobe.blur, down_sd=0)
        self._surround = _gaussian(lobe, across_sd=lobe.surround, down_sd=lobe.surround)
        self._contrast = _gaussian(lobe, across_sd=lobe.contrast, down_sd=lobe.contrast)
        self._adaptation = Adaptation(
            mean=np.full(lobe.size, 0 if lobe.mean is None else lobe.mean, np.float32),
            variance=np.full(lobe.size, 1 if lobe.variance is None else lobe.variance, np.float32),
            previous=np.zeros(lobe.size, np.float32),
        )
        self._seen_views = float(PRIOR_VIEWS)

    def contrasts(self, views: np.ndarray) -> np.ndarray:
        """(views, headings, lobes, cells), each lobe with a standard deviation of 1, or blank."""
        lobe = self.settings
        grids = np.ascontiguousarray(views, np.float32).reshape(-1, lobe.rows, lobe.columns)
        return lobe_kernels.contrasts(
            grids,
            self._blur,
            self._surround,
            self._contrast,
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
            span = float(self.settings.adapt_views)
            self._seen_views = lobe_kernels.adapt(features, self._ahead, self._adaptation, self._seen_views, span)
        return features


def _gaussian(lobe: OpticLobe, across_sd: float, down_sd: float) -> Gaussian:
    return Gaussian(_weights(lobe.columns, across_sd, lobe.wraps), _weights(lobe.rows, down_sd, wraps=False))


def _weights(size: int, sd: float, wraps: bool) -> np.ndarray:
    """(from, to) weights of a blur, which sum to 1 for each cell that is written."""
    apart = np.abs(np.arange(size)[:, None] - np.arange(size))
    if wraps:
        apart = np.minimum(apart, size - apart)
    weights = np.exp(-0.5 * (apart / max(sd, 1e-3)) ** 2)
    weights[apart > GAUSSIAN_REACH_SD * sd + 0.5] = 0
    return (weights / weights.sum(axis=0)).astype(np.float32)


def _windows(lobe: OpticLobe, shifts: tuple[int, ...]) -> np.ndarray:
    """(headings, lobes, cells) indices into the flat grid; -1 past the edge of the view."""
    ahead = (lobe.columns - lobe.lobe_columns) // 2 + np.arange(lobe.lobe_columns)
    behind = np.arange(lobe.lobes)[:, None] * (lobe.columns // 2)
    column = (ahead + behind - np.array(shifts)[:, None, None])[:, :, None]
    if lobe.wraps:
        column %= lobe.columns
    index = np.arange(lobe.rows)[:, None] * lobe.columns + column
    in_view = (column >= 0) & (column < lobe.columns)
    return np.where(in_view, index, -1).reshape(len(shifts), lobe.lobes, -1)
