"""How features are sent to a circuit, as (presentations, steps, inputs)."""

from __future__ import annotations

import numpy as np

from encoders.spiking.lobe import OpticLobe
from encoders.spiking.pixels import Pixels

SATURATION_SD = 2.5
ANSWER_STEPS = 2


def firing_steps(lobe: OpticLobe) -> int:
    """A vPN fires in the first steps of a view, and leaves the rest for the circuit to answer."""
    return max(lobe.steps - ANSWER_STEPS, 1)


def rate_code(lobe: OpticLobe, features: np.ndarray) -> np.ndarray:
    """The ON vPNs, the OFF vPNs, and the strobe, which spikes in the last of the T firing steps.

    A feature x has n = round(T min(|x| / SATURATION_SD, 1)) spikes, and floor(n t / T) of them are sent by step t.
    """
    x = features.reshape(-1, 1, lobe.lobes * lobe.stacked_rows * lobe.lobe_columns)
    steps = firing_steps(lobe)
    rates = np.clip(np.concatenate([x, -x], axis=-1) / SATURATION_SD, 0, 1)
    counts = np.floor(steps * rates + 0.5)
    if lobe.strobe:
        counts = np.concatenate([counts, np.ones((len(x), 1, 1))], axis=-1)
    elapsed = np.minimum(np.arange(lobe.steps + 1), steps)[:, None]
    return np.diff(np.floor(counts * elapsed / steps), axis=1)


def held(pixels: Pixels, features: np.ndarray) -> np.ndarray:
    """Each pixel in units of `spike_unit`, not rounded, for the first `driven_steps`."""
    driven = np.arange(pixels.steps)[:, None] < pixels.driven_steps
    return np.where(driven, features.reshape(-1, 1, pixels.width * pixels.height) / pixels.spike_unit, 0)
