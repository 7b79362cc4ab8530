"""The models of a run, each with what the user asked of it."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from encoders.optics.camera import CameraLike, parse_camera
from encoders.optics.views import Sensor
from encoders.readers import Source, open_recording
from encoders.view_stream import fit_camera
from eval.options.groups import Models
from eval.subjects import MemorySubject, ModelSpec, OwnSubject, Subject
from kenyon import Circuit, Memory, SettingError
from kenyon.backends import choose_backend
from kenyon.models import find_model
from kenyon.models.model import Model
from kenyon.storage import memory_file

T = TypeVar("T")

USUAL_BACKEND = "direct"
"""Its spikes are Lava's, and it starts at once."""


@dataclass(frozen=True)
class Candidate:
    """Makes a `Subject` for each seed and camera. Of the run's `settings`, it takes those that it has."""

    name: str
    spec: ModelSpec
    settings: Mapping[str, Any] = field(default_factory=dict)
    backend: str | None = None
    encoder: Path | None = None

    @cached_property
    def model(self) -> Model | None:
        """None for a user's own object."""
        if isinstance(self.spec, str | Circuit):
            return find_model(self.spec)
        if not callable(self.spec):
            raise SettingError(f"a model is a name, a Circuit, or a function of a seed, not {self.spec!r}.")
        return None

    @property
    def spiking(self) -> bool:
        return self.model is not None and self.model.spiking

    @property
    def sensors(self) -> tuple[Sensor, ...]:
        """Those that it was made for."""
        return self.model.sensors if self.model else ("frames",)

    @property
    def finest_sensor(self) -> Sensor:
        """Events, if it was made for them at all."""
        return "events" if "events" in self.sensors else "frames"

    def has_settings(self, *names: str) -> bool:
        return self.model is not None and all(name in self.model.settings for name in names)

    def subject(self, like: Source, camera: CameraLike, seed: int, **defaults: Any) -> Subject:
        """Untaught, for recordings `like` this one. The user's settings outrank the protocol's `defaults`."""
        recording = open_recording(like)
        if not isinstance(self.spec, str | Circuit):
            fitted = fit_camera(parse_camera(camera), recording)
            assert recording.sensor
            return OwnSubject(self.spec(seed), fitted, recording.sensor)
        settings = {name: value for name, value in {**defaults, **self.settings}.items() if self.has_settings(name)}
        memory = Memory.untaught(recording, camera, self.spec, seed, settings=settings, encoder=self.encoder)
        backend = (self.backend or USUAL_BACKEND) if self.spiking else "reference"
        return MemorySubject(memory, backend)

    def distinct_seeds(self, like: Source, camera: CameraLike, seeds: Sequence[int]) -> Sequence[int]:
        """The `seeds`, or only the first for a baseline that is the same memory with each: it would recall the same."""
        if self.model is None or self.spiking:
            return seeds
        untaught = {memory_file.to_bytes(self.subject(like, camera, seed).memory.contents) for seed in seeds}
        return seeds if len(untaught) > 1 else seeds[:1]


def choose_candidates(
    options: Models,
    usual: Sequence[str],
    backend: str | None = None,
    encoder: Path | None = None,
    protocol_settings: Collection[str] = (),
) -> list[Candidate]:
    """The user's models, or else the `usual` ones. What none of them can use is refused.

    `protocol_settings` are settings that the protocol itself reads.
    """
    if isinstance(options.models, Mapping):
        specs = dict(options.models)
    else:
        specs = {_name_of(spec): spec for spec in options.models or usual}
    candidates = [Candidate(name, spec, options.settings, backend, encoder) for name, spec in specs.items()]
    models = [candidate.model for candidate in candidates if candidate.model]
    if problem := unknown_setting(options.settings.keys() - set(protocol_settings), models):
        options.refuse(["settings"], f"as {problem}")
    if encoder and not models:
        options.refuse(["encoder"], "as none of the models is Kenyon's")
    if backend:
        spiking = [model for model in models if model.spiking]
        if not spiking:
            options.refuse(["backend"], "as none of the models is a spiking one")
        for model in spiking:
            choose_backend(model, backend)
    return candidates


def unknown_setting(names: Collection[str], models: Sequence[Model]) -> str | None:
    """If none of the models has one of these settings, says so and lists theirs."""
    known = dict.fromkeys(name for model in models for name in model.settings)
    unknown = sorted(set(names) - known.keys())
    if not unknown:
        return None
    return f"none of the models has the setting {unknown[0]!r} (they have {', '.join(known) or 'none'})"


def for_sensor(by_sensor: Mapping[Sensor, T], wanted: Sensor) -> T:
    """What the `wanted` sensor saw. Where there is only the other, a model makes do with that."""
    return by_sensor[wanted] if wanted in by_sensor else next(iter(by_sensor.values()))


def _name_of(spec: ModelSpec) -> str:
    return spec if isinstance(spec, str) else getattr(spec, "__name__", "circuit")
