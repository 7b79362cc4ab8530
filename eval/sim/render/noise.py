"""Random patterns, for clouds and for the grain of surfaces."""

from __future__ import annotations

import math

import numpy as np
from scipy.ndimage import gaussian_filter


def fractal_noise(seed: int, shape: tuple[int, int], scales: tuple[int, ...]) -> np.ndarray:
    """Noise that tiles, with a variance of about 1, shared equally between blurs of `scales` pixels."""
    rng = np.random.default_rng(seed)
    layers = [gaussian_filter(rng.normal(size=shape), scale, mode="wrap") for scale in scales]
    return np.sum([layer / layer.std() for layer in layers], axis=0) / math.sqrt(len(scales))
