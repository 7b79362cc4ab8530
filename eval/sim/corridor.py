"""The corridor of Yu et al., its omnidirectional camera, and a robot in it. A pose is (x, y, heading)."""

from __future__ import annotations

import math
import os
from collections.abc import Callable

import numpy as np
from numba import njit
from scipy.ndimage import gaussian_filter1d

from encoders.flow.estimators import Babble
from eval.sim.pictures import read_radiance
from lava_models.base.errors import SettingError

RAYS, WIDTH_M, TEXTURE_M = 300, 0.1, 1.0
SPEED_M_S, DT_S, DURATION_S = 0.1, 1 / 200, 4.0
BLUR_PIXELS, SUBPIXELS = 2.0, 2
SAMPLES = 20_000

Controller = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, float]]
"""From the last view and this one, to the (rotation, forward, leftward) velocity and the estimated heading."""


def random_texture(seed: int) -> np.ndarray:
    """A line with the 1/f spectrum of a natural scene."""
    rng = np.random.default_rng(seed)
    line = np.fft.irfft(np.exp(2j * np.pi * rng.random(513)) / np.maximum(np.arange(513), 8))
    return np.clip(0.5 + 0.15 * (line - line.mean()) / line.std(), 0, 1)


def photo_texture(path: str | os.PathLike[str]) -> np.ndarray:
    """The middle row of an image, as grey levels from 0 to 1."""
    radiance = read_radiance(path)
    line = radiance[len(radiance) // 2].astype(float) ** (1 / 2.2)
    if np.ptp(line) < 1e-3:
        raise SettingError(f"the middle row of {path} is blank, so there would be nothing to see on the walls.")
    return line / line.max()


class Corridor:
    """Both walls carry the same line of pixels, repeated every metre."""

    def __init__(self, texture: np.ndarray) -> None:
        self._mean = float(texture.mean())
        self._integral = np.concatenate([[0], np.cumsum(texture - self._mean)]) * TEXTURE_M / len(texture)

    def views(self, poses: np.ndarray) -> np.ndarray:
        """(..., rays), anticlockwise from ahead. Pixels integrate over their angle, or far walls would alias."""
        sharp = self._mean + _look(np.ascontiguousarray(poses, float).reshape(-1, 3), self._integral)
        return gaussian_filter1d(sharp, BLUR_PIXELS, mode="wrap").reshape(*poses.shape[:-1], RAYS)

    def babble(self, seed: int, samples: int = SAMPLES, cruising: bool = True) -> Babble:
        """The paper's ranges. Unless `cruising`, the robot moves every way, from near the middle."""
        rng = np.random.default_rng(seed)
        poses = rng.uniform(-0.5, 0.5, (samples, 3)) * (0.6, 0.03, math.radians(30 if cruising else 10)) + (0.5, 0, 0)
        velocity = rng.uniform(-0.5, 0.5, (samples, 3)) * (math.radians(114.6), 2 * SPEED_M_S, 2 * SPEED_M_S)
        if cruising:
            velocity[:, 1:] = SPEED_M_S, 0
        before, after = (self.views(moved(poses, velocity, way * DT_S / 2)) for way in (-1, 1))
        return Babble(before, after, DT_S, velocity, poses[:, 2], poses[:, 1])

    def fly(self, pose: np.ndarray, controller: Controller, velocity: np.ndarray | None = None) -> np.ndarray:
        """(steps, 4): the pose and the estimated heading. It ends early, at the wall, if it touches one."""
        velocity = np.array([0, SPEED_M_S, 0]) if velocity is None else velocity
        before, rows = self.views(moved(pose, velocity, -DT_S)), []
        for _ in range(round(DURATION_S / DT_S)):
            view = self.views(pose)
            velocity, estimate = controller(before, view)
            rows.append((*pose, estimate))
            before, pose = view, moved(pose, velocity, DT_S)
            if not abs(pose[1]) < WIDTH_M / 2:
                break
        return np.array(rows)

    def equation_3(self, pose: np.ndarray, velocity: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """dl/dt for each ray: as rendered, and from slope x (rotation + nearness x translation)."""
        before, now, after = (self.views(moved(pose, velocity, way * DT_S)) for way in (-1, 0, 1))
        angle = (np.arange(RAYS) + 0.5) * 2 * np.pi / RAYS
        across = np.sin(angle + pose[2])
        nearness = np.abs(across) / (WIDTH_M / 2 - np.sign(across) * pose[1])  # Eqs. 14 and 15, without their root.
        slope = (np.roll(now, -1) - np.roll(now, 1)) * RAYS / (4 * np.pi)
        flow = velocity[0] + nearness * (velocity[2] * np.cos(angle) - velocity[1] * np.sin(angle))
        return (after - before) / (2 * DT_S), slope * flow


def moved(pose: np.ndarray, velocity: np.ndarray, dt_s: float) -> np.ndarray:
    """Eq. 1, by one Euler step."""
    cos, sin, (rotation, forward, left) = np.cos(pose[..., 2]), np.sin(pose[..., 2]), np.moveaxis(velocity, -1, 0)
    return pose + dt_s * np.stack([forward * cos - left * sin, forward * sin + left * cos, rotation], axis=-1)


@njit(cache=True, fastmath=True)
def _look(poses: np.ndarray, integral: np.ndarray) -> np.ndarray:
    """The mean of the texture between where each pixel's edges meet a wall (Eqs. 12 and 13)."""
    views, edges, texels = np.zeros((len(poses), RAYS)), RAYS * SUBPIXELS, len(integral) - 1
    turn_cos, turn_sin = math.cos(2 * math.pi / edges), math.sin(2 * math.pi / edges)
    for index in range(len(poses)):
        x, y, heading = poses[index]
        cos, sin, last_m, last_area, last_sin = math.cos(heading), math.sin(heading), 0.0, 0.0, 0.0
        for edge in range(edges + 1):
            hit_m = x + (WIDTH_M / 2 - (y if sin > 0 else -y)) * cos / max(abs(sin), 1e-9)
            texel = (hit_m / TEXTURE_M - math.floor(hit_m / TEXTURE_M)) * texels
            whole = min(int(texel), texels - 1)
            area = integral[whole] + (texel - whole) * (integral[whole + 1] - integral[whole])
            if sin * last_sin > 0:  # A pixel that looks down the corridor sees the mean.
                views[index, (edge - 1) // SUBPIXELS] += (area - last_area) / (hit_m - last_m) / SUBPIXELS
            last_m, last_area, last_sin = hit_m, area, sin
            cos, sin = cos * turn_cos - sin * turn_sin, sin * turn_cos + cos * turn_sin
    return views
