"""A model under test, with one seed and one camera: Kenyon's, or any object that can learn views."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Protocol

import numpy as np

from encoders.optics.camera import Camera
from encoders.optics.views import Sensor, ViewSettings
from kenyon import Circuit, Memory, SettingError
from lava_models.kernels.counts import Counts

OWN_VIEW = (72, 18)
SCORED_AT_ONCE = 256
"""Where only a view's best score is wanted, a long ride's scores need not all be held."""

Scorer = Callable[[np.ndarray], np.ndarray]


class OwnModel(Protocol):
    """Views are (n, rows, columns) float32: 18 x 72, or as `view_size = (columns, rows)` says."""

    def learn(self, views: np.ndarray) -> None: ...

    def familiarity(self, views: np.ndarray) -> np.ndarray:
        """(n,), or (n, taught views) if the model can tell places apart. Higher is more familiar."""


ModelSpec = str | Circuit | Callable[[int], OwnModel]
"""A name, a circuit, or a function from a seed to an untaught model."""


class Subject(ABC):
    """Works on views, which `view_settings` says how to cut.

    Its scan tries `headings` headings, on columns of `column_deg`. `tracks` is as for a `Readout`.
    """

    camera: Camera
    view_settings: ViewSettings
    backend: str
    headings = 1
    column_deg: float | None = None
    tracks = False

    @abstractmethod
    def teach(self, grids: np.ndarray) -> None:
        """Learn more views."""

    @abstractmethod
    def scorer(self) -> AbstractContextManager[Scorer]:
        """Yields a function from views to their scores straight ahead: (n, taught views), or (n, 1)."""

    def scores(self, grids: np.ndarray) -> np.ndarray:
        with self.scorer() as score:
            return score(grids)

    def familiarity(self, grids: np.ndarray) -> np.ndarray:
        """Each view's best score straight ahead."""
        if not len(grids):
            return np.empty(0)
        firsts = range(0, len(grids), SCORED_AT_ONCE)
        with self.scorer() as score:
            return np.concatenate([score(grids[first : first + SCORED_AT_ONCE]).max(axis=1) for first in firsts])

    def scanned_familiarity(self, grids: np.ndarray) -> np.ndarray:
        """Each view's familiarity at the best heading of the scan."""
        return self.familiarity(grids)

    def readings(self, grids: np.ndarray) -> np.ndarray | None:
        """What `recall` gives, if the model is Kenyon's."""
        return None

    @property
    def memory(self) -> Memory:
        raise SettingError("this needs one of Kenyon's models, or a Circuit.")

    @property
    def counts(self) -> Counts | None:
        """The operations of the latest run, on a back end that counts them."""
        return None

    def operations_per_heading(self) -> float:
        """Synaptic operations and neuron updates as counted; for floats, multiply-adds if no zero is skipped."""
        return math.nan


class MemorySubject(Subject):
    def __init__(self, memory: Memory, backend: str) -> None:
        self._memory = memory
        self.backend = backend
        self.camera = memory.contents.camera
        self.view_settings = memory.contents.view_settings
        self.headings = len(memory.contents.encoder.shifts)
        self.column_deg = memory.contents.encoder.column_deg
        self.tracks = memory.model.readout.tracks

    def teach(self, grids: np.ndarray) -> None:
        self._memory.teach_views(grids, backend=self.backend)

    def scorer(self) -> AbstractContextManager[Scorer]:
        return self._memory.scorer(self.backend)

    def scanned_familiarity(self, grids: np.ndarray) -> np.ndarray:
        return self.readings(grids)["familiarity"]

    def readings(self, grids: np.ndarray) -> np.ndarray:
        return self._memory.recall_views(grids, self.backend)

    @property
    def memory(self) -> Memory:
        return self._memory

    @property
    def counts(self) -> Counts | None:
        return self._memory.counts

    def operations_per_heading(self) -> float:
        if self.counts:
            return self.counts.per_presentation("synaptic_ops") + self.counts.per_presentation("neuron_updates")
        if not self._memory.model.spiking:
            return float(self._memory.contents.matrix.values.size)
        circuit = self._memory.contents.circuit.frozen()
        synapses = sum(len(projection.values) for projection in circuit.synapses)
        neurons = sum(population.size for population in circuit.populations)
        # The reference of a tracking model works on rates, in one pass; any other takes every step.
        passes = 1 if self.tracks else circuit.steps
        return float((synapses + neurons) * passes)


class OwnSubject(Subject):
    backend = "own"

    def __init__(self, model: OwnModel, camera: Camera, sensor: Sensor) -> None:
        self._model = model
        self.camera = camera
        self.view_settings = ViewSettings(sensor, *getattr(model, "view_size", OWN_VIEW))

    def teach(self, grids: np.ndarray) -> None:
        self._model.learn(grids[:, 0])

    @contextmanager
    def scorer(self) -> Iterator[Scorer]:
        yield lambda grids: np.asarray(self._model.familiarity(grids[:, 0]), float).reshape(len(grids), -1)


def gives_places(readings: np.ndarray) -> bool:
    return bool(readings["place"].min() >= 0)
