"""Everything that a memory holds, as data: enough to recall without any of today's defaults."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from encoders.camera import Camera
from encoders.coding import Encoder
from encoders.views import Viewing
from kenyon.tracker import Tracking
from lava_models.circuit import Circuit
from lava_models.errors import SettingError
from lava_models.settings import check_range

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
        if any(v is not None and v.shape != (self.views,) for v in (self.times_us, self.distances_mm)):
            raise SettingError(f"the route {self.name!r} needs a time and a distance for each view.")
        starts = self.starts
        if starts is not None and not (
            starts.ndim == 1
            and starts.dtype.kind in "iu"
            and starts[:1].tolist() == [0]
            and np.all(starts < np.append(starts[1:], self.views))
        ):
            raise SettingError(f"the compartments of the route {self.name!r} are out of order.")


def check_name(name: str) -> None:
    if not (isinstance(name, str) and 0 < len(name) <= MAX_NAME and name.isprintable()):
        raise SettingError(f"a route's name is 1 to {MAX_NAME} printable characters, not {name!r}.")


@dataclass(frozen=True, eq=False)
class Matrix:
    """The weights of a model that has no circuit: stored views, or Infomax's matrix."""

    values: np.ndarray
    rate: float = 0.0


@dataclass(frozen=True)
class Levels:
    """A single-output model's familiarity for the views that it was taught, and for others, and its sd."""

    familiar: float
    unfamiliar: float
    spread: float


@dataclass(frozen=True, eq=False)
class Contents:
    """A model with compartments has `tracking`; any other has `levels` once it is taught."""

    model: str
    camera: Camera
    viewing: Viewing
    encoder: Encoder
    network: Circuit | Matrix
    routes: tuple[Route, ...] = ()
    tracking: Tracking | None = None
    levels: Levels | None = None
