"""A simulated ride as a recording, rendered while it is read."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

import numpy as np

from encoders.optics.camera import NAVDATASET, Camera
from encoders.positions.geodesy import to_degrees
from encoders.recording import FIX, IMAGES, Frame, Recording, Wanted, every
from eval.sim.ride import TICK_US, TICKS_PER_VIEW, Conditions, Ride
from eval.sim.sensors import EventCamera, FrameCamera
from eval.sim.world import World

Sensor = Literal["events", "frames"]
CAMERAS: dict[Sensor, Camera] = {"events": NAVDATASET, "frames": Camera("panorama", size=(180, 24))}
EPOCH_US = 1_700_000_000 * 10**6
ORIGIN_DEG = (52.0, 4.37)
TICKS_PER_FIX = 8


def event_camera(world: World, conditions: Conditions) -> EventCamera:
    return EventCamera(world, conditions.light, noise_hz=0.5 * conditions.noise, seed=conditions.seed)


def frame_camera(world: World, conditions: Conditions) -> FrameCamera:
    return FrameCamera(world, conditions.light, 0.01 * conditions.noise, conditions.seed)


class SimulatedRecording(Recording):
    """Events through the mirror, or a panorama every 100 ms, with GNSS fixes at 5 Hz."""

    format = "a simulation"

    def __init__(self, world: World, ride: Ride, sensor: Sensor = "events") -> None:
        super().__init__("the simulated ride")
        self.world, self.ride, self.sensor = world, ride, sensor
        self.camera = CAMERAS[sensor]
        self.size, self.frame_streams = self.camera.size, [IMAGES] * (sensor == "frames")

    def events(self) -> Iterator[np.ndarray]:
        if self.sensor == "events":
            camera = event_camera(self.world, self.ride.conditions)
            for tick in self._ticks(1):
                yield camera.advance(EPOCH_US + tick * TICK_US, self.ride.poses[tick], self.ride.tilts_rad[tick])

    def frames(self, wanted: Wanted = every, stream: str = IMAGES) -> Iterator[Frame]:
        if self.sensor == "frames":
            camera = frame_camera(self.world, self.ride.conditions)
            for tick in self._ticks(TICKS_PER_VIEW):
                image = camera.capture(self.ride.poses[tick], self.ride.tilts_rad[tick])
                if wanted(EPOCH_US + tick * TICK_US):
                    yield Frame(image, EPOCH_US + tick * TICK_US)

    def fixes(self) -> np.ndarray:
        poses = self.ride.poses[::TICKS_PER_FIX]
        fixes = np.empty(len(poses), FIX)
        fixes["t"] = EPOCH_US + np.arange(len(poses)) * TICKS_PER_FIX * TICK_US
        fixes["lat"], fixes["lon"] = to_degrees(poses[:, :2], ORIGIN_DEG)
        fixes["heading_deg"] = (90 - np.degrees(poses[:, 2])) % 360
        speed = np.hypot(*np.gradient(self.ride.poses[:, :2], self.ride.time_s, axis=0).T)
        fixes["speed_m_s"], fixes["accuracy_m"] = speed[::TICKS_PER_FIX], 0.01
        return fixes

    def _ticks(self, step: int) -> Iterator[int]:
        for tick in range(0, len(self.ride.poses), step):
            self.done = tick / len(self.ride.poses)
            yield tick
