"""The published models' small grey image."""

from __future__ import annotations

import numpy as np

from encoders.spiking.pixels import Pixels
from kenyon.reference.equalisation import equalised, equalised_adaptively, grey_levels
from kenyon.reference.scan import scanned


class FloatPixels:
    """Each heading's window is divided by its brightest pixel, and then, by `preprocessing`:

    ardin:  resized bicubically, inverted, and equalised adaptively
    thesis: equalised globally, and resized by area
    plain:  resized by area

    Last, it is scaled to the length `norm`, if there is one.
    """

    def __init__(self, pixels: Pixels, shifts: tuple[int, ...]) -> None:
        self._pixels = pixels
        self._shifts = shifts
        weights = bicubic_weights if pixels.preprocessing == "ardin" else area_weights
        self._down = weights(pixels.rows, pixels.height)
        self._across = weights(pixels.window, pixels.width).T

    def __call__(self, views: np.ndarray) -> np.ndarray:
        """(views, headings, 1, pixels)"""
        pixels = self._pixels
        grids = views.reshape(-1, pixels.rows, pixels.columns).astype(float)
        scans = scanned(grids, pixels.window, self._shifts, pixels.wraps)
        return np.stack([self._prepared(scan) for scan in scans])[:, :, None]

    def _prepared(self, images: np.ndarray) -> np.ndarray:
        preprocessing = self._pixels.preprocessing
        images = images - images.min(axis=(1, 2), keepdims=True, initial=0)
        images = _divided(images, images.max(axis=(1, 2), keepdims=True))
        if preprocessing == "thesis":
            images = equalised(grey_levels(images))
        images = self._down @ images @ self._across
        if preprocessing == "ardin":
            images = equalised_adaptively(255 - grey_levels(images))
        flat = images.reshape(len(images), -1)
        if self._pixels.norm:
            flat = self._pixels.norm * _divided(flat, np.linalg.norm(flat, axis=1, keepdims=True))
        return flat


def area_weights(before: int, after: int) -> np.ndarray:
    """(after, before): the share of each new pixel that each old pixel covers."""
    old_edges = np.arange(before + 1) * after / before
    covered_so_far = np.clip(old_edges - np.arange(after)[:, None], 0, 1)
    return np.diff(covered_so_far, axis=1)


def bicubic_weights(before: int, after: int) -> np.ndarray:
    """(after, before): Keys's cubic with a = -1/2, widened against aliasing where the image shrinks."""
    scale = before / after
    new_centres = (np.arange(after)[:, None] + 0.5) * scale
    x = np.abs(np.arange(before) + 0.5 - new_centres) / max(scale, 1)
    weights = np.select([x < 1, x < 2], [1.5 * x**3 - 2.5 * x**2 + 1, -0.5 * x**3 + 2.5 * x**2 - 4 * x + 2])
    return weights / weights.sum(axis=1, keepdims=True)


def _divided(images: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """A black image stays black."""
    return images / np.where(sizes > 0, sizes, 1)
