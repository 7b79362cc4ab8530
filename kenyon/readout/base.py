"""What every readout offers."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np

from kenyon.contents import Contents, Route
from kenyon.readings import READING
from lava_models.base.errors import SettingError


class LazyResponse(Protocol):
    """A view's response, of which only the outputs that are asked for are worked out."""

    @property
    def shape(self) -> tuple[int, int]:
        """(headings, outputs), of the whole response."""

    def outputs(self, chosen: np.ndarray, /) -> np.ndarray:
        """(headings, len(chosen)), for int64 indices into the network's outputs."""


Response = np.ndarray | LazyResponse


def fetch(response: Response, chosen: np.ndarray) -> np.ndarray:
    """(headings, len(chosen)): those outputs of either kind of response."""
    return response.take(chosen, axis=1) if isinstance(response, np.ndarray) else response.outputs(chosen)


class Verdict(NamedTuple):
    """The columns of a reading after `view` and `time_s`."""

    familiarity: float
    confidence: float
    on_route: bool
    route: str = ""
    at_end: bool = False
    place: int = -1
    taught_time_s: float = math.nan
    distance_m: float = math.nan
    turn_deg: float = math.nan


class Readout(ABC):
    """Reads one ride, a view after another. A response is (headings, outputs).

    `route` keeps it to the taught route of that name.
    """

    tracks: ClassVar[bool] = False
    """Whether it follows the ride from compartment to compartment, and so can find its place again."""

    selective: ClassVar[bool] = False
    """Whether it reads a response through `fetch` alone, and so may be given a `LazyResponse`."""

    def __init__(self, contents: Contents, route: str | None = None) -> None:
        self.contents = contents
        self.routes = _chosen_routes(contents, route)
        self._views_read = 0

    @abstractmethod
    def read(self, response: Any) -> Verdict:
        """Take in the next view."""

    @abstractmethod
    def scores(self, response: Any) -> np.ndarray:
        """The familiarity of one view by itself: with each taught view, or as a single value."""

    def readings(self, responses: np.ndarray | Sequence[Response], times_s: np.ndarray) -> np.ndarray:
        """Take in the next views, and return a `READING` for each."""
        readings = np.empty(len(responses), READING)
        for row, response in enumerate(responses):
            readings[row] = (self._views_read, times_s[row], *self.read(response))
            self._views_read += 1
        return readings

    def turns_deg(self, shifts: tuple[int, ...]) -> np.ndarray:
        """Columns of the view as degrees to the left; NaN if the field of view is unknown."""
        return np.array(shifts) * (self.contents.encoder.column_deg or math.nan)


def _chosen_routes(contents: Contents, name: str | None) -> tuple[Route, ...]:
    routes = tuple(route for route in contents.routes if name in (None, route.name))
    if not contents.routes:
        raise SettingError("the memory has not been taught a route yet.")
    if not routes:
        names = ", ".join(repr(route.name) for route in contents.routes)
        raise SettingError(f"the memory has no route {name!r}; it has {names}.")
    return routes
