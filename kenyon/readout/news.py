"""How much of a view is new. Successive views are far from independent, so all evidence is weighted by that."""

from __future__ import annotations

import math

import numpy as np
from numba import njit

ANCHOR_UNLIKENESS = 0.15
"""The anchor moves on once views are this unlike it: well above what a camera's noise alone gives."""

QUIET_NEWS = 0.01
"""Views that bring less news than this in all are quiet."""

USUAL_VIEWS = 3
"""The usual news is a running mean over about this many views."""

SUDDEN_RATIO = 0.3
SUDDEN_FLOOR = 0.05
"""News has changed suddenly if it falls to this ratio of the usual, or rises by its inverse. Both count from the
floor, as little news varies widely by chance."""


class News:
    """Follows the pattern of standardised scores. Views must come in order.

    share: from 0 to 1, by how much the latest view is more unlike an anchor view than any before it. Measured
        from one view to the next, the noise of a long stop would add up to a ride.
    repeated: whether the view is exactly the last one again. The rest then stays as it was.
    quiet_views: how many views in a row have been quiet.
    stopping, starting: whether the share has just fallen or risen sharply.
    """

    def __init__(self) -> None:
        self.share = 1.0
        self.repeated = False
        self.quiet_views = 0
        self.stopping = False
        self.starting = False
        self._anchor: np.ndarray | None = None
        self._latest = b""
        self._furthest = 0.0
        self._usual = math.nan
        self._quiet_news = 0.0

    def take(self, z: np.ndarray) -> None:
        """A blank view, whose `z` are all 0, is always wholly new: a camera in the dark is not on the route."""
        blank = not z.any()
        self.repeated = z.tobytes() == self._latest and not blank
        self._latest = z.tobytes()
        if self.repeated:
            return
        unlikeness = 1.0 if blank or self._anchor is None else _unlikeness(z, self._anchor)
        self.share = max(unlikeness - self._furthest, 0.0)
        self._furthest = max(unlikeness, self._furthest)
        if unlikeness >= ANCHOR_UNLIKENESS:
            self._anchor = z
            self._furthest = 0.0
        self._watch_for_quiet()
        self._watch_for_change()

    def _watch_for_quiet(self) -> None:
        self.quiet_views += 1
        self._quiet_news += self.share
        if self._quiet_news >= QUIET_NEWS:
            self.quiet_views = 0
            self._quiet_news = 0.0

    def _watch_for_change(self) -> None:
        now = self.share + SUDDEN_FLOOR
        usual = now if math.isnan(self._usual) else self._usual
        self.stopping = now < SUDDEN_RATIO * usual
        self.starting = usual < SUDDEN_RATIO * now
        self._usual = usual + (now - usual) / USUAL_VIEWS


@njit(cache=True)
def _unlikeness(first: np.ndarray, second: np.ndarray) -> float:
    """1 - their correlation about 0, and at most 1. Patterns that vary less than z usually does count for less."""
    difference = 0.0
    power = 0.0
    for k in range(len(first)):
        difference += (first[k] - second[k]) ** 2
        power += first[k] ** 2 + second[k] ** 2
    return min(difference / max(power, 2.0 * len(first)), 1.0)
