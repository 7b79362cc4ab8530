"""Causal filters for events that the scene did not cause."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numba import njit

from encoders.events.ordering import BIN_US
from encoders.events.record import new_record
from lava_models.base.errors import RecordingError
from lava_models.base.settings import Settings, setting

KEPT, OUTSIDE, MASKED, FLASH, HOT, REFRACTORY, BACKGROUND = range(7)
REASONS = ("kept", "outside the sensor", "off the ring", "flash", "hot pixel", "refractory", "background")

HOT_CHECK_US = 250_000
"""The search for hot pixels visits the whole sensor, so it runs only this often."""

HOT_RATE_HZ = 20
"""A pixel that fires more slowly does little harm, and is never taken for hot."""

HOT_PRIOR = 3
"""Added to each neighbour's count, so that a few events beside silent pixels make no pixel hot."""

HOT_QUIET_NEIGHBOURS = 7
"""All but one of the eight, as hot pixels come in pairs too."""

FLASH_FLOOR = 20
"""A flash has this many events more than its ratio asks, as sparse bins vary widely by chance."""

FLASH_IMBALANCE = 0.7
"""|ON - OFF| / (ON + OFF) above which a bin is of one polarity. Motion gives both."""

USUAL_BINS = 256
"""The usual size of a bin is a running mean over about this many of those that had events."""

OUTSIDE_ALLOWANCE = 20
OUTSIDE_ONE_IN = 50
"""A few events off the sensor are glitches. Past the allowance and one in this many, the size is wrong."""

_LONG_AGO = -(2**62)
_LIMITS = np.dtype([("background_us", "i8"), ("refractory_us", "i8"), ("hot_ratio", "f8"), ("flash_ratio", "f8")])
_HISTORY = np.dtype([("began_us", "i8"), ("hot_checked_us", "i8"), ("usual_bin", "f8")])


@dataclass(frozen=True)
class Denoising(Settings):
    """The four filters; 0 turns one off."""

    background_ms: Annotated[
        float, setting("Drop an event if none of the 8 pixels around it has fired within this time.", 0, 10_000)
    ] = 30.0
    refractory_ms: Annotated[float, setting("Drop an event this soon after the last of its pixel.", 0, 10_000)] = 0.2
    hot_ratio: Annotated[
        float, setting("Mask, for good, a pixel that has fired this many times more than those around it.", 0, 10_000)
    ] = 10.0
    flash_ratio: Annotated[
        float, setting("Drop a 100 us bin of one polarity that is this many times fuller than usual.", 0, 10_000)
    ] = 10.0


class Denoiser:
    """Judges events in order of time, in whole bins as `Orderer` releases them."""

    def __init__(self, settings: Denoising, visible: np.ndarray, dropped: Counter[str], name: str) -> None:
        """`visible` is a (height, width) mask of the pixels to keep."""
        self._dropped = dropped
        self._name = name
        self._height, self._width = visible.shape
        self._limits = new_record(
            _LIMITS,
            background_us=round(1000 * settings.background_ms),
            refractory_us=round(1000 * settings.refractory_ms),
            hot_ratio=settings.hot_ratio,
            flash_ratio=settings.flash_ratio,
        )
        self._history = new_record(_HISTORY, began_us=_LONG_AGO)
        # A border of one pixel spares the kernel any test for the sensor's edge.
        self._status = np.pad(np.where(visible, KEPT, MASKED).astype(np.uint8), 1)
        self._last_us = np.full(self._status.shape, _LONG_AGO)
        self._fired = np.zeros(self._status.shape, np.uint32)
        self.totals = np.zeros(len(REASONS), np.int64)

    @property
    def hot_pixels(self) -> np.ndarray:
        """(n, 2): x and y of the pixels found hot so far."""
        return np.argwhere(self._status[1:-1, 1:-1] == HOT)[:, ::-1]

    def judge(self, events: np.ndarray) -> np.ndarray:
        """For each event, `KEPT` or the reason to drop it."""
        verdicts, counts = _judge(events, self._status, self._last_us, self._fired, self._history, self._limits)
        self.totals += counts
        for verdict, count in enumerate(counts.tolist()):
            if verdict != KEPT:
                self._dropped[REASONS[verdict]] += count
        if self.totals[OUTSIDE] > OUTSIDE_ALLOWANCE + self.totals.sum() // OUTSIDE_ONE_IN:
            raise RecordingError(
                f"{self._name} has events up to x = {events['x'].max()}, y = {events['y'].max()}, "
                f"on a sensor of {self._width} x {self._height}. The size is wrong, or x and y are swapped."
            )
        return verdicts


