"""The optic lobe: a view is filtered into maps, those adapt, and each heading of a scan takes a window of them."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Annotated

import numpy as np
from numba import njit

from encoders.spiking.adaptation import Adaptation
from encoders.spiking.centre_surround import CentreSurround
from encoders.spiking.edges import Edges
from encoders.spiking.maps import Grid, standardise
from encoders.spiking.rates import RateCoded, RunningRates
from lava_models.base.settings import check_range, limits, setting


@dataclass(frozen=True, eq=False, kw_only=True)
class OpticLobe(RateCoded):
    """`columns` and `rows` count the cells of a map. A lobe's inputs go map by map, and row by row.

    filter: makes the maps. Without one, a view is a map already.
    lobe_columns: the width of each lobe.
    mean, variance: where each cell's `Adaptation` starts; `shared_variance` is as there.
    """

    filter: Edges | CentreSurround | None = field(default_factory=CentreSurround)
    lobe_columns: int
    steps: Annotated[int, setting("The circuit's steps in a view; a vPN fires in all but two.", 1, 4096)] = 8
    adapt_views: Annotated[
        float, setting("Each cell adapts its mean and variance over this many changed views; 0 never.", 0, 100_000)
    ] = 0.0
    shared_variance: Annotated[float, limits(0, 100)] = 0.1
    mean: np.ndarray | None = None
    variance: np.ndarray | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("lobe_columns", self.lobe_columns, 1, self.columns)
        for prior in (self.mean, self.variance):
            if prior is not None:
                check_range("the size of the adaptation", prior.size, self.map_cells, self.map_cells)

    @property
    def stacked_rows(self) -> int:
        """Of all the maps, one below the other."""
        return self.rows * (self.filter.channels if self.filter else 1)

    @property
    def map_cells(self) -> int:
        return self.stacked_rows * self.columns

    @property
    def cells(self) -> int:
        return self.stacked_rows * self.lobe_columns

    def at(self, shifts: tuple[int, ...]) -> RunningLobe:
        return RunningLobe(self, shifts)

    def whole(self) -> OpticLobe:
        """One lobe as wide as the view, with no adaptation: its features are the stacked maps."""
        return replace(self, lobes=1, lobe_columns=self.columns, adapt_views=0.0, mean=None, variance=None)

    def after_filter(self) -> OpticLobe:
        """The rest of this lobe: it takes the features of `whole` as its views."""
        return replace(self, filter=None, code=None, rows=self.stacked_rows)


class RunningLobe(RunningRates):
    """An optic lobe with its adaptation. Views must come in order."""

    settings: OpticLobe

    def __init__(self, lobe: OpticLobe, shifts: tuple[int, ...]) -> None:
        super().__init__(lobe, shifts)
        self._filter = lobe.filter.start(Grid(lobe.columns, lobe.rows, lobe.wraps)) if lobe.filter else np.copy
        self._first_columns = _first_columns(lobe, shifts)
        self._adaptation = Adaptation(
            mean=np.zeros(lobe.map_cells) if lobe.mean is None else lobe.mean,
            variance=np.ones(lobe.map_cells) if lobe.variance is None else lobe.variance,
            span_views=lobe.adapt_views,
            shared_variance=lobe.shared_variance,
        )

    def features(self, views: np.ndarray) -> np.ndarray:
        """(views, headings, lobes, cells), each lobe with a root mean square of 1, or blank."""
        lobe = self.settings
        images = np.ascontiguousarray(views, np.float32).reshape(len(views), *views.shape[-2:])
        maps = self._filter(images).reshape(len(views), lobe.stacked_rows, lobe.columns)
        if lobe.adapt_views:
            flat = maps.reshape(len(views), lobe.map_cells)
            _standardise_each(flat)
            self._adaptation.apply(flat)
        return _scan(maps, self._first_columns, lobe.lobe_columns, lobe.wraps)


def _first_columns(lobe: OpticLobe, shifts: tuple[int, ...]) -> np.ndarray:
    """(headings, lobes): where each window begins, which may be past an edge."""
    front = (lobe.columns - lobe.lobe_columns) // 2 - np.array(shifts)
    return front[:, None] + np.arange(lobe.lobes) * (lobe.columns // 2)


@njit(cache=True, nogil=True)
def _standardise_each(maps: np.ndarray) -> None:
    for view in range(len(maps)):
        standardise(maps[view])


@njit(cache=True, fastmath=True, nogil=True)
def _scan(maps: np.ndarray, first_columns: np.ndarray, width: int, wraps: bool) -> np.ndarray:
    """Each map is laid between two copies of itself, or of zeros, so that every window is a plain slice."""
    count, rows, columns = maps.shape
    headings, lobes = first_columns.shape
    features = np.empty((count, headings, lobes, rows * width), np.float32)
    extended = np.zeros((rows, 3 * columns), np.float32)
    for view in range(count):
        for copy in range(3):
            if wraps or copy == 1:
                extended[:, copy * columns : (copy + 1) * columns] = maps[view]
        for heading in range(headings):
            for lobe in range(lobes):
                first = first_columns[heading, lobe]
                start = first % columns if wraps else min(max(first + columns, 0), 2 * columns)
                out = features[view, heading, lobe]
                for row in range(rows):
                    source = extended[row, start:]
                    target = out[row * width :]
                    for column in range(width):
                        target[column] = source[column]
                standardise(out)
    return features
