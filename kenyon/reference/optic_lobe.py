"""The optic lobe and its adaptation."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from encoders.spiking.edges import Edges
from encoders.spiking.lobe import OpticLobe
from kenyon.reference.centre_surround import FloatCentreSurround
from kenyon.reference.edges import FloatEdges
from kenyon.reference.maps import mean_square, unit
from kenyon.reference.scan import columns_ahead

PRIOR_VIEWS = 20.0
VARIANCE_FLOOR = 0.02


class FloatLobe:
    """The filter's maps x are adapted, and each lobe, at each heading, is x / rms(x) over its columns.

    Past an edge, x = 0.
    """

    def __init__(self, lobe: OpticLobe, shifts: tuple[int, ...]) -> None:
        self._filter = _filter_of(lobe)
        self._cells = _cells_of_lobes(lobe, shifts)
        self._adaptation = Adaptation(lobe) if lobe.adapt_views else None

    def __call__(self, views: np.ndarray) -> np.ndarray:
        """(views, headings, lobes, cells)"""
        maps = self._filter(views.reshape(len(views), *views.shape[-2:]).astype(float)).reshape(len(views), -1)
        if self._adaptation:
            maps = np.stack([self._adaptation(x) for x in unit(maps)])
        with_zero_last = np.hstack([maps, np.zeros((len(views), 1))])
        return unit(with_zero_last.take(self._cells, axis=1))


class Adaptation:
    """Each cell has a mean m and a variance s, which follow its x, in maps of unit power:

    change = min(mean((x - previous x)^2), 1)
    seen = min(seen + change, adapt_views)
    rate = change / max(seen, 1)
    s += rate ((x - m)^2 - s)
    m += rate (x - m)
    x = (x - m) / sqrt(s + shared_variance mean(s) + VARIANCE_FLOOR)

    A cell that sees nothing stays 0, and a blank view is passed over.
    """

    def __init__(self, lobe: OpticLobe) -> None:
        self._span = lobe.adapt_views
        self._shared_variance = lobe.shared_variance
        self._seen = PRIOR_VIEWS
        self._previous = np.zeros(lobe.map_cells)
        self._mean = np.zeros(lobe.map_cells) if lobe.mean is None else lobe.mean.astype(float).ravel()
        self._variance = np.ones(lobe.map_cells) if lobe.variance is None else lobe.variance.astype(float).ravel()

    def __call__(self, x: np.ndarray) -> np.ndarray:
        if not x.any():
            return x
        change = min(mean_square(x - self._previous).item(), 1)
        self._previous = x
        self._seen = min(self._seen + change, self._span)
        rate = change / max(self._seen, 1)
        deviation = x - self._mean
        self._variance += rate * (deviation * deviation - self._variance)
        self._mean += rate * deviation
        floor = self._shared_variance * self._variance.mean() + VARIANCE_FLOOR
        return np.where(x == 0, 0, (x - self._mean) / np.sqrt(self._variance + floor))


def _filter_of(lobe: OpticLobe) -> Callable[[np.ndarray], np.ndarray]:
    if lobe.filter is None:
        return np.asarray
    if isinstance(lobe.filter, Edges):
        return FloatEdges(lobe.filter, lobe.rows, lobe.columns, lobe.wraps)
    return FloatCentreSurround(lobe.filter, lobe.rows, lobe.columns, lobe.wraps)


def _cells_of_lobes(lobe: OpticLobe, shifts: tuple[int, ...]) -> np.ndarray:
    """(headings, lobes, cells): where each input lies in the flat maps, or -1 past an edge."""
    front = columns_ahead(lobe.columns, lobe.lobe_columns, shifts)
    rear = front + lobe.columns // 2
    columns = np.stack([front, rear][: lobe.lobes], axis=1)
    grid = np.arange(lobe.map_cells).reshape(-1, lobe.columns)
    cells = grid[:, columns % lobe.columns]
    if not lobe.wraps:
        cells[:, (columns < 0) | (columns >= lobe.columns)] = -1
    return np.moveaxis(cells, 0, 2).reshape(len(shifts), lobe.lobes, -1)
