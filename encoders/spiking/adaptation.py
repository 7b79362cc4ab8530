"""Each cell of the optic lobe adapts to what it usually sees, which says nothing about the place."""

from __future__ import annotations

import math

import numpy as np
from numba import njit

PRIOR_VIEWS = 20
"""The adaptation starts as if it had seen the taught route for this many views."""

VARIANCE_FLOOR = 0.02
"""Added to each cell's variance, so that one that hardly changes is not amplified without limit."""


class Adaptation:
    """A running mean and variance for each cell, over `span_views`. Views must come in order.

    It adapts in proportion to how much the view has changed, so that a stop fades nothing.
    `shared_variance` is the share of the cells' mean variance that is added to each one's own.
    """

    def __init__(self, mean: np.ndarray, variance: np.ndarray, span_views: float, shared_variance: float) -> None:
        self._mean = mean.astype(np.float32)
        self._variance = variance.astype(np.float32)
        self._previous = np.zeros_like(self._mean)
        self._span_views = span_views
        self._shared_variance = shared_variance
        self._seen_views = float(PRIOR_VIEWS)

    def apply(self, maps: np.ndarray) -> None:
        """Adapts (views, cells), each of unit power, in place. A cell that sees nothing stays 0."""
        self._seen_views = _adapt(
            maps, self._mean, self._variance, self._previous, self._seen_views, self._span_views, self._shared_variance
        )


@njit(cache=True, fastmath=True, nogil=True)
def _adapt(
    maps: np.ndarray,
    mean: np.ndarray,
    variance: np.ndarray,
    previous: np.ndarray,
    seen_views: float,
    span_views: float,
    shared_variance: float,
) -> float:
    for view in range(len(maps)):
        now = maps[view]
        if not now.any():
            continue
        change = 0.0
        for k in range(len(now)):
            change += (now[k] - previous[k]) ** 2
        change = min(change / len(now), 1.0)
        seen_views = min(seen_views + change, span_views)
        rate = change / max(seen_views, 1.0)
        mean_variance = 0.0
        for k in range(len(now)):
            previous[k] = now[k]
            deviation = now[k] - mean[k]
            mean[k] += rate * deviation
            variance[k] += rate * (deviation * deviation - variance[k])
            mean_variance += variance[k] / len(now)
        floor = shared_variance * mean_variance + VARIANCE_FLOOR
        for k in range(len(now)):
            now[k] = (now[k] - mean[k]) / math.sqrt(variance[k] + floor) if now[k] else 0
    return seen_views
