"""Zhu's projection neurons, by Eqs. A.1 to A.4 and Table A.1 of Verheyen 2022, in mV and ms."""

from __future__ import annotations

import math

import numpy as np

from encoders.spiking.adaptive_pns import AdaptivePns
from kenyon.reference.scan import scanned

V_REST = -60.0
V_THRESHOLD = -40.0
V_RESET = -45.0
INPUT_GAIN = 80.0
TAU_V_MS = 11.5
THRESHOLD_JUMP = 20.0
THRESHOLD_REST = V_REST - 1
RESTING_PERIOD_MS = 250
TAU_THRESHOLD_MS = RESTING_PERIOD_MS / math.log(21)

FRAME_DARK = 0.02
FRAME_CONTRAST = 0.3
GOLDEN_RATIO = (1 + math.sqrt(5)) / 2


class FloatPns:
    """In each step of 1 ms, with e = 1 if the PN's cell has an event,

    v += (V_REST - v + INPUT_GAIN e) / TAU_V_MS
    threshold += (THRESHOLD_REST - threshold) / TAU_THRESHOLD_MS

    and where v > threshold it spikes, v = V_RESET, and the threshold jumps.
    """

    def __init__(self, pns: AdaptivePns, shifts: tuple[int, ...]) -> None:
        self._pns = pns
        self._shifts = shifts
        count = pns.rows * pns.columns
        self._v = np.full(count, V_REST)
        since_spike_ms = RESTING_PERIOD_MS * (np.arange(count) / GOLDEN_RATIO % 1)
        self._threshold = THRESHOLD_REST + (V_THRESHOLD - THRESHOLD_REST) * np.exp(-since_spike_ms / TAU_THRESHOLD_MS)
        self._last_frame: np.ndarray | None = None

    def __call__(self, views: np.ndarray) -> np.ndarray:
        """(views, headings, steps, rows, columns) spikes."""
        pns = self._pns
        events = self._events_between(views) if pns.from_frames else views > 0
        drives = V_REST + INPUT_GAIN * events.reshape(-1, len(self._v))
        spikes = np.array([self._step(drive) for drive in drives], np.uint8)
        return scanned(spikes.reshape(-1, pns.steps, pns.rows, pns.columns), pns.columns, self._shifts, pns.wraps)

    def _step(self, drive: np.ndarray) -> np.ndarray:
        self._v += (drive - self._v) / TAU_V_MS
        self._threshold += (THRESHOLD_REST - self._threshold) / TAU_THRESHOLD_MS
        spiking = self._v > self._threshold
        self._v[spiking] = V_RESET
        self._threshold[spiking] += THRESHOLD_JUMP
        return spiking

    def _events_between(self, frames: np.ndarray) -> np.ndarray:
        """(views, steps, PNs): evenly spaced events, |change of log brightness| / FRAME_CONTRAST to a step."""
        light = frames.reshape(len(frames), -1).astype(float)
        light -= light.min(axis=1, keepdims=True, initial=0)
        mean = light.mean(axis=1, keepdims=True)
        brightness = np.log(light / np.where(mean > 0, mean, 1) + FRAME_DARK)
        before = brightness[:1] if self._last_frame is None else self._last_frame
        self._last_frame = brightness[-1:]
        rate = np.abs(np.diff(brightness, axis=0, prepend=before))[:, None] / FRAME_CONTRAST
        step = np.arange(self._pns.steps)[:, None]
        return np.floor((step + 1) * rate) > np.floor(step * rate)
