"""The corridor of Yu et al., its omnidirectional camera, and a robot in it.

A pose is (x along the corridor, y left of its middle, heading), and a velocity (rotation, forward, leftward).
"""

from __future__ import annotations

import math
import os
from collections.abc import Callable

import numpy as np
from numba import njit
from scipy.ndimage import gaussian_filter1d

from encoders.flow.estimators import Babble
from eval.sim.pictures import GAMMA, read_radiance
from lava_models.base.errors import SettingError

WIDTH_M = 0.1
TEXTURE_M = 1.0
RAYS = 300
BLUR_PIXELS = 2.0
SUBPIXELS = 2
SPEED_M_S = 0.1
DT_S = 1 / 200
DURATION_S = 4.0

# Babbling draws uniformly from spans of these widths.
SAMPLES = 20_000
BABBLE_CENTRE = (0.5, 0, 0)
CRUISING_POSE_SPAN = (0.6, 0.03, math.radians(30))
HOVERING_POSE_SPAN = (0.6, 0.03, math.radians(10))
VELOCITY_SPAN = (math.radians(114.6), 2 * SPEED_M_S, 2 * SPEED_M_S)

TEXTURE_HARMONICS = 513
FLAT_BELOW_HARMONIC = 8
"""The spectrum rises no further below this, or a few long waves would take most of the contrast."""
TEXTURE_MEAN = 0.5
TEXTURE_SD = 0.15
BLANK_CONTRAST = 1e-3

Controller = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, float]]
"""From the last view and this one, to a velocity and the estimated heading."""


def random_texture(seed: int) -> np.ndarray:
    """A line with the 1/f spectrum of a natural scene."""
    phases = np.exp(2j * np.pi * np.random.default_rng(seed).random(TEXTURE_HARMONICS))
    line = np.fft.irfft(phases / np.maximum(np.arange(TEXTURE_HARMONICS), FLAT_BELOW_HARMONIC))
    return np.clip(TEXTURE_MEAN + TEXTURE_SD * (line - line.mean()) / line.std(), 0, 1)


