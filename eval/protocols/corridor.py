"""Corridor following with learned optic flow: the figures of Yu et al., and ours beside them."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from encoders.flow.estimators import Bilinear, Normalised
from encoders.flow.fixed_point import FixedPointFlow
from eval.metrics import correlation
from eval.options.protocols import CorridorOptions
from eval.parallel import Progress
from eval.sim.corridor import (
    DT_S,
    DURATION_S,
    RAYS,
    SPEED_M_S,
    Controller,
    Corridor,
    moved,
    photo_texture,
    random_texture,
)
from eval.sim.corridor_control import centring_controller, fixed_point, heading_controller, snapshot_controller
from hw_configs.energy import dynamic_energy
from hw_configs.profile import load_profile

STARTS_DEG = (-15, -10, -5, 5, 10, 15)
START_M = 0.2
FAR_DEG = 30
ASIDE_M = 0.02
CRASHED_DEG = 90.0
LAST_SECOND = slice(-round(1 / DT_S), None)
CAMERA_CHECK_STEPS = 50
SERVO_TEST_SAMPLES = 2000
VELOCITIES = ("rotation", "forward", "sideways")


class Flight(NamedTuple):
    """A value for each step. A flight ends early if it hits a wall."""

    x_m: np.ndarray
    y_m: np.ndarray
    heading_rad: np.ndarray
    estimate_rad: np.ndarray

    @property
    def steps(self) -> int:
        return len(self.x_m)

    @property
    def crashed(self) -> bool:
        return self.steps < round(DURATION_S / DT_S)

    @property
    def settled_deg(self) -> float:
        """The mean absolute heading over the last second."""
        return CRASHED_DEG if self.crashed else math.degrees(np.abs(self.heading_rad[LAST_SECOND]).mean())

    def furthest_from_deg(self, other: Flight) -> float:
        """The largest difference in heading, while both fly."""
        both = min(self.steps, other.steps)
        return math.degrees(np.abs(self.heading_rad[:both] - other.heading_rad[:both]).max())


class Cost(NamedTuple):
    """Of one step of an estimator, at one synaptic operation for each multiplication."""

    multiplications: int
    energy_j: float


@dataclass(frozen=True)
class CameraCheck:
    """The two sides of Eq. 3, as (steps, rays)."""

    rendered: np.ndarray
    predicted: np.ndarray

    @property
    def correlation(self) -> float:
        return correlation(self.rendered.ravel(), self.predicted.ravel())


@dataclass(frozen=True)
class Servoing:
    """`error_left` is (steps, 3): of x, y and heading, the share of the first error that remains."""

    velocity_correlation: dict[str, float]
    error_left: np.ndarray


@dataclass(frozen=True)
class CorridorResults:
    """`flights` are by controller, from `STARTS_DEG`. `far` and `aside` are ours, from harder starts."""

    hebbian: Bilinear
    by_descent: Bilinear
    learning_s: float
    flights: dict[str, list[Flight]]
    far: list[Flight]
    aside: list[Flight]
    fixed_point_ran_as: str
    full_matrix: Cost
    banded: Cost
    camera_check: CameraCheck
    servoing: Servoing
    seed: int

    @property
    def settled_offset_m(self) -> float:
        return max(float(np.abs(flight.y_m[LAST_SECOND]).max()) for flight in self.aside)

    @property
    def walls_touched(self) -> int:
        """By our controllers, on unseen walls."""
        ours = (*self.flights["normalised_unseen"], *self.flights["fixed_point_unseen"], *self.far, *self.aside)
        return sum(flight.crashed for flight in ours)

    @property
    def fixed_against_float_deg(self) -> float:
        twins = zip(self.flights["normalised_unseen"], self.flights["fixed_point_unseen"], strict=True)
        return max(in_floats.furthest_from_deg(in_integers) for in_floats, in_integers in twins)


def run(options: CorridorOptions, progress: Progress) -> CorridorResults:
    chip_costs = load_profile(options.profile).costs
    unseen = _unseen_corridors(options)
    seen = Corridor(random_texture(options.seed))

    Bilinear.by_descent(seen.babble(0, 2), np.ones(2))  # Loads the kernels before anything is timed.
    began_s = time.perf_counter()
    babble = seen.babble(options.seed)
    hebbian = Bilinear.hebbian(babble, babble.heading_rad)
    by_descent = Bilinear.by_descent(babble, babble.heading_rad)
    normalised = Normalised.learn(babble)
    learning_s = time.perf_counter() - began_s

    def ours() -> Controller:
        return centring_controller(normalised.estimate)

    def cost(multiplications: int) -> Cost:
        return Cost(multiplications, dynamic_energy(chip_costs, synaptic_ops=multiplications).mid)

    turned = [_start(heading_deg=heading_deg) for heading_deg in STARTS_DEG]
    flights = {
        "paper": _fly([seen], lambda: heading_controller(hebbian), turned),
        "paper_by_descent": _fly([seen], lambda: heading_controller(by_descent), turned),
        "paper_unseen": _fly(unseen, lambda: heading_controller(hebbian), turned),
        "normalised": _fly([seen], ours, turned),
        "normalised_unseen": _fly(unseen, ours, turned),
    }
    with fixed_point(normalised) as (estimate, ran_as):
        flights["fixed_point_unseen"] = _fly(unseen, lambda: centring_controller(estimate), turned)
    return CorridorResults(
        hebbian=hebbian,
        by_descent=by_descent,
        learning_s=learning_s,
        flights=flights,
        far=_fly(unseen, ours, [_start(heading_deg=-FAR_DEG), _start(heading_deg=FAR_DEG)]),
        aside=_fly(unseen, ours, [_start(left_m=-ASIDE_M), _start(left_m=ASIDE_M)]),
        fixed_point_ran_as=ran_as,
        full_matrix=cost(RAYS * RAYS + RAYS),
        banded=cost(FixedPointFlow.multiplications(RAYS)),
        camera_check=_camera_check(seen),
        servoing=_servoing(seen, options.seed),
        seed=options.seed,
    )


def settled_deg(flights: Sequence[Flight]) -> float:
    """Of the worst flight."""
    return max(flight.settled_deg for flight in flights)


def _unseen_corridors(options: CorridorOptions) -> list[Corridor]:
    """Training is always on a synthetic line, so that any photograph is unseen."""
    photos = [options.test_texture] if options.test_texture else options.data_files("photos/*.hdr")
    textures = [photo_texture(photo) for photo in photos] or [random_texture(options.seed + 1)]
    return [Corridor(texture) for texture in textures]


def _start(left_m: float = 0.0, heading_deg: float = 0.0) -> np.ndarray:
    return np.array([START_M, left_m, math.radians(heading_deg)])


def _fly(corridors: list[Corridor], new_controller: Callable[[], Controller], starts: list[np.ndarray]) -> list[Flight]:
    return [Flight(*corridor.fly(start, new_controller()).T) for corridor in corridors for start in starts]


def _camera_check(corridor: Corridor) -> CameraCheck:
    """As the paper's Figure 3, but from the middle: its y = 0.05 m is on the wall."""
    pose = np.array([0.25, 0, math.radians(5)])
    velocity = np.array([math.radians(100), SPEED_M_S, 0.05])
    sides = []
    for _ in range(CAMERA_CHECK_STEPS):
        sides.append(corridor.equation_3(pose, velocity))
        pose = moved(pose, velocity, DT_S)
    rendered, predicted = np.moveaxis(np.array(sides), 1, 0)
    return CameraCheck(rendered, predicted)


def _servoing(corridor: Corridor, seed: int) -> Servoing:
    """Section III-B: a matrix for each part of the velocity, and with those a return to a snapshot."""
    babble = corridor.babble(seed, cruising=False)
    test = corridor.babble(seed + 1, SERVO_TEST_SAMPLES, cruising=False)
    estimators = [Bilinear.hebbian(babble, target) for target in babble.velocity.T]
    velocity_correlation = {
        name: correlation(estimator.estimate(test.before, test.after), truth)
        for name, estimator, truth in zip(VELOCITIES, estimators, test.velocity.T, strict=True)
    }
    goal = np.array([0.5, 0, 0])
    offset = np.array([0.004, 0.003, math.radians(4)])
    poses = corridor.fly(goal + offset, snapshot_controller(estimators, corridor.views(goal)), np.zeros(3))[:, :3]
    return Servoing(velocity_correlation, (poses - goal) / offset)
