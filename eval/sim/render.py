"""A panoramic renderer: one ray per pixel into a `World`, with textures blurred by distance."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numba import njit
from scipy.ndimage import gaussian_filter

from eval.sim.world import World

TOP_DEG, BOTTOM_DEG = 42.0, -18.0
EYE_M = 1.2
SIGHT_M = 160.0
TEXELS = 256
LEVELS = 8

Tilt = tuple[float, float] | np.ndarray


@dataclass(frozen=True)
class Light:
    """The weather on one ride. `sky` is a 360 degree picture from zenith to horizon, or None."""

    sun_deg: float = 40.0
    sunshine: float = 0.5
    brightness: float = 1.0
    cloud_seed: int = 0
    sky: np.ndarray | None = None


class Renderer:
    """Renders linear radiance; ahead is in the middle column, and left is on the left."""

    def __init__(self, world: World, light: Light, columns: int = 360, rows: int = 48) -> None:
        self.world, self.light, self.shape = world, light, (rows, columns)
        elevation_deg = TOP_DEG - (np.arange(rows) + 0.5) * (TOP_DEG - BOTTOM_DEG) / rows
        self._slopes = np.tan(np.radians(elevation_deg)).astype(np.float32)
        self._texture = _texture(world.seed)
        self._sky = _sky(light, elevation_deg)
        self._culled_at = np.full(2, np.inf)
        self._near = world.solids, world.walls

    def render(self, pose: np.ndarray, tilt_rad: Tilt = (0.0, 0.0)) -> np.ndarray:
        """The view from (east, north, heading), with the camera's (pitch, roll)."""
        if np.hypot(*(pose[:2] - self._culled_at)) > 10:
            self._culled_at = pose[:2].copy()
            self._near = self._cull(self.world.solids), self._cull(self.world.walls)
        image = np.empty(self.shape[::-1], np.float32)
        sun = math.radians(self.light.sun_deg)
        _render(  # type: ignore[call-arg]
            image,
            *pose,
            *tilt_rad,
            *self._near,
            self._slopes,
            self._texture,
            self._sky,
            self.light.sunshine * math.cos(sun),
            self.light.sunshine * math.sin(sun),
        )
        return image.T * np.float32(self.light.brightness)

    def _cull(self, things: np.ndarray) -> np.ndarray:
        range_m = np.hypot(things["x"] - self._culled_at[0], things["y"] - self._culled_at[1])
        near = np.flatnonzero(range_m < SIGHT_M + 35)
        return things[near[np.argsort(range_m[near])]]


def _fractal(rng: np.random.Generator, shape: tuple[int, int], scales: tuple[int, ...]) -> np.ndarray:
    layers = [gaussian_filter(rng.normal(size=shape), scale, mode="wrap") for scale in scales]
    return np.sum([layer / layer.std() for layer in layers], axis=0) / math.sqrt(len(scales))


def _texture(seed: int) -> np.ndarray:
    """Tiling noise at `LEVELS` blurs, each twice the last, so that far surfaces do not alias."""
    noise = _fractal(np.random.default_rng(seed), (TEXELS, TEXELS), (1, 2, 4, 8))
    blurs = [gaussian_filter(noise, 2.0**level / 2, mode="wrap") for level in range(LEVELS)]
    return np.stack(blurs, axis=-1).astype(np.float32)


