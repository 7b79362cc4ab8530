"""The camera of an agent that chooses its own way, a step at a time."""

from __future__ import annotations

import numpy as np

from encoders.optics.camera import Camera
from encoders.optics.views import Sensor
from eval.sim.recording import event_camera, frame_camera
from eval.sim.ride import TICK_US, TICKS_PER_VIEW, Conditions, wander
from eval.sim.sensors import AnyWorld, simulated_camera

SHAKE_REPEATS_AFTER_STEPS = 4096
SHAKE_OVER_STEPS = 1.5


class FrameEye:
    def __init__(self, world: AnyWorld, conditions: Conditions, camera: Camera) -> None:
        self._camera = frame_camera(world, conditions, camera)
        self._tilt_rad = _Shake(conditions)
        self._step = 0

    def place(self, pose: np.ndarray) -> None:
        """Frames do not depend on where the camera was before."""

    def look(self, pose: np.ndarray) -> list[np.ndarray]:
        """The frame at the end of a step to `pose`."""
        self._step += 1
        return [self._camera.capture(pose, self._tilt_rad.at(self._step))]


class EventEye:
    def __init__(self, world: AnyWorld, conditions: Conditions, camera: Camera) -> None:
        self._camera = event_camera(world, conditions, camera)
        self._tilt_rad = _Shake(conditions)
        self._step = 0
        self._pose = np.zeros(3)

    def place(self, pose: np.ndarray) -> None:
        """Be put down somewhere, with the lens covered on the way."""
        self._pose = pose.copy()
        self._camera.restart(self._step * TICKS_PER_VIEW * TICK_US, pose, self._tilt_rad.at(self._step))

    def look(self, pose: np.ndarray) -> list[np.ndarray]:
        """The events of a step to `pose`, in a chunk for each tick."""
        first_tick = self._step * TICKS_PER_VIEW
        poses = np.linspace(self._pose, pose, TICKS_PER_VIEW + 1)
        tilts_rad = np.linspace(self._tilt_rad.at(self._step), self._tilt_rad.at(self._step + 1), TICKS_PER_VIEW + 1)
        self._step += 1
        self._pose = pose.copy()
        return [
            self._camera.advance((first_tick + tick) * TICK_US, poses[tick], tilts_rad[tick])
            for tick in range(1, TICKS_PER_VIEW + 1)
        ]


Eye = FrameEye | EventEye


def open_eye(world: AnyWorld, conditions: Conditions, sensor: Sensor, camera: Camera | None = None) -> Eye:
    kind = EventEye if sensor == "events" else FrameEye
    return kind(world, conditions, simulated_camera(sensor, camera))


class _Shake:
    """The camera's pitch and roll at each step."""

    def __init__(self, conditions: Conditions) -> None:
        shake = wander(np.random.default_rng(conditions.seed), (SHAKE_REPEATS_AFTER_STEPS, 2), SHAKE_OVER_STEPS)
        self._tilts_rad = np.radians(conditions.tilt_deg + conditions.shake_deg * shake)

    def at(self, step: int) -> np.ndarray:
        return self._tilts_rad[step % SHAKE_REPEATS_AFTER_STEPS]
