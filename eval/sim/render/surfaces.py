"""The radiance of what the rays hit: albedo, times grain, times sunlight, fading into the sky with range."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numba import njit
from scipy.ndimage import gaussian_filter

from eval.sim.render.noise import fractal_noise
from eval.sim.render.rays import EYE_M, HORIZON_M, NOTHING, SIGHT_M, Hits, Rays

TEXELS = 256
"""A power of two, so that a mask wraps it."""
TEXTURE_SCALES = (1, 2, 4, 8)
MIP_LEVELS = 8

# A contrast is the share by which one unit of the texture changes the radiance.
GROUND_ALBEDO = 0.3
GROUND_CONTRAST = 0.25
GROUND_TEXELS_PER_M = 5
LEAF_CONTRAST = 0.35
LEAF_TEXELS_PER_M = 8
LEAF_SHEAR_ACROSS = 0.6
LEAF_SHEAR_UP = 0.5
"""Leaves are projected at a slant to north, or their grain would be streaks on a solid's east and west."""
PLASTER_CONTRAST = 0.12
PLASTER_TEXELS_PER_M = 6
STOREY_M = 3.0
GLASS_DARKENING = 0.7
SUN_CONTRAST = 0.8
"""In full sunshine, a surface is this much brighter if it faces the sun, and darker if it faces away."""
GRAZING = 0.05
"""The least sine between a ray and a wall that blurs it further."""
SHARPEST_EDGE_M = 1e-3
DARKEST = 0.01


def make_texture(seed: int) -> np.ndarray:
    """Tiling noise at `MIP_LEVELS` blurs, each twice the last, so that far surfaces do not alias."""
    noise = fractal_noise(seed, (TEXELS, TEXELS), TEXTURE_SCALES)
    blurs = [gaussian_filter(noise, 2.0**level / 2, mode="wrap") for level in range(MIP_LEVELS)]
    return np.stack(blurs, axis=-1).astype(np.float32)


@njit(cache=True, fastmath=True)
def shade(
    rays: Rays,
    hits: Hits,
    solids: np.ndarray,
    walls: np.ndarray,
    texture: np.ndarray,
    sky: np.ndarray,
    sky_rows: np.ndarray,
    sun: tuple[float, float],
    pixel_rad: float,
) -> np.ndarray:
    """(columns, rows) of radiance.

    `sky_rows` is each pixel's elevation in `sky`, `sun` is `Light.towards_sun`, and `pixel_rad` the height of a pixel.
    """
    ranges_m, things = hits
    slope = rays.slope
    columns, rows = slope.shape
    image = np.empty((columns, rows), np.float32)
    for column in range(columns):
        east = rays.east[column]
        north = rays.north[column]
        sky_bearing = rays.bearing_rad[column] / (2 * math.pi) % 1 * len(sky)
        before = int(sky_bearing) % len(sky)
        after = (int(sky_bearing) + 1) % len(sky)
        between = sky_bearing % 1
        for row in range(rows):
            sky_row = sky_rows[column, row]
            haze = sky[before, sky_row] * (1 - between) + sky[after, sky_row] * between
            range_m = ranges_m[column, row]
            if range_m > HORIZON_M:
                image[column, row] = haze
                continue
            x = rays.from_east_m + range_m * east
            y = rays.from_north_m + range_m * north
            z = EYE_M + range_m * slope[column, row]
            pixel_m = range_m * pixel_rad
            thing = things[column, row]
            if thing == NOTHING:
                radiance = _ground(texture, x, y, range_m, pixel_m)
            elif thing < len(solids):
                radiance = _foliage(texture, solids[thing], x, y, z, pixel_m, sun)
            else:
                radiance = _facade(texture, walls[thing - len(solids)], x, y, z, east, north, pixel_m, sun)
            # Things fade out as they near the limit of sight, so that none appears at once.
            fog = 0.0 if thing == NOTHING else min(range_m / SIGHT_M, 1.0) ** 2
            image[column, row] = max(radiance, DARKEST) * (1 - fog) + haze * fog
    return image


