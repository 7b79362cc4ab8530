"""The standard ride: an agent that steers by `turn_deg` alone, with no odometry and no true pose."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from eval.sim.recording import event_camera, frame_camera
from eval.sim.ride import SECOND_RIDE, TICK_US, TICKS_PER_VIEW, Conditions, wander
from eval.sim.track import Track
from eval.sim.world import World
from kenyon import Memory
from lava_models.kernels.counts import Counts

STEP_M = 0.5
STEP_SPREAD = 0.2
GAIN = 0.4
TURN_NOISE_RAD = 0.02
TURN_BIAS_RAD = 0.005
START_OFFSET_M = 0.5
RESET_M = 2.5
CARRIES, CARRY_VIEWS, PLACED_M = 200, 20, 4.0

STEP = np.dtype(
    [
        (name, "f8")
        for name in ("east_m", "north_m", "heading_rad", "along_m", "left_m", "confidence", "place", "turn_deg")
    ]
    + [("reset", "?")]
)


@dataclass(frozen=True)
class Run:
    """`steps` has a row for each step of the agent."""

    steps: np.ndarray
    counts: Counts | None

    @property
    def resets(self) -> int:
        return int(self.steps["reset"].sum())

    @property
    def mean_error_m(self) -> float:
        return float(np.abs(self.steps["left_m"]).mean())


class Eye:
    """The agent's camera. Events are made in `TICKS_PER_VIEW` stages along each step."""

    def __init__(self, world: World, conditions: Conditions, sensor: str) -> None:
        self._events = event_camera(world, conditions) if sensor == "events" else None
        self._frames = None if self._events else frame_camera(world, conditions)
        shake = wander(np.random.default_rng(conditions.seed), (4096, 2), 1.5)
        self._tilts = np.radians(conditions.tilt_deg + conditions.shake_deg * shake)
        self._step, self._last = 0, np.zeros(5)

    def place(self, pose: np.ndarray) -> None:
        """Be put down somewhere, with the lens covered on the way."""
        self._last = np.concatenate([pose, self._tilts[self._step % len(self._tilts)]])
        if self._events:
            self._events.restart(self._step * TICKS_PER_VIEW * TICK_US, pose, self._last[3:])

    def look(self, pose: np.ndarray) -> list[np.ndarray]:
        """What the camera gives on the way to `pose`: one frame, or chunks of events."""
        before, tick = self._last, self._step * TICKS_PER_VIEW
        self._step += 1
        self._last = np.concatenate([pose, self._tilts[self._step % len(self._tilts)]])
        if self._frames:
            return [self._frames.capture(pose, self._last[3:])]
        assert self._events
        stages = np.linspace(before, self._last, TICKS_PER_VIEW + 1)[1:]
        return [self._events.advance((tick + k) * TICK_US, s[:3], s[3:]) for k, s in enumerate(stages, 1)]


def standard_ride(
    memory: Memory,
    world: World,
    track: Track,
    backend: str | None = None,
    seed: int = 0,
    conditions: Conditions = SECOND_RIDE,
) -> Run:
    """Ride the track in other light, with a tilted camera and more noise than when it was taught.

    An agent that strays more than `RESET_M` is put back on the track a step on, and not told.
    """
    rng = np.random.default_rng(seed)
    eye = Eye(world, replace(conditions, seed=seed + 1), memory.contents.view_settings.sensor)
    along_m, pose, steps = 0.0, track.pose(0.0, START_OFFSET_M), []
    eye.place(pose)
    latest = (0.0, -1, 0.0)
    with memory.follow(backend) as follower:
        while along_m < track.length_m - 2 * STEP_M:
            turn_deg = 0.0
            for data in eye.look(pose):
                for reading in follower.feed(data):
                    latest = reading.confidence, reading.place, reading.turn_deg
                    turn_deg = reading.turn_deg
            heading = pose[2] + GAIN * math.radians(turn_deg) + rng.normal(TURN_BIAS_RAD, TURN_NOISE_RAD)
            step_m = STEP_M * rng.uniform(1 - STEP_SPREAD, 1 + STEP_SPREAD)
            pose = np.array([pose[0] + step_m * math.cos(heading), pose[1] + step_m * math.sin(heading), heading])
            now_m, left_m = track.locate(pose[:2], along_m)
            # An agent that has turned round is off the route too, or the ride would never end.
            reset = abs(left_m) > RESET_M or now_m < along_m - RESET_M
            along_m = max(along_m, now_m)
            steps.append((*pose, now_m, left_m, *latest, reset))
            if reset:
                along_m += STEP_M
                pose = track.pose(along_m)
                eye.place(pose)
        return Run(np.array(steps, STEP), follower.counts())


def carried(
    memory: Memory,
    world: World,
    track: Track,
    backend: str | None = None,
    seed: int = 0,
    conditions: Conditions = SECOND_RIDE,
) -> np.ndarray:
    """Carry the agent, unawares, from one random place to the next; it is led on a little at each.

    Returns after how many views it was rightly placed and said so, or infinity after `CARRY_VIEWS`.
    """
    rng = np.random.default_rng(seed)
    eye = Eye(world, replace(conditions, seed=seed + 1), memory.contents.view_settings.sensor)
    needed = np.full(CARRIES, np.inf)
    with memory.follow(backend) as follower:
        for trial in range(CARRIES):
            steps_m = STEP_M * rng.uniform(1 - STEP_SPREAD, 1 + STEP_SPREAD, CARRY_VIEWS + 1)
            along_m = rng.uniform(0, max(track.length_m - steps_m.sum(), 0)) + np.cumsum(steps_m)
            poses = track.pose(along_m, rng.uniform(-START_OFFSET_M, START_OFFSET_M))
            poses[:, 2] += rng.normal(0, TURN_NOISE_RAD, len(poses))
            eye.place(poses[0])
            for view in range(1, CARRY_VIEWS + 1):
                for reading in (reading for data in eye.look(poses[view]) for reading in follower.feed(data)):
                    if reading.on_route and abs(reading.place * STEP_M - along_m[view]) <= PLACED_M:
                        needed[trial] = min(needed[trial], view)
    return needed
