"""Familiarity against energy, for every model and its float reference."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from encoders.optics.views import ViewBatch
from eval.datasets.rides import Pair, pairs_by_sensor
from eval.metrics import auc, nested, over_seeds
from eval.reports.page import Report, log_scale, new_figure
from eval.setup import Result, Setup
from eval.subjects import MemorySubject, ModelSpec, default_name
from hw_configs.host import HostMeter
from hw_configs.profile import load_profile
from kenyon import Memory
from kenyon.contents import Contents, Matrix
from kenyon.loihi.planning import ESTIMATE, plan
from lava_models.base.cores import one_core

MODELS = ("longrange", "opponent", "ardin-lif", "zhu", "ardin", "infomax", "perfect", "matcher")
MOST_TAUGHT, TESTED, TIMED, TIMED_SLOWLY = 400, 200, 48, 3
CHIP, KERNEL, FLOATS = "Loihi (estimate)", "CPU, fused kernel", "CPU, float reference"
Row = dict[str, Any]


def run(setup: Setup) -> Result:
    chip = load_profile(setup.profile)
    pairs = pairs_by_sensor(setup, 400)
    seeds, rows, models = setup.seed_list(2), [], setup.named_models(MODELS)
    meter = HostMeter(setup.cpu_watts)
    # One thing at a time, on one core, so that the times mean something.
    with threadpool_limits(1), one_core():
        for index, (name, model) in enumerate(models.items()):
            pair = pairs.get("events" if default_name(model) == "zhu" else "frames") or next(iter(pairs.values()))
            rows += [row for seed in seeds for row in _measure(setup, pair, name, model, seed, meter)]
            if setup.progress:
                setup.progress((index + 1) / len(models))
    summary = over_seeds(rows, ("model", "runs on"), ("AUC",))
    headline = {
        "dynamic_energy_j_per_view": {
            r["model"]: r["dynamic uJ per heading"] / 1e6 for r in summary if r["runs on"] == CHIP
        },
        "total_energy_j_per_scan": nested(
            [r | {"J": r["total mJ per scan"] / 1e3} for r in summary], ("model", "runs on"), "J"
        ),
        "auc": nested(summary, ("model", "runs on"), "AUC"),
        "basis": f"Every chip figure is {ESTIMATE}.",
    }
    return Result(headline, _report(summary, chip, meter, len(seeds)), seeds, {"models": summary})


def _measure(setup: Setup, pair: Pair, name: str, model: ModelSpec, seed: int, meter: HostMeter) -> list[Row]:
    rows = []
    for backend in dict.fromkeys(
        replace(setup, backend=b).subject(model, pair.teach.recording, pair.camera, seed).backend
        for b in ("direct", "reference")
    ):
        subject = replace(setup, backend=backend).subject(model, pair.teach.recording, pair.camera, seed)
        taught, repeated = pair.teach.grids(subject.view_settings), pair.repeat.grids(subject.view_settings)
        count = min(max(len(taught) // 2, 1), MOST_TAUGHT)
        stride = 1 if subject.view_settings.slices > 1 else max(len(repeated) // TESTED, 1)
        known = pair.truth(subject.view_settings).match[:, :count].any(axis=1)
        first = max(int(np.flatnonzero(known).max(initial=0)) - TESTED * stride // 2, 0)
        tested, known = repeated[first::stride][:TESTED], known[first::stride][:TESTED]
        subject.teach(taught[:count])
        familiarity = subject.familiarity(tested)
        row = {"model": name, "seed": seed, "AUC": auc(familiarity[known], familiarity[~known])}
        contents = subject.memory.contents if isinstance(subject, MemorySubject) else None
        slow = (
            backend == "reference"
            and contents is not None
            and not (contents.tracking or isinstance(contents.network, Matrix))
        )
        timed, respond = (
            tested[: TIMED_SLOWLY if slow else TIMED],
            subject.readings if contents else subject.familiarity,
        )
        seconds = []
        for views in (timed[:1], timed[:1], timed):  # The first loads the kernels; the second is the cost of starting.
            before = meter.seconds["cpu"]
            with meter.timing("cpu"):
                respond(views)
            seconds.append(meter.seconds["cpu"] - before)
        cpu_s = max(seconds[2] - seconds[1], seconds[2] / len(timed)) / max(len(timed) - 1, 1)
        row |= {"headings": len(contents.encoder.shifts) if contents else 1}
        operations = _operations(contents, subject.counts)
        rows.append(
            row
            | {"runs on": KERNEL if backend == "direct" else FLOATS, "operations per heading": operations}
            | _on_cpu(cpu_s, meter.watts)
        )
        if contents and backend == "direct":
            chip = _on_chip(contents, timed, setup.profile, meter.watts)
            rows += [row | {"runs on": CHIP, "operations per heading": operations} | chip] if chip else []
    return rows


def _on_chip(contents: Contents, views: np.ndarray, profile: str, watts: float) -> Row | None:
    """A circuit that outgrows the chosen board is estimated on the largest."""
    plans = (
        plan(Memory(contents), [ViewBatch(views, np.zeros(len(views)))], board, watts)
        for board in (profile, "kapoho-point")
    )
    costs = next((costs for costs in plans if costs["fits"]), None)
    if costs is None:
        return None
    static_j, host_j = costs["static_energy_j_per_scan"], costs["host"]["energy_j_per_scan"]
    low, high = costs["dynamic_energy_range_j_per_view"]
    return {
        "CPU ms per scan": 1e3 * host_j / watts,
        "total mJ per scan": 1e3 * (costs["dynamic_energy_j_per_scan"] + static_j + host_j),
        "chips": costs["chips"],
        "static mJ": 1e3 * static_j,
        "host mJ": 1e3 * host_j,
        "dynamic uJ per heading": 1e6 * costs["dynamic_energy_j_per_view"],
        "low": 1e6 * low,
        "high": 1e6 * high,
    }


def _on_cpu(cpu_s: float, watts: float) -> Row:
    return {"CPU ms per scan": 1e3 * cpu_s, "total mJ per scan": 1e3 * cpu_s * watts}


def _operations(contents: Contents | None, counts: Any) -> float:
    """Synaptic operations and neuron updates as counted; for floats, multiply-adds if no zero is skipped."""
    if counts:
        return counts.per_presentation("synaptic_ops") + counts.per_presentation("neuron_updates")
    if contents is None or isinstance(contents.network, Matrix):
        return float(contents.network.values.size) if contents else np.nan  # type: ignore[union-attr]
    circuit = contents.network.frozen()
    per_step = sum(len(synapses.values) for synapses in circuit.synapses) + sum(p.size for p in circuit.populations)
    return float(per_step * (1 if contents.tracking else circuit.steps))


def _report(summary: list[Row], chip: Any, meter: HostMeter, seeds: int) -> Report:
    on_chip = [row for row in summary if row["runs on"] == CHIP]
    report = Report(
        "Familiarity against energy",
        "Each model learns the first part of a ride, and scores a second ride that runs on past it. Every Loihi "
        f"figure is {ESTIMATE}.",
        [
            (
                f"{row['dynamic uJ per heading']:.3g} uJ",
                f"estimated dynamic energy per view and heading, {row['model']}",
            )
            for row in on_chip
        ],
    )
    figure, axes = new_figure(height=4.2)
    models, markers = list(dict.fromkeys(row["model"] for row in summary)), {CHIP: "*", KERNEL: "o", FLOATS: "s"}
    for row in summary:
        colour = f"C{models.index(row['model'])}"
        axes.errorbar(
            row["total mJ per scan"],
            row["AUC"],
            row["AUC sd"],
            marker=markers[row["runs on"]],
            color=colour,
            markersize=8,
        )
    for index, model in enumerate(models):
        axes.plot([], [], color=f"C{index}", linewidth=5, label=model)
    for label, marker in markers.items():
        axes.plot([], [], marker, color="black", label=label)
    log_scale(axes, "x")
    axes.set(
        xlabel="energy per view with its scan (mJ); Loihi's includes static and host energy",
        ylabel="AUC, taught against untaught",
    )
    figure.legend(loc="outside right upper")
    report.figure("energy", figure, "AUC against energy for each model")
    report.table("energy", summary)
    costs = chip.costs
    report.section(
        "Methods",
        f"AUC is that of single-view familiarity, straight ahead, on up to {TESTED} views of a second ride; bars "
        f"are its sd over {seeds} seeds. "
        "Spiking models were run in a bit-exact simulation of Loihi's fixed-point arithmetic, which counted "
        "spikes, synaptic operations "
        f"and neuron updates. Dynamic energy is those counts times {1e12 * costs.synaptic_op_j.value:g} pJ per "
        "synaptic operation and "
        f"{1e12 * costs.inactive_neuron_j.value:g} to {1e12 * costs.active_neuron_j.value:g} pJ per neuron update, "
        "plus spike routing, with a range widened by "
        f"{costs.uncertainty.value:.0%} ({costs.synaptic_op_j.source}). Static energy is "
        f"{costs.static_w_per_chip.value:g} W per chip "
        f"({costs.static_w_per_chip.source}) over one view period. The encoder and the tracker run on the host, and "
        "their CPU time is "
        f"included. CPU time was measured on one core and converted at {meter.watts:.3g} W ({meter.basis}); a CPU's "
        "idle power between "
        "views is not counted, which favours the CPU. Reading the recording and moving spikes to and from the chip "
        "are not counted. "
        f"The profile was {chip.description}. No Loihi hardware was used.",
    )
    return report
