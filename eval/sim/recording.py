"""A simulated ride as a recording, rendered while it is read."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from encoders.optics.camera import Camera, CameraLike
from encoders.optics.views import Sensor
from encoders.positions.geodesy import to_degrees
from encoders.recording import FIX, IMAGES, Frame, Recording, Wanted, every
from eval.sim.ride import TICK_US, TICKS_PER_VIEW, Conditions, Ride
from eval.sim.sensors import (
    EVENT_NOISE_HZ,
    FRAME_NOISE,
    AnyWorld,
    EventCamera,
    FrameCamera,
    forward_deg_of,
    simulated_camera,
)

EPOCH_US = 1_700_000_000 * 10**6
"""When every ride starts, in Unix time."""
ORIGIN_DEG = (52.0, 4.37)
"""Where every world lies: in Delft."""
TICKS_PER_FIX = 8
FIX_ACCURACY_M = 0.01


def event_camera(world: AnyWorld, conditions: Conditions, camera: Camera) -> EventCamera:
    return EventCamera(
        world, conditions.light, camera, noise_hz=EVENT_NOISE_HZ * conditions.noise, seed=conditions.seed
    )


def frame_camera(world: AnyWorld, conditions: Conditions, camera: Camera) -> FrameCamera:
    return FrameCamera(
        world, conditions.light, FRAME_NOISE * conditions.noise, conditions.seed, forward_deg=forward_deg_of(camera)
    )


class SimulatedRecording(Recording):
    """Events, or a frame every 100 ms, with GNSS fixes at 5 Hz. The camera sees all round unless one is given."""

    format = "a simulation"

    def __init__(
        self, world: AnyWorld, ride: Ride, sensor: Sensor = "events", camera: CameraLike | None = None
    ) -> None:
        super().__init__("the simulated ride")
        self.world = world
        self.ride = ride
        self.sensor = sensor
        self.camera: Camera = simulated_camera(sensor, camera)
        self.size = self.camera.size
        self.frame_streams = [IMAGES] if sensor == "frames" else []

    def events(self) -> Iterator[np.ndarray]:
        if self.sensor != "events":
            return
        camera = event_camera(self.world, self.ride.conditions, self.camera)
        for tick in self._ticks(1):
            yield camera.advance(EPOCH_US + tick * TICK_US, self.ride.poses[tick], self.ride.tilts_rad[tick])

    def frames(self, wanted: Wanted = every, stream: str = IMAGES) -> Iterator[Frame]:
        if self.sensor != "frames":
            return
        camera = frame_camera(self.world, self.ride.conditions, self.camera)
        for tick in self._ticks(TICKS_PER_VIEW):
            # Every frame is captured, so that its noise does not depend on which others are wanted.
            image = camera.capture(self.ride.poses[tick], self.ride.tilts_rad[tick])
            time_us = EPOCH_US + tick * TICK_US
            if wanted(time_us):
                yield Frame(image, time_us)

    def fixes(self) -> np.ndarray:
        poses = self.ride.poses
        ticks = np.arange(0, len(poses), TICKS_PER_FIX)
        velocity_m_s = np.gradient(poses[:, :2], self.ride.time_s, axis=0)
        fixes = np.empty(len(ticks), FIX)
        fixes["t"] = EPOCH_US + ticks * TICK_US
        fixes["lat"], fixes["lon"] = to_degrees(poses[ticks, :2], ORIGIN_DEG)
        fixes["heading_deg"] = (90 - np.degrees(poses[ticks, 2])) % 360  # Clockwise from north.
        fixes["speed_m_s"] = np.hypot(*velocity_m_s[ticks].T)
        fixes["accuracy_m"] = FIX_ACCURACY_M
        return fixes

    def _ticks(self, step: int) -> Iterator[int]:
        for tick in range(0, len(self.ride.poses), step):
            self.done = tick / len(self.ride.poses)
            yield tick
