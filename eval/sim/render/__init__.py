"""A panoramic renderer: `rays` finds what each pixel sees, and `surfaces` and `sky` how bright that is."""

from __future__ import annotations

import math

import numpy as np

from eval.sim.render.rays import SIGHT_M, aim_panorama, cast
from eval.sim.render.sky import Light, sky_radiance
from eval.sim.render.surfaces import make_texture, shade
from eval.sim.world import World

__all__ = ["BOTTOM_DEG", "LEVEL", "TOP_DEG", "Light", "Renderer", "Tilt"]

TOP_DEG = 42.0
BOTTOM_DEG = -18.0
CULL_EVERY_M = 10
CULL_MARGIN_M = 35
"""Covers the way to the next culling, and the length of a wall, which is culled by where it starts."""

Tilt = tuple[float, float] | np.ndarray
"""Pitch and roll in radians. They are positive when the camera looks up ahead, and up on the left."""
LEVEL = (0.0, 0.0)


class Renderer:
    """Renders linear radiance; ahead is in the middle column, and left is on the left."""

    def __init__(self, world: World, light: Light, columns: int = 360, rows: int = 48) -> None:
        self.world = world
        self.light = light
        self.shape = (rows, columns)
        elevation_deg = TOP_DEG - (np.arange(rows) + 0.5) * (TOP_DEG - BOTTOM_DEG) / rows
        self._row_slopes = np.tan(np.radians(elevation_deg)).astype(np.float32)
        self._pixel_rad = math.radians(TOP_DEG - BOTTOM_DEG) / rows
        self._texture = make_texture(world.seed)
        self._sky = sky_radiance(light, elevation_deg)
        self._sun = light.towards_sun
        self._culled_at_m = [math.inf, math.inf]
        self._solids = world.solids
        self._walls = world.walls

    def render(self, pose: np.ndarray, tilt_rad: Tilt = LEVEL) -> np.ndarray:
        """The view from (east, north, heading), as (rows, columns)."""
        east_m, north_m, heading_rad = pose.tolist()
        if math.dist((east_m, north_m), self._culled_at_m) > CULL_EVERY_M:
            self._cull(pose[:2])
        pitch_rad, roll_rad = tilt_rad
        rays = aim_panorama(east_m, north_m, heading_rad, pitch_rad, roll_rad, self.shape[1], self._row_slopes)
        hits = cast(rays, self._solids, self._walls)
        image = shade(rays, hits, self._solids, self._walls, self._texture, self._sky, self._sun, self._pixel_rad)
        return image.T * np.float32(self.light.brightness)

    def _cull(self, position_m: np.ndarray) -> None:
        """Keep only what can come into sight, so that a long route renders as fast as a short one."""
        self._culled_at_m = position_m.tolist()
        self._solids = _nearest_first(self.world.solids, position_m)
        self._walls = _nearest_first(self.world.walls, position_m)


def _nearest_first(things: np.ndarray, position_m: np.ndarray) -> np.ndarray:
    range_m = np.hypot(things["east_m"] - position_m[0], things["north_m"] - position_m[1])
    near = np.flatnonzero(range_m < SIGHT_M + CULL_MARGIN_M)
    return things[near[np.argsort(range_m[near])]]
