"""Learning a route, and the memory that results."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from encoders.optics.camera import CameraLike, parse_camera
from encoders.optics.views import ViewBatch
from encoders.positions.alignment import distances_mm
from encoders.positions.files import Positions, own_positions, read_positions
from encoders.readers import Source, open_recording
from encoders.recording import Recording
from encoders.view_stream import Progress, ViewStream, fit_camera
from kenyon.backends import Backend, choose_backend
from kenyon.contents import Contents, check_name
from kenyon.follower import Follower
from kenyon.learning.teaching import Taught, TaughtRide
from kenyon.models import MODELS, find_model, own_circuit
from kenyon.models.behind_autoencoder import design_behind_autoencoder
from kenyon.models.brief import Brief
from kenyon.models.model import Model
from kenyon.pipeline import Pipeline
from kenyon.readings import READING
from kenyon.storage import memory_file
from lava_models.base.errors import MemoryFileError, RecordingError, SettingError
from lava_models.base.settings import check_names
from lava_models.circuit import Circuit
from lava_models.kernels.counts import Counts

log = logging.getLogger("kenyon")

Views = np.ndarray | Iterable[ViewBatch]
"""What `Memory.views` gives, or an array of (views, slices, rows, columns) like the `grids` of its batches."""


class Memory:
    """One or more taught routes. `learn` and `load` make one.

    `backend` and `counts` describe the latest run: where it ran, and its operations if that back
    end counts them. Keyword `options` are those of `ReadOptions`.
    """

    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self.model: Model = find_model(contents.circuit if contents.model == own_circuit.NAME else contents.model)
        self.backend: str | None = None
        self.counts: Counts | None = None

    @classmethod
    def untaught(
        cls,
        like: Source,
        camera: CameraLike,
        model: str | Circuit = "longrange",
        seed: int = 0,
        *,
        settings: Mapping[str, Any] | None = None,
        encoder: str | os.PathLike[str] | None = None,
    ) -> Memory:
        """An empty memory for recordings `like` this one. The arguments are those of `learn`."""
        chosen = find_model(model)
        check_names(settings or {}, chosen.settings, chosen.name)
        if not (isinstance(seed, int | np.integer) and 0 <= seed < 2**32):
            raise SettingError(f"the seed must be a whole number from 0 to 2^32 - 1, not {seed!r}.")
        recording = open_recording(like)
        fitted = fit_camera(parse_camera(camera), recording)
        assert recording.sensor
        brief = Brief(chosen.name, fitted, recording.sensor, int(seed), settings or {})
        return cls(design_behind_autoencoder(chosen, brief, encoder) if encoder else chosen.design(brief))

    @property
    def routes(self) -> list[str]:
        return [route.name for route in self.contents.routes]

    def add(
        self,
        source: Source,
        name: str | None = None,
        *,
        camera: CameraLike | None = None,
        backend: str | None = None,
        positions: str | os.PathLike[str] | None = None,
        progress: Progress | None = None,
        **options: Any,
    ) -> None:
        """Teach one more route, recorded with the same camera. `camera` only checks that it is."""
        own_camera = self.contents.camera
        if camera is not None and parse_camera(camera).fitted(own_camera.size, "the memory") != own_camera:
            raise SettingError(f"the memory was taught with another camera than {camera}.")
        name = self._new_name(name)
        stream = self.views(source, progress=progress, **options)
        track = None if positions is None else _read_track(positions, stream.recording)
        contents, self.counts = self._teach(stream, name, backend)
        if track:
            *earlier, route = contents.routes
            contents = replace(contents, routes=(*earlier, replace(route, distances_mm=distances_mm(track, stream))))
        self.contents = contents

    def recall(
        self,
        source: Source,
        backend: str | None = None,
        *,
        route: str | None = None,
        progress: Progress | None = None,
        **options: Any,
    ) -> np.ndarray:
        """A reading for each view of a ride. `route` keeps to the route of that name."""
        return self.recall_views(self.views(source, progress=progress, **options), backend, route=route)

    def follow(self, backend: str | None = None, *, route: str | None = None) -> Follower:
        """Start following live. The readings are those that `recall` gives for the same input."""
        return Follower(self.contents, self._choose(backend), route)

    def views(self, source: Source, *, progress: Progress | None = None, **options: Any) -> ViewStream:
        """The views of a ride as this memory sees them, before the optic lobe, in batches."""
        recording = open_recording(source, **options)
        return ViewStream(recording, self.contents.camera, self.contents.view_settings, progress)

    def teach_views(self, views: Views, name: str | None = None, backend: str | None = None) -> None:
        """As `add`, for views that have already been cut."""
        self.contents, self.counts = self._teach(self._batches(views), self._new_name(name), backend)

    def recall_views(self, views: Views, backend: str | None = None, *, route: str | None = None) -> np.ndarray:
        """As `recall`, for views that have already been cut."""
        with Pipeline.open(self.contents, self._choose(backend), route=route) as pipeline:
            readings = [pipeline.read(batch) for batch in self._batches(views)]
            self.counts = pipeline.counts()
        return np.concatenate(readings) if readings else np.empty(0, READING)

    @contextmanager
    def scorer(self, backend: str | None = None) -> Iterator[Callable[[np.ndarray], np.ndarray]]:
        """Yields a function from an array of views to their own familiarity straight ahead, with no tracker.

        That is (views, taught views) for a model that gives a place, and otherwise (views, 1).
        """
        with Pipeline.open(self.contents, self._choose(backend), scan=False) as pipeline:
            yield lambda grids: pipeline.scores(self._checked(grids))
            self.counts = pipeline.counts()

    def responses(self, views: Views, backend: str | None = None) -> np.ndarray:
        """(views, outputs): what the network sends for each view straight ahead, before any readout."""
        with closing(self._choose(backend).open(self.contents, scan=False)) as session:
            responses = [part[:, 0] for batch in self._batches(views) for part in session.respond(batch.grids)]
            self.counts = session.counts()
        return np.concatenate(responses) if responses else np.empty((0, self.contents.network.output_size))

    def processes(self) -> tuple[Any, Any]:
        """A `SpikeEncoder` and the taught `MushroomBody`, unconnected, for a Lava graph of one's own."""
        contents = self.contents
        circuit = contents.circuit.frozen()
        from encoders.processes import SpikeEncoder
        from lava_models.processes import MushroomBody

        encoder = SpikeEncoder(contents.encoder, contents.view_settings, contents.camera)
        return encoder, MushroomBody(circuit, idle_steps=encoder.steps_per_view)

    def save(self, path: str | os.PathLike[str]) -> None:
        memory_file.write(self.contents, path)

    def size_in_bytes(self) -> int:
        """Of the file that `save` would write."""
        return len(memory_file.to_bytes(self.contents))

    def _teach(self, batches: Iterable[ViewBatch], name: str, backend: str | None) -> Taught:
        return self.model.teacher(self.contents, TaughtRide(name, batches), self._choose(backend))

    def _new_name(self, name: str | None) -> str:
        name = f"route{len(self.routes) + 1}" if name is None else name
        check_name(name)
        if name in self.routes:
            raise SettingError(f"the memory already has a route {name!r}. Choose another name.")
        return name

    def _choose(self, name: str | None) -> Backend:
        backend = choose_backend(self.model, name)
        self.backend = backend.name
        log.info("back end: %s", backend.name)
        return backend

    def _batches(self, views: Views) -> Iterator[ViewBatch]:
        batches = [ViewBatch(views, np.full(len(views), np.nan))] if isinstance(views, np.ndarray) else views
        return (ViewBatch(self._checked(batch.grids), batch.times_s) for batch in batches)

    def _checked(self, grids: np.ndarray) -> np.ndarray:
        shape = self.contents.view_settings.shape
        if np.shape(grids)[1:] != shape:
            raise SettingError(f"this memory's views have the shape {shape}, not {np.shape(grids)[1:]}.")
        return grids


