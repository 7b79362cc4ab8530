"""Inputs of any length for timing: a short simulated ride, varied and repeated."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from functools import cache

import numpy as np

from encoders.events.array import join
from encoders.recording import Recording
from eval.sim.recording import EPOCH_US
from eval.sim.scenes import Scene
from eval.sim.track import Track

SPEED_UP = 10
"""The events are played this much faster, which gives about the million a second of a real DAVIS."""


@cache
def _ride(sensor: str) -> np.ndarray:
    if sensor == "events":
        return join(list(Scene.along(Track.winding(100), 2).ride().events()))
    return np.array([frame.image for frame in Scene.along(Track.winding(1000), 2).ride(sensor="frames").frames()])


def frames(count: int) -> np.ndarray:
    """180 x 24 panoramas, 0.5 m apart. Each further kilometre is the first one, turned."""
    ride = _ride("frames")
    return np.concatenate([np.roll(ride, 37 * lap, axis=2) for lap in range(-(-count // len(ride)))])[:count]


class LongRide(Recording):
    """Events through the mirror of `navdataset`."""

    sensor, size = "events", (240, 180)

    def __init__(self, count: int) -> None:
        super().__init__("ride")
        self._count = count

    def events(self) -> Iterator[np.ndarray]:
        ride = _ride("events")
        times = (ride["t"] - EPOCH_US) // SPEED_UP
        for lap, first in enumerate(range(0, self._count, len(ride))):
            chunk = join([ride[: self._count - first]])
            chunk["t"] = EPOCH_US + times[: len(chunk)] + lap * (times[-1] + 1)
            yield chunk


def best_time(work: Callable[[], object], repeats: int = 3) -> float:
    """The shortest of some runs, in seconds; so the first, which loads kernels, does not count."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)
