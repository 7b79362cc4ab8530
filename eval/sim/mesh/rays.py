"""The radiance along rays through a mesh: albedo times sunlight, with the sky behind it."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numba import njit

from eval.sim.mesh.embree import LANES, MISS, Query, trace
from eval.sim.mesh.textures import Textures, sample
from eval.sim.render.rays import EYE_M, NEAREST_M, SKY_M
from eval.sim.render.surfaces import GRAZING, SUN_CONTRAST

DAYLIGHT = 1 / (1 + SUN_CONTRAST)
"""A white wall that faces the full sun is as bright as the white of a sky's picture."""
TILE = 4
"""A packet is a square of so many rays a side, which mostly meet the same triangles."""
MAX_LAYERS = 24
"""A ray that has passed so many cut-outs takes their mean, or the sky if it has met only their holes."""
HIDDEN = 0.03
"""A ray ends when less than this share of what lies further on would show."""
PAST = 1.0001
"""A ray goes on from this multiple of a hit's range, which is clear of float32's rounding."""
GROUND_ABOVE_LINE_M = 1.0
GROUND_BELOW_LINE_M = 2.0
"""Ground is looked for only this near to the track's height, so that a bridge overhead or a road below is not it."""


class Look(NamedTuple):
    """How things look. `sky` is a `sky_dome`, `sun` is `Light.towards_sun`, and `pixel_rad` a ray's width."""

    faces: np.ndarray
    textures: Textures
    sky: np.ndarray
    sun: tuple[float, float]
    pixel_rad: float


@njit(cache=True, fastmath=True)
def view(
    intersect: Any,
    query: Query,
    look: Look,
    rays: np.ndarray,
    position_m: tuple[float, float, float],
    to_world: np.ndarray,
) -> np.ndarray:
    """(columns, rows) of radiance, from east, north and the track's height. `rays` are ahead, left and up."""
    east_m, north_m, line_m = position_m
    packet = query.packets[0]
    packet.origin[0, :] = east_m
    packet.origin[1, :] = north_m
    packet.origin[2, :] = _ground_m(intersect, query, look.faces, line_m) + EYE_M
    columns, rows, _ = rays.shape
    image = np.empty((columns, rows), np.float32)
    radiance = np.empty(LANES)
    showing = np.empty(LANES)
    for first_column in range(0, columns, TILE):
        for first_row in range(0, rows, TILE):
            _aim(packet, rays, to_world, first_column, first_row)
            _see(intersect, query, look, radiance, showing)
            for lane in range(LANES):
                column = first_column + lane // TILE
                row = first_row + lane % TILE
                if column < columns and row < rows:
                    image[column, row] = radiance[lane]
    return image


@njit(cache=True, fastmath=True)
def plan(
    intersect: Any, query: Query, look: Look, easts_m: np.ndarray, norths_m: np.ndarray, height_m: float
) -> np.ndarray:
    """(norths, easts) of radiance, straight down from `height_m`."""
    packet = query.packets[0]
    packet.origin[2, :] = height_m
    packet.direction[:] = 0
    packet.direction[2, :] = -1
    image = np.empty((len(norths_m), len(easts_m)), np.float32)
    radiance = np.empty(LANES)
    showing = np.empty(LANES)
    for row, north_m in enumerate(norths_m):
        packet.origin[1, :] = north_m
        for first in range(0, len(easts_m), LANES):
            lanes = min(LANES, len(easts_m) - first)
            for lane in range(lanes):
                packet.origin[0, lane] = easts_m[first + lane]
            _see(intersect, query, look, radiance, showing)
            for lane in range(lanes):
                image[row, first + lane] = radiance[lane]
    return image


@njit(cache=True)
def share_on_the_mesh(intersect: Any, query: Query, poses: np.ndarray) -> float:
    """How many of a track's poses have a triangle where their ground is looked for."""
    packet = query.packets[0]
    hits = 0
    for index in range(len(poses)):
        packet.origin[0, 0] = poses[index, 0]
        packet.origin[1, 0] = poses[index, 1]
        _aim_at_ground(packet, poses[index, 3])
        trace(intersect, query)
        hits += packet.geometry[0] != MISS
    return hits / len(poses)


@njit(cache=True, fastmath=True, inline="always")
def _see(intersect: Any, query: Query, look: Look, radiance: np.ndarray, showing: np.ndarray) -> None:
    """Fill in the `radiance` of the packet's rays. Far cut-outs are partly opaque, so each sums layers, front to back.

    `showing` is room for the share of what lies further on that each would still show.
    """
    packet = query.packets[0]
    for lane in range(LANES):
        packet.near[lane] = NEAREST_M
        packet.far[lane] = SKY_M
        packet.active[lane] = -1
        radiance[lane] = 0
        showing[lane] = 1
    for _ in range(MAX_LAYERS):
        trace(intersect, query)
        if not _add_layer(packet, look, radiance, showing):
            break
    for lane in range(LANES):
        seen = 1 - showing[lane]
        radiance[lane] = radiance[lane] / seen if seen > HIDDEN else _sky_at(look.sky, packet, lane)


