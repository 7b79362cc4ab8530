"""Puts a stream of events in order of time, the same however it is chunked."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

import numpy as np
from numba import njit

from encoders.events.array import EVENT, MAX_TIME_US, join
from lava_models.base.errors import RecordingError

BIN_US = 100
"""Events are released in whole bins of this length."""

MAX_GAP_US = 600 * 10**6
"""The longest silence that a recording may have."""

CLOCK_SET_US = 10**13
"""A jump of at least this, about four months, from near 0 is a clock being set to the date."""

WITNESSES = 16
"""A jump in time counts once most of this many following events agree with it."""

LATE_ALLOWANCE = 1000
"""A recording is refused once this many events, and a fifth of all, have come too late."""

LATE = "late"
STRAY = "stray time"
BEFORE_CLOCK = "before the clock was set"
_NEVER = -MAX_TIME_US


class _Judgement(NamedTuple):
    """Of the first `judged` events of a chunk. `gap_us` is the gap that follows them, or 0."""

    judged: int
    newest_us: int
    late: int
    stray: int
    in_order: bool
    gap_us: int


class Orderer:
    """Holds events back for `horizon_us`, sorts them, and drops those that come later still.

    `released_us` is the time before which nothing more can come.
    """

    def __init__(self, horizon_us: int, dropped: Counter[str], name: str) -> None:
        self._horizon_us = horizon_us
        self._dropped = dropped
        self._name = name
        self.released_us = _NEVER
        self._newest_us = _NEVER
        self._undecided = np.empty(0, EVENT)
        self._held: list[np.ndarray] = []
        self._sorted = True
        self._seen = 0

    def push(self, events: np.ndarray, until_us: int | None = None) -> list[np.ndarray]:
        """The chunks that are now final. `until_us` promises that nothing earlier will follow."""
        if len(self._undecided):
            events = join([self._undecided, events])
        self._undecided = self._admit(events, final=until_us is not None).copy()
        limit_us = self._newest_us - self._horizon_us if until_us is None else until_us
        self.released_us = max(self.released_us, limit_us // BIN_US * BIN_US)
        return self._release(events)

    def flush(self) -> list[np.ndarray]:
        """Everything that is held."""
        self._undecided = self._admit(self._undecided, final=True)
        self.released_us = (self._newest_us // BIN_US + 1) * BIN_US
        return self._release(self._undecided)

    def _admit(self, events: np.ndarray, final: bool) -> np.ndarray:
        """Hold the events that are in time, and return those that await their witnesses."""
        while True:
            keep = np.ones(len(events), bool)
            found = _judge(events, keep, self._newest_us, self.released_us, self._horizon_us, final)
            self._newest_us = found.newest_us
            self._sorted &= found.in_order
            self._seen += found.judged
            judged = events[: found.judged]
            self._held.append(judged[keep[: found.judged]] if found.late or found.stray else judged)
            self._count_dropped(found)
            events = events[found.judged :]
            if not found.gap_us:
                return events
            self._restart(found.gap_us)

    def _count_dropped(self, found: _Judgement) -> None:
        self._dropped[LATE] += found.late
        self._dropped[STRAY] += found.stray
        if self._dropped[LATE] > LATE_ALLOWANCE + self._seen // 5:
            raise RecordingError(
                f"{self._name}: over a fifth of the events are more than {self._horizon_us / 1000:g} ms out of order. "
                "If the clock was reset, split the recording there; if not, raise the setting horizon_ms."
            )

    def _restart(self, gap_us: int) -> None:
        """Allow a long gap only where a driver stamps its first events before its clock is set."""
        if self._newest_us > MAX_GAP_US or gap_us < CLOCK_SET_US:
            raise RecordingError(
                f"{self._name} has a gap of {gap_us / 1e6:,.0f} s; the limit is {MAX_GAP_US // 10**6} s. "
                "Split the recording there."
            )
        self._dropped[BEFORE_CLOCK] += sum(map(len, self._held))
        self._held = []
        self._newest_us = _NEVER

    def _release(self, borrowed: np.ndarray) -> list[np.ndarray]:
        """The events before `released_us`. What stays of `borrowed` is copied, as the caller may reuse it."""
        if not self._sorted:
            events = join(self._held)
            self._held = [events[np.argsort(events["t"], kind="stable")]]
            self._sorted = True
        ready = []
        held = []
        for chunk in self._held:
            split = _count_before(chunk, self.released_us)
            if split:
                ready.append(chunk[:split])
            if split < len(chunk):
                rest = chunk[split:]
                held.append(join([rest]) if np.may_share_memory(rest, borrowed) else rest)
        self._held = held
        return [join(ready)] if len(ready) > 1 else ready


@njit(cache=True)
def _count_before(events: np.ndarray, time_us: int) -> int:
    """A binary search in place, where NumPy's would first copy the times."""
    low = 0
    high = len(events)
    while low < high:
        middle = (low + high) // 2
        if events[middle].t < time_us:
            low = middle + 1
        else:
            high = middle
    return low


@njit(cache=True, nogil=True)
def _judge(
    events: np.ndarray, keep: np.ndarray, newest_us: int, released_us: int, horizon_us: int, final: bool
) -> _Judgement:
    """Clear `keep` for late and stray events. Stops at a gap, or where witnesses are lacking."""
    late = 0
    stray = 0
    in_order = True
    for index in range(len(events)):
        t = events[index].t
        if t > newest_us + horizon_us:
            witnesses = events[index + 1 : index + 1 + WITNESSES]
            too_few = len(witnesses) < WITNESSES
            if too_few and not final:
                return _Judgement(index, newest_us, late, stray, in_order, 0)
            against = 0
            for witness in witnesses:
                against += witness.t < t - horizon_us or witness.t > t + MAX_GAP_US
            after_gap = newest_us != _NEVER and t - newest_us > MAX_GAP_US
            if 2 * against > len(witnesses) or (after_gap and too_few):
                keep[index] = False
                stray += 1
                continue
            if after_gap:
                return _Judgement(index, newest_us, late, stray, in_order, t - newest_us)
        if t < newest_us - horizon_us or t < released_us:
            keep[index] = False
            late += 1
        elif t < newest_us:
            in_order = False
        else:
            newest_us = t
    return _Judgement(len(events), newest_us, late, stray, in_order, 0)
