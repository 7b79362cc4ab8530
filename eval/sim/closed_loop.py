"""The standard ride: an agent that steers by `turn_deg` alone, with no odometry and no true pose."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from eval.sim.eye import Eye, open_eye
from eval.sim.ride import SECOND_RIDE, Conditions
from eval.sim.sensors import AnyWorld
from eval.sim.track import Track
from kenyon import Memory
from kenyon.follower import Follower
from lava_models.kernels.counts import Counts

STEP_M = 0.5
"""The mean step of the agent, and also the way between two views of the taught ride."""
STEP_SPREAD = 0.2
"""A step is up to this share longer or shorter."""
GAIN = 0.4
"""The share of `turn_deg` that the agent turns by in a step."""
TURN_NOISE_RAD = 0.02
TURN_BIAS_RAD = 0.005
"""A steady pull to the left, so that an agent that does not steer leaves even a straight track."""
START_OFFSET_M = 0.5
RESET_M = 2.5

CARRIES = 200
CARRY_VIEWS = 20
PLACED_M = 4.0


class Step(NamedTuple):
    """Where a step led, the latest reading before it, and whether the agent then had to be put back."""

    east_m: float
    north_m: float
    heading_rad: float
    along_m: float
    left_m: float
    confidence: float
    place: float
    turn_deg: float
    reset: bool


STEP = np.dtype([(name, "?" if name == "reset" else "f8") for name in Step._fields])


class _Belief(NamedTuple):
    confidence: float = 0.0
    place: int = -1
    turn_deg: float = 0.0


class Placing(NamedTuple):
    """Of so many `views`, how many were `on_route` and within `PLACED_M` of the truth, or `on_route` and further."""

    views: int
    right: int
    wrong: int


@dataclass(frozen=True)
class Run:
    """`steps` is an array of `STEP`. `placing` is None for a model that gave no place."""

    steps: np.ndarray
    counts: Counts | None
    placing: Placing | None = None

    @property
    def resets(self) -> int:
        return int(self.steps["reset"].sum())

    @property
    def mean_error_m(self) -> float:
        return float(np.abs(self.steps["left_m"]).mean())


def standard_ride(
    memory: Memory,
    world: AnyWorld,
    track: Track,
    backend: str | None = None,
    seed: int = 0,
    conditions: Conditions = SECOND_RIDE,
) -> Run:
    """Ride the track in other light, with a tilted camera and more noise than when it was taught.

    An agent that strays more than `RESET_M` is put back on the track a step on, and not told.
    """
    rng = np.random.default_rng(seed)
    eye = _eye_for(memory, world, conditions, seed)
    pose = track.pose(0.0, START_OFFSET_M)
    eye.place(pose)
    furthest_m = 0.0
    along_m = 0.0
    belief = _Belief()
    seen = []
    steps = []
    with memory.follow(backend) as follower:
        while furthest_m < track.length_m - 2 * STEP_M:
            turn_deg = 0.0
            for reading in _readings(follower, eye, pose):
                belief = _Belief(reading.confidence, reading.place, reading.turn_deg)
                turn_deg = reading.turn_deg
                seen.append((reading, along_m))
            pose = _stepped(pose, turn_deg, rng)
            along_m, left_m = track.locate(pose[:2], furthest_m)
            # An agent that has turned round is off the route too, or the ride would never end.
            reset = abs(left_m) > RESET_M or along_m < furthest_m - RESET_M
            furthest_m = max(furthest_m, along_m)
            east_m, north_m, heading_rad = pose
            steps.append(Step(east_m, north_m, heading_rad, along_m, left_m, *belief, reset))
            pose = track.at_height(pose, along_m)
            if reset:
                furthest_m += STEP_M
                along_m = furthest_m
                pose = track.pose(furthest_m)
                eye.place(pose)
        return Run(np.array(steps, STEP), follower.counts(), _placing(seen))


def carried(
    memory: Memory,
    world: AnyWorld,
    track: Track,
    backend: str | None = None,
    seed: int = 0,
    conditions: Conditions = SECOND_RIDE,
    carries: int = CARRIES,
) -> np.ndarray:
    """Carry the agent, unawares, from one random place to the next; it is led on a little at each.

    Returns after how many views it was rightly placed and said so, or infinity after `CARRY_VIEWS`.
    """
    rng = np.random.default_rng(seed)
    eye = _eye_for(memory, world, conditions, seed)
    views_needed = np.full(carries, np.inf)
    with memory.follow(backend) as follower:
        for trial in range(carries):
            along_m, poses = _short_walk(track, rng)
            eye.place(poses[0])
            for view in range(1, CARRY_VIEWS + 1):
                readings = _readings(follower, eye, poses[view])
                if any(_is_placed(reading, along_m[view]) for reading in readings):
                    views_needed[trial] = min(views_needed[trial], view)
    return views_needed


def _eye_for(memory: Memory, world: AnyWorld, conditions: Conditions, seed: int) -> Eye:
    """Its seed is not the agent's, nor the 0 of the taught ride."""
    contents = memory.contents
    return open_eye(world, replace(conditions, seed=seed + 1), contents.view_settings.sensor, contents.camera)


def _readings(follower: Follower, eye: Eye, pose: np.ndarray) -> list[np.record]:
    """Of one step, to `pose`."""
    return [reading for data in eye.look(pose) for reading in follower.feed(data)]


def _stepped(pose: np.ndarray, turn_deg: float, rng: np.random.Generator) -> np.ndarray:
    east_m, north_m, heading_rad = pose[:3]
    heading_rad = heading_rad + GAIN * math.radians(turn_deg) + rng.normal(TURN_BIAS_RAD, TURN_NOISE_RAD)
    step_m = STEP_M * rng.uniform(1 - STEP_SPREAD, 1 + STEP_SPREAD)
    return np.array([east_m + step_m * math.cos(heading_rad), north_m + step_m * math.sin(heading_rad), heading_rad])


def _short_walk(track: Track, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Metres along the track, and poses, for a random start and `CARRY_VIEWS` steps from there."""
    steps_m = STEP_M * rng.uniform(1 - STEP_SPREAD, 1 + STEP_SPREAD, CARRY_VIEWS + 1)
    start_m = rng.uniform(0, max(track.length_m - steps_m.sum(), 0))
    along_m = start_m + np.cumsum(steps_m)
    poses = track.pose(along_m, left_m=rng.uniform(-START_OFFSET_M, START_OFFSET_M))
    poses[:, 2] += rng.normal(0, TURN_NOISE_RAD, len(poses))
    return along_m, poses


def _placing(seen: list[tuple[np.record, float]]) -> Placing | None:
    """From each reading, and how far along the track it was taken."""
    if all(reading.place < 0 for reading, _ in seen):
        return None
    on_route = sum(bool(reading.on_route) for reading, _ in seen)
    right = sum(bool(_is_placed(reading, true_m)) for reading, true_m in seen)
    return Placing(len(seen), right, on_route - right)


def _is_placed(reading: np.record, true_m: float) -> bool:
    return reading.on_route and abs(reading.place * STEP_M - true_m) <= PLACED_M
