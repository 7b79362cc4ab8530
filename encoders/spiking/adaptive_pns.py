"""Zhu's projection neurons, whose threshold adapts. Loihi's stock LIF cannot, so they run on the host."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numba import njit

from encoders.spiking.scanning import RunningEncoder, ScanningEncoder

# Table A.1 of Verheyen 2022, in mV and ms.
V_REST, V_THRESHOLD, V_RESET = -60.0, -40.0, -45.0
INPUT_GAIN, TAU_V = 80.0, 11.5
THRESHOLD_JUMP, TAU_THRESHOLD = 20.0, 250 / math.log(21)

FRAME_CONTRAST = 0.3
"""Between two frames, a change of log brightness by this much stands for an event in every step."""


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
        # Spread over the cycle of their resting rate, or they would all fire together.
        phase = np.arange(settings.inputs) * (math.sqrt(5) - 1) / 2 % 1
        self._threshold = V_REST - 1 + (V_THRESHOLD - V_REST + 1) * np.exp(-250 * phase / TAU_THRESHOLD)
        self._brightness: np.ndarray | None = None

    def features(self, views: np.ndarray) -> np.ndarray:
        s = self.settings
        driven = np.stack([self._between_frames(v) for v in views]) if s.from_frames else views > 0
        spikes = _fire(driven.reshape(-1, s.inputs), self._v, self._threshold)
        return s.turned(spikes.reshape(len(views), s.steps, s.rows, s.columns), self.shifts, s.columns)

    def _between_frames(self, view: np.ndarray) -> np.ndarray:
        light = view[0].ravel() - min(view.min(), 0)
        now = np.log(light / max(light.mean(), 1e-20) + 0.02)
        rate = np.abs(now - (now if self._brightness is None else self._brightness)) / FRAME_CONTRAST
        self._brightness = now
        return np.diff(np.floor(np.arange(self.settings.steps + 1)[:, None] * rate), axis=0) > 0


@njit(cache=True, nogil=True)
def _fire(driven: np.ndarray, v: np.ndarray, threshold: np.ndarray) -> np.ndarray:
    spikes = np.zeros(driven.shape, np.uint8)
    for step in range(len(driven)):
        for pn in range(len(v)):
            v[pn] += (V_REST - v[pn] + INPUT_GAIN * driven[step, pn]) / TAU_V
            threshold[pn] += (V_REST - 1 - threshold[pn]) / TAU_THRESHOLD
            if v[pn] > threshold[pn]:
                spikes[step, pn], v[pn] = 1, V_RESET
                threshold[pn] += THRESHOLD_JUMP
    return spikes