@njit(cache=True)
def _ground_m(intersect: Any, query: Query, faces: np.ndarray, line_m: float) -> float:
    """The height of what is solid under the packet's origin. Over a gap, it is that of the track."""
    packet = query.packets[0]
    _aim_at_ground(packet, line_m)
    for _ in range(MAX_LAYERS):
        trace(intersect, query)
        if packet.geometry[0] == MISS:
            break
        if faces[packet.triangle[0]].solid:
            return line_m + GROUND_ABOVE_LINE_M - packet.far[0]
        packet.near[0] = packet.far[0] * PAST
        packet.far[0] = GROUND_ABOVE_LINE_M + GROUND_BELOW_LINE_M
    return line_m


@njit(cache=True)
def _aim_at_ground(packet: Any, line_m: float) -> None:
    """Only the first ray is active."""
    packet.origin[2, 0] = line_m + GROUND_ABOVE_LINE_M
    packet.direction[:, 0] = 0
    packet.direction[2, 0] = -1
    packet.near[0] = 0
    packet.far[0] = GROUND_ABOVE_LINE_M + GROUND_BELOW_LINE_M
    packet.active[:] = 0
    packet.active[0] = -1


@njit(cache=True, fastmath=True, inline="always")
def _aim(packet: Any, rays: np.ndarray, to_world: np.ndarray, first_column: int, first_row: int) -> None:
    """Lanes beyond the picture's edge repeat its last ray."""
    for lane in range(LANES):
        column = min(first_column + lane // TILE, rays.shape[0] - 1)
        row = min(first_row + lane % TILE, rays.shape[1] - 1)
        ahead = rays[column, row, 0]
        left = rays[column, row, 1]
        up = rays[column, row, 2]
        for axis in range(3):
            packet.direction[axis, lane] = to_world[axis, 0] * ahead + to_world[axis, 1] * left + to_world[axis, 2] * up


@njit(cache=True, fastmath=True, inline="always")
def _add_layer(packet: Any, look: Look, radiance: np.ndarray, showing: np.ndarray) -> bool:
    """Add what each active ray has just met, and send on those that see through it. Returns whether any does."""
    going_on = False
    for lane in range(LANES):
        if not packet.active[lane]:
            continue
        if packet.geometry[lane] == MISS:
            light = _sky_at(look.sky, packet, lane)
            opacity = 1.0
        else:
            light, opacity = _surface(packet, lane, look)
        radiance[lane] += showing[lane] * light
        showing[lane] *= 1 - opacity
        if showing[lane] < HIDDEN:
            packet.active[lane] = 0
        else:
            packet.near[lane] = packet.far[lane] * PAST
            packet.far[lane] = SKY_M
            going_on = True
    return going_on


@njit(cache=True, fastmath=True, inline="always")
def _surface(packet: Any, lane: int, look: Look) -> tuple[float, float]:
    """Radiance times opacity, and opacity. The side that is lit is the one that is seen."""
    face = look.faces[packet.triangle[lane]]
    sun_east, sun_north = look.sun
    facing = 0.0
    for axis in range(3):
        facing -= face.normal[axis] * packet.direction[axis, lane]
    # The side of a square with the slanted footprint's area. Its length would blur a road's markings away.
    footprint = face.texels_per_m * packet.far[lane] * look.pixel_rad / math.sqrt(max(abs(facing), GRAZING))
    u = _between(face.u, packet, lane)
    v = _between(face.v, packet, lane)
    albedo, opacity = sample(look.textures, face.texture, u, v, footprint)
    sunward = face.normal[0] * sun_east + face.normal[1] * sun_north
    sunlight = DAYLIGHT * (1 + SUN_CONTRAST * (sunward if facing > 0 else -sunward))
    return albedo * _between(face.tint, packet, lane) * sunlight, opacity


@njit(cache=True, fastmath=True, inline="always")
def _between(at_corners: np.ndarray, packet: Any, lane: int) -> float:
    first = at_corners[0]
    return first + packet.u[lane] * (at_corners[1] - first) + packet.v[lane] * (at_corners[2] - first)


@njit(cache=True, fastmath=True, inline="always")
def _sky_at(sky: np.ndarray, packet: Any, lane: int) -> float:
    """Bilinear look-up in `sky_dome`."""
    height, width = sky.shape
    bearing_rad = math.atan2(packet.direction[1, lane], packet.direction[0, lane])
    zenith_rad = math.acos(min(max(packet.direction[2, lane], np.float32(-1)), np.float32(1)))
    x = (0.5 - bearing_rad / (2 * math.pi)) * width - 0.5
    if x < 0:
        x += width
    y = min(max(zenith_rad / math.pi * height - 0.5, 0.0), height - 1.0)
    left = min(int(x), width - 1)
    right = left + 1 if left + 1 < width else 0
    above = int(y)
    below = min(above + 1, height - 1)
    upper = sky[above, left] + (x - left) * (sky[above, right] - sky[above, left])
    lower = sky[below, left] + (x - left) * (sky[below, right] - sky[below, left])
    return upper + (y - above) * (lower - upper)
