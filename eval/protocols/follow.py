"""Closed loop: the standard ride along whole tracks, and recovery after being carried elsewhere."""

from __future__ import annotations

from typing import Any

import numpy as np

import kenyon
from encoders.positions.files import read_tracks
from eval.datasets.rides import EVALUATION_WORLDS
from eval.metrics import nested
from eval.parallel import in_parallel
from eval.reports.follow import follow_report
from eval.setup import Result, Setup
from eval.sim import closed_loop
from eval.sim.recording import Sensor
from eval.sim.ride import SECOND_RIDE
from eval.sim.scenes import Scene, track_of
from eval.sim.track import Track
from eval.subjects import MemorySubject, ModelSpec
from lava_models.base.errors import SettingError

BESIDE = {"opponent": ("frames", "events"), "matcher": ("frames",), "zhu": ("events",)} | dict.fromkeys(
    ("ardin", "ardin-lif", "infomax", "perfect"), ("frames",)
)
"""By default, these models ride the shortest track, on these sensors."""

Row = dict[str, Any]


def run(setup: Setup) -> Result:
    if setup.teach is not None:
        raise SettingError("follow steers, so it needs a simulation. Give --track to ride along your own track.")
    tracks, seeds = _tracks(setup), setup.seed_list(1)
    shortest, longest = (pick(range(len(tracks)), key=lambda k: tracks[k].length_m) for pick in (min, max))
    sensors = [sensor for sensor in ("frames", "events") if setup.sensor in (None, sensor)]
    models = setup.named_models(("longrange",))
    plans = [
        (name, model, sensor, k) for name, model in models.items() for sensor in sensors for k in range(len(tracks))
    ]
    if not setup.models:
        plans += [(name, name, sensor, shortest) for name, on in BESIDE.items() for sensor in on if sensor in sensors]
    tasks = [(setup, tracks[plan[3]], *plan, seed, plan[3] == longest) for plan in plans for seed in seeds]
    tasks.sort(key=lambda task: -task[1].length_m * (4 if task[4] == "events" or task[2] in BESIDE else 1))
    order = list(dict.fromkeys(plan[0] for plan in plans))
    rides = sorted(in_parallel(_ride, tasks, setup.progress), key=lambda r: (order.index(r["model"]), r["track"]))
    summary = [
        _total([r for r in rides if (r["model"], r["sensor"]) == key])
        for key in dict.fromkeys((r["model"], r["sensor"]) for r in rides)
    ]
    columns = {
        "resets_per_km": "resets per km",
        "mean_error_m": "mean error (m)",
        "kb_per_km": "kB per km",
        "placed_again": "placed again",
    }
    headline = {name: nested(summary, ("sensor", "model"), column) for name, column in columns.items()}
    report = follow_report(summary, rides, _scene(setup, tracks[shortest], shortest, seeds[0]), shortest)
    by_ride = [{key: value for key, value in ride.items() if key != "run"} for ride in rides]
    return Result(headline, report, seeds, {"models": summary, "rides": by_ride})


def _tracks(setup: Setup) -> list[Track]:
    folder = setup.folder("delft")
    file = setup.track or (next(iter(sorted(folder.glob("*.km[lz]"))), None) if folder else None)
    if file is None:
        seed = EVALUATION_WORLDS + setup.seed
        return [Track.winding(setup.length_m or 1000, seed + k) for k in range(setup.routes or 3)]
    tracks = [track_of(positions) for positions in read_tracks(file)[: setup.routes]]
    return [track.cut(setup.length_m) for track in tracks] if setup.length_m else tracks


def _scene(setup: Setup, track: Track, index: int, seed: int) -> Scene:
    return Scene.along(track, EVALUATION_WORLDS + 100 * seed + index, setup.sky)


def _ride(
    setup: Setup, track: Track, name: str, model: ModelSpec, sensor: Sensor, index: int, seed: int, carry: bool
) -> Row:
    scene = _scene(setup, track, index, seed)
    recording = scene.ride(sensor=sensor)
    subject = setup.subject(model, recording, recording.camera, seed)
    if not isinstance(subject, MemorySubject):
        raise SettingError("follow needs a model that gives turn_deg: one of Kenyon's, or a Circuit.")
    memory: kenyon.Memory = subject.memory
    memory.add(recording, backend=subject.backend)
    conditions = scene.lit(SECOND_RIDE)
    run = closed_loop.standard_ride(memory, scene.world, track, subject.backend, 100 * seed + index, conditions)
    row = {
        "model": name,
        "sensor": sensor,
        "track": index,
        "seed": seed,
        "km": track.length_m / 1000,
        "resets": run.resets,
        "mean error (m)": run.mean_error_m,
        "kB": memory.size_in_bytes() / 1000,
        "run": run,
    }
    if run.counts:
        row["synaptic ops per step"] = sum(run.counts.synaptic_ops.values()) / len(run.steps)
    if carry and memory.contents.tracking:
        views = closed_loop.carried(memory, scene.world, track, subject.backend, seed, conditions)
        row |= {"placed again": float(np.isfinite(views).mean()), "median views to place": float(np.median(views))}
    return row


def _total(rides: list[Row]) -> Row:
    km, seeds = sum(ride["km"] for ride in rides), len({ride["seed"] for ride in rides})
    errors = [ride["mean error (m)"] for ride in rides]
    row = {
        "model": rides[0]["model"],
        "sensor": rides[0]["sensor"],
        "km": km / seeds,
        "resets": sum(ride["resets"] for ride in rides),
        "resets per km": sum(ride["resets"] for ride in rides) / km,
        "mean error (m)": float(np.average(errors, weights=[ride["km"] for ride in rides])),
        "error sd over rides": float(np.std(errors, ddof=1)) if len(errors) > 1 else np.nan,
        "kB per km": sum(ride["kB"] for ride in rides) / km,
    }
    for key in ("synaptic ops per step", "placed again", "median views to place"):
        if values := [ride[key] for ride in rides if key in ride]:
            row[key] = float(np.mean(values))
    return row