def _sky(light: Light, elevation_deg: np.ndarray) -> np.ndarray:
    """(720 bearings, rows) of radiance."""
    if light.sky is not None:
        rows = (np.clip(1 - elevation_deg / 90, 0, 0.999) * len(light.sky)).astype(int)
        sky = light.sky[rows][:, np.arange(720)[::-1] * light.sky.shape[1] // 720].T
        return np.ascontiguousarray(sky / sky.mean(), np.float32)
    clouds = _fractal(np.random.default_rng(light.cloud_seed), (720, 360), (10, 20, 40))
    clouds = clouds[:, np.clip(elevation_deg * 8, 0, 359).astype(int)]
    glare = np.cos(np.radians(np.arange(720) / 2 - light.sun_deg))[:, None]
    return np.exp(0.12 * clouds + 0.3 * light.sunshine * glare).astype(np.float32)


@njit(cache=True, fastmath=True, inline="always")
def _grain(texture: np.ndarray, u: float, v: float, footprint: float) -> float:
    """Trilinear texture look-up at texel (u, v), for a pixel `footprint` texels wide."""
    level, span = 0, 1.0
    while level < LEVELS - 2 and footprint > 2 * span:
        level, span = level + 1, 2 * span
    coarse = min(max(footprint / span - 1, 0.0), 1.0)
    i, j = math.floor(u), math.floor(v)
    fu, fv = u - i, v - j
    total = 0.0
    for di in range(2):
        for dj in range(2):
            a, b = np.uint64((i + di) & (TEXELS - 1)), np.uint64((j + dj) & (TEXELS - 1))
            value = texture[a, b, level] * (1 - coarse) + texture[a, b, level + 1] * coarse
            total += value * (fu if di else 1 - fu) * (fv if dj else 1 - fv)
    return total


@njit(cache=True, fastmath=True, inline="always")
def _claim(
    depth: np.ndarray,
    owner: np.ndarray,
    slope: np.ndarray,
    column: int,
    range_m: float,
    low_m: float,
    high_m: float,
    index: int,
) -> None:
    """Give `index` the pixels of a column that see it, unless something nearer has them."""
    if 0.05 < range_m < SIGHT_M:
        low, high = np.float32((low_m - EYE_M) / range_m), np.float32((high_m - EYE_M) / range_m)
        near = np.float32(range_m)
        for row in range(slope.shape[1]):
            seen = (low <= slope[column, row]) & (slope[column, row] <= high)
            seen &= near < depth[column, row]
            depth[column, row] = near if seen else depth[column, row]
            owner[column, row] = index if seen else owner[column, row]


@njit(cache=True, fastmath=True)
def _cast(
    x: float,
    y: float,
    heading: float,
    east: np.ndarray,
    north: np.ndarray,
    slope: np.ndarray,
    solids: np.ndarray,
    walls: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Range to, and index of, the nearest thing per pixel; walls are numbered after solids."""
    columns = len(east)
    per_rad = columns / (2 * math.pi)
    depth = np.where(slope < 0, np.minimum(-EYE_M / slope, 1e4), 1e5).astype(np.float32)
    owner = np.full(slope.shape, -1, np.int32)
    for index, solid in enumerate(solids):
        dx, dy = solid.x - x, solid.y - y
        range_m = math.hypot(dx, dy)
        if solid.radius < range_m < SIGHT_M:
            middle = (math.pi + heading - math.atan2(dy, dx)) * per_rad
            half = math.asin(solid.radius / range_m) * per_rad
            for step in range(math.floor(middle - half), math.ceil(middle + half)):
                column = step % columns
                chord = solid.radius**2 - (dx * north[column] - dy * east[column]) ** 2
                if chord > 0:
                    chord = math.sqrt(chord)
                    trim = solid.round * (1 - chord / solid.radius) * (solid.high - solid.low) / 2
                    hit_m = dx * east[column] + dy * north[column] - chord / 2
                    _claim(depth, owner, slope, column, hit_m, solid.low + trim, solid.high - trim, index)
    for index, wall in enumerate(walls):
        dx, dy = wall.x - x, wall.y - y
        moment = dx * wall.dy - dy * wall.dx
        first = (math.pi + heading - math.atan2(dy, dx)) * per_rad
        last = first - math.atan2(moment, dx * (dx + wall.dx) + dy * (dy + wall.dy)) * per_rad
        for step in range(math.ceil(min(first, last) - 0.5), math.floor(max(first, last) + 0.5)):
            column = step % columns
            facing = east[column] * wall.dy - north[column] * wall.dx
            if abs(facing) > 1e-6:
                _claim(depth, owner, slope, column, moment / facing, 0, wall.high, len(solids) + index)
    return depth, owner


@njit(cache=True, fastmath=True)
def _render(
    image: np.ndarray,
    x: float,
    y: float,
    heading: float,
    pitch: float,
    roll: float,
    solids: np.ndarray,
    walls: np.ndarray,
    slopes: np.ndarray,
    texture: np.ndarray,
    sky: np.ndarray,
    sun_east: float,
    sun_north: float,
) -> None:
    columns, rows = image.shape
    pixel_rad = math.radians(TOP_DEG - BOTTOM_DEG) / rows
    left = math.pi - (np.arange(columns) + 0.5) * 2 * math.pi / columns
    east, north = np.cos(heading + left), np.sin(heading + left)
    lift = (pitch * np.cos(left) + roll * np.sin(left)).astype(np.float32).reshape(-1, 1)
    slope = slopes + lift * (np.float32(1) + slopes * slopes)
    depth, owner = _cast(x, y, heading, east, north, slope, solids, walls)
    for column in range(columns):
        bearing = (heading + left[column]) / (2 * math.pi) % 1 * len(sky)
        before, after, part = int(bearing) % len(sky), (int(bearing) + 1) % len(sky), bearing % 1
        for row in range(rows):
            haze = sky[before, row] * (1 - part) + sky[after, row] * part
            range_m, index = depth[column, row], owner[column, row]
            if range_m > 1e4:
                image[column, row] = haze
                continue
            hit_x, hit_y = x + range_m * east[column], y + range_m * north[column]
            hit_z, pixel_m = EYE_M + range_m * slope[column, row], range_m * pixel_rad
            if index < 0:
                footprint = 5 * pixel_m * range_m / EYE_M
                value = 0.3 * (1 + 0.25 * _grain(texture, 5 * hit_x, 5 * hit_y, footprint))
            elif index < len(solids):
                solid = solids[index]
                out_x, out_y = hit_x - solid.x, hit_y - solid.y
                u = 8 * (out_x + 0.6 * out_y + solid.grain)
                leaves = 1 + 0.35 * _grain(texture, u, 8 * (hit_z + 0.5 * out_y), 8 * pixel_m)
                sunlit = 1 + 0.8 * (out_x * sun_east + out_y * sun_north) / solid.radius
                value = solid.albedo * leaves * sunlit
            else:
                wall = walls[index - len(solids)]
                length_m = math.hypot(wall.dx, wall.dy)
                u = ((hit_x - wall.x) * wall.dx + (hit_y - wall.y) * wall.dy) / length_m
                facing = (east[column] * wall.dy - north[column] * wall.dx) / length_m
                blur_m = pixel_m / max(abs(facing), 0.05)
                sun = (sun_north * wall.dx - sun_east * wall.dy) / length_m * np.sign(facing)
                glass = _stripe(u, wall.window_m, blur_m) * _stripe(hit_z, 3.0, pixel_m)
                plaster = 1 + 0.12 * _grain(texture, 6 * (u + wall.grain), 6 * hit_z, 6 * blur_m)
                value = wall.albedo * plaster * (1 - 0.7 * glass) * (1 + 0.8 * sun)
            fog = min(range_m / SIGHT_M, 1.0) ** 2 if index >= 0 else 0.0
            image[column, row] = max(value, 0.01) * (1 - fog) + haze * fog


@njit(cache=True, fastmath=True, inline="always")
def _stripe(along_m: float, period_m: float, blur_m: float) -> float:
    """How much of a pixel lies on bars that fill half of each period."""
    phase = along_m / period_m
    inside_m = (0.25 - abs(phase - math.floor(phase) - 0.5)) * period_m
    return min(max(0.5 + inside_m / (blur_m + 1e-3), 0.0), 1.0)
