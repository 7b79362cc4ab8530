"""What a protocol is given, and what it returns."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from encoders.optics.camera import CameraLike
from encoders.readers import Source
from eval.reports.page import Report
from eval.subjects import ModelSpec, Subject, default_name
from lava_models.base.errors import SettingError
from lava_models.base.settings import check_range


@dataclass(frozen=True)
class Setup:
    """Anything left out takes the protocol's default, and without recordings the rides are simulated.

    data: the folder with `seville/`, `brisbane/` and the other public sets.
    teach, repeat, camera: one's own two rides. `others` are rides elsewhere.
    video, offset_s: frames of the taught ride beside its events, and their clock's offset.
    ground_truth: a (repeat, teach) matrix, as `.npy`; or else the two rides' `..._positions`,
        which match within `tolerance_m`. Recordings with GNSS need neither.
    reading: options for reading the recordings.
    models: names, circuits or one's own models; a mapping gives them names.
    seeds: how many, counted from `seed`.
    length_m, routes: make a protocol shorter or longer.
    """

    data: Path | None = None
    teach: Source | None = None
    repeat: Source | None = None
    camera: CameraLike | None = None
    others: Sequence[Source] = ()
    video: Path | None = None
    other_videos: Sequence[Path] = ()
    offset_s: float = 0.0
    ground_truth: Path | None = None
    teach_positions: Path | None = None
    repeat_positions: Path | None = None
    tolerance_m: float | None = None
    reading: Mapping[str, Any] = field(default_factory=dict)
    models: Sequence[ModelSpec] | Mapping[str, ModelSpec] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)
    backend: str | None = None
    seed: int = 0
    seeds: int | None = None
    length_m: float | None = None
    routes: int | None = None
    track: Path | None = None
    sky: Path | None = None
    sensor: str | None = None
    cpu_watts: float | None = None
    profile: str = "oheo-gulch"
    encoder: Path | None = None
    test_texture: Path | None = None
    progress: Callable[[float], None] | None = None

    def __post_init__(self) -> None:
        check_range("seeds", 1 if self.seeds is None else self.seeds, 1, 1000)
        check_range("routes", 1 if self.routes is None else self.routes, 1, 1000)
        if self.data is not None and not Path(self.data).is_dir():
            raise SettingError(f"the data folder {self.data} does not exist.")
        if self.teach is None and (self.repeat is not None or self.others or self.video or self.ground_truth):
            raise SettingError("name the ride to teach too, with --teach.")
        if self.teach is not None and self.camera is None:
            raise SettingError("say which camera made the recordings, with --camera.")
        if self.sensor not in (None, "frames", "events"):
            raise SettingError(f"the sensor is frames or events, not {self.sensor!r}.")

    def seed_list(self, default: int = 3) -> list[int]:
        return list(range(self.seed, self.seed + (self.seeds or default)))

    def named_models(self, defaults: Sequence[str]) -> dict[str, ModelSpec]:
        if isinstance(self.models, Mapping):
            return dict(self.models)
        return {default_name(model): model for model in self.models or defaults}

    def subject(self, model: ModelSpec, like: Any, camera: CameraLike, seed: int, **settings: Any) -> Subject:
        """An untaught model for recordings `like` this one. The user's settings outrank the protocol's."""
        return Subject.create(model, like, camera, seed, self.backend, settings | dict(self.settings), self.encoder)

    def folder(self, name: str) -> Path | None:
        """One of the public sets, if `data` has it."""
        path = Path(self.data) / name if self.data else None
        return path if path and path.is_dir() else None


@dataclass(frozen=True)
class Result:
    """`headline` has the main figures, and `details` the rest; both are plain data."""

    headline: dict[str, Any]
    report: Report
    seeds: list[int]
    details: dict[str, Any] = field(default_factory=dict)
