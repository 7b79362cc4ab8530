"""The published models' teacher: every view goes to every output neuron."""

from __future__ import annotations

from contextlib import closing
from dataclasses import replace

import numpy as np

from kenyon.backends import Backend
from kenyon.contents import Contents, Levels
from kenyon.learning.teaching import Taught, TaughtRide
from kenyon.pipeline import Pipeline
from lava_models.circuit import EVERYBODY

LEVEL_SAMPLES = 32
"""At most this many views are recalled to measure the levels: enough for a mean, and quick on any back end."""


def teach_every_view(contents: Contents, ride: TaughtRide, backend: Backend) -> Taught:
    sample = _EvenSample(LEVEL_SAMPLES)
    with closing(backend.open(contents, scan=False, learning=True)) as session:
        for grids in ride:
            session.teach(grids, np.full(len(grids), EVERYBODY))
            sample.add(grids)
        contents = replace(contents, network=session.learned()).with_route(ride.route())
        counts = session.counts()
    levels = _measure_levels(contents, np.stack(sample.views), backend)
    return Taught(replace(contents, levels=levels), counts)


class _EvenSample:
    """At most `size` views, evenly spread over a ride whose length is not known beforehand."""

    def __init__(self, size: int) -> None:
        self.views: list[np.ndarray] = []
        self._size = size
        self._stride = 1
        self._seen = 0

    def add(self, grids: np.ndarray) -> None:
        first = -self._seen % self._stride
        self.views += list(grids[first :: self._stride].copy())
        self._seen += len(grids)
        while len(self.views) > self._size:
            self.views = self.views[::2]
            self._stride *= 2


def _measure_levels(contents: Contents, taught: np.ndarray, backend: Backend) -> Levels:
    """The familiarity of taught views, and of the same views mirrored, which were never taught."""
    with Pipeline.open(contents, backend, scan=False) as pipeline:
        scores = pipeline.scores(np.concatenate([taught, taught[..., ::-1]]))
    familiarity = scores.max(axis=1).reshape(2, -1)
    familiar, unfamiliar = familiarity.mean(axis=1).tolist()
    return Levels(familiar, unfamiliar, spread=float(np.sqrt(familiarity.var(axis=1).mean())))