def learn(
    source: Source,
    camera: CameraLike,
    model: str | Circuit = "longrange",
    backend: str | None = None,
    seed: int = 0,
    *,
    name: str | None = None,
    positions: str | os.PathLike[str] | None = None,
    encoder: str | os.PathLike[str] | None = None,
    view_ms: float | None = None,
    settings: Mapping[str, Any] | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Memory:
    """Learn a route from one ride.

    `source` is a path, an (n, height, width) array of frames, or an event array. `camera` is
    `forward[:FOV]`, `panorama[:FOV]`, `navdataset` or a TOML file. `positions` is a file of them, or
    "gnss" for the recording's own. `encoder` is an autoencoder's file. `settings` changes the model's
    defaults, as in {"kc_count": 4000}. Keyword `options` are those of `ReadOptions`.
    """
    recording = open_recording(source, **options)
    settings = dict(settings or {})
    if view_ms is not None:
        settings["view_ms"] = view_ms
    memory = Memory.untaught(recording, camera, model, seed, settings=settings, encoder=encoder)
    memory.add(recording, name, backend=backend, positions=positions, progress=progress)
    return memory


def load(path: str | os.PathLike[str], encoder: str | os.PathLike[str] | None = None) -> Memory:
    """Open a memory file. `encoder` is the autoencoder that it was taught through, if that has moved."""
    contents = memory_file.read(path)
    if contents.model not in (*MODELS, own_circuit.NAME):
        raise MemoryFileError(f"{path} was taught with the model {contents.model!r}, which is not registered here.")
    code = contents.encoder.code
    if code:
        found = code.found(encoder, Path(path).parent)
        contents = replace(contents, encoder=replace(contents.encoder, code=found))
    elif encoder:
        raise SettingError(f"{path} was not taught through an encoder.")
    return Memory(contents)


def read_events(path: Source, **options: Any) -> Iterator[np.ndarray]:
    """A recording's events in chunks of `EVENT`, as they are in the file: not sorted or denoised."""
    recording = open_recording(path, **options)
    if recording.sensor != "events":
        raise RecordingError(f"{recording.name} has no events.")
    return recording.events()


def _read_track(positions: str | os.PathLike[str], recording: Recording) -> Positions:
    return own_positions(recording) if positions == "gnss" else read_positions(positions)
