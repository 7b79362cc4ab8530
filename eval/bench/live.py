"""Times a live step, and the recall of a whole route, as the route grows.

It uses only the public API of the first release, so that releases can be compared.
"""

from __future__ import annotations

import math
import time
from collections.abc import Mapping
from pathlib import Path

import numpy as np

import kenyon
from eval.bench.inputs import FRAMES_PER_KM
from eval.bench.scenery import add_noise, panoramas
from eval.reports.tables import Row
from lava_models.runtime.lava_import import lava_installed

ROUTES_KM = (3, 30, 100)
STEPS = 1000
LOST_STEPS = 200
MIN_FRAMES = 10

PLACED_VIEWS = 8
"""A reading counts as placed within this many views, which is 4 m."""

RECALL_LIMITS_S = {"direct": 60.0, "lava": 3.0}
"""Recall takes as many views as live steps fit in this time: on `direct`, all 100 km if a step takes 0.3 ms."""

DESCRIPTION = (
    "A `follow` step with its scan, on a second ride with noise that starts in the middle of the route. 'placed' is "
    "the share of that ride that is on the route and within 4 m. The robot is then carried to untaught scenery, for "
    "'lost ms'. Recall rides the whole route again, unless that would take too long: see 'recalled km'. The "
    "scenery never repeats: each panorama is a fade between random ones, which are drawn anew every few metres."
)


def live(folder: Path, scale: float) -> list[Row]:
    limits_s = {name: limit_s for name, limit_s in RECALL_LIMITS_S.items() if name != "lava" or lava_installed()}
    measure_route(0, limits_s, folder)  # Loads the kernels.
    return [row for km in ROUTES_KM for row in measure_route(km * scale, limits_s, folder)]


def measure_route(km: float, recall_limits_s: Mapping[str, float], folder: Path) -> list[Row]:
    """A row for each back end in `recall_limits_s`."""
    count = max(round(FRAMES_PER_KM * km), MIN_FRAMES)
    route = panoramas(0, count)
    untaught = panoramas(2 * count, min(LOST_STEPS, count))
    memory, keeping = _learn_and_reload(route, folder / "route.kenyon")
    add_noise(route)
    add_noise(untaught)
    rows = []
    for backend, limit_s in recall_limits_s.items():
        following = _follow(memory, backend, route, untaught)
        recalling = _recall(memory, backend, route[: math.ceil(1000 * limit_s / following["median ms"])])
        rows.append({"case": f"{km:g} km on {backend}"} | following | recalling | keeping)
    return rows


def _learn_and_reload(route: np.ndarray, path: Path) -> tuple[kenyon.Memory, Row]:
    began = time.perf_counter()
    memory = kenyon.learn(route, "panorama", backend="direct")
    learned = time.perf_counter()
    memory.save(path)
    saved = time.perf_counter()
    memory = kenyon.load(path)
    loaded = time.perf_counter()
    return memory, {
        "learning (s)": learned - began,
        "saving (s)": saved - learned,
        "loading (s)": loaded - saved,
        "kB": path.stat().st_size / 1000,
    }


def _follow(memory: kenyon.Memory, backend: str, route: np.ndarray, untaught: np.ndarray) -> Row:
    """The first step waits for the back end to start, so it counts as part of the opening."""
    first = len(route) // 2
    taught = route[first : first + STEPS]
    ended = []
    readings = []
    began = time.perf_counter()
    with memory.follow(backend) as follower:
        for frame in (*taught, *untaught):
            readings += follower.feed(frame)
            ended.append(time.perf_counter())
    steps_ms, lost_steps_ms = np.split(1000 * np.diff(ended), [len(taught) - 1])
    table: np.ndarray = np.array(readings)
    return {
        "median ms": np.median(steps_ms),
        "99th percentile ms": np.quantile(steps_ms, 0.99),
        "placed": _placed(table[: len(taught)], first),
        "lost ms": np.median(lost_steps_ms),
        "on route while lost": table["on_route"][len(taught) :].mean(),
        "opening (s)": ended[0] - began,
    }


def _recall(memory: kenyon.Memory, backend: str, ride: np.ndarray) -> Row:
    began = time.perf_counter()
    readings = memory.recall(ride, backend)
    return {
        "recall ms per view": 1000 * (time.perf_counter() - began) / len(ride),
        "recalled km": len(ride) / FRAMES_PER_KM,
        "placed in recall": _placed(readings, 0),
    }


def _placed(readings: np.ndarray, first: int) -> float:
    """The share that is on the route and in the right place, of a ride that began at the taught view `first`."""
    errors = readings["place"] - (first + np.arange(len(readings)))
    return np.mean(readings["on_route"] & (np.abs(errors) <= PLACED_VIEWS))
