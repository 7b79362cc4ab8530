"""Trees, posts and buildings along a track, in stretches of different character."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from eval.sim.track import Track

SOLID = np.dtype([(name, "f4") for name in ("x", "y", "radius", "low", "high", "albedo", "grain", "round")])
"""An upright cylinder or, where `round` is 1, an ellipsoid. `grain` offsets its texture."""

WALL = np.dtype([(name, "f4") for name in ("x", "y", "dx", "dy", "high", "albedo", "grain", "window_m")])
"""An upright rectangle from (x, y) to (x + dx, y + dy), with a window every `window_m`."""

STRETCHES = ("wooded", "built-up", "open", "avenue", "terrace")
CLEARANCE_M = 3.5


@dataclass(frozen=True)
class World:
    """What stands on the ground. `stretches` lists (metres along the track, character)."""

    solids: np.ndarray
    walls: np.ndarray
    stretches: tuple[tuple[float, str], ...]
    seed: int

    @classmethod
    def along(cls, track: Track, seed: int = 0, keep_clear_m: np.ndarray | None = None) -> World:
        """A random world that leaves the track, and any further points, free to ride on.

        Avenues and terraces repeat one tree or one house, so that places there look alike.
        """
        builder = _Builder(track, seed, keep_clear_m)
        stretches: list[tuple[float, str]] = []
        start_m = -60.0
        while start_m < track.length_m + 60:
            for character in builder.rng.permutation(STRETCHES):
                length_m = builder.rng.uniform(70, 220)
                getattr(builder, character.replace("-", "_"))(start_m, start_m + length_m)
                stretches.append((start_m, str(character)))
                start_m += length_m
                if start_m >= track.length_m + 60:
                    break
        solids, walls = np.array(builder.solids, SOLID), np.array(builder.walls, WALL)
        return cls(solids, walls, tuple(stretches), seed)


class _Builder:
    def __init__(self, track: Track, seed: int, keep_clear_m: np.ndarray | None) -> None:
        self.track = track
        self.rng = np.random.default_rng(seed)
        ridden = [track.points_m] if keep_clear_m is None else [track.points_m, keep_clear_m]
        self.ridden = cKDTree(np.vstack(ridden))
        self.solids: list[tuple[float, ...]] = []
        self.walls: list[tuple[float, ...]] = []

    def wooded(self, start_m: float, end_m: float) -> None:
        self._scatter(start_m, end_m, per_m=0.7, reach_m=40, heights_m=(6, 18))
        self._scatter(start_m, end_m, per_m=0.15, reach_m=15, heights_m=(1.5, 3.5))

    def open(self, start_m: float, end_m: float) -> None:
        self._scatter(start_m, end_m, per_m=0.25, reach_m=110, heights_m=(5, 16))
        self._scatter(start_m, end_m, per_m=0.08, reach_m=30, heights_m=(1.2, 3))
        self._posts(start_m, end_m)

    def built_up(self, start_m: float, end_m: float) -> None:
        for side in (-1, 1):
            along_m = start_m
            while along_m < end_m:
                front_m, set_back_m, high_m = self.rng.uniform((7, 6, 4), (22, 16, 16))
                self._house(along_m + front_m / 2, side * set_back_m, front_m, high_m, self._style())
                along_m += front_m + self.rng.exponential(6)
        self._scatter(start_m, end_m, per_m=0.1, reach_m=50, heights_m=(4, 12))
        self._posts(start_m, end_m)

    def avenue(self, start_m: float, end_m: float) -> None:
        spacing_m, side_m, high_m = self.rng.uniform((8, 4.5, 8), (13, 7, 12))
        for along_m in np.arange(start_m, end_m, spacing_m):
            for side in (-1, 1):
                self._tree(along_m, side * side_m, high_m * self.rng.uniform(0.95, 1.05))
        self._scatter(start_m, end_m, per_m=0.15, reach_m=100, heights_m=(3, 14))

    def terrace(self, start_m: float, end_m: float) -> None:
        front_m, set_back_m, high_m = self.rng.uniform((8, 7, 6), (12, 11, 9))
        style = self._style()
        for along_m in np.arange(start_m, end_m, front_m + 3):
            for side in (-1, 1):
                self._house(along_m, side * set_back_m, front_m, high_m, style)
        self._scatter(start_m, end_m, per_m=0.06, reach_m=7, heights_m=(1.2, 5))

    def _beside(self, along_m: float, left_m: float) -> np.ndarray:
        """A pose beside the track, which is taken to run straight on past its ends."""
        on_track_m = min(max(along_m, 0.0), self.track.length_m)
        pose = self.track.pose(on_track_m, left_m)
        pose[:2] += (along_m - on_track_m) * np.array([np.cos(pose[2]), np.sin(pose[2])])
        return pose

    def _scatter(
        self, start_m: float, end_m: float, per_m: float, reach_m: float, heights_m: tuple[float, float]
    ) -> None:
        for _ in range(self.rng.poisson(per_m * (end_m - start_m))):
            along_m, left_m = self.rng.uniform((start_m, -reach_m), (end_m, reach_m))
            self._tree(along_m, left_m, self.rng.uniform(*heights_m))

    def _tree(self, along_m: float, left_m: float, high_m: float) -> None:
        x, y, _ = self._beside(along_m, left_m)
        room_m = self.ridden.query((x, y))[0]
        if room_m < CLEARANCE_M:
            return
        bush = high_m < 3.6
        if not bush:
            self.solids.append((x, y, high_m / 45, 0, high_m / 2, 0.12, self.rng.uniform(0, 99), 0))
        for _ in range(2):
            dx, dy, radius, top, albedo, grain = self.rng.uniform(
                (-0.1, -0.1, 0.16, 0.8, 0.08, 0), (0.1, 0.1, 0.28, 1, 0.3, 99)
            )
            radius_m = min(radius * high_m * (2 if bush else 1), room_m - 1)
            low_m = -0.3 * high_m if bush else 0.3 * high_m
            crown = (x + dx * high_m, y + dy * high_m, radius_m, low_m, top * high_m)
            self.solids.append((*crown, albedo, grain, 1))

    def _posts(self, start_m: float, end_m: float) -> None:
        for along_m in self.rng.uniform(start_m, end_m, int((end_m - start_m) / 35)):
            x, y, _ = self._beside(along_m, self.rng.choice([-1, 1]) * self.rng.uniform(4, 7))
            if self.ridden.query((x, y))[0] > CLEARANCE_M:
                self.solids.append((x, y, 0.1, 0, self.rng.uniform(2.5, 7), 0.15, 0, 0))

    def _style(self) -> tuple[float, ...]:
        return tuple(self.rng.uniform((0.2, 0, 2.2), (0.7, 99, 4.5)))

    def _house(self, along_m: float, left_m: float, front_m: float, high_m: float, style: tuple[float, ...]) -> None:
        x, y, heading = self._beside(along_m, left_m)
        forward = np.array([np.cos(heading), np.sin(heading)]) * front_m / 2
        back = np.array([-np.sin(heading), np.cos(heading)]) * np.sign(left_m) * 9
        corners = np.array([-forward, forward, forward + back, back - forward]) + np.array([x, y])
        sides = np.roll(corners, -1, axis=0) - corners
        outline = corners + np.linspace(0, 1, 12)[:, None, None] * sides
        if self.ridden.query(outline)[0].min() > CLEARANCE_M:
            self.walls += [(*c, *s, high_m, *style) for c, s in zip(corners, sides, strict=True)]
