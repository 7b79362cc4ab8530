"""The results and the page of `kenyon eval parity`."""

from __future__ import annotations

import numpy as np

from eval.protocols.parity import Comparison, ParityResults
from eval.reports.page import BLUE, GREY, Report, new_figure
from eval.reports.tables import Row, measured, nested, over_seeds
from eval.reports.write_up import WriteUp


def write_up(results: ParityResults) -> WriteUp:
    summary = over_seeds(map(_row, results.comparisons), ["model"], ["correlation"])
    headline = {
        "correlation": nested(summary, ["model"], "correlation"),
        "size": nested(summary, ["model"], "size"),
        "same_heading": nested(summary, ["model"], "same heading"),
        "AUC": nested(summary, ["model"], "AUC"),
    }
    return WriteUp(headline, _page(results, summary), results.seeds, {"models": summary})


def _name(comparison: Comparison) -> str:
    model = comparison.spiking.model
    reference = comparison.floats.model
    return model if model == reference else f"{model} against {reference}"


def _row(comparison: Comparison) -> Row:
    spiking = comparison.spiking
    row = {
        "model": _name(comparison),
        "backend": spiking.backend,
        "sensor": spiking.sensor,
        "correlation": comparison.correlation,
        "size": comparison.size,
        "same heading": comparison.same_heading,
        "AUC": spiking.auc,
        "reference AUC": comparison.floats.auc,
    }
    if spiking.counts:
        row["spikes"] = spiking.counts.per_presentation("spikes")
        row["synaptic ops"] = spiking.counts.per_presentation("synaptic_ops")
        row["neuron updates"] = spiking.counts.per_presentation("neuron_updates")
    return measured(row)


def _page(results: ParityResults, summary: list[Row]) -> Report:
    report = Report(
        "Parity: spikes against floating point",
        "Each model learns the start of a ride twice, as spiking processes and as a float64 reference, "
        "and each copy then scores a second ride that runs on past the taught part. "
        "'size' is the mean familiarity over that of the reference. "
        "'same heading' is the share of scans whose turns agree within one step of the scan. "
        f"Operations are per view and heading. Means over {len(results.seeds)} seeds.",
        [(f"{row['correlation']:.3f}", f"correlation, {row['model']}") for row in summary],
    )
    report.table("parity", summary)
    report.section("View by view", "Familiarity with the first seed. Blue views lie on the taught part.")
    figure, axes = new_figure(1, len(summary), 2.7, squeeze=False)
    first_seed = [comparison for comparison in results.comparisons if comparison.spiking.seed == results.seeds[0]]
    for panel, comparison in zip(axes[0], first_seed, strict=True):
        colours = np.where(comparison.spiking.known, BLUE, GREY)
        panel.scatter(comparison.floats.familiarity, comparison.spiking.familiarity, s=5, c=colours, linewidths=0)
        panel.set(title=_name(comparison), xlabel="float reference")
    axes[0, 0].set_ylabel("spiking")
    report.figure("parity", figure, "Spiking familiarity against that of the float reference")
    return report
