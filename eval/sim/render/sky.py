"""The light on a ride, and the sky that goes with it."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from eval.sim.render.noise import fractal_noise

BEARINGS = 720
CLOUD_ROWS = 360
CLOUD_ROWS_PER_DEG = 8
"""Four times as dense as the bearings, which flattens the clouds, as perspective does near the horizon."""
CLOUD_SCALES = (10, 20, 40)
CLOUD_CONTRAST = 0.12
"""The standard deviation of the clouds' log radiance."""
GLARE = 0.3
"""In full sunshine, log radiance is this much higher towards the sun, and lower away from it."""


@dataclass(frozen=True)
class Light:
    """The weather on one ride.

    sun_deg: the sun's bearing, anticlockwise from east.
    sunshine: 0 when overcast, and 1 in full sun.
    brightness: a factor on all radiance.
    sky: a 360 degree picture from zenith to horizon, in place of clouds. It is scaled to a mean of 1.
    dome: for a mesh world, radiance from zenith to nadir. It is not scaled, so a night stays dark.
    """

    sun_deg: float = 40.0
    sunshine: float = 0.5
    brightness: float = 1.0
    cloud_seed: int = 0
    sky: np.ndarray | None = None
    dome: np.ndarray | None = None

    @property
    def towards_sun(self) -> tuple[float, float]:
        """East and north of a level vector whose length is `sunshine`."""
        sun_rad = math.radians(self.sun_deg)
        return self.sunshine * math.cos(sun_rad), self.sunshine * math.sin(sun_rad)


def sky_radiance(light: Light, elevation_deg: np.ndarray) -> np.ndarray:
    """(bearings anticlockwise from east, elevations), around 1. Below the horizon it is that of the horizon."""
    if light.sky is not None:
        return _photographed(light.sky, elevation_deg)
    clouds = fractal_noise(light.cloud_seed, (BEARINGS, CLOUD_ROWS), CLOUD_SCALES)
    rows = np.clip(elevation_deg * CLOUD_ROWS_PER_DEG, 0, CLOUD_ROWS - 1).astype(int)
    bearing_deg = np.arange(BEARINGS) * (360 / BEARINGS)
    sunward = np.cos(np.radians(bearing_deg - light.sun_deg))[:, None]
    return np.exp(CLOUD_CONTRAST * clouds[:, rows] + GLARE * light.sunshine * sunward).astype(np.float32)


def sky_dome(light: Light) -> np.ndarray:
    """The whole sky as an equirectangular picture, with east in the middle and north to its left."""
    if light.dome is not None:
        return np.ascontiguousarray(light.dome, np.float32)
    rows = BEARINGS // 2
    elevation_deg = 90 - (np.arange(rows) + 0.5) * 180 / rows
    from_east = sky_radiance(light, elevation_deg)[::-1].T
    return np.ascontiguousarray(np.roll(from_east, BEARINGS // 2, axis=1))


def _photographed(picture: np.ndarray, elevation_deg: np.ndarray) -> np.ndarray:
    height, width = picture.shape
    share_down = np.clip(1 - elevation_deg / 90, 0, 0.999)  # Short of 1, which is past the last row.
    rows = (share_down * height).astype(int)
    columns = np.arange(BEARINGS)[::-1] * width // BEARINGS  # A photograph runs clockwise.
    sky = picture[rows][:, columns].T
    return np.ascontiguousarray(sky / sky.mean(), np.float32)
