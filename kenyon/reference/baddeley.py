"""The two models of Baddeley et al. 2012: Infomax, and the perfect memory."""

from __future__ import annotations

import numpy as np

from kenyon.contents import Contents, Matrix
from lava_models.base.errors import SettingError

DIVERGED = 1e6


class Infomax:
    """Novelty is the summed size of h = W x (Verheyen 2022, Eq. 3.5)."""

    def __init__(self, contents: Contents) -> None:
        assert isinstance(contents.network, Matrix)
        self._w, self._rate = contents.network.values.astype(float), contents.network.learning_rate

    def run(self, features: np.ndarray, teacher: np.ndarray | None = None) -> np.ndarray:
        scans = features.reshape(*features.shape[:2], -1).astype(float)
        if teacher is None:
            return np.concatenate([np.abs(scan @ self._w.T).sum(axis=1, keepdims=True) for scan in scans])
        for (x,) in scans:
            h = self._w @ x
            if not np.abs(h).max() < DIVERGED:
                raise SettingError(f"Infomax diverged at a learning rate of {self._rate:g}. Lower learning_rate.")
            step = self._rate / self._w.size
            # Eq. 8.1: W += step (W - (tanh(h) + h) h' W)
            change = np.outer(step * (np.tanh(h) + h), h @ self._w)
            self._w *= 1 + step
            self._w -= change
        return np.zeros((len(scans), 1))

    def weights(self) -> list[np.ndarray]:
        if not np.abs(self._w).max() < DIVERGED:
            raise SettingError(f"Infomax diverged at a learning rate of {self._rate:g}. Lower learning_rate.")
        return [self._w.astype(np.float32)]


class Perfect:
    """Keeps every view. The response is the summed squared difference from each."""

    def __init__(self, contents: Contents) -> None:
        assert isinstance(contents.network, Matrix)
        self._parts = [contents.network.values.astype(float)]
        self._power = np.square(self._parts[0]).sum(axis=1)

    def run(self, features: np.ndarray, teacher: np.ndarray | None = None) -> np.ndarray:
        scans = features.reshape(*features.shape[:2], -1).astype(float)
        if teacher is not None:
            self._parts.append(scans[:, 0])
            return np.zeros((len(scans), 1))
        stored, power = self._parts[0], self._power
        differences = [power - 2 * scan @ stored.T + np.square(scan).sum(axis=1, keepdims=True) for scan in scans]
        return np.maximum(np.concatenate(differences), 0)

    def weights(self) -> list[np.ndarray]:
        return [np.concatenate(self._parts).astype(np.float32)]
