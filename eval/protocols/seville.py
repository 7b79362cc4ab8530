"""Ardin's route protocol, on the real routes of 15 desert ants."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from encoders.optics.views import FrameCutter
from eval.candidates import Candidate, choose_candidates
from eval.datasets.recorded_run import AgainstTheAuthors, against_the_authors, views_along
from eval.options.protocols import SevilleOptions
from eval.parallel import Progress, in_parallel
from eval.sim.seville import CAMERA, Habitat, load
from lava_models.base.errors import SettingError

MODELS = ("longrange", "ardin", "ardin-lif", "infomax", "perfect", "matcher", "matcher-1bit")
SEEDS = 2
ANTS = 15
STEP_M = 0.1
ERROR_M = 0.2
HEADING_STEP_DEG = 2
SCAN_DEG = 60
CHANCE_SD_DEG = 30.0
STALLED_STEPS = 30

Steering = Callable[[np.ndarray, float], float]
"""From a position in metres and a heading in degrees, to a turn to the left in degrees."""


class Recipe(NamedTuple):
    """How a model is run."""

    settings: dict[str, Any]
    scan_step_deg: int


ARDINS_IMAGE = {"width": 36, "height": 10, "preprocessing": "ardin", "norm": 1.0}
USUAL_RECIPE = Recipe({}, scan_step_deg=2)
AS_ARDIN_RAN_THEM = {
    "infomax": Recipe(ARDINS_IMAGE | {"learning_rate": 1.1 * 360}, scan_step_deg=1),
    "perfect": Recipe(ARDINS_IMAGE, scan_step_deg=1),
}
"""The paper compares its network with these two models."""


@dataclass(frozen=True)
class Route:
    """The taught points of one ant, counted from 1."""

    ant: int
    points_m: np.ndarray

    @property
    def headings_deg(self) -> np.ndarray:
        """From each point to the next."""
        east, north = np.diff(self.points_m, axis=0).T
        return np.degrees(np.arctan2(north, east))


@dataclass(frozen=True)
class Walk:
    """`path_m` has a row of NaN at each error. `memory_kb` is known only for Kenyon's models."""

    model: str
    ant: int
    seed: int
    path_m: np.ndarray
    memory_kb: float | None = None

    @property
    def errors(self) -> int:
        return int(np.isnan(self.path_m[:, 0]).sum())


@dataclass(frozen=True)
class SevilleResults:
    routes: list[Route]
    walks: list[Walk]
    against_the_authors: AgainstTheAuthors | None
    seeds: list[int]


def run(options: SevilleOptions, progress: Progress) -> SevilleResults:
    candidates = choose_candidates(options, MODELS, options.backend)
    data = options.data_folder()
    if data is None or not (data / "seville").is_dir():
        raise SettingError(
            "this protocol needs --data DIR with seville/ in it; docs/evaluation.md says where to get it."
        )
    folder = data / "seville"
    habitat = Habitat(folder)
    recorded_cm = load(folder / "AntRoutes.mat")
    ants = range(1, ANTS + 1)[: options.routes]
    routes = [Route(ant, taught_points(recorded_cm[f"Ant{ant}_Route1"][:, :2] / 100)) for ant in ants]
    seeds = options.seed_list(SEEDS)
    tasks = [
        partial(_walk_by_sight, one, habitat, route, seed) for one, route, seed in product(candidates, routes, seeds)
    ]
    tasks += [partial(_walk_at_random, route, seed) for route, seed in product(routes, seeds)]
    walks = in_parallel(tasks, progress)
    return SevilleResults(routes, walks, against_the_authors(folder, habitat), seeds)


def taught_points(path_m: np.ndarray) -> np.ndarray:
    """As the authors do: steps of exactly 10 cm along the ant's path, at headings rounded to 2 degrees."""
    points_m = [path_m[0]]
    for passed_m in path_m:
        while np.hypot(*(passed_m - points_m[-1])) > STEP_M:
            east, north = passed_m - points_m[-1]
            heading_deg = HEADING_STEP_DEG * round(np.degrees(np.arctan2(north, east)) / HEADING_STEP_DEG)
            points_m.append(_stepped(points_m[-1], heading_deg))
    return np.array(points_m)


def walk(route: Route, steer: Steering) -> np.ndarray:
    """The path to the route's end, with a row of NaN at each error.

    An agent that strays is put on the taught point after the furthest that it had reached. So is
    one that stays near the route without getting on, and that is an error too.
    """
    points_m = route.points_m
    headings_deg = route.headings_deg
    position_m = points_m[0]
    heading_deg = headings_deg[0]
    path_m = [position_m]
    reached = 0
    stalled = 0
    while np.hypot(*(position_m - points_m[-1])) > ERROR_M:
        heading_deg += steer(position_m, heading_deg)
        position_m = _stepped(position_m, heading_deg)
        path_m.append(position_m)
        apart_m = np.hypot(*(points_m - position_m).T)
        nearest = int(apart_m.argmin())
        stalled = 0 if nearest > reached else stalled + 1
        reached = max(reached, nearest)
        if apart_m[nearest] > ERROR_M or stalled > STALLED_STEPS:
            reached = min(reached + 1, len(points_m) - 1)
            position_m = points_m[reached]
            heading_deg = headings_deg[min(reached, len(headings_deg) - 1)]
            stalled = 0
            path_m += [np.full(2, np.nan), position_m]
    return np.array(path_m)


def _stepped(position_m: np.ndarray, heading_deg: float) -> np.ndarray:
    heading_rad = np.radians(heading_deg)
    return position_m + STEP_M * np.array([np.cos(heading_rad), np.sin(heading_rad)])


def _walk_by_sight(candidate: Candidate, habitat: Habitat, route: Route, seed: int) -> Walk:
    """Towards the most familiar heading of a scan; among equals, one at random."""
    recipe = AS_ARDIN_RAN_THEM.get(candidate.model.name, USUAL_RECIPE) if candidate.model else USUAL_RECIPE
    turns_deg = np.arange(-SCAN_DEG, SCAN_DEG + 1, recipe.scan_step_deg)
    rng = np.random.default_rng((seed, route.ant))
    taught = views_along(habitat, route.points_m, route.headings_deg)
    subject = candidate.subject(taught, CAMERA, ANTS * seed + route.ant, **recipe.settings)
    cutter = FrameCutter(subject.camera, subject.view_settings, "the habitat")

    def as_views(frames: np.ndarray) -> np.ndarray:
        return np.concatenate([cutter.feed(frame).grids for frame in frames])

    subject.teach(as_views(taught))
    memory_kb = subject.memory.size_in_bytes() / 1000 if candidate.model else None
    with subject.scorer() as score:

        def steer(position_m: np.ndarray, heading_deg: float) -> float:
            scores = score(as_views(habitat.views(position_m, heading_deg, turns_deg))).max(axis=1)
            return rng.choice(turns_deg[scores == scores.max()])

        return Walk(candidate.name, route.ant, seed, walk(route, steer), memory_kb)


def _walk_at_random(route: Route, seed: int) -> Walk:
    rng = np.random.default_rng((seed, route.ant))
    path_m = walk(route, lambda position_m, heading_deg: CHANCE_SD_DEG * rng.standard_normal())
    return Walk("random", route.ant, seed, path_m)
