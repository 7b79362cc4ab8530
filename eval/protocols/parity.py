"""Each spiking model against its float reference, on the same input."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from eval.datasets.rides import Pair, pairs_by_sensor
from eval.metrics import auc, correlation, nested, over_seeds, share
from eval.parallel import in_parallel
from eval.reports.page import BLUE, GREY, Report, new_figure
from eval.setup import Result, Setup
from eval.subjects import MemorySubject, ModelSpec, default_name
from kenyon.backends import choose_backend
from lava_models.base.errors import SettingError

MODELS = ("ardin", "ardin-lif", "zhu", "longrange")
ON_EVENTS = ("zhu", "longrange", "opponent")
MOST_TAUGHT, MOST_TESTED, SCANNED = 150, 300, 16
Row = dict[str, Any]


def run(setup: Setup) -> Result:
    pairs = pairs_by_sensor(setup, 150)
    seeds, tasks = setup.seed_list(), []
    for name, model in setup.named_models(MODELS).items():
        pair = pairs.get("events" if default_name(model) in ON_EVENTS else "frames") or next(iter(pairs.values()))
        subject = setup.subject(model, pair.teach.recording, pair.camera, 0)
        if not isinstance(subject, MemorySubject) or subject.backend == "reference":
            raise SettingError(f"{name} is not a spiking model, so there is nothing to compare.")
        pair.truth(subject.view_settings)
        backend = choose_backend(subject.memory.model, setup.backend).name
        tasks += [
            (replace(setup, backend=b), pair, name, model, seed) for seed in seeds for b in (backend, "reference")
        ]
    runs = in_parallel(_respond, tasks, setup.progress)
    rows = [_compare(spiking, floats) for spiking, floats in zip(runs[::2], runs[1::2], strict=True)]
    izhikevich = {r["seed"]: r for r in runs[1::2] if r["model"] == "ardin"}
    rows += [
        _compare(r, izhikevich[r["seed"]]) | {"model": "ardin-lif against ardin"}
        for r in runs[::2]
        if r["model"] == "ardin-lif" and izhikevich
    ]
    summary = over_seeds(rows, ("model",), ("correlation",))
    headline = {
        key: nested(summary, ("model",), key.replace("_", " ")) for key in ("correlation", "same_heading", "AUC")
    }
    return Result(headline, _report(rows, summary, len(seeds)), seeds, {"models": summary})


def _respond(setup: Setup, pair: Pair, name: str, model: ModelSpec, seed: int) -> Row:
    """Learn and recall on one back end. The test is the second ride's views around the taught part's end."""
    subject = setup.subject(model, pair.teach.recording, pair.camera, seed)
    assert isinstance(subject, MemorySubject)
    taught, truth = pair.teach.grids(subject.view_settings), pair.truth(subject.view_settings)
    count = min(max(len(taught) // 2, 1), MOST_TAUGHT)
    known = truth.match[:, :count].any(axis=1)
    first = max(int(np.flatnonzero(known).max(initial=0)) - MOST_TESTED // 2, 0)
    tested, known = pair.repeat.grids(subject.view_settings)[first:][:MOST_TESTED], known[first:][:MOST_TESTED]
    subject.teach(taught[:count])
    row = {
        "model": name,
        "seed": seed,
        "backend": subject.backend,
        "sensor": subject.view_settings.sensor,
        "known": known,
    }
    row |= {"familiarity": subject.familiarity(tested), "counts": subject.counts}
    scanned = tested[known][:: max(known.sum() // SCANNED, 1)][:SCANNED] if known.any() else tested[:SCANNED]
    return row | {
        "turns": subject.readings(scanned)["turn_deg"],
        "step_deg": subject.memory.contents.encoder.column_deg,
    }


def _compare(spiking: Row, floats: Row) -> Row:
    known, counts = spiking["known"], spiking["counts"]
    row = {key: spiking[key] for key in ("model", "seed", "backend", "sensor")}
    row["correlation"] = correlation(spiking["familiarity"], floats["familiarity"])
    if spiking["step_deg"]:
        row["same heading"] = share(np.abs(spiking["turns"] - floats["turns"]) <= spiking["step_deg"])
    for key, run in (("AUC", spiking), ("reference AUC", floats)):
        row[key] = auc(run["familiarity"][known], run["familiarity"][~known])
    if counts:
        row |= {
            kind.replace("_", " "): counts.per_presentation(kind)
            for kind in ("spikes", "synaptic_ops", "neuron_updates")
        }
    return row | {"points": (floats["familiarity"], spiking["familiarity"], known)}


def _report(rows: list[Row], summary: list[Row], seeds: int) -> Report:
    report = Report(
        "Parity: spikes against floating point",
        "Each model learns the start of a ride twice, as spiking processes and as a float64 reference, and each copy "
        "then scores a second ride that runs on past the taught part. 'same heading' is the share of scans whose turns "
        f"agree within one step of the scan. Operations are per view and heading. Means over {seeds} seeds.",
        [(f"{row['correlation']:.3f}", f"correlation, {row['model']}") for row in summary],
    )
    report.table("parity", summary)
    report.section("View by view", "Familiarity with the first seed. Blue views lie on the taught part.")
    figure, axes = new_figure(1, len(summary), 2.7, squeeze=False)
    for panel, line in zip(axes[0], summary, strict=True):
        floats, spiking, known = next(row["points"] for row in rows if row["model"] == line["model"])
        panel.scatter(floats, spiking, s=5, c=np.where(known, BLUE, GREY), linewidths=0)
        panel.set(title=line["model"], xlabel="float reference")
    axes[0, 0].set_ylabel("spiking")
    report.figure("parity", figure, "Spiking familiarity against that of the float reference")
    return report
