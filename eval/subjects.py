"""A model under test: one of Kenyon's, a circuit, or any object that can learn views."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from encoders.optics.camera import Camera, CameraLike, parse_camera
from encoders.optics.views import Sensor, ViewSettings
from encoders.readers import Source, open_recording
from encoders.view_stream import fit_camera
from kenyon import Circuit, Memory, SettingError
from kenyon.models import MODELS, find_model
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


def default_name(model: ModelSpec) -> str:
    return model if isinstance(model, str) else getattr(model, "__name__", "circuit")


class Subject(ABC):
    """Works on views, which `view_settings` says how to cut. `counts` are those of the latest run."""

    camera: Camera
    view_settings: ViewSettings
    backend = "own"

    @staticmethod
    def create(
        model: ModelSpec,
        like: Source,
        camera: CameraLike,
        seed: int,
        backend: str | None,
        settings: Mapping[str, Any],
        encoder: Path | None = None,
    ) -> Subject:
        """Of the `settings`, a model ignores those that belong to other models."""
        recording = open_recording(like)
        if isinstance(model, str | Circuit):
            of_any_model = {name for other in MODELS.values() for name in other.settings}
            foreign = of_any_model - find_model(model).settings.keys()
            own = {name: value for name, value in settings.items() if name not in foreign}
            return MemorySubject(
                Memory.untaught(recording, camera, model, seed, settings=own, encoder=encoder), backend
            )
        if not callable(model):
            raise SettingError(f"a model is a name, a Circuit, or a function of a seed, not {model!r}.")
        fitted = fit_camera(parse_camera(camera), recording)
        assert recording.sensor
        return _OwnSubject(model(seed), fitted, recording.sensor)

    @property
    def counts(self) -> Counts | None:
        return None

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
        firsts = range(0, len(grids), SCORED_AT_ONCE)
        with self.scorer() as score:
            return np.concatenate([score(grids[first : first + SCORED_AT_ONCE]).max(axis=1) for first in firsts])

    def novelty(self, familiarity: np.ndarray) -> np.ndarray:
        """The response as the papers plot it: 0 for a view that is wholly familiar."""
        return -familiarity if familiarity.max() <= 0 else max(familiarity.max(), 1) - familiarity

    def readings(self, grids: np.ndarray) -> np.ndarray | None:
        """What `recall` gives, if the model is Kenyon's."""
        return None


class MemorySubject(Subject):
    """Runs on `direct` unless told otherwise: its spikes are Lava's, and it starts at once."""

    def __init__(self, memory: Memory, backend: str | None) -> None:
        self.memory = memory
        self.camera = memory.contents.camera
        self.view_settings = memory.contents.view_settings
        self.backend = (backend or "direct") if memory.model.spiking else "reference"

    @property
    def counts(self) -> Counts | None:
        return self.memory.counts

    def teach(self, grids: np.ndarray) -> None:
        self.memory.teach_views(grids, backend=self.backend)

    def scorer(self) -> AbstractContextManager[Scorer]:
        return self.memory.scorer(self.backend)

    def readings(self, grids: np.ndarray) -> np.ndarray:
        return self.memory.recall_views(grids, self.backend)


class _OwnSubject(Subject):
    def __init__(self, model: OwnModel, camera: Camera, sensor: Sensor) -> None:
        self._model = model
        self.camera = camera
        self.view_settings = ViewSettings(sensor, *getattr(model, "view_size", OWN_VIEW))

    def teach(self, grids: np.ndarray) -> None:
        self._model.learn(grids[:, 0])

    @contextmanager
    def scorer(self) -> Iterator[Scorer]:
        yield lambda grids: np.asarray(self._model.familiarity(grids[:, 0]), float).reshape(len(grids), -1)
