"""What every teacher is given, and what it returns."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from encoders.optics.views import ViewBatch
from kenyon.backends import Backend
from kenyon.contents import Contents, Route
from lava_models.base.errors import RecordingError
from lava_models.kernels.counts import Counts


class TaughtRide:
    """A ride to teach. Iterate once for its views, a batch at a time; then `route` describes it."""

    def __init__(self, name: str, batches: Iterable[ViewBatch]) -> None:
        self._name = name
        self._batches = batches
        self._times_s: list[np.ndarray] = []

    def __iter__(self) -> Iterator[np.ndarray]:
        for batch in self._batches:
            if len(batch.grids):
                self._times_s.append(batch.times_s)
                yield batch.grids
        if not self._times_s:
            raise RecordingError("there are no views to teach.")

    def route(self, starts: np.ndarray | None = None) -> Route:
        """`starts` is the first view of each compartment."""
        times_s = np.concatenate(self._times_s)
        times_us = None if np.isnan(times_s).any() else np.rint(times_s * 1e6).astype(np.int64)
        return Route(self._name, len(times_s), starts, times_us)


class Taught(NamedTuple):
    """The contents with one more route, and the operations that it took."""

    contents: Contents
    counts: Counts | None


Teacher = Callable[[Contents, TaughtRide, Backend], Taught]
