"""Everything that a memory holds, as data: enough to recall without any of today's defaults."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from encoders.optics.camera import Camera
from encoders.optics.views import ViewSettings
from encoders.spiking.lobe import OpticLobe
from encoders.spiking.scanning import ScanningEncoder
from kenyon.readout.tracking import Tracking
from lava_models.base.errors import BackendError, SettingError
from lava_models.base.settings import check_range
from lava_models.circuit import Circuit

T = TypeVar("T")
MAX_VIEWS = 10_000_000
MAX_NAME = 64


@dataclass(frozen=True, eq=False)
class Route:
    """One taught ride of `views` views.

    `starts` is the first view of each of its compartments. `times_us` and `distances_mm` have a
    value for each view, where the ride had a clock or positions.
    """

    name: str
    views: int
    starts: np.ndarray | None = None
    times_us: np.ndarray | None = None
    distances_mm: np.ndarray | None = None

    def __post_init__(self) -> None:
        check_name(self.name)
        check_range("the number of views", self.views, 1, MAX_VIEWS)
        for series in (self.times_us, self.distances_mm):
            if series is not None and series.shape != (self.views,):
                raise SettingError(f"the route {self.name!r} needs a time and a distance for each view.")
        if self.starts is not None and not _rises_from_zero(self.starts, below=self.views):
            raise SettingError(f"the compartments of the route {self.name!r} are out of order.")

    def time_s(self, view: int) -> float:
        return np.nan if self.times_us is None else self.times_us[view] / 1e6

    def distance_m(self, view: int) -> float:
        return np.nan if self.distances_mm is None else self.distances_mm[view] / 1e3


def check_name(name: str) -> None:
    if not (isinstance(name, str) and 0 < len(name) <= MAX_NAME and name.isprintable()):
        raise SettingError(f"a route's name is 1 to {MAX_NAME} printable characters, not {name!r}.")


def _rises_from_zero(starts: np.ndarray, below: int) -> bool:
    if starts.ndim != 1 or starts.dtype.kind not in "iu" or starts[:1].tolist() != [0]:
        return False
    return bool(np.all(starts < np.append(starts[1:], below)))


@dataclass(frozen=True, eq=False)
class Matrix:
    """The weights of a model that has no circuit: stored views, or Infomax's matrix.

    Its methods are those that teaching and saving use on a `Circuit`.
    """

    values: np.ndarray
    learning_rate: float = 0.0

    @property
    def output_size(self) -> int:
        return len(self.values)

    def with_learned(self, weights: Sequence[np.ndarray]) -> Matrix:
        (values,) = weights
        return replace(self, values=values)

    def wiring_digests(self) -> list[str]:
        return []


@dataclass(frozen=True)
class Levels:
    """A single-output model's familiarity for the views that it was taught, and for others, and its sd."""

    familiar: float
    unfamiliar: float
    spread: float


@dataclass(frozen=True, eq=False)
class Contents:
    """`model` names the `Model` that says how the rest is taught and read.

    `tracking` is for a `PlaceReadout`, and `levels` for a `NoveltyReadout`.
    """

    model: str
    camera: Camera
    view_settings: ViewSettings
    encoder: ScanningEncoder
    network: Circuit | Matrix
    routes: tuple[Route, ...] = ()
    tracking: Tracking | None = None
    levels: Levels | None = None

    @property
    def circuit(self) -> Circuit:
        return self._part(self.network, Circuit, "is not a spiking model, so it has no processes and fits no chip")

    @property
    def matrix(self) -> Matrix:
        return self._part(self.network, Matrix, "has a circuit, not a matrix")

    @property
    def lobe(self) -> OpticLobe:
        return self._part(self.encoder, OpticLobe, "has no optic lobe")

    def with_route(self, route: Route) -> Contents:
        return replace(self, routes=(*self.routes, route))

    def _part(self, part: object, kind: type[T], otherwise: str) -> T:
        if not isinstance(part, kind):
            raise BackendError(f"{self.model} {otherwise}.")
        return part
