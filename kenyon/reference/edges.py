"""Oriented edges."""

from __future__ import annotations

import numpy as np

from encoders.spiking.edges import Edges
from kenyon.reference.maps import GaussianAverage, log_brightness

ORIENTATIONS_RAD = np.radians([0, 45, 90, 135])
ENERGY_FLOOR = 0.3
BLANK_ENERGY = 1e-5
SKY_ROWS = 0.75


class FloatEdges:
    """With G a Gaussian average over cells, and for each of four orientations, a view L becomes

    x = log(L / mean(L) + dark), smoothed by (1, 4, 1) / 6 along each axis
    g = the gradient of x, by central differences; c = the cosine of its angle to the orientation
    E+ = G_blur (each cell's mean of |g| c^4 where c > 0), and E- likewise where c < 0
    T = the sum of E+ and E- over the orientations
    E = E / (G_contrast T + ENERGY_FLOOR mean(T))
    U = sqrt(E+ + E-);  U = U - G_surround U      sideways only; with no surround, U - mean(U)
    S = signed (sqrt(E+) - sqrt(E-))

    The maps are the four U, and with `signed` the four S. Their rows are weighted from `sky` at the top edge
    to 1 at SKY_ROWS of the height.
    """

    def __init__(self, settings: Edges, rows: int, columns: int, wraps: bool) -> None:
        self._settings = settings
        self._wraps = wraps
        self._blur = GaussianAverage(rows, columns, wraps, settings.blur, settings.blur)
        self._contrast = GaussianAverage(rows, columns, wraps, settings.contrast, settings.contrast)
        self._surround = GaussianAverage(rows, columns, wraps, settings.surround, 0)
        rise = np.minimum((np.arange(rows) + 0.5) / rows / SKY_ROWS, 1)
        self._row_weights = (settings.sky + (1 - settings.sky) * rise)[:, None]

    def __call__(self, light: np.ndarray) -> np.ndarray:
        """From (views, rows, columns) of pixels to (views, maps, rows, columns) of cells."""
        return np.stack([self._maps(view) for view in light])

    def _maps(self, light: np.ndarray) -> np.ndarray:
        settings = self._settings
        energy = self._blur(self._energy(log_brightness(light, settings.dark)))
        total = energy.sum(axis=(0, 1))
        if total.mean() <= BLANK_ENERGY:
            energy[:] = 0
        elif settings.contrast:
            energy /= self._contrast(total) + ENERGY_FLOOR * total.mean()
        rising, falling = energy
        maps = np.sqrt(rising + falling)
        maps -= self._surround(maps) if settings.surround else maps.mean(axis=(1, 2), keepdims=True)
        if settings.signed:
            maps = np.concatenate([maps, settings.signed * (np.sqrt(rising) - np.sqrt(falling))])
        return maps * self._row_weights

    def _energy(self, x: np.ndarray) -> np.ndarray:
        """(2, orientations, rows, columns): E+ and E-, before the blur."""
        x = np.pad(x, ((2, 2), (0, 0)), mode="edge")
        x = np.pad(x, ((0, 0), (2, 2)), mode="wrap" if self._wraps else "edge")
        x = (x[:-2] + 4 * x[1:-1] + x[2:]) / 6
        x = (x[:, :-2] + 4 * x[:, 1:-1] + x[:, 2:]) / 6
        right = (x[1:-1, 2:] - x[1:-1, :-2]) / 2
        down = (x[2:, 1:-1] - x[:-2, 1:-1]) / 2
        magnitude = np.sqrt(right * right + down * down)
        along = np.multiply.outer(np.cos(ORIENTATIONS_RAD), right) + np.multiply.outer(np.sin(ORIENTATIONS_RAD), down)
        cosine = along / np.where(magnitude > 0, magnitude, 1)
        energy = magnitude * np.square(np.square(cosine))
        by_sign = np.stack([energy * (cosine > 0), energy * (cosine < 0)])
        side = self._settings.cell_px
        height, width = magnitude.shape
        by_row = by_sign.reshape(2, -1, height // side, side, width).mean(axis=3)
        return np.mean([by_row[..., offset::side] for offset in range(side)], axis=0)
