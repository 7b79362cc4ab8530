"""`matcher-1bit`, which keeps only the sign of each feature."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import cache

import numpy as np

from kenyon.contents import Contents, Matrix
from kenyon.reference.longrange import Matcher
from lava_models.circuit.wiring import RandomWiring

SIGN_GAIN = math.sqrt(math.pi / 2)
"""For normal x and y of unit variance, the mean of x sign(y) is their correlation divided by this."""


class OneBitMatcher:
    """score = SIGN_GAIN mean(x sign(stored)), over the kept features x of a lobe, which stay floats.

    The matrix is (compartments, lobes, kept features), and true where the taught feature was above 0.
    """

    def __init__(self, contents: Contents) -> None:
        bits = contents.matrix.values
        self._kept_count = bits.shape[-1]
        self._matcher = Matcher(replace(contents, network=Matrix(_signs(bits))))

    def run(self, features: np.ndarray, teacher: np.ndarray | None = None) -> np.ndarray:
        kept = features.take(kept_features(features.shape[-1], self._kept_count), axis=-1)
        return self._matcher.run(kept if teacher is None else _signs(kept), teacher)

    def weights(self) -> list[np.ndarray]:
        return [signs > 0 for signs in self._matcher.weights()]


@cache
def kept_features(count: int, kept: int) -> np.ndarray:
    """Which of a lobe's `count` features are stored, in order. Memory files rely on this draw never changing."""
    drawn = RandomWiring(fan_in=kept, weights=(1,), seed=0).build(count, 1)
    return np.flatnonzero(np.diff(drawn.starts))


def _signs(values: np.ndarray) -> np.ndarray:
    return np.where(values > 0, SIGN_GAIN, -SIGN_GAIN)
