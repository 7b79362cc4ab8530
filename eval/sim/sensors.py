"""Simulated cameras: noisy frames and events, either all round or forward."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numba import njit

from encoders.events.array import EVENT
from encoders.optics.camera import NAVDATASET, Camera, CameraLike, Mirror, parse_camera
from encoders.optics.views import Sensor
from eval.sim.mesh.renderer import MeshRenderer
from eval.sim.mesh.world import MeshWorld
from eval.sim.render import LEVEL, Light, Renderer, Tilt
from eval.sim.world import World
from lava_models.base.errors import SettingError

AnyWorld = World | MeshWorld

FRAME_COLUMNS = 180
FRAME_ROWS = 24
FORWARD_SIZE = (96, 54)
"""Of frames and of events. At 90 degrees wide, it sees about as far up and down as a panorama."""
FRAME_NOISE = 0.01
"""A standard deviation, as a share of white."""
WHITE_RADIANCE = 1.5
"""Above the sky's usual 1, so that little of it is clipped."""

EVENT_RAY_COLUMNS = 540
EVENT_RAY_ROWS = 44
"""Two rays for each of the 22 pixels across the ring of `NAVDATASET`."""
SUBPIXEL_X = np.array([[-0.25], [-0.25], [0.25], [0.25]])
SUBPIXEL_Y = np.array([[-0.25], [0.25], [-0.25], [0.25]])
DARK_CURRENT = 0.005
"""As radiance. It bounds the contrast of what is nearly black."""
EVENT_NOISE_HZ = 0.5
HOT_PIXEL_HZ = 300
NOISE_ON_SHARE = 0.7

CAMERAS: dict[Sensor, Camera] = {"events": NAVDATASET, "frames": Camera("panorama", size=(FRAME_COLUMNS, FRAME_ROWS))}
"""Each sensor's camera, unless it looks forward."""


def simulated_camera(sensor: Sensor, wanted: CameraLike | None = None) -> Camera:
    """The `wanted` camera with its size. One that cannot be simulated for this sensor is refused."""
    usual = CAMERAS[sensor]
    camera = usual if wanted is None else parse_camera(wanted)
    if camera in (usual, replace(usual, size=None)):
        return usual
    if camera.kind == "forward" and camera.fov_deg and camera.size in (None, FORWARD_SIZE):
        return replace(camera, size=FORWARD_SIZE)
    all_round = "navdataset" if sensor == "events" else "panorama"
    raise SettingError(
        f"simulated {sensor} need the camera {all_round} or forward:FOV (as in forward:90), not {wanted}."
    )


def forward_deg_of(camera: Camera) -> float | None:
    """None for a camera that sees all round."""
    return camera.fov_deg if camera.kind == "forward" else None


def open_renderer(
    world: AnyWorld, light: Light, columns: int, rows: int, forward_deg: float | None = None
) -> Renderer | MeshRenderer:
    if isinstance(world, MeshWorld):
        return MeshRenderer(world, light, columns, rows, forward_deg)
    return Renderer(world, light, columns, rows, forward_deg)


class FrameCamera:
    """Frames of 8 bits, each pixel the mean of four rays, with a gamma of 2 and noise.

    They are panoramas of 180 columns and `rows`, unless `forward_deg` gives the width of a forward camera.
    """

    def __init__(
        self,
        world: AnyWorld,
        light: Light,
        noise: float = FRAME_NOISE,
        seed: int = 0,
        rows: int = FRAME_ROWS,
        forward_deg: float | None = None,
    ) -> None:
        width, height = FORWARD_SIZE if forward_deg else (FRAME_COLUMNS, rows)
        self._renderer = open_renderer(world, light, 2 * width, 2 * height, forward_deg)
        self._noise = noise
        self._rng = np.random.default_rng(seed)

    def capture(self, pose: np.ndarray, tilt_rad: Tilt = LEVEL) -> np.ndarray:
        rays = self._renderer.render(pose, tilt_rad)
        radiance = (rays[::2, ::2] + rays[::2, 1::2] + rays[1::2, ::2] + rays[1::2, 1::2]) / 4
        grey = np.sqrt(radiance / WHITE_RADIANCE) + self._noise * self._rng.standard_normal(radiance.shape)
        return np.clip(255 * grey, 0, 255).astype(np.uint8)


class _Exposure(NamedTuple):
    time_us: int
    log_radiance: np.ndarray


class _Firings(NamedTuple):
    """Events before they are put in order. `moment` runs from 0 at one exposure to 1 at the next."""

    pixel: np.ndarray
    moment: np.ndarray
    on: np.ndarray


