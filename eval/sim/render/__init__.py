"""Renders a procedural world: `rays` finds what each pixel sees, and `surfaces` and `sky` how bright that is."""

from __future__ import annotations

import math

import numpy as np

from eval.sim.lens import BOTTOM_DEG, TOP_DEG, Lens, lens_of
from eval.sim.render.rays import SIGHT_M, aim, cast
from eval.sim.render.sky import Light, sky_radiance
from eval.sim.render.surfaces import make_texture, shade
from eval.sim.world import World

__all__ = ["BOTTOM_DEG", "LEVEL", "TOP_DEG", "Light", "Renderer", "Tilt"]

CULL_EVERY_M = 10
CULL_MARGIN_M = 35
"""Covers the way to the next culling, and the length of a wall, which is culled by where it starts."""

Tilt = tuple[float, float] | np.ndarray
"""Pitch and roll in radians. They are positive when the camera looks up ahead, and up on the left."""
LEVEL = (0.0, 0.0)


class Renderer:
    """Renders linear radiance; ahead is in the middle column, and left is on the left.

    The view is a panorama, unless `forward_deg` gives the width of a forward camera.
    """

    def __init__(
        self, world: World, light: Light, columns: int = 360, rows: int = 48, forward_deg: float | None = None
    ) -> None:
        self.world = world
        self.light = light
        self.shape = (rows, columns)
        self._lens = lens_of(columns, rows, forward_deg)
        self._wraps = forward_deg is None
        self._texture = make_texture(world.seed)
        self._sky = sky_radiance(light, self._lens.elevation_deg)
        self._sky_rows = _nearest_rows(self._lens)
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
        lens = self._lens
        rays = aim(east_m, north_m, heading_rad, pitch_rad, roll_rad, lens.left_rad, lens.slope, self._wraps)
        hits = cast(rays, self._solids, self._walls)
        image = shade(
            rays, hits, self._solids, self._walls, self._texture, self._sky, self._sky_rows, self._sun, lens.pixel_rad
        )
        return image.T * np.float32(self.light.brightness)

    def _cull(self, position_m: np.ndarray) -> None:
        """Keep only what can come into sight, so that a long route renders as fast as a short one."""
        self._culled_at_m = position_m.tolist()
        self._solids = _nearest_first(self.world.solids, position_m)
        self._walls = _nearest_first(self.world.walls, position_m)


def _nearest_rows(lens: Lens) -> np.ndarray:
    """For each ray, the row that has its elevation straight ahead. A flat picture's rows sink towards its sides."""
    rows = np.arange(len(lens.elevation_deg))
    depression_deg = -np.degrees(np.arctan(lens.slope))
    return np.rint(np.interp(depression_deg, -lens.elevation_deg, rows)).astype(np.uint16)


def _nearest_first(things: np.ndarray, position_m: np.ndarray) -> np.ndarray:
    range_m = np.hypot(things["east_m"] - position_m[0], things["north_m"] - position_m[1])
    near = np.flatnonzero(range_m < SIGHT_M + CULL_MARGIN_M)
    return things[near[np.argsort(range_m[near])]]
