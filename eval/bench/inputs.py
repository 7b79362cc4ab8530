"""Inputs of any length for timing: a short simulated ride, varied and repeated."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator
from functools import cache

import numpy as np

from encoders.events.array import join
from encoders.recording import Recording
from eval.sim.recording import EPOCH_US
from eval.sim.scenes import Scene
from eval.sim.track import Track

WORLD_SEED = 2
EVENT_LAP_M = 100
FRAME_LAP_M = 1000
FRAMES_PER_KM = 2000
TURN_PER_LAP_COLUMNS = 37
"""It shares no factor with a frame's 180 columns, so 180 laps all differ."""
EVENT_SIZE = (240, 180)
SPEED_UP = 10
"""The events are played this much faster, which gives about the million a second of a real DAVIS."""


def frames(count: int) -> np.ndarray:
    """180 x 24 panoramas, 0.5 m apart. Each further kilometre is the first one, turned."""
    first_lap = _lap_of_frames()
    laps = range(math.ceil(count / len(first_lap)))
    return np.concatenate([np.roll(first_lap, TURN_PER_LAP_COLUMNS * lap, axis=2) for lap in laps])[:count]


class LongRide(Recording):
    """`count` events through the mirror of `navdataset`."""

    sensor = "events"
    size = EVENT_SIZE

    def __init__(self, count: int) -> None:
        super().__init__("ride")
        self._count = count

    def events(self) -> Iterator[np.ndarray]:
        first_lap = _lap_of_events()
        into_lap_us = (first_lap["t"] - EPOCH_US) // SPEED_UP
        lap_us = into_lap_us[-1] + 1
        for lap, given in enumerate(range(0, self._count, len(first_lap))):
            chunk = join([first_lap[: self._count - given]])  # A copy.
            chunk["t"] = EPOCH_US + into_lap_us[: len(chunk)] + lap * lap_us
            yield chunk


def best_time(work: Callable[[], object], repeats: int = 3) -> float:
    """The shortest of some runs, in seconds; so the first, which loads kernels, does not count."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


@cache
def _lap_of_events() -> np.ndarray:
    ride = Scene.along(Track.winding(EVENT_LAP_M), WORLD_SEED).ride()
    return join(list(ride.events()))


@cache
def _lap_of_frames() -> np.ndarray:
    ride = Scene.along(Track.winding(FRAME_LAP_M), WORLD_SEED).ride(sensor="frames")
    return np.array([frame.image for frame in ride.frames()])
