"""The two models of Baddeley et al. 2012: Infomax, and the perfect memory.

Each scan has a product of its own, so that rounding does not depend on how views are batched.
"""

from __future__ import annotations

import numpy as np

from kenyon.contents import Contents
from lava_models.base.errors import SettingError

DIVERGED = 1e6
"""Far above any weight or activity of a network that learns, and far below overflow."""


class Infomax:
    """Novelty is the summed size of h = W x (Verheyen 2022, Eq. 3.5). A taught view changes the M x N weights:

    W += learning_rate / (N M) (W - (tanh(h) + h) h' W)    (Eq. 8.1)
    """

    def __init__(self, contents: Contents) -> None:
        self._weights = contents.matrix.values.astype(float)
        self._learning_rate = contents.matrix.learning_rate

    def run(self, features: np.ndarray, teacher: np.ndarray | None = None) -> np.ndarray:
        scans = _as_scans(features)
        if teacher is None:
            return np.concatenate([np.abs(scan @ self._weights.T).sum(axis=1, keepdims=True) for scan in scans])
        for (view,) in scans:
            self._learn(view)
        return np.zeros((len(scans), 1))

    def weights(self) -> list[np.ndarray]:
        self._refuse_divergence(self._weights)
        return [self._weights.astype(np.float32)]

    def _learn(self, view: np.ndarray) -> None:
        h = self._weights @ view
        self._refuse_divergence(h)
        step = self._learning_rate / self._weights.size
        change = np.outer(step * (np.tanh(h) + h), h @ self._weights)
        self._weights *= 1 + step
        self._weights -= change

    def _refuse_divergence(self, values: np.ndarray) -> None:
        if not np.abs(values).max() < DIVERGED:
            raise SettingError(f"Infomax diverged at a learning rate of {self._learning_rate:g}. Lower learning_rate.")


class Perfect:
    """Keeps every view. The response is the summed squared difference from each that it started with."""

    def __init__(self, contents: Contents) -> None:
        self._stored = contents.matrix.values.astype(float)
        self._stored_power = np.square(self._stored).sum(axis=1)
        self._newly_taught: list[np.ndarray] = []

    def run(self, features: np.ndarray, teacher: np.ndarray | None = None) -> np.ndarray:
        scans = _as_scans(features)
        if teacher is None:
            return np.concatenate([self._squared_differences(scan) for scan in scans])
        self._newly_taught.append(scans[:, 0])
        return np.zeros((len(scans), 1))

    def weights(self) -> list[np.ndarray]:
        return [np.concatenate([self._stored, *self._newly_taught]).astype(np.float32)]

    def _squared_differences(self, scan: np.ndarray) -> np.ndarray:
        """|a - b|^2 = |a|^2 - 2 a.b + |b|^2, which rounding can take below 0."""
        power = np.square(scan).sum(axis=1, keepdims=True)
        return np.maximum(self._stored_power - 2 * scan @ self._stored.T + power, 0)


def _as_scans(features: np.ndarray) -> np.ndarray:
    """(views, headings, pixels)"""
    return features.reshape(*features.shape[:2], -1).astype(float)
