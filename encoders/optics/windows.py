"""Counts a stream of events in windows of one view each."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numba import njit

from encoders.events.denoise import BACKGROUND, KEPT, REASONS, Denoiser
from encoders.events.ordering import BEFORE_CLOCK, MAX_GAP_US, Orderer

if TYPE_CHECKING:
    from encoders.optics.views import ViewSettings


class Window(NamedTuple):
    """The kept events of one view as float32 (planes, bins), their number, and those dropped as background."""

    counts: np.ndarray
    kept: float
    background: float


class EventWindows:
    """Orders, denoises and counts events. The windows begin with the first event, even if that is dropped.

    `bins` names, for each (y, x) of the sensor, where its events are counted; -1 masks a pixel. `shape` is
    (planes, bins): a plane for each slice of time, or with the settings' `polarity`, one for OFF and one for ON in
    each slice. `on_window` is given each window as it ends, and must copy what it keeps of the counts.
    """

    def __init__(
        self,
        view_settings: ViewSettings,
        bins: np.ndarray,
        shape: tuple[int, int],
        on_window: Callable[[Window], None],
        name: str,
    ) -> None:
        self.dropped: Counter[str] = Counter()
        self.origin_us: int | None = None
        self._view_us = view_settings.view_us
        self._polarities = 2 if view_settings.polarity else 1
        self._bins = bins
        self._on_window = on_window
        self._orderer = Orderer(round(1000 * view_settings.horizon_ms), self.dropped, name)
        self._denoiser = Denoiser(view_settings.denoising, bins >= 0, self.dropped, name)
        self._closed = 0
        self._counts = np.zeros(shape, np.float32)
        self._by_verdict = np.zeros(len(REASONS), np.int64)

    def feed(self, events: np.ndarray, until_us: int | None = None) -> None:
        """`until_us` promises that every event before it has been given."""
        for chunk in self._orderer.push(events, until_us):
            self._count(chunk)
        now_us = self._orderer.released_us if until_us is None else until_us
        if self.origin_us is not None and now_us - self._end_us <= MAX_GAP_US:
            self._advance(now_us)

    def flush(self) -> None:
        """End the remaining windows, the last of them partial."""
        for chunk in self._orderer.flush():
            self._count(chunk)
        if self._by_verdict.any():
            self._close()

    @property
    def _end_us(self) -> int:
        assert self.origin_us is not None
        return self.origin_us + (self._closed + 1) * self._view_us

    def _count(self, events: np.ndarray) -> None:
        verdicts = self._denoiser.judge(events)
        first = 0
        while first < len(events):
            self._advance(int(events["t"][first]))
            start_us = self._end_us - self._view_us
            counts = self._counts.reshape(-1, self._polarities, self._counts.shape[1])
            first = _accumulate(events, verdicts, first, start_us, self._view_us, self._bins, counts, self._by_verdict)

    def _advance(self, now_us: int) -> None:
        """Close the windows that ended by `now_us`."""
        if self.origin_us is None:
            self.origin_us = now_us
        elif now_us - self._end_us > MAX_GAP_US:  # The orderer has seen the clock being set.
            self.dropped[BEFORE_CLOCK] += int(self._by_verdict.sum())
            self._clear()
            self.origin_us = now_us - self._closed * self._view_us
        while now_us >= self._end_us:
            self._close()

    def _close(self) -> None:
        self._on_window(Window(self._counts, int(self._by_verdict[KEPT]), int(self._by_verdict[BACKGROUND])))
        self._closed += 1
        self._clear()

    def _clear(self) -> None:
        self._counts[:] = 0
        self._by_verdict[:] = 0


@njit(cache=True, nogil=True)
def _accumulate(
    events: np.ndarray,
    verdicts: np.ndarray,
    first: int,
    start_us: int,
    view_us: int,
    bins: np.ndarray,
    counts: np.ndarray,
    by_verdict: np.ndarray,
) -> int:
    """Count events from `first` to the end of the window, and return where that is.

    `counts` is (slices, polarities, bins). Unsigned indices spare numba its test for negative ones.
    """
    slices, polarities, _ = counts.shape
    kept = 0
    index = np.uint64(first)
    while index < len(events) and events[index].t < start_us + view_us:
        event = events[index]
        if verdicts[index] == KEPT:
            part = max(event.t - start_us, 0) * slices // view_us if slices > 1 else 0
            polarity = np.uint64(event.p) & np.uint64(polarities - 1)
            counts[np.uint64(part), polarity, np.uint64(bins[np.uint64(event.y), np.uint64(event.x)])] += 1
            kept += 1
        else:
            by_verdict[verdicts[index]] += 1
        index += np.uint64(1)
    by_verdict[KEPT] += kept
    return np.int64(index)  # type: ignore[return-value]
