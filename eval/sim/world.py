"""Trees, posts and buildings along a track, in stretches of different character."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from eval.sim.landscape import CHARACTERS, Landscape
from eval.sim.things import SOLID, WALL
from eval.sim.track import Track

STRETCH_M = (70, 220)
BEYOND_ENDS_M = 60.0
"""The world goes on past the track, so that there is something to see from its ends."""


class Stretch(NamedTuple):
    start_m: float
    character: str


@dataclass(frozen=True)
class World:
    """What stands on the ground: arrays of `SOLID` and of `WALL`. `seed` also picks their texture."""

    solids: np.ndarray
    walls: np.ndarray
    stretches: tuple[Stretch, ...]
    seed: int

    @classmethod
    def along(cls, track: Track, seed: int = 0, keep_clear_m: np.ndarray | None = None) -> World:
        """A random world that leaves the track, and any further points, free to ride on.

        Every character comes once before any comes again.
        """
        rng = np.random.default_rng(seed)
        landscape = Landscape(track, rng, keep_clear_m)
        stretches = []
        upcoming: list[str] = []
        start_m = -BEYOND_ENDS_M
        while start_m < track.length_m + BEYOND_ENDS_M:
            upcoming = upcoming or rng.permutation(list(CHARACTERS)).tolist()
            character = upcoming.pop(0)
            end_m = start_m + rng.uniform(*STRETCH_M)
            CHARACTERS[character](landscape, start_m, end_m)
            stretches.append(Stretch(start_m, character))
            start_m = end_m
        return cls(np.array(landscape.solids, SOLID), np.array(landscape.walls, WALL), tuple(stretches), seed)