@njit(cache=True, fastmath=True, inline="always")
def _ground(texture: np.ndarray, x: float, y: float, range_m: float, pixel_m: float) -> float:
    footprint = GROUND_TEXELS_PER_M * pixel_m * range_m / EYE_M  # Foreshortened.
    grain = _grain(texture, GROUND_TEXELS_PER_M * x, GROUND_TEXELS_PER_M * y, footprint)
    return GROUND_ALBEDO * (1 + GROUND_CONTRAST * grain)


@njit(cache=True, fastmath=True, inline="always")
def _foliage(
    texture: np.ndarray, solid: Any, x: float, y: float, z: float, pixel_m: float, sun: tuple[float, float]
) -> float:
    sun_east, sun_north = sun
    out_east_m = x - solid.east_m
    out_north_m = y - solid.north_m
    u = LEAF_TEXELS_PER_M * (out_east_m + LEAF_SHEAR_ACROSS * out_north_m + solid.grain_m)
    v = LEAF_TEXELS_PER_M * (z + LEAF_SHEAR_UP * out_north_m)
    leaves = 1 + LEAF_CONTRAST * _grain(texture, u, v, LEAF_TEXELS_PER_M * pixel_m)
    sunlight = 1 + SUN_CONTRAST * (out_east_m * sun_east + out_north_m * sun_north) / solid.radius_m
    return solid.albedo * leaves * sunlight


@njit(cache=True, fastmath=True, inline="always")
def _facade(
    texture: np.ndarray,
    wall: Any,
    x: float,
    y: float,
    z: float,
    ray_east: float,
    ray_north: float,
    pixel_m: float,
    sun: tuple[float, float],
) -> float:
    sun_east, sun_north = sun
    length_m = math.hypot(wall.run_east_m, wall.run_north_m)
    along_m = ((x - wall.east_m) * wall.run_east_m + (y - wall.north_m) * wall.run_north_m) / length_m
    facing = (ray_east * wall.run_north_m - ray_north * wall.run_east_m) / length_m
    blur_m = pixel_m / max(abs(facing), GRAZING)
    sunward = (sun_north * wall.run_east_m - sun_east * wall.run_north_m) / length_m * np.sign(facing)
    glass = _stripe(along_m, wall.window_m, blur_m) * _stripe(z, STOREY_M, pixel_m)
    u = PLASTER_TEXELS_PER_M * (along_m + wall.grain_m)
    plaster = 1 + PLASTER_CONTRAST * _grain(texture, u, PLASTER_TEXELS_PER_M * z, PLASTER_TEXELS_PER_M * blur_m)
    return wall.albedo * plaster * (1 - GLASS_DARKENING * glass) * (1 + SUN_CONTRAST * sunward)


@njit(cache=True, fastmath=True, inline="always")
def _stripe(along_m: float, period_m: float, blur_m: float) -> float:
    """How much of a pixel lies on bars that fill the middle half of each period."""
    phase = along_m / period_m
    inside_m = (0.25 - abs(phase - math.floor(phase) - 0.5)) * period_m
    return min(max(0.5 + inside_m / (blur_m + SHARPEST_EDGE_M), 0.0), 1.0)


@njit(cache=True, fastmath=True, inline="always")
def _grain(texture: np.ndarray, u: float, v: float, footprint: float) -> float:
    """Trilinear texture look-up at texel (u, v), for a pixel `footprint` texels wide."""
    level = 0
    span = 1.0
    while level < MIP_LEVELS - 2 and footprint > 2 * span:
        level += 1
        span *= 2
    coarser = min(max(footprint / span - 1, 0.0), 1.0)
    whole_u = math.floor(u)
    whole_v = math.floor(v)
    part_u = u - whole_u
    part_v = v - whole_v
    total = 0.0
    for next_u in range(2):
        for next_v in range(2):
            # Unsigned indices spare numba the check for negative ones.
            i = np.uint64((whole_u + next_u) & (TEXELS - 1))
            j = np.uint64((whole_v + next_v) & (TEXELS - 1))
            value = texture[i, j, level] * (1 - coarser) + texture[i, j, level + 1] * coarser
            total += value * (part_u if next_u else 1 - part_u) * (part_v if next_v else 1 - part_v)
    return total
