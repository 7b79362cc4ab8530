"""Learning a route, and the memory that results."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from encoders.camera import CameraLike, parse_camera
from encoders.positions import own_positions, read_positions
from encoders.readers import Source, open_recording
from encoders.readers.recording import Recording
from kenyon import memory_file
from kenyon.backends import choose_backend
from kenyon.coded import behind_encoder
from kenyon.contents import Contents, check_name
from kenyon.distances import distances_mm
from kenyon.follower import Follower
from kenyon.models import MODELS, OWN_CIRCUIT
from kenyon.models.model import Brief
from kenyon.teaching import teach
from kenyon.viewer import Progress, Viewer, fit_camera
from lava_models.circuit import Circuit
from lava_models.counts import Counts
from lava_models.errors import BackendError, RecordingError, SettingError

log = logging.getLogger("kenyon")


class Memory:
    """One or more taught routes. `learn` and `load` make one.

    `backend` and `counts` describe the latest run: where it ran, and its operations if that back
    end counts them. Keyword `options` are those of `ReadOptions`.
    """

    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self.backend: str | None = None
        self.counts: Counts | None = None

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
        own = self.contents.camera
        if camera is not None and parse_camera(camera).fitted(own.size, "the memory") != own:
            raise SettingError(f"the memory was taught with another camera than {camera}.")
        name = f"route{len(self.routes) + 1}" if name is None else name
        check_name(name)
        if name in self.routes:
            raise SettingError(f"the memory already has a route {name!r}. Choose another name.")
        viewer = self.views(source, progress=progress, **options)
        track = None
        if positions is not None:
            track = own_positions(viewer.recording) if positions == "gnss" else read_positions(positions)
        contents, self.counts = teach(self.contents, viewer, name, self._choose(backend))
        if track:
            route = replace(contents.routes[-1], distances_mm=distances_mm(track, viewer))
            contents = replace(contents, routes=(*contents.routes[:-1], route))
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
        viewer = self.views(source, progress=progress, **options)
        with Follower(self.contents, self._choose(backend), route, live=False) as follower:
            readings = np.concatenate([follower.read(views) for views in viewer])
            self.counts = follower.session.counts()
        return readings

    def follow(self, backend: str | None = None, *, route: str | None = None) -> Follower:
        """Start following live. The readings are those that `recall` gives for the same input."""
        return Follower(self.contents, self._choose(backend), route)

    def views(self, source: Source, *, progress: Progress | None = None, **options: Any) -> Viewer:
        """The views of a ride as this memory sees them, before the optic lobe."""
        return Viewer(open_recording(source, **options), self.contents.camera, self.contents.viewing, progress)

    def processes(self) -> tuple[Any, Any]:
        """A `SpikeEncoder` and the taught `MushroomBody`, unconnected, for a Lava graph of one's own."""
        contents = self.contents
        if not isinstance(contents.network, Circuit):
            raise BackendError(f"{contents.model} is not a spiking model, so it has no processes.")
        from encoders.processes import SpikeEncoder
        from lava_models.processes import MushroomBody

        encoder = SpikeEncoder(contents.encoder, contents.viewing, contents.camera.unwrapped_size)
        return encoder, MushroomBody(contents.network.frozen())

    def save(self, path: str | os.PathLike[str]) -> None:
        memory_file.write(self.contents, path)

    def _choose(self, backend: str | None) -> str:
        self.backend = choose_backend(self.contents.model, backend)
        log.info("back end: %s", self.backend)
        return self.backend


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
    settings = dict(settings or {}) | ({} if view_ms is None else {"view_ms": view_ms})
    memory = untaught(recording, camera, model, seed, settings, encoder)
    memory.add(recording, name, backend=backend, positions=positions, progress=progress)
    return memory


def untaught(
    recording: Recording,
    camera: CameraLike,
    model: str | Circuit,
    seed: int,
    settings: Mapping[str, Any],
    encoder: str | os.PathLike[str] | None = None,
) -> Memory:
    """An empty memory for recordings like this one."""
    circuit = model if isinstance(model, Circuit) else None
    if not circuit and model not in MODELS:
        raise SettingError(f"there is no model {model!r}; choose from {', '.join(MODELS)}.")
    if not (isinstance(seed, int | np.integer) and 0 <= seed < 2**32):
        raise SettingError(f"the seed must be a whole number from 0 to 2^32 - 1, not {seed!r}.")
    name, fitted = "circuit" if circuit else str(model), fit_camera(parse_camera(camera), recording)
    assert recording.sensor
    brief = Brief(name, fitted, recording.sensor, int(seed), settings, circuit)
    design = MODELS.get(name, OWN_CIRCUIT).design
    contents = behind_encoder(design, brief, encoder) if encoder else design(brief)
    brief.check_all_taken()
    return Memory(contents)


def load(path: str | os.PathLike[str], encoder: str | os.PathLike[str] | None = None) -> Memory:
    """Open a memory file. `encoder` is the autoencoder that it was taught through, if that has moved."""
    contents = memory_file.read(path)
    if code := contents.encoder.code:
        contents = replace(contents, encoder=replace(contents.encoder, code=code.found(encoder, Path(path).parent)))
    elif encoder:
        raise SettingError(f"{path} was not taught through an encoder.")
    return Memory(contents)


def read_events(path: Source, **options: Any) -> Iterator[np.ndarray]:
    """A recording's events in chunks of `EVENT`, as they are in the file: not sorted or denoised."""
    recording = open_recording(path, **options)
    if recording.sensor != "events":
        raise RecordingError(f"{recording.name} has no events.")
    return recording.events()
