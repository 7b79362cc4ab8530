"""Plants trees and builds houses beside a track.

A pair of numbers is a range that is drawn from uniformly. A seed gives the same world only while
the draws keep their order.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.spatial import cKDTree

from eval.sim.things import Solid, Wall
from eval.sim.track import Track

Range = tuple[float, float]

SIDES = (-1, 1)
"""Right and left of the track."""
CLEARANCE_M = 3.5
"""Nothing stands nearer to where the camera rides."""
GRAIN_M = (0, 99)

TALLEST_BUSH_M = 3.6
BUSH_WIDENING = 2
TRUNK_HEIGHT_PER_RADIUS = 45
TRUNK_ALBEDO = 0.12
CROWNS_PER_TREE = 2
CROWN_ALBEDO = (0.08, 0.3)
CROWN_CLEARANCE_M = 1
# As shares of the tree's height.
CROWN_SHIFT = (-0.1, 0.1)
CROWN_RADIUS = (0.16, 0.28)
CROWN_TOP = (0.8, 1)
CROWN_BOTTOM = 0.3
BUSH_BOTTOM = -0.3

POST_EVERY_M = 35
POST_ASIDE_M = (4, 7)
POST_HEIGHT_M = (2.5, 7)
POST_RADIUS_M = 0.1
POST_ALBEDO = 0.15

HOUSE_DEPTH_M = 9
HOUSE_ALBEDO = (0.2, 0.7)
WINDOW_EVERY_M = (2.2, 4.5)
MEAN_HOUSE_GAP_M = 6
TERRACE_GAP_M = 3
CHECKS_PER_WALL = 12
"""So many points of each wall are held against `CLEARANCE_M`."""

AVENUE_SPACING_M = (8, 13)
AVENUE_ASIDE_M = (4.5, 7)
AVENUE_HEIGHT_M = (8, 12)
AVENUE_GROWTH = (0.95, 1.05)
"""Each tree's height, as a multiple of its avenue's."""


class House(NamedTuple):
    front_m: float
    set_back_m: float
    high_m: float
    albedo: float
    grain_m: float
    window_m: float


class Landscape:
    """Gathers `solids` and `walls`. Each public method fills the stretch between two places along the track."""

    def __init__(self, track: Track, rng: np.random.Generator, keep_clear_m: np.ndarray | None = None) -> None:
        self.solids: list[Solid] = []
        self.walls: list[Wall] = []
        self._track = track
        self._rng = rng
        ridden_m = track.points_m if keep_clear_m is None else np.vstack([track.points_m, keep_clear_m])
        self._ridden = cKDTree(ridden_m)

    def wooded(self, start_m: float, end_m: float) -> None:
        self._scatter_trees(start_m, end_m, per_m=0.7, reach_m=40, high_m=(6, 18))
        self._scatter_trees(start_m, end_m, per_m=0.15, reach_m=15, high_m=(1.5, 3.5))

    def open(self, start_m: float, end_m: float) -> None:
        self._scatter_trees(start_m, end_m, per_m=0.25, reach_m=110, high_m=(5, 16))
        self._scatter_trees(start_m, end_m, per_m=0.08, reach_m=30, high_m=(1.2, 3))
        self._scatter_posts(start_m, end_m)

    def built_up(self, start_m: float, end_m: float) -> None:
        for side in SIDES:
            along_m = start_m
            while along_m < end_m:
                house = self._random_house(front_m=(7, 22), set_back_m=(6, 16), high_m=(4, 16))
                self._build(house, along_m + house.front_m / 2, side)
                along_m += house.front_m + self._rng.exponential(MEAN_HOUSE_GAP_M)
        self._scatter_trees(start_m, end_m, per_m=0.1, reach_m=50, high_m=(4, 12))
        self._scatter_posts(start_m, end_m)

    def avenue(self, start_m: float, end_m: float) -> None:
        """Much the same tree over and over, so that places look alike."""
        spacing_m = self._rng.uniform(*AVENUE_SPACING_M)
        aside_m = self._rng.uniform(*AVENUE_ASIDE_M)
        high_m = self._rng.uniform(*AVENUE_HEIGHT_M)
        for along_m in np.arange(start_m, end_m, spacing_m):
            for side in SIDES:
                self._plant(along_m, side * aside_m, high_m * self._rng.uniform(*AVENUE_GROWTH))
        self._scatter_trees(start_m, end_m, per_m=0.15, reach_m=100, high_m=(3, 14))

    def terrace(self, start_m: float, end_m: float) -> None:
        """The same house over and over, so that places look alike."""
        house = self._random_house(front_m=(8, 12), set_back_m=(7, 11), high_m=(6, 9))
        for along_m in np.arange(start_m, end_m, house.front_m + TERRACE_GAP_M):
            for side in SIDES:
                self._build(house, along_m, side)
        self._scatter_trees(start_m, end_m, per_m=0.06, reach_m=7, high_m=(1.2, 5))

    def _scatter_trees(self, start_m: float, end_m: float, per_m: float, reach_m: float, high_m: Range) -> None:
        for _ in range(self._rng.poisson(per_m * (end_m - start_m))):
            along_m = self._rng.uniform(start_m, end_m)
            left_m = self._rng.uniform(-reach_m, reach_m)
            self._plant(along_m, left_m, self._rng.uniform(*high_m))

    def _plant(self, along_m: float, left_m: float, high_m: float) -> None:
        """A tree, if there is room. A low one is a bush: wider, with no trunk, and sunk into the ground."""
        rng = self._rng
        east_m, north_m, _ = self._beside(along_m, left_m)
        room_m = self._room_m((east_m, north_m))
        if room_m < CLEARANCE_M:
            return
        is_bush = high_m < TALLEST_BUSH_M
        if not is_bush:
            radius_m = high_m / TRUNK_HEIGHT_PER_RADIUS
            self.solids.append(Solid(east_m, north_m, radius_m, 0, high_m / 2, TRUNK_ALBEDO, rng.uniform(*GRAIN_M)))
        widening = BUSH_WIDENING if is_bush else 1
        bottom = BUSH_BOTTOM if is_bush else CROWN_BOTTOM
        for _ in range(CROWNS_PER_TREE):
            crown = Solid(
                east_m=east_m + rng.uniform(*CROWN_SHIFT) * high_m,
                north_m=north_m + rng.uniform(*CROWN_SHIFT) * high_m,
                radius_m=min(rng.uniform(*CROWN_RADIUS) * high_m * widening, room_m - CROWN_CLEARANCE_M),
                low_m=bottom * high_m,
                high_m=rng.uniform(*CROWN_TOP) * high_m,
                albedo=rng.uniform(*CROWN_ALBEDO),
                grain_m=rng.uniform(*GRAIN_M),
                roundness=1,
            )
            self.solids.append(crown)

    def _scatter_posts(self, start_m: float, end_m: float) -> None:
        count = int((end_m - start_m) / POST_EVERY_M)
        for along_m in self._rng.uniform(start_m, end_m, count):
            left_m = self._rng.choice(SIDES) * self._rng.uniform(*POST_ASIDE_M)
            east_m, north_m, _ = self._beside(along_m, left_m)
            if self._room_m((east_m, north_m)) > CLEARANCE_M:
                high_m = self._rng.uniform(*POST_HEIGHT_M)
                self.solids.append(Solid(east_m, north_m, POST_RADIUS_M, 0, high_m, POST_ALBEDO))

    def _random_house(self, front_m: Range, set_back_m: Range, high_m: Range) -> House:
        return House(
            front_m=self._rng.uniform(*front_m),
            set_back_m=self._rng.uniform(*set_back_m),
            high_m=self._rng.uniform(*high_m),
            albedo=self._rng.uniform(*HOUSE_ALBEDO),
            grain_m=self._rng.uniform(*GRAIN_M),
            window_m=self._rng.uniform(*WINDOW_EVERY_M),
        )

    def _build(self, house: House, along_m: float, side: int) -> None:
        """Four walls, if there is room, with the middle of the front at `along_m`."""
        east_m, north_m, heading = self._beside(along_m, side * house.set_back_m)
        half_front = np.array([np.cos(heading), np.sin(heading)]) * house.front_m / 2
        depth = np.array([-np.sin(heading), np.cos(heading)]) * side * HOUSE_DEPTH_M
        corners = np.array([-half_front, half_front, half_front + depth, depth - half_front])
        corners += (east_m, north_m)
        runs = np.roll(corners, -1, axis=0) - corners
        outline = corners + np.linspace(0, 1, CHECKS_PER_WALL)[:, None, None] * runs
        if self._room_m(outline) > CLEARANCE_M:
            for (x, y), (dx, dy) in zip(corners, runs, strict=True):
                self.walls.append(Wall(x, y, dx, dy, house.high_m, house.albedo, house.grain_m, house.window_m))

    def _beside(self, along_m: float, left_m: float) -> np.ndarray:
        """A pose beside the track, which is taken to run straight on past its ends."""
        on_track_m = min(max(along_m, 0.0), self._track.length_m)
        pose = self._track.pose(on_track_m, left_m)
        heading = pose[2]
        pose[:2] += (along_m - on_track_m) * np.array([np.cos(heading), np.sin(heading)])
        return pose

    def _room_m(self, points_m: np.ndarray | tuple[float, float]) -> float:
        """How near any of the points comes to where the camera rides."""
        distances_m, _ = self._ridden.query(points_m)
        return np.asarray(distances_m).min()


CHARACTERS: dict[str, Callable[[Landscape, float, float], None]] = {
    "wooded": Landscape.wooded,
    "built-up": Landscape.built_up,
    "open": Landscape.open,
    "avenue": Landscape.avenue,
    "terrace": Landscape.terrace,
}
