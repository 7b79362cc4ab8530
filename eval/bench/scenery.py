"""Scenery of any length that never repeats, for far less than rendering would cost.

Each panorama is a fade between two random ones, which are drawn anew every few metres. It has no
parallax and no likeness between places, so it is for timing and says nothing about accuracy.
"""

from __future__ import annotations

import math
from functools import cache
from itertools import pairwise

import numpy as np

FRAME_SHAPE = (24, 180)
"""That of the simulator's panoramas."""

FRAMES_PER_KEY = 4
"""From one random panorama to the next. It opens about as many compartments a kilometre as the simulator's streets."""

PATCH_SD_PIXELS = 2
"""Patches are then about as large as a cell of the view, so that pooling keeps them."""

MEAN_GREY = 128
SD_GREY = 35
NOISE_SD_GREY = 10
NOISE_FRAMES = 101
"""The noise repeats after so many frames, as drawing it would take longer than the rest."""


def panoramas(first: int, count: int) -> np.ndarray:
    """(count, 24, 180) uint8 frames, from the `first`. A frame is the same however it is asked for."""
    first_key, skipped = divmod(first, FRAMES_PER_KEY)
    fades = np.empty((math.ceil((skipped + count) / FRAMES_PER_KEY), FRAMES_PER_KEY, *FRAME_SHAPE), np.uint8)
    # Weights whose squares add up to 1 keep the contrast the same throughout a fade.
    angles = np.linspace(0, np.pi / 2, FRAMES_PER_KEY, endpoint=False, dtype=np.float32)[:, None, None]
    key_pairs = pairwise(map(_key_panorama, range(first_key, first_key + len(fades) + 1)))
    for fade, (before, after) in zip(fades, key_pairs, strict=True):
        fade[:] = (MEAN_GREY + np.cos(angles) * before + np.sin(angles) * after).clip(0, 255)
    return fades.reshape(-1, *FRAME_SHAPE)[skipped : skipped + count]


def add_noise(frames: np.ndarray) -> None:
    """In place, as 100 km of frames fill 860 MB."""
    noise = np.random.default_rng(0).normal(0, NOISE_SD_GREY, (NOISE_FRAMES, *FRAME_SHAPE)).astype(np.int16)
    for first in range(0, len(frames), NOISE_FRAMES):
        part = frames[first : first + NOISE_FRAMES]
        part[:] = (part + noise[: len(part)]).clip(0, 255)


def _key_panorama(key: int) -> np.ndarray:
    down, across = (_patches(pixels) for pixels in FRAME_SHAPE)
    strengths = np.random.default_rng(key).standard_normal((len(down), len(across)), np.float32)
    return down.T @ (SD_GREY * strengths) @ across


@cache
def _patches(pixels: int) -> np.ndarray:
    """(patches, pixels): Gaussians one sd apart, round a circle. Their squares add up to 1 at each pixel."""
    offsets = np.arange(pixels) - np.arange(0, pixels, PATCH_SD_PIXELS)[:, None]
    distances = np.minimum(offsets % pixels, -offsets % pixels)
    patches = np.exp(-0.5 * np.square(distances / PATCH_SD_PIXELS)).round(6)  # Denormal floats are slow.
    return (patches / np.linalg.norm(patches, axis=0)).astype(np.float32)