def photo_texture(path: str | os.PathLike[str]) -> np.ndarray:
    """The middle row of an image, as grey levels from 0 to 1."""
    radiance = read_radiance(path)
    line = radiance[len(radiance) // 2].astype(float) ** (1 / GAMMA)
    if np.ptp(line) < BLANK_CONTRAST:
        raise SettingError(f"the middle row of {path} is blank, so there would be nothing to see on the walls.")
    return line / line.max()


class Corridor:
    """Both walls carry the same line of pixels, repeated every metre."""

    def __init__(self, texture: np.ndarray) -> None:
        self._mean = float(texture.mean())
        # Without its mean, the texture's integral repeats as the texture does.
        self._integral = np.concatenate([[0], np.cumsum(texture - self._mean)]) * TEXTURE_M / len(texture)

    def views(self, poses: np.ndarray) -> np.ndarray:
        """(..., rays), anticlockwise from ahead. Pixels integrate over their angle, or far walls would alias."""
        sharp = self._mean + _look(np.ascontiguousarray(poses, float).reshape(-1, 3), self._integral)
        return gaussian_filter1d(sharp, BLUR_PIXELS, mode="wrap").reshape(*poses.shape[:-1], RAYS)

    def babble(self, seed: int, samples: int = SAMPLES, cruising: bool = True) -> Babble:
        """The paper's ranges. Unless `cruising`, the robot moves every way, from near the middle."""
        rng = np.random.default_rng(seed)
        pose_span = CRUISING_POSE_SPAN if cruising else HOVERING_POSE_SPAN
        poses = rng.uniform(-0.5, 0.5, (samples, 3)) * pose_span + BABBLE_CENTRE
        velocity = rng.uniform(-0.5, 0.5, (samples, 3)) * VELOCITY_SPAN
        if cruising:
            velocity[:, 1:] = (SPEED_M_S, 0)
        before = self.views(moved(poses, velocity, -DT_S / 2))
        after = self.views(moved(poses, velocity, DT_S / 2))
        _, left_m, heading_rad = poses.T
        return Babble(before, after, DT_S, velocity, heading_rad, left_m)

    def fly(self, pose: np.ndarray, controller: Controller, velocity: np.ndarray | None = None) -> np.ndarray:
        """(steps, 4): the pose and the estimated heading. It ends early, at the wall, if it touches one."""
        if velocity is None:
            velocity = cruise(0.0)
        before = self.views(moved(pose, velocity, -DT_S))
        flight = []
        for _ in range(round(DURATION_S / DT_S)):
            view = self.views(pose)
            velocity, estimate = controller(before, view)
            flight.append((*pose, estimate))
            before = view
            pose = moved(pose, velocity, DT_S)
            if not abs(pose[1]) < WIDTH_M / 2:  # So written that NaN ends it too.
                break
        return np.array(flight)

    def equation_3(self, pose: np.ndarray, velocity: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """dl/dt for each ray: as rendered, and from slope x (rotation + nearness x translation)."""
        _, left_m, heading_rad = pose
        rotation, forward, leftward = velocity
        before = self.views(moved(pose, velocity, -DT_S))
        now = self.views(pose)
        after = self.views(moved(pose, velocity, DT_S))
        angle = (np.arange(RAYS) + 0.5) * 2 * np.pi / RAYS
        across = np.sin(angle + heading_rad)
        nearness = np.abs(across) / (WIDTH_M / 2 - np.sign(across) * left_m)  # Eqs. 14 and 15, without their root.
        slope = (np.roll(now, -1) - np.roll(now, 1)) * RAYS / (4 * np.pi)
        flow = rotation + nearness * (leftward * np.cos(angle) - forward * np.sin(angle))
        return (after - before) / (2 * DT_S), slope * flow


def cruise(rotation: float) -> np.ndarray:
    """The velocity of a robot that flies forward at `SPEED_M_S`."""
    return np.array([rotation, SPEED_M_S, 0])


def moved(pose: np.ndarray, velocity: np.ndarray, dt_s: float) -> np.ndarray:
    """Eq. 1, by one Euler step."""
    cos = np.cos(pose[..., 2])
    sin = np.sin(pose[..., 2])
    rotation, forward, leftward = np.moveaxis(velocity, -1, 0)
    return pose + dt_s * np.stack([forward * cos - leftward * sin, forward * sin + leftward * cos, rotation], axis=-1)


@njit(cache=True, fastmath=True)
def _look(poses: np.ndarray, integral: np.ndarray) -> np.ndarray:
    """The mean of the texture between where each pixel's edges meet a wall (Eqs. 12 and 13)."""
    views = np.zeros((len(poses), RAYS))
    edges = RAYS * SUBPIXELS
    texels = len(integral) - 1
    turn_cos = math.cos(2 * math.pi / edges)
    turn_sin = math.sin(2 * math.pi / edges)
    for index in range(len(poses)):
        x, y, heading = poses[index]
        cos = math.cos(heading)
        sin = math.sin(heading)
        last_hit_m = 0.0
        last_area = 0.0
        last_sin = 0.0
        for edge in range(edges + 1):
            to_wall_m = WIDTH_M / 2 - (y if sin > 0 else -y)
            hit_m = x + to_wall_m * cos / max(abs(sin), 1e-9)
            texel = (hit_m / TEXTURE_M - math.floor(hit_m / TEXTURE_M)) * texels
            whole = min(int(texel), texels - 1)
            area = integral[whole] + (texel - whole) * (integral[whole + 1] - integral[whole])
            if sin * last_sin > 0:  # A pixel that looks down the corridor sees the mean.
                views[index, (edge - 1) // SUBPIXELS] += (area - last_area) / (hit_m - last_hit_m) / SUBPIXELS
            last_hit_m = hit_m
            last_area = area
            last_sin = sin
            cos, sin = cos * turn_cos - sin * turn_sin, sin * turn_cos + cos * turn_sin  # On to the next edge.
    return views
