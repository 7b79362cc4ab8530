"""A model under test: one of Kenyon's, a circuit, or any object that can learn views."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from encoders.camera import Camera, CameraLike, parse_camera
from encoders.readers import open_recording
from encoders.views import Viewing, Views
from kenyon.backends import choose_backend, open_session
from kenyon.follower import Follower
from kenyon.interpreters import PlaceInterpreter, best_of_scan, familiarity
from kenyon.memory import Memory, untaught
from kenyon.models import MODELS, OWN_CIRCUIT
from kenyon.models.model import Brief, UnknownSettingError
from kenyon.teaching import teach
from kenyon.viewer import fit_camera
from lava_models.circuit import Circuit
from lava_models.counts import Counts
from lava_models.errors import SettingError

OWN_VIEW = (72, 18)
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


class Subject:
    """Works on views, which `viewing` says how to cut. `counts` are those of the latest run."""

    camera: Camera
    viewing: Viewing
    backend = "own"
    counts: Counts | None = None

    @staticmethod
    def create(
        model: ModelSpec,
        like: Any,
        camera: CameraLike,
        seed: int,
        backend: str | None,
        settings: Mapping[str, Any],
        encoder: Path | None = None,
    ) -> Subject:
        """Of the `settings`, a model ignores those that belong to other models."""
        recording = open_recording(like)
        if isinstance(model, str | Circuit):
            try:
                return MemorySubject(untaught(recording, camera, model, seed, settings, encoder), backend)
            except UnknownSettingError as error:
                if error.name not in _all_settings():
                    raise
                others = {name: value for name, value in settings.items() if name != error.name}
                return Subject.create(model, recording, camera, seed, backend, others, encoder)
        if not callable(model):
            raise SettingError(f"a model is a name, a Circuit, or a function of a seed, not {model!r}.")
        fitted = fit_camera(parse_camera(camera), recording)
        assert recording.sensor
        return _OwnSubject(model(seed), fitted, recording.sensor)

    def teach(self, grids: np.ndarray) -> None:
        """Learn more views."""
        raise NotImplementedError

    @contextmanager
    def scorer(self) -> Iterator[Scorer]:
        """Yields a function from views to their scores straight ahead: (n, taught views), or (n, 1)."""
        raise NotImplementedError

    def scores(self, grids: np.ndarray) -> np.ndarray:
        with self.scorer() as score:
            return score(grids)

    def familiarity(self, grids: np.ndarray) -> np.ndarray:
        with self.scorer() as score:
            return np.concatenate([score(grids[k : k + 256]).max(axis=1) for k in range(0, len(grids), 256)])

    def novelty(self, familiarity: np.ndarray) -> np.ndarray:
        """The response as the papers plot it: 0 for a view that is wholly familiar."""
        return -familiarity if familiarity.max() <= 0 else max(familiarity.max(), 1) - familiarity

    def readings(self, grids: np.ndarray) -> np.ndarray | None:
        """What `recall` gives, if the model is Kenyon's."""
        return None


class MemorySubject(Subject):
    """Runs on `direct` unless told otherwise: its spikes are Lava's, and it starts at once."""

    def __init__(self, memory: Memory, backend: str | None) -> None:
        self.memory, contents = memory, memory.contents
        self.camera, self.viewing = contents.camera, contents.viewing
        spiking = "direct" in MODELS.get(contents.model, OWN_CIRCUIT).backends
        self.backend = choose_backend(contents.model, (backend or "direct") if spiking else None)

    def teach(self, grids: np.ndarray) -> None:
        name = f"route{len(self.memory.routes) + 1}"
        self.memory.contents, self.counts = teach(self.memory.contents, [_untimed(grids)], name, self.backend)

    @contextmanager
    def scorer(self) -> Iterator[Scorer]:
        contents = self.memory.contents
        if contents.tracking:
            places = PlaceInterpreter(replace(contents, encoder=replace(contents.encoder, shifts=(0,))))
            spans = np.concatenate([np.diff(np.asarray(r.starts), append=r.views) for r in contents.routes])

        def score(response: np.ndarray) -> np.ndarray:
            if contents.tracking:
                return np.repeat(best_of_scan(places.similarity(response)), spans)
            return -response[0] if contents.model == "perfect" else familiarity(contents, response)

        with closing(open_session(contents, self.backend, scan=False)) as session:
            yield lambda grids: np.array([score(response) for response in session.respond(grids)])
            self.counts = session.counts()

    def readings(self, grids: np.ndarray) -> np.ndarray:
        with Follower(self.memory.contents, self.backend, live=False) as follower:
            readings = follower.read(_untimed(grids))
            self.counts = follower.session.counts()
        return readings


class _OwnSubject(Subject):
    def __init__(self, model: OwnModel, camera: Camera, sensor: Any) -> None:
        self._model, self.camera = model, camera
        self.viewing = Viewing(sensor, *getattr(model, "view_size", OWN_VIEW))

    def teach(self, grids: np.ndarray) -> None:
        self._model.learn(grids[:, 0])

    @contextmanager
    def scorer(self) -> Iterator[Scorer]:
        yield lambda grids: np.asarray(self._model.familiarity(grids[:, 0]), float).reshape(len(grids), -1)


@cache
def _all_settings() -> set[str]:
    names = set()
    for name, model in MODELS.items():
        brief = Brief(name, Camera("panorama", size=(90, 19)), "frames", 0, {"kc_count": 16, "units": 1})
        model.design(brief)
        names |= set(brief.offered)
    return names


def _untimed(grids: np.ndarray) -> Views:
    return Views(grids, np.full(len(grids), np.nan))
