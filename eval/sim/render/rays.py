"""Casts a ray for each pixel. Things are upright, so the rays of a column meet each at one range.

Ranges are measured along the ground, and arrays are (columns, rows).
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numba import njit

EYE_M = 1.2
NEAREST_M = 0.05
SIGHT_M = 160.0
HORIZON_M = 1e4
"""The ground is no further than this."""
SKY_M = 1e5
EDGE_ON = 1e-6
"""A wall whose width across a ray is less than this, in metres, is not hit."""
NOTHING = -1


class Rays(NamedTuple):
    """The rays from one camera pose.

    bearing_rad, east, north: each column's direction, anticlockwise from east and as a unit vector.
    slope: each pixel's rise per metre of range.
    wraps: whether the columns go evenly all the way round, clockwise from straight behind.
    """

    from_east_m: float
    from_north_m: float
    heading_rad: float
    bearing_rad: np.ndarray
    east: np.ndarray
    north: np.ndarray
    slope: np.ndarray
    wraps: bool


class Hits(NamedTuple):
    """What each pixel sees. `thing` numbers the solids and then the walls; ground and sky are `NOTHING`."""

    range_m: np.ndarray
    thing: np.ndarray


@njit(cache=True, fastmath=True)
def aim(
    east_m: float,
    north_m: float,
    heading_rad: float,
    pitch_rad: float,
    roll_rad: float,
    left_rad: np.ndarray,
    level_slope: np.ndarray,
    wraps: bool,
) -> Rays:
    """Turns and tilts the rays of a `Lens`. Tilt is taken to first order: d tan(e) = (1 + tan(e)^2) de."""
    bearing_rad = heading_rad + left_rad
    lift_rad = (pitch_rad * np.cos(left_rad) + roll_rad * np.sin(left_rad)).astype(np.float32).reshape(-1, 1)
    slope = level_slope + lift_rad * (np.float32(1) + level_slope * level_slope)
    return Rays(east_m, north_m, heading_rad, bearing_rad, np.cos(bearing_rad), np.sin(bearing_rad), slope, wraps)


@njit(cache=True, fastmath=True)
def cast(rays: Rays, solids: np.ndarray, walls: np.ndarray) -> Hits:
    """The nearest thing along each ray. A panorama tries a thing only in the columns that it spans."""
    range_m = np.where(rays.slope < 0, np.minimum(-EYE_M / rays.slope, HORIZON_M), SKY_M).astype(np.float32)
    thing = np.full(rays.slope.shape, NOTHING, np.int32)
    _cast_at_solids(rays, solids, range_m, thing)
    _cast_at_walls(rays, walls, len(solids), range_m, thing)
    return Hits(range_m, thing)


@njit(cache=True, fastmath=True)
def _cast_at_solids(rays: Rays, solids: np.ndarray, nearest_m: np.ndarray, thing: np.ndarray) -> None:
    east = rays.east
    north = rays.north
    slope = rays.slope
    columns = len(east)
    columns_per_rad = columns / (2 * math.pi)
    for index, solid in enumerate(solids):
        dx = solid.east_m - rays.from_east_m
        dy = solid.north_m - rays.from_north_m
        centre_m = math.hypot(dx, dy)
        if not solid.radius_m < centre_m < SIGHT_M:
            continue
        middle = (math.pi + rays.heading_rad - math.atan2(dy, dx)) * columns_per_rad
        half_width = math.asin(solid.radius_m / centre_m) * columns_per_rad
        first = math.floor(middle - half_width) if rays.wraps else 0
        stop = math.ceil(middle + half_width) if rays.wraps else columns
        for unwrapped in range(first, stop):
            column = unwrapped % columns
            half_chord_m2 = solid.radius_m**2 - (dx * north[column] - dy * east[column]) ** 2
            if half_chord_m2 > 0:
                half_chord_m = math.sqrt(half_chord_m2)
                trim_m = solid.roundness * (1 - half_chord_m / solid.radius_m) * (solid.high_m - solid.low_m) / 2
                # One range serves the whole column: midway between the solid's front and its middle.
                range_m = dx * east[column] + dy * north[column] - half_chord_m / 2
                _claim(nearest_m, thing, slope, column, range_m, solid.low_m + trim_m, solid.high_m - trim_m, index)


@njit(cache=True, fastmath=True)
def _cast_at_walls(rays: Rays, walls: np.ndarray, first_index: int, nearest_m: np.ndarray, thing: np.ndarray) -> None:
    east = rays.east
    north = rays.north
    slope = rays.slope
    columns = len(east)
    columns_per_rad = columns / (2 * math.pi)
    for index, wall in enumerate(walls):
        dx = wall.east_m - rays.from_east_m
        dy = wall.north_m - rays.from_north_m
        # The products of the vectors to the wall's two ends give the angle between them.
        cross = dx * wall.run_north_m - dy * wall.run_east_m
        dot = dx * (dx + wall.run_east_m) + dy * (dy + wall.run_north_m)
        start = (math.pi + rays.heading_rad - math.atan2(dy, dx)) * columns_per_rad
        end = start - math.atan2(cross, dot) * columns_per_rad
        first = math.ceil(min(start, end) - 0.5) if rays.wraps else 0
        stop = math.floor(max(start, end) + 0.5) if rays.wraps else columns
        for unwrapped in range(first, stop):
            column = unwrapped % columns
            across_m = east[column] * wall.run_north_m - north[column] * wall.run_east_m
            if abs(across_m) <= EDGE_ON:
                continue
            if rays.wraps or 0 <= (dx * north[column] - dy * east[column]) / across_m <= 1:
                _claim(nearest_m, thing, slope, column, cross / across_m, 0, wall.high_m, first_index + index)


@njit(cache=True, fastmath=True, inline="always")
def _claim(
    nearest_m: np.ndarray,
    thing: np.ndarray,
    slope: np.ndarray,
    column: int,
    range_m: float,
    low_m: float,
    high_m: float,
    index: int,
) -> None:
    """Give `index` the pixels of a column that see it, unless something nearer has them."""
    if NEAREST_M < range_m < SIGHT_M:
        lowest = np.float32((low_m - EYE_M) / range_m)
        highest = np.float32((high_m - EYE_M) / range_m)
        here_m = np.float32(range_m)
        for row in range(slope.shape[1]):  # Without branches, so that it can be vectorised.
            seen = (lowest <= slope[column, row]) & (slope[column, row] <= highest)
            seen &= here_m < nearest_m[column, row]
            nearest_m[column, row] = here_m if seen else nearest_m[column, row]
            thing[column, row] = index if seen else thing[column, row]
