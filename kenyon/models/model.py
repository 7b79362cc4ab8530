"""What a model consists of, and what it is given to set up a memory."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, Protocol, TypeVar

import numpy as np

from encoders.camera import Camera
from encoders.denoise import Denoising
from encoders.views import Viewing
from kenyon.contents import Contents
from lava_models.circuit import Circuit
from lava_models.errors import SettingError
from lava_models.settings import check_range, from_plain

T = TypeVar("T")
ALL_BACKENDS = ("lava", "direct", "stock", "loihi", "reference")


class UnknownSettingError(SettingError):
    def __init__(self, model: str, name: str, known: list[str]) -> None:
        super().__init__(model, name, known)
        self.name = name

    def __str__(self) -> str:
        model, name, known = self.args
        return f"{model} has no setting {name!r}; it has {', '.join(dict.fromkeys(known))}."


class Reference(Protocol):
    """A model in plain float64. It takes an encoder's `features`, and otherwise acts as `Network`."""

    def run(self, features: np.ndarray, teacher: np.ndarray | None = None) -> np.ndarray: ...

    def weights(self) -> list[np.ndarray]: ...


@dataclass(frozen=True)
class Scan:
    """Headings are tried up to `scan_deg` to each side, or a quarter of a narrow view."""

    scan_deg: float = 42.0

    def __post_init__(self) -> None:
        check_range("scan_deg", self.scan_deg, 0, 180)

    def shifts(self, camera: Camera, columns: int) -> tuple[int, ...]:
        if camera.fov_deg is None:
            return (0,)
        column_deg = camera.fov_deg / columns
        reach_deg = self.scan_deg if camera.wraps else min(self.scan_deg, camera.fov_deg / 4)
        reach = round(reach_deg / column_deg)
        return tuple(range(-reach, reach + 1))


@dataclass
class Brief:
    """The camera and the user's wishes. Each `take` hands out the settings of one part.

    `presets` outrank the user's settings; `offered` collects the names that could have been set.
    """

    model: str
    camera: Camera
    sensor: Literal["frames", "events"]
    seed: int
    settings: Mapping[str, Any]
    circuit: Circuit | None = None
    presets: Mapping[str, Any] = field(default_factory=dict)
    offered: list[str] = field(default_factory=list)

    def take(self, kind: type[T], fixed: Mapping[str, Any] | None = None, **defaults: Any) -> T:
        """A `kind` from the user's settings, else `defaults`. The user cannot set what is `fixed`."""
        names = [f.name for f in fields(kind) if f.name not in (fixed or {})]  # type: ignore[arg-type]
        self.offered += names
        wishes = {**self.settings, **self.presets}
        chosen = {name: wishes[name] for name in names if name in wishes}
        return from_plain(kind, defaults | chosen | dict(fixed or {}), self.model)

    def viewing(self, fixed: Mapping[str, Any] | None = None, **defaults: Any) -> Viewing:
        # Unwrapping leaves gaps between a sensor's pixels, so no filter can go by a pixel's neighbours.
        filters: dict[str, Any] = {"background_ms": 0.0, "hot_ratio": 0.0} if self.camera.kind == "panorama" else {}
        always = {"sensor": self.sensor, "denoising": self.take(Denoising, **filters), "slices": 1}
        return self.take(Viewing, always | dict(fixed or {}), **defaults)

    def geometry(self, viewing: Viewing) -> dict[str, Any]:
        """The fields that every encoder has: its grid, and the scan across it."""
        camera, columns = self.camera, viewing.columns
        return {
            "columns": columns,
            "rows": viewing.rows,
            "wraps": camera.wraps,
            "code": None,
            "shifts": self.take(Scan).shifts(camera, columns),
            "column_deg": camera.fov_deg and camera.fov_deg / columns,
        }

    def check_all_taken(self) -> None:
        for name in self.settings.keys() - set(self.offered):
            raise UnknownSettingError(self.model, name, self.offered)


@dataclass(frozen=True)
class Model:
    """`backends` is in order of preference."""

    design: Callable[[Brief], Contents]
    reference: Callable[[Contents], Reference]
    backends: tuple[str, ...] = ALL_BACKENDS
