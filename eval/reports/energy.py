"""The results and the page of `kenyon eval energy`."""

from __future__ import annotations

from matplotlib.figure import Figure

from eval.protocols.energy import TESTED, EnergyResults, Trial
from eval.reports.page import Report, log_scale, new_figure
from eval.reports.tables import Row, distinct, nested, over_seeds
from eval.reports.write_up import WriteUp
from kenyon.loihi.planning import ESTIMATE

KEYS = ("model", "runs on")
PLACES = {"chip": "Loihi (estimate)", "kernel": "CPU, fused kernel", "floats": "CPU, float reference"}
MARKERS = {PLACES["chip"]: "*", PLACES["kernel"]: "o", PLACES["floats"]: "s"}


def write_up(results: EnergyResults) -> WriteUp:
    summary = over_seeds(map(_row, results.trials), KEYS, ["AUC"])
    dynamic_uj = nested(summary, ["model"], "dynamic uJ per heading")
    in_joules = [row | {"J": row["total mJ per scan"] / 1e3} for row in summary]
    headline = {
        "dynamic_energy_j_per_view": {model: energy_uj / 1e6 for model, energy_uj in dynamic_uj.items()},
        "total_energy_j_per_scan": nested(in_joules, KEYS, "J"),
        "auc": nested(summary, KEYS, "AUC"),
        "basis": f"Every chip figure is {ESTIMATE}.",
    }
    report = Report(
        "Familiarity against energy",
        "Each model learns the first part of a ride, and scores a second ride that runs on past it. "
        f"Every Loihi figure is {ESTIMATE}.",
        [
            (f"{energy_uj:.3g} uJ", f"estimated dynamic energy per view and heading, {model}")
            for model, energy_uj in dynamic_uj.items()
        ],
    )
    report.figure("energy", _plot(summary), "AUC against energy for each model")
    report.table("energy", summary)
    report.section("Methods", _methods(results))
    return WriteUp(headline, report, results.seeds, {"models": summary})


def _row(trial: Trial) -> Row:
    row = {
        "model": trial.model,
        "AUC": trial.auc,
        "headings": trial.headings,
        "runs on": PLACES[trial.runs_on],
        "operations per heading": trial.operations_per_heading,
        "CPU ms per scan": 1e3 * trial.cpu_s,
        "total mJ per scan": 1e3 * trial.energy_j,
    }
    if trial.chip:
        row |= {
            "chips": trial.chip.chips,
            "static mJ": 1e3 * trial.chip.static_j,
            "host mJ": 1e3 * trial.chip.host_j,
            "dynamic uJ per heading": 1e6 * trial.chip.dynamic_j,
            "low": 1e6 * trial.chip.dynamic_low_j,
            "high": 1e6 * trial.chip.dynamic_high_j,
        }
    return row


def _plot(summary: list[Row]) -> Figure:
    figure, axes = new_figure(height=4.2)
    colours = {model: f"C{index}" for index, model in enumerate(distinct(summary, "model"))}
    for row in summary:
        look = {"marker": MARKERS[row["runs on"]], "color": colours[row["model"]], "markersize": 8}
        axes.errorbar(row["total mJ per scan"], row["AUC"], row["AUC sd"], **look)
    for model, colour in colours.items():
        axes.plot([], [], color=colour, linewidth=5, label=model)
    for place, marker in MARKERS.items():
        axes.plot([], [], marker, color="black", label=place)
    log_scale(axes, "x")
    axes.set_xlabel("energy per view with its scan (mJ); Loihi's includes static and host energy")
    axes.set_ylabel("AUC, taught against untaught")
    figure.legend(loc="outside right upper")
    return figure


def _methods(results: EnergyResults) -> str:
    costs = results.profile.costs
    return (
        f"AUC is that of single-view familiarity, straight ahead, on up to {TESTED} views of a second ride; "
        f"bars are its sd over {len(results.seeds)} seeds. "
        "Spiking models were run in a bit-exact simulation of Loihi's fixed-point arithmetic, "
        "which counted spikes, synaptic operations and neuron updates. "
        f"Dynamic energy is those counts times {1e12 * costs.synaptic_op_j.value:g} pJ per synaptic operation "
        f"and {1e12 * costs.inactive_neuron_j.value:g} to {1e12 * costs.active_neuron_j.value:g} pJ per neuron update, "
        f"plus spike routing, with a range widened by {costs.uncertainty.value:.0%} ({costs.synaptic_op_j.source}). "
        f"Static energy is {costs.static_w_per_chip.value:g} W per chip ({costs.static_w_per_chip.source}) "
        "over one view period. "
        "The encoder and the tracker run on the host, and their CPU time is included. "
        f"CPU time was measured on one core and converted at {results.cpu_watts:.3g} W ({results.cpu_basis}); "
        "a CPU's idle power between views is not counted, which favours the CPU. "
        "Reading the recording and moving spikes to and from the chip are not counted. "
        f"The profile was {results.profile.description}. No Loihi hardware was used."
    )
