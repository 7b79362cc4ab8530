"""Which compartments the tracker reads, so that a step takes no longer on a longer route."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

BEHIND = 16
AHEAD = 48
"""The compartments that are followed around a known place. Those ahead need time to form their habits."""

STRIDE = 8
"""The window moves by so many compartments at a time, which spares most views the work of moving it."""


class Watch(NamedTuple):
    """followed: the compartments that the belief covers.
    wanted: those and the sample, in order. `followed_at` and `sampled_at` find each among them.
    """

    followed: range
    wanted: np.ndarray
    followed_at: slice
    sampled_at: np.ndarray


def watch(followed: range, sample: np.ndarray) -> Watch:
    wanted = np.union1d(sample, np.arange(followed.start, followed.stop))
    first = int(np.searchsorted(wanted, followed.start))
    return Watch(followed, wanted, slice(first, first + len(followed)), np.searchsorted(wanted, sample))


def window_around(position: float, compartments: int) -> range:
    centre = int(position) // STRIDE * STRIDE
    return range(max(centre - BEHIND, 0), min(centre + AHEAD, compartments))
