"""The two shapes that a world is made of. `grain_m` shifts a thing's texture, so that no two need look the same."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np


class Solid(NamedTuple):
    """An upright cylinder or, where `roundness` is 1, an ellipsoid."""

    east_m: float
    north_m: float
    radius_m: float
    low_m: float
    high_m: float
    albedo: float
    grain_m: float = 0.0
    roundness: float = 0.0


class Wall(NamedTuple):
    """An upright rectangle that starts at `east_m` and `north_m`, with a window every `window_m`."""

    east_m: float
    north_m: float
    run_east_m: float
    run_north_m: float
    high_m: float
    albedo: float
    grain_m: float
    window_m: float


SOLID = np.dtype([(name, "f4") for name in Solid._fields])
WALL = np.dtype([(name, "f4") for name in Wall._fields])
