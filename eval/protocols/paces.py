"""A second ride at other paces, and how well `recall` places it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from eval.datasets.truth import Truth
from eval.metrics import share
from eval.subjects import Subject

GRACE_VIEWS = 5
"""A place this little beyond the tolerance is not right, but neither is it another part of the route."""


class Pace(NamedTuple):
    """One view in every `stride` is shown, so many `times`."""

    name: str
    stride: int = 1
    times: int = 1

    def shown(self, count: int) -> np.ndarray:
        """Which of a ride's `count` views is shown at each step."""
        return np.repeat(np.arange(0, count, self.stride), self.times)


AS_RECORDED = Pace("as recorded")
PACES = (AS_RECORDED, Pace("each frame twice", times=2), Pace("every other frame", stride=2))


@dataclass(frozen=True)
class Placing:
    """recall: of the views that have a match, the share whose place is right.
    on_route_right: of the same views, the share that are `on_route` too.
    on_route_wrong: of all views, the share that are `on_route` with no match within `GRACE_VIEWS` of their place.
    """

    recall: float
    on_route_right: float
    on_route_wrong: float


@dataclass(frozen=True)
class AtPace:
    """`on_route_untaught` is with half of the route taught; `recall_with_fov` with the field of view given."""

    pace: str
    placing: Placing
    on_route_untaught: float
    recall_with_fov: float


@dataclass
class Replay:
    """A taught subject, and the views of the second ride. It recalls them at most once at each pace."""

    subject: Subject
    grids: np.ndarray
    _by_pace: dict[Pace, np.ndarray] = field(default_factory=dict, init=False, repr=False)

    def readings(self, pace: Pace = AS_RECORDED) -> np.ndarray:
        if pace not in self._by_pace:
            readings = self.subject.readings(self.grids[pace.shown(len(self.grids))])
            assert readings is not None
            self._by_pace[pace] = readings
        return self._by_pace[pace]


def placing(readings: np.ndarray, truth: Truth, pace: Pace = AS_RECORDED) -> Placing:
    """A view without a position counts towards nothing."""
    views = pace.shown(len(truth.match))
    places = readings["place"]
    on_route = readings["on_route"]
    matched = truth.match.any(axis=1)[views]
    right = truth.match[views, places]
    nearby = np.clip(places[:, None] + np.arange(-GRACE_VIEWS, GRACE_VIEWS + 1), 0, truth.match.shape[1] - 1)
    far_off = ~truth.match[views[:, None], nearby].any(axis=1)
    return Placing(
        recall=share(right[matched]),
        on_route_right=share((on_route & right)[matched]),
        on_route_wrong=share((on_route & far_off)[truth.located[views]]),
    )


def at_pace(pace: Pace, whole: Replay, half: Replay, with_fov: Replay, truth: Truth, untaught: np.ndarray) -> AtPace:
    """`untaught` marks the views of the second ride that lie off what `half` was taught."""
    return AtPace(
        pace=pace.name,
        placing=placing(whole.readings(pace), truth, pace),
        on_route_untaught=share(half.readings(pace)["on_route"][untaught[pace.shown(len(untaught))]]),
        recall_with_fov=placing(with_fov.readings(pace), truth, pace).recall,
    )
