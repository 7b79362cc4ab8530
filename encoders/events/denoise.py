"""Causal filters for events that the scene did not cause."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numba import njit

from encoders.events.ordering import BIN_US
from lava_models.base.errors import RecordingError
from lava_models.base.settings import Settings, setting

KEPT, OUTSIDE, MASKED, FLASH, HOT, REFRACTORY, BACKGROUND = range(7)
REASONS = ("kept", "outside the sensor", "off the ring", "flash", "hot pixel", "refractory", "background")

HOT_CHECK_US = 250_000
HOT_RATE_HZ = 20
FLASH_FLOOR = 20
_LONG_AGO = -(2**62)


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
        self._dropped, self._name = dropped, name
        self._limits = (
            round(1000 * settings.background_ms),
            round(1000 * settings.refractory_ms),
            float(settings.hot_ratio),
            float(settings.flash_ratio),
        )
        # A border of one pixel spares the kernel any test for the sensor's edge.
        self._status = np.pad(np.where(visible, KEPT, MASKED).astype(np.uint8), 1)
        self._last_us = np.full(self._status.shape, _LONG_AGO)
        self._fired = np.zeros(self._status.shape, np.uint32)
        self._clock_us = np.full(2, _LONG_AGO)
        self._usual_bin = np.zeros(1)
        self.totals = np.zeros(len(REASONS), np.int64)

    @property
    def hot_pixels(self) -> np.ndarray:
        """(n, 2): x and y of the pixels found hot so far."""
        return np.argwhere(self._status[1:-1, 1:-1] == HOT)[:, ::-1]

    def judge(self, events: np.ndarray) -> np.ndarray:
        """For each event, `KEPT` or the reason to drop it."""
        verdicts, counts = _judge(
            events, self._status, self._last_us, self._fired, self._clock_us, self._usual_bin, *self._limits
        )
        self.totals += counts
        self._dropped.update(dict(zip(REASONS[1:], counts[1:].tolist(), strict=True)))
        if self.totals[OUTSIDE] > 20 + self.totals.sum() // 50:
            height, width = np.subtract(self._status.shape, 2)
            raise RecordingError(
                f"{self._name} has events up to x = {events['x'].max()}, y = {events['y'].max()}, "
                f"on a sensor of {width} x {height}. The size is wrong, or x and y are swapped."
            )
        return verdicts


@njit(cache=True, nogil=True)
def _judge(
    events: np.ndarray,
    status: np.ndarray,
    last_us: np.ndarray,
    fired: np.ndarray,
    clock_us: np.ndarray,
    usual_bin: np.ndarray,
    background_us: int,
    refractory_us: int,
    hot_ratio: float,
    flash_ratio: float,
) -> tuple[np.ndarray, np.ndarray]:
    verdicts, counts = np.empty(len(events), np.uint8), np.zeros(len(REASONS), np.int64)
    height, width = status.shape[0] - 2, status.shape[1] - 2
    one, two = np.uint64(1), np.uint64(2)
    first = 0
    while first < len(events):
        start_us = events[first].t // BIN_US * BIN_US
        if clock_us[0] == _LONG_AGO:
            clock_us[:] = start_us
        if hot_ratio and start_us >= clock_us[1] + HOT_CHECK_US:
            clock_us[1] = start_us
            _mask_hot(status, fired, hot_ratio, HOT_RATE_HZ * (start_us - clock_us[0]) / 1e6)
        last, on = first, 0
        while last < len(events) and events[last].t < start_us + BIN_US:
            on, last = on + events[last].p, last + 1
        size = last - first
        flash = flash_ratio > 0 and usual_bin[0] > 0 and size > FLASH_FLOOR + flash_ratio * usual_bin[0]
        flash = flash and abs(2 * on - size) > 0.7 * size
        usual_bin[0] += (size - usual_bin[0]) / (256 if usual_bin[0] else 1)
        for index in range(np.uint64(first), np.uint64(last)):
            event = events[index]
            verdict = OUTSIDE
            if 0 <= event.x < width and 0 <= event.y < height:
                x, y = np.uint64(event.x), np.uint64(event.y)
                verdict = FLASH if flash else status[y + one, x + one]
                if verdict == KEPT:
                    around_us = max(
                        last_us[y, x],
                        last_us[y, x + one],
                        last_us[y, x + two],
                        last_us[y + one, x],
                        last_us[y + one, x + two],
                        last_us[y + two, x],
                        last_us[y + two, x + one],
                        last_us[y + two, x + two],
                    )
                    alone = (background_us > 0) & (event.t - background_us > around_us)
                    soon = event.t - refractory_us < last_us[y + one, x + one]
                    verdict = REFRACTORY if soon else BACKGROUND * alone
                    if not soon:
                        last_us[y + one, x + one] = event.t
                    fired[y + one, x + one] += 1
            verdicts[index] = verdict
            if verdict != KEPT:
                counts[verdict] += 1
        first = last
    counts[KEPT] = len(events) - counts.sum()
    return verdicts, counts


@njit(cache=True)
def _mask_hot(status: np.ndarray, fired: np.ndarray, ratio: float, at_least: float) -> None:
    """A busy pixel is hot if all its neighbours but one are quiet: hot pixels come in pairs too."""
    for y in range(1, fired.shape[0] - 1):
        for x in range(1, fired.shape[1] - 1):
            if fired[y, x] > max(at_least, 3 * ratio) and status[y, x] == KEPT:
                quiet = 0
                for dy in range(-1, 2):
                    for dx in range(-1, 2):
                        quiet += ratio * (fired[y + dy, x + dx] + 3) < fired[y, x]
                if quiet >= 7:
                    status[y, x] = HOT
