"""What the optic lobe's references share: operations on (..., rows, columns)."""

from __future__ import annotations

import numpy as np

BLANK_POWER = 1e-8
GAUSSIAN_REACH_SD = 4


class GaussianAverage:
    """Each map has its own products, so batching cannot change their rounding. An sd of 0 leaves that axis as it is."""

    def __init__(self, rows: int, columns: int, wraps: bool, across_sd: float, down_sd: float) -> None:
        self._down = _gaussian(rows, down_sd, wraps=False)
        self._across = _gaussian(columns, across_sd, wraps).T.copy()

    def __call__(self, maps: np.ndarray) -> np.ndarray:
        return self._down @ maps @ self._across


def _gaussian(size: int, sd: float, wraps: bool) -> np.ndarray:
    """(to, from): the weights of an average over the cells that exist."""
    if not sd:
        return np.eye(size)
    offset = np.subtract.outer(np.arange(size), np.arange(size))
    if wraps:
        offset = (offset + size // 2) % size - size // 2
    near = np.abs(offset) <= int(GAUSSIAN_REACH_SD * sd + 0.5)
    weights = np.zeros((size, size))
    weights[near] = np.exp(-np.square(offset[near] / sd) / 2)
    return weights / weights.sum(axis=1, keepdims=True)


def log_brightness(light: np.ndarray, dark: float) -> np.ndarray:
    """log(L / mean(L) + dark), after negative light has been lifted to 0."""
    light = light - light.min(axis=(-2, -1), keepdims=True, initial=0)
    mean = light.mean(axis=(-2, -1), keepdims=True)
    return np.log(light / np.where(mean > 0, mean, 1) + dark)


def unit(x: np.ndarray) -> np.ndarray:
    """Scales the last axis to a root mean square of 1, in place. Mere rounding error becomes 0."""
    power = mean_square(x)
    x *= 1 / np.sqrt(np.where(power > BLANK_POWER, power, np.inf))
    return x


def mean_square(x: np.ndarray) -> np.ndarray:
    """Over the last axis, which is kept. As dot products, which need no array of the squares."""
    return (x[..., None, :] @ x[..., None])[..., 0] / x.shape[-1]
