"""Simulated cameras: noisy panoramic frames, and an event camera behind a mirror."""

from __future__ import annotations

import numpy as np
from numba import njit

from encoders.events.array import EVENT
from encoders.optics.camera import NAVDATASET, Camera
from eval.sim.render import Light, Renderer, Tilt
from eval.sim.world import World


class FrameCamera:
    """Panoramas of 180 columns and 8 bits, each pixel the mean of four rays, with gamma and noise."""

    def __init__(self, world: World, light: Light, noise: float = 0.01, seed: int = 0, rows: int = 24) -> None:
        self._renderer = Renderer(world, light, 360, 2 * rows)
        self._noise, self._rng = noise, np.random.default_rng(seed)

    def capture(self, pose: np.ndarray, tilt_rad: Tilt = (0.0, 0.0)) -> np.ndarray:
        rays = self._renderer.render(pose, tilt_rad)
        radiance = (rays[::2, ::2] + rays[::2, 1::2] + rays[1::2, ::2] + rays[1::2, 1::2]) / 4
        grey = np.sqrt(radiance / 1.5) + self._noise * self._rng.standard_normal(radiance.shape)
        return np.clip(255 * grey, 0, 255).astype(np.uint8)


class EventCamera:
    """A DAVIS behind a mirror. A pixel fires when its log radiance has moved by its own threshold.

    Thresholds differ by `mismatch` between pixels and polarities. Every pixel also fires at random
    at `noise_hz`, and a few hot ones at 300 Hz. `sensor_seed` picks the chip and `seed` the noise.
    """

    def __init__(
        self,
        world: World,
        light: Light,
        camera: Camera = NAVDATASET,
        *,
        threshold: float = 0.2,
        mismatch: float = 0.15,
        noise_hz: float = 0.5,
        hot_pixels: int = 12,
        sensor_seed: int = 0,
        seed: int = 0,
    ) -> None:
        assert camera.mirror and camera.size
        self.camera, self._noise_hz, self._rng = camera, noise_hz, np.random.default_rng(seed)
        self._renderer = Renderer(world, light, 540, 44)
        rows, columns = self._renderer.shape
        self._width, self._pixel_count = camera.size[0], camera.size[0] * camera.size[1]
        self._ring = np.flatnonzero(camera.cells(1, 1) == 0)
        y, x = np.divmod(self._ring, self._width)
        corners = np.array([[-0.25, -0.25, 0.25, 0.25], [-0.25, 0.25, -0.25, 0.25]])[..., None]
        across, down = camera.mirror.unwrap(x + corners[0], y + corners[1])
        row = np.clip((down * rows).astype(int), 0, rows - 1)
        self._rays = (across * columns).astype(int) * rows + row
        chip = np.random.default_rng(sensor_seed)
        self._thresholds = threshold * np.exp(mismatch * chip.standard_normal((len(x), 2)))
        self._hot = chip.choice(self._pixel_count, hot_pixels, replace=False)
        self._last: tuple[int, np.ndarray] | None = None
        self._memorised = np.zeros(len(x))

    def restart(self, time_us: int, pose: np.ndarray, tilt_rad: Tilt = (0.0, 0.0)) -> None:
        """Jump to a pose without any events."""
        self._last = None
        self.advance(time_us, pose, tilt_rad)

    def advance(self, time_us: int, pose: np.ndarray, tilt_rad: Tilt = (0.0, 0.0)) -> np.ndarray:
        """The events since the last call, in order. Call it at least every 25 ms."""
        rays = self._renderer.render(pose, tilt_rad).T.ravel()
        now = np.log(rays[self._rays].mean(axis=0) + 0.005)
        last, self._last = self._last, (time_us, now)
        if last is None:
            self._memorised[:] = now
            return np.empty(0, EVENT)
        start_us, before = last
        pixel, when, on = _crossings(before, now, self._memorised, self._thresholds)
        rng, span_s = self._rng, (time_us - start_us) / 1e6
        noise = rng.integers(self._pixel_count, size=rng.poisson(self._noise_hz * self._pixel_count * span_s))
        noise = np.concatenate([noise, np.repeat(self._hot, rng.poisson(300 * span_s, len(self._hot)))])
        when = np.concatenate([when, rng.random(len(noise))])
        order = np.argsort(when)
        events = np.empty(len(order), EVENT)
        events["y"], events["x"] = np.divmod(np.concatenate([self._ring[pixel], noise])[order], self._width)
        events["t"] = start_us + (when[order] * (time_us - start_us - 1)).astype(np.int64)
        events["p"] = np.concatenate([on, rng.random(len(noise)) < 0.7])[order]
        return events


@njit(cache=True)
def _crossings(
    before: np.ndarray, now: np.ndarray, memorised: np.ndarray, thresholds: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Pixel, moment (0 to 1) and polarity of each threshold crossing, with light changing linearly."""
    room = int((np.abs(now - memorised) / np.minimum(thresholds[:, 0], thresholds[:, 1])).sum()) + 1
    pixels, when, on = np.empty(room, np.int64), np.empty(room), np.empty(room, np.bool_)
    count = 0
    for pixel in range(len(now)):
        rising = now[pixel] > memorised[pixel]
        step = thresholds[pixel, 1] if rising else -thresholds[pixel, 0]
        for _ in range(int((now[pixel] - memorised[pixel]) / step)):
            memorised[pixel] += step
            moment = (memorised[pixel] - before[pixel]) / (now[pixel] - before[pixel] + 1e-12)
            pixels[count], when[count], on[count] = pixel, min(max(moment, 0.0), 1.0), rising
            count += 1
    return pixels[:count], when[:count], on[:count]
