"""Centre-surround contrast."""

from __future__ import annotations

import numpy as np

from encoders.spiking.centre_surround import CentreSurround
from kenyon.reference.maps import GaussianAverage, log_brightness, unit

CONTRAST_FLOOR = 0.3


class FloatCentreSurround:
    """With G a Gaussian average, and unit(x) = x / rms(x), a view L becomes

    L = G_blur L                                  sideways only
    x = log(L / mean(L) + dark)
    x = x - G_surround x
    x = unit(x - mean(x))                         with `level_rows`, the mean of each row
    x = x / sqrt(G_contrast x^2 + CONTRAST_FLOOR)
    """

    def __init__(self, settings: CentreSurround, rows: int, columns: int, wraps: bool) -> None:
        self._settings = settings
        self._blur = GaussianAverage(rows, columns, wraps, settings.blur, 0)
        self._surround = GaussianAverage(rows, columns, wraps, settings.surround, settings.surround)
        self._contrast = GaussianAverage(rows, columns, wraps, settings.contrast, settings.contrast)

    def __call__(self, light: np.ndarray) -> np.ndarray:
        """From (views, rows, columns) to the same."""
        settings = self._settings
        x = log_brightness(self._blur(light) if settings.blur else light, settings.dark)
        if settings.surround:
            x -= self._surround(x)
        x -= x.mean(axis=2 if settings.level_rows else (1, 2), keepdims=True)
        x = unit(x.reshape(len(x), -1)).reshape(x.shape)
        if settings.contrast:
            x /= np.sqrt(self._contrast(x * x) + CONTRAST_FLOOR)
        return x