class EventCamera:
    """A DAVIS, behind a mirror or looking forward. A pixel fires when its log radiance has moved by its own threshold.

    Thresholds differ by `mismatch` between pixels and polarities. Every pixel also fires at random
    at `noise_hz`, and a few hot ones at 300 Hz. `sensor_seed` picks the chip and `seed` the noise.
    """

    def __init__(
        self,
        world: AnyWorld,
        light: Light,
        camera: Camera = NAVDATASET,
        *,
        threshold: float = 0.2,
        mismatch: float = 0.15,
        noise_hz: float = EVENT_NOISE_HZ,
        hot_pixels: int = 12,
        sensor_seed: int = 0,
        seed: int = 0,
    ) -> None:
        assert camera.size
        self.camera = camera
        self._noise_hz = noise_hz
        self._rng = np.random.default_rng(seed)
        self._width, height = camera.size
        self._pixel_count = self._width * height
        self._lit_pixels = np.flatnonzero(camera.cells(1, 1) == 0)
        y, x = np.divmod(self._lit_pixels, self._width)
        if camera.mirror:
            self._renderer = open_renderer(world, light, EVENT_RAY_COLUMNS, EVENT_RAY_ROWS)
            self._rays_of_pixels = _rays_of_pixels(camera.mirror, x, y)
        else:
            self._renderer = open_renderer(world, light, 2 * self._width, 2 * height, camera.fov_deg)
            self._rays_of_pixels = (2 * x + (SUBPIXEL_X > 0)) * 2 * height + 2 * y + (SUBPIXEL_Y > 0)
        chip = np.random.default_rng(sensor_seed)
        thresholds = threshold * np.exp(mismatch * chip.standard_normal((len(self._lit_pixels), 2)))
        self._off_thresholds, self._on_thresholds = np.ascontiguousarray(thresholds.T)
        self._hot_pixels = chip.choice(self._pixel_count, hot_pixels, replace=False)
        self._last: _Exposure | None = None
        self._memorised = np.zeros(len(self._lit_pixels))

    def restart(self, time_us: int, pose: np.ndarray, tilt_rad: Tilt = LEVEL) -> None:
        """Jump to a pose without any events."""
        self._last = self._expose(time_us, pose, tilt_rad)
        self._memorised[:] = self._last.log_radiance

    def advance(self, time_us: int, pose: np.ndarray, tilt_rad: Tilt = LEVEL) -> np.ndarray:
        """The events since the last call, in order. Call it at least every 25 ms."""
        if self._last is None:
            self.restart(time_us, pose, tilt_rad)
            return np.empty(0, EVENT)
        before = self._last
        self._last = self._expose(time_us, pose, tilt_rad)
        span_us = time_us - before.time_us
        signal = self._signal(before, self._last)
        noise = self._noise(span_us / 1e6)
        moment = np.concatenate([signal.moment, noise.moment])
        order = np.argsort(moment)
        events = np.empty(len(order), EVENT)
        events["y"], events["x"] = np.divmod(np.concatenate([signal.pixel, noise.pixel])[order], self._width)
        events["t"] = before.time_us + (moment[order] * (span_us - 1)).astype(np.int64)
        events["p"] = np.concatenate([signal.on, noise.on])[order]
        return events

    def _expose(self, time_us: int, pose: np.ndarray, tilt_rad: Tilt) -> _Exposure:
        rays = self._renderer.render(pose, tilt_rad).T.ravel()
        return _Exposure(time_us, np.log(rays[self._rays_of_pixels].mean(axis=0) + DARK_CURRENT))

    def _signal(self, before: _Exposure, now: _Exposure) -> _Firings:
        lit, moment, on = threshold_crossings(
            before.log_radiance, now.log_radiance, self._memorised, self._off_thresholds, self._on_thresholds
        )
        return _Firings(self._lit_pixels[lit], moment, on)

    def _noise(self, span_s: float) -> _Firings:
        rng = self._rng
        background = rng.integers(self._pixel_count, size=rng.poisson(self._noise_hz * self._pixel_count * span_s))
        hot = np.repeat(self._hot_pixels, rng.poisson(HOT_PIXEL_HZ * span_s, len(self._hot_pixels)))
        pixel = np.concatenate([background, hot])
        return _Firings(pixel, moment=rng.random(len(pixel)), on=rng.random(len(pixel)) < NOISE_ON_SHARE)


def _rays_of_pixels(mirror: Mirror, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """(4, pixels): which rays each quarter of a pixel sees, counted down one column after another."""
    across, down = mirror.unwrap(x + SUBPIXEL_X, y + SUBPIXEL_Y)
    column = (across * EVENT_RAY_COLUMNS).astype(int)
    row = np.clip((down * EVENT_RAY_ROWS).astype(int), 0, EVENT_RAY_ROWS - 1)
    return column * EVENT_RAY_ROWS + row


@njit(cache=True)
def threshold_crossings(
    before: np.ndarray, now: np.ndarray, memorised: np.ndarray, off_thresholds: np.ndarray, on_thresholds: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Pixel, moment (0 to 1) and polarity of each crossing, as log radiance changes linearly.

    `memorised` is each pixel's level at its last event, and is brought up to date.
    """
    most = int((np.abs(now - memorised) / np.minimum(off_thresholds, on_thresholds)).sum()) + 1
    pixels = np.empty(most, np.int64)
    moments = np.empty(most)
    on = np.empty(most, np.bool_)
    count = 0
    for pixel in range(len(now)):
        rising = now[pixel] > memorised[pixel]
        step = on_thresholds[pixel] if rising else -off_thresholds[pixel]
        for _ in range(int((now[pixel] - memorised[pixel]) / step)):
            memorised[pixel] += step
            moment = (memorised[pixel] - before[pixel]) / (now[pixel] - before[pixel] + 1e-12)
            pixels[count] = pixel
            moments[count] = min(max(moment, 0.0), 1.0)
            on[count] = rising
            count += 1
    return pixels[:count], moments[:count], on[:count]
