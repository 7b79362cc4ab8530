"""Zhu's projection neurons, whose threshold adapts. Loihi's stock LIF cannot, so they run on the host."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numba import njit

from encoders.spiking.scanning import RunningEncoder, ScanningEncoder

# Table A.1 of Verheyen 2022, in mV and ms.
V_REST = -60.0
V_THRESHOLD = -40.0
V_RESET = -45.0
INPUT_GAIN = 80.0
TAU_V_MS = 11.5
THRESHOLD_JUMP = 20.0

# The threshold decays to just below rest, so a PN with no input fires once in this period.
THRESHOLD_REST = V_REST - 1
RESTING_PERIOD_MS = 250
TAU_THRESHOLD_MS = RESTING_PERIOD_MS / math.log(21)

FRAME_CONTRAST = 0.3
"""Between two frames, a change of log brightness by this much stands for an event in every step."""

FRAME_DARK = 0.02
"""Added before the logarithm, as a share of the frame's mean, so that black stays finite."""


@dataclass(frozen=True, eq=False, kw_only=True)
class AdaptivePns(ScanningEncoder):
    """One PN per cell, driven in each step of 1 ms in which its cell has an event (Eqs. A.1 to A.4)."""

    from_frames: bool = False

    @property
    def inputs(self) -> int:
        return self.rows * self.columns

    def at(self, shifts: tuple[int, ...]) -> RunningEncoder:
        return _RunningPns(self, shifts)

    def spikes(self, features: np.ndarray) -> np.ndarray:
        return features.reshape(-1, self.steps, self.inputs)


class _RunningPns(RunningEncoder):
    settings: AdaptivePns

    def __init__(self, settings: AdaptivePns, shifts: tuple[int, ...]) -> None:
        super().__init__(settings, shifts)
        self._v = np.full(settings.inputs, V_REST)
        # Spread over the cycle of their resting rate, by the golden ratio, or they would all fire together.
        phase = np.arange(settings.inputs) * (math.sqrt(5) - 1) / 2 % 1
        decay = np.exp(-RESTING_PERIOD_MS * phase / TAU_THRESHOLD_MS)
        self._threshold = THRESHOLD_REST + (V_THRESHOLD - THRESHOLD_REST) * decay
        self._last_brightness: np.ndarray | None = None

    def features(self, views: np.ndarray) -> np.ndarray:
        pns = self.settings
        driven = np.stack([self._since_last_frame(view) for view in views]) if pns.from_frames else views > 0
        spikes = _fire(driven.reshape(-1, pns.inputs), self._v, self._threshold)
        return pns.turned(spikes.reshape(len(views), pns.steps, pns.rows, pns.columns), self.shifts, pns.columns)

    def _since_last_frame(self, view: np.ndarray) -> np.ndarray:
        """(steps, PNs): the events that stand for the change, evenly spaced. The first frame has none."""
        light = view[0].ravel() - min(view.min(), 0)
        brightness = np.log(light / max(light.mean(), 1e-20) + FRAME_DARK)
        before = brightness if self._last_brightness is None else self._last_brightness
        self._last_brightness = brightness
        events_per_step = np.abs(brightness - before) / FRAME_CONTRAST
        events_so_far = np.floor(np.arange(self.settings.steps + 1)[:, None] * events_per_step)
        return np.diff(events_so_far, axis=0) > 0


@njit(cache=True, nogil=True)
def _fire(driven: np.ndarray, v: np.ndarray, threshold: np.ndarray) -> np.ndarray:
    spikes = np.zeros(driven.shape, np.uint8)
    for step in range(len(driven)):
        for pn in range(len(v)):
            v[pn] += (V_REST - v[pn] + INPUT_GAIN * driven[step, pn]) / TAU_V_MS
            threshold[pn] += (THRESHOLD_REST - threshold[pn]) / TAU_THRESHOLD_MS
            if v[pn] > threshold[pn]:
                spikes[step, pn] = 1
                v[pn] = V_RESET
                threshold[pn] += THRESHOLD_JUMP
    return spikes
