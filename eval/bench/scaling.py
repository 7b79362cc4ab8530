"""Times each reader, model and command at a usual size and at ten times that, each in a process of its own."""

from __future__ import annotations

import importlib.util
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import kenyon
from eval.bench import formats, inputs
from kenyon.models import MODELS
from lava_models.base.errors import ProcessError
from lava_models.runtime.lava_import import lava_installed

Row = dict[str, Any]
Arguments = Sequence[str | Path | int | float]

# A child's peak memory starts at its parent's, so a small process stands in between.
_LAUNCHER = """
import resource, subprocess, sys, time
began = time.perf_counter()
status = subprocess.call([sys.executable, *sys.argv[1:]])
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
print("", time.perf_counter() - began, peak)
sys.exit(status)
"""


def run_process(arguments: Arguments) -> tuple[float, float, list[str]]:
    """Python with these arguments: its seconds, its peak MB, and the words that it printed."""
    done = subprocess.run(
        [sys.executable, "-c", _LAUNCHER, *map(str, arguments)], capture_output=True, text=True, check=False
    )
    if done.returncode:
        raise ProcessError(f"{' '.join(map(str, arguments))} failed: {done.stderr.strip().rpartition(chr(10))[2]}")
    *printed, seconds, peak = done.stdout.split()
    return float(seconds), float(peak), printed


def _at_two_sizes(label: Row, size: float, unit: str, measure: Callable[[int], tuple[float, float]]) -> Row:
    count = max(round(size), 2)
    (small_s, small_mb), (large_s, large_mb) = measure(count), measure(10 * count)
    sizes = {"size": f"{count:,} {unit}", "s": small_s, "MB": small_mb, "10x s": large_s, "10x MB": large_mb}
    return label | sizes | {"growth": large_s / small_s, "per second at 10x": 10 * count / large_s}


def _api(*arguments: str | Path | int) -> tuple[list[float], float]:
    _, peak, printed = run_process(["-m", "eval.bench.case", *arguments])
    return list(map(float, printed)), peak


def live(folder: Path, scale: float) -> list[Row]:
    rows = []
    for km in (3 * scale, 30 * scale):
        frames = inputs.frames(max(round(2000 * km), 10))
        began = time.perf_counter()
        memory = kenyon.learn(frames, "panorama", backend="direct")
        facts = {"learning (s)": time.perf_counter() - began, "kB": memory.size_in_bytes() / 1000}
        for backend in ("direct", "lava")[: 1 + lava_installed()]:
            stamps = []
            with memory.follow(backend) as follower:
                for frame in frames[:500]:
                    follower.feed(frame)
                    stamps.append(time.perf_counter())
            median, late = 1000 * np.quantile(np.diff(stamps), (0.5, 0.99))
            rows.append({"case": f"{km:g} km on {backend}", "median ms": median, "99th percentile ms": late} | facts)
    return rows


def readers(folder: Path, scale: float) -> list[Row]:
    rows = []
    for name, (suffix, write) in formats.WRITERS.items():
        if suffix in (".aedat4", ".raw") and importlib.util.find_spec("faery") is None:
            continue

        def measure(
            count: int, path: Path = folder / f"ride{suffix}", write: formats.Writer = write
        ) -> tuple[float, float]:
            write(count, path)
            (seconds,), peak = _api("read", path)
            path.unlink()
            return seconds, peak

        size, unit = (100, "frames") if suffix == ".mp4" else (1e6, "events")
        rows.append(_at_two_sizes({"format": name}, size * scale, unit, measure))
    return rows


def models(folder: Path, scale: float) -> list[Row]:
    rows = []
    for name, model in MODELS.items():
        for backend in (
            b for b in model.backends if b != "loihi" and (lava_installed() or b in ("direct", "reference"))
        ):
            slow = backend == "stock" or (backend == "reference" and name in ("ardin", "ardin-lif", "zhu"))
            size, results = (2 if slow else 200 if name in ("longrange", "opponent", "matcher") else 30) * scale, {}

            def measure(count: int) -> tuple[float, float]:
                np.save(folder / "frames.npy", inputs.frames(count))
                results[count], peak = _api("model", folder / "frames.npy", name, backend, int(slow))  # noqa: B023
                return sum(results[count]), peak  # noqa: B023

            row = _at_two_sizes(
                {"model": name, "back end": backend}, size, "views, no scan" if slow else "views", measure
            )
            rows.append(row | dict(zip(("10x learn s", "10x recall s"), results[max(results)], strict=True)))
    return rows


def commands(folder: Path, scale: float) -> list[Row]:
    def command(*arguments: str | Path | int) -> tuple[float, float]:
        return run_process(["-m", "kenyon_cli", *arguments])[:2]

    def named(stem: str, metres: int) -> Path:
        return folder / f"{metres}-{stem}"

    steps: dict[str, Callable[[int], Arguments]] = {
        "simulate": lambda m: ["simulate", "--length-m", m, "-o", named("ride.bag", m)],
        "info": lambda m: ["info", named("ride.bag", m)],
        "convert": lambda m: ["convert", named("ride.bag", m), named("ride.h5", m)],
        "calibrate": lambda m: ["calibrate", named("ride.bag", m), "-o", named("camera.toml", m)],
        "learn": lambda m: ["learn", named("ride.bag", m), "--camera", "navdataset", "-o", named("route.h5", m)],
        "recall": lambda m: ["recall", named("route.h5", m), named("ride.bag", m), "-o", named("readings.csv", m)],
        "loihi plan": lambda m: ["loihi", "plan", named("route.h5", m), named("ride.bag", m)],
        "loihi export": lambda m: ["loihi", "export", named("route.h5", m), "-o", named("route.net", m)],
        "loihi pack": lambda m: ["loihi", "pack", named("route.h5", m), named("ride.bag", m), "-o", named("job", m)],
        "eval places": lambda m: [
            "eval",
            "places",
            "--sensor",
            "frames",
            "--seeds",
            1,
            "--length-m",
            m,
            "--out",
            named("places", m),
        ],
    }
    rows = [
        _at_two_sizes({"command": name}, max(100 * scale, 30), "m", lambda m: command(*arguments(m)))  # type: ignore[arg-type]  # noqa: B023
        for name, arguments in steps.items()
    ]
    for name, arguments_once in (("--help", ["--help"]), ("demo", ["demo", "--out", folder / "demo"])):
        rows.append({"command": name} | dict(zip(("s", "MB"), command(*arguments_once), strict=True)))  # type: ignore[arg-type]
    return rows
