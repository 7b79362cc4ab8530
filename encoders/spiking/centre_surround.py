"""The optic lobe's filter for views that are too coarse to have edges: centre-surround contrast."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numba import njit

from encoders.spiking.maps import Gaussian, Grid, blur, centre, gaussian, logarithm, standardise
from lava_models.base.settings import Settings, setting

CONTRAST_FLOOR = 0.3
"""Added to the local power, which is 1 on average, so that a plain region's noise is not raised to full contrast."""

Dark = Annotated[float, setting("Added before the logarithm, as a share of the view's mean.", 1e-6, 100)]
Blur = Annotated[float, setting("The sd of a blur, in cells; 0 skips it.", 0, 100_000)]
Surround = Annotated[float, setting("The sd of the surround that is subtracted, in cells; 0 skips it.", 0, 100_000)]
Contrast = Annotated[float, setting("The sd over which contrast is evened out, in cells; 0 skips it.", 0, 100_000)]


@dataclass(frozen=True)
class CentreSurround(Settings):
    """One map, with a cell for each pixel: log brightness, less its surround, over the local contrast.

    The blur is only sideways.
    """

    dark: Dark = 0.02
    blur: Blur = 0.0
    surround: Surround = 0.0
    contrast: Contrast = 0.0
    level_rows: Annotated[bool, setting("In a view too coarse for edges, subtract each row's mean.")] = False

    @property
    def channels(self) -> int:
        return 1

    def start(self, grid: Grid) -> Callable[[np.ndarray], np.ndarray]:
        """A function from (views, rows, columns) to (views, channels, rows, columns)."""
        arguments = (
            gaussian(grid, self.blur, 0),
            gaussian(grid, self.surround, self.surround),
            gaussian(grid, self.contrast, self.contrast),
            self.dark,
            self.surround > 0,
            self.contrast > 0,
            self.level_rows,
        )
        return lambda views: _contrasts(views, *arguments)[:, None]


@njit(cache=True, fastmath=True, nogil=True)
def _contrasts(
    views: np.ndarray,
    sideways: Gaussian,
    surround: Gaussian,
    contrast: Gaussian,
    dark: float,
    subtract_surround: bool,
    even_contrast: bool,
    level_rows: bool,
) -> np.ndarray:
    maps = np.zeros_like(views)
    for view in range(len(views)):
        grid = blur(views[view], sideways)
        flat = grid.reshape(-1)
        if not logarithm(flat, dark):
            continue
        if subtract_surround:
            grid -= blur(grid, surround)
        if level_rows:
            for row in range(len(grid)):
                centre(grid[row])
        centre(flat)
        standardise(flat)
        if even_contrast:
            power = blur(grid * grid, contrast).reshape(-1)
            for k in range(len(flat)):
                flat[k] /= math.sqrt(power[k] + np.float32(CONTRAST_FLOOR))
        maps[view] = grid
    return maps
