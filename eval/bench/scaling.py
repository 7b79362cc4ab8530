"""Times each reader, model and command at a usual size and at ten times that, each in a process of its own."""

from __future__ import annotations

import importlib.util
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from eval.bench import inputs
from eval.bench.formats import FORMATS, Format
from kenyon.backends import NEED_LAVA
from kenyon.models import MODELS
from kenyon.models.model import Model
from lava_models.base.errors import ProcessError
from lava_models.runtime.lava_import import lava_installed

Row = dict[str, Any]
Argument = str | Path | int | float

LAUNCHER = Path(__file__).with_name("launcher.py")
TRACKING_MODEL_VIEWS = 200
OTHER_MODEL_VIEWS = 30
SLOW_BACKEND_VIEWS = 2
COMMAND_RIDE_M = 100
MIN_COMMAND_RIDE_M = 30


class Finished(NamedTuple):
    """A process that has ended. `printed` is its output, in words."""

    seconds: float
    peak_mb: float
    printed: list[str]


class Cost(NamedTuple):
    seconds: float
    peak_mb: float


def run_process(arguments: Sequence[Argument]) -> Finished:
    """Run Python with these arguments."""
    words = [str(argument) for argument in arguments]
    done = subprocess.run([sys.executable, str(LAUNCHER), *words], capture_output=True, text=True, check=False)
    if done.returncode:
        last_line = done.stderr.strip().split("\n")[-1]
        raise ProcessError(f"{' '.join(words)} failed: {last_line}")
    *printed, seconds, peak_mb = done.stdout.split()
    return Finished(float(seconds), float(peak_mb), printed)


def readers(folder: Path, scale: float) -> list[Row]:
    rows = []
    for name, file_format in FORMATS.items():
        if file_format.needs and importlib.util.find_spec(file_format.needs) is None:
            continue
        count = _whole(file_format.usual_count * scale)
        small = _time_reading(folder, file_format, count)
        large = _time_reading(folder, file_format, 10 * count)
        rows.append({"format": name} | _growth(count, file_format.unit, small, large))
    return rows


def _time_reading(folder: Path, file_format: Format, count: int) -> Cost:
    path = folder / f"ride{file_format.suffix}"
    file_format.write(count, path)
    finished = _run_case("read", path)
    path.unlink()
    (seconds,) = finished.printed
    return Cost(float(seconds), finished.peak_mb)


def models(folder: Path, scale: float) -> list[Row]:
    return [_model_row(folder, scale, model, backend) for model in MODELS.values() for backend in _runnable(model)]


def _runnable(model: Model) -> list[str]:
    """Its back ends that need no chip, and no Lava unless that is installed."""
    left_out = ("loihi",) if lava_installed() else NEED_LAVA
    return [backend for backend in model.backends if backend not in left_out]


def _model_row(folder: Path, scale: float, model: Model, backend: str) -> Row:
    # The references of the published spiking models step through time in NumPy.
    slow_reference = backend == "reference" and model.spiking and not model.readout.tracks
    slow = backend == "stock" or slow_reference
    usual_views = TRACKING_MODEL_VIEWS if model.readout.tracks else OTHER_MODEL_VIEWS
    count = _whole((SLOW_BACKEND_VIEWS if slow else usual_views) * scale)
    small, _ = _time_model(folder, model, backend, count, scan=not slow)
    large, (learn_s, recall_s) = _time_model(folder, model, backend, 10 * count, scan=not slow)
    return {
        "model": model.name,
        "back end": backend,
        **_growth(count, "views, no scan" if slow else "views", small, large),
        "10x learn s": learn_s,
        "10x recall s": recall_s,
    }


def _time_model(folder: Path, model: Model, backend: str, count: int, scan: bool) -> tuple[Cost, tuple[float, float]]:
    """The whole cost, and the seconds of learning and of recall."""
    path = folder / "frames.npy"
    np.save(path, inputs.frames(count))
    finished = _run_case("model", path, model.name, backend, "scan" if scan else "no-scan")
    learn_s, recall_s = map(float, finished.printed)
    return Cost(learn_s + recall_s, finished.peak_mb), (learn_s, recall_s)


def commands(folder: Path, scale: float) -> list[Row]:
    metres = _whole(max(COMMAND_RIDE_M * scale, MIN_COMMAND_RIDE_M))
    on_short_ride = _command_lines(folder, metres)
    on_long_ride = _command_lines(folder, 10 * metres)
    rows = []
    for name in on_short_ride:
        small = _time_command(name, on_short_ride[name])
        large = _time_command(name, on_long_ride[name])
        rows.append({"command": name} | _growth(metres, "m", small, large))
    of_one_size: dict[str, list[Argument]] = {"--help": [], "demo": ["--out", folder / "demo"]}
    for name, arguments in of_one_size.items():
        cost = _time_command(name, arguments)
        rows.append({"command": name, "s": cost.seconds, "MB": cost.peak_mb})
    return rows


def _command_lines(folder: Path, metres: int) -> dict[str, list[Argument]]:
    """Each command's arguments for a ride of this length. Later commands read what earlier ones write."""

    def path(name: str) -> Path:
        return folder / f"{metres}-{name}"

    ride = path("ride.bag")
    memory = path("route.h5")
    return {
        "simulate": ["--length-m", metres, "-o", ride],
        "info": [ride],
        "convert": [ride, path("ride.h5")],
        "calibrate": [ride, "-o", path("camera.toml")],
        "learn": [ride, "--camera", "navdataset", "-o", memory],
        "recall": [memory, ride, "-o", path("readings.csv")],
        "loihi plan": [memory, ride],
        "loihi export": [memory, "-o", path("route.net")],
        "loihi pack": [memory, ride, "-o", path("job")],
        "eval places": ["--sensor", "frames", "--seeds", 1, "--length-m", metres, "--out", path("places")],
    }


def _time_command(name: str, arguments: Sequence[Argument]) -> Cost:
    finished = run_process(["-m", "kenyon_cli", *name.split(), *arguments])
    return Cost(finished.seconds, finished.peak_mb)


def _run_case(*arguments: Argument) -> Finished:
    return run_process(["-m", "eval.bench.case", *arguments])


def _whole(size: float) -> int:
    return max(round(size), 2)


def _growth(count: int, unit: str, small: Cost, large: Cost) -> Row:
    """`small` is the cost of `count`, and `large` that of ten times as many."""
    return {
        "size": f"{count:,} {unit}",
        "s": small.seconds,
        "MB": small.peak_mb,
        "10x s": large.seconds,
        "10x MB": large.peak_mb,
        "growth": large.seconds / small.seconds,
        "per second at 10x": 10 * count / large.seconds,
    }