@njit(cache=True, nogil=True)
def _judge(
    events: np.ndarray,
    status: np.ndarray,
    last_us: np.ndarray,
    fired: np.ndarray,
    history_record: np.ndarray,
    limits_record: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Each event's verdict, and the count of each verdict. Unsigned indices spare numba a test for negative ones."""
    history = history_record[0]
    limits = limits_record[0]
    verdicts = np.empty(len(events), np.uint8)
    counts = np.zeros(len(REASONS), np.int64)
    height = status.shape[0] - 2
    width = status.shape[1] - 2
    background_us = limits.background_us
    refractory_us = limits.refractory_us
    one = np.uint64(1)
    first = 0
    while first < len(events):
        start_us = events[first].t // BIN_US * BIN_US
        if history.began_us == _LONG_AGO:
            history.began_us = start_us
            history.hot_checked_us = start_us
        if limits.hot_ratio and start_us >= history.hot_checked_us + HOT_CHECK_US:
            history.hot_checked_us = start_us
            _mask_hot(status, fired, limits.hot_ratio, HOT_RATE_HZ * (start_us - history.began_us) / 1e6)

        end = first
        on = 0
        while end < len(events) and events[end].t < start_us + BIN_US:
            on += events[end].p
            end += 1
        size = end - first
        flash = _is_flash(size, on, history.usual_bin, limits.flash_ratio)
        history.usual_bin += (size - history.usual_bin) / (USUAL_BINS if history.usual_bin else 1)

        for index in range(np.uint64(first), np.uint64(end)):
            event = events[index]
            verdict = OUTSIDE
            if 0 <= event.x < width and 0 <= event.y < height:
                x = np.uint64(event.x) + one
                y = np.uint64(event.y) + one
                verdict = FLASH if flash else status[y, x]
                if verdict == KEPT:
                    fired[y, x] += 1
                    around_us = max(
                        last_us[y - one, x - one],
                        last_us[y - one, x],
                        last_us[y - one, x + one],
                        last_us[y, x - one],
                        last_us[y, x + one],
                        last_us[y + one, x - one],
                        last_us[y + one, x],
                        last_us[y + one, x + one],
                    )
                    alone = (background_us > 0) & (event.t - background_us > around_us)
                    if event.t - refractory_us < last_us[y, x]:
                        verdict = REFRACTORY
                    else:
                        verdict = BACKGROUND if alone else KEPT
                        last_us[y, x] = event.t
            verdicts[index] = verdict
            if verdict != KEPT:
                counts[verdict] += 1
        first = end
    counts[KEPT] = len(events) - counts.sum()
    return verdicts, counts


@njit(cache=True)
def _is_flash(size: int, on: int, usual_bin: float, ratio: float) -> bool:
    """Whether a bin of `size` events is far fuller than usual, and nearly all of one polarity."""
    if ratio == 0 or usual_bin == 0:
        return False
    off = size - on
    return size > FLASH_FLOOR + ratio * usual_bin and abs(on - off) > FLASH_IMBALANCE * size


@njit(cache=True)
def _mask_hot(status: np.ndarray, fired: np.ndarray, ratio: float, at_least: float) -> None:
    """A pixel is hot if it has fired more than `at_least` times, and `ratio` times more than its neighbours."""
    for y in range(1, fired.shape[0] - 1):
        for x in range(1, fired.shape[1] - 1):
            if fired[y, x] > max(at_least, HOT_PRIOR * ratio) and status[y, x] == KEPT:
                quiet = 0
                for dy in range(-1, 2):
                    for dx in range(-1, 2):
                        quiet += ratio * (fired[y + dy, x + dx] + HOT_PRIOR) < fired[y, x]
                if quiet >= HOT_QUIET_NEIGHBOURS:
                    status[y, x] = HOT
