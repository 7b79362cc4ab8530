"""The results and the page of `kenyon eval capacity`."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from eval.protocols.capacity import SCAN_DEG, SPENT_AUC, STRETCH_S, TAUGHT_S, CapacityResults, Trial
from eval.reports.page import GREY, ORANGE, Report, legend_above, log_scale, new_figure
from eval.reports.tables import Row, column, distinct, measured, nested, over_seeds, where
from eval.reports.write_up import WriteUp

KEYS = ("ride", "model", "taught (s)")
THESIS_TAUGHT_S = TAUGHT_S[:4]


def write_up(results: CapacityResults) -> WriteUp:
    summary = over_seeds(map(_row, results.trials), KEYS, ["P", "AUC"])
    spent_after_s = {model: results.spent_after_s(model) for model in distinct(summary, "model")}
    headline = {"auc": nested(summary, KEYS, "AUC"), "p": nested(summary, KEYS, "P"), "spent_after_s": spent_after_s}
    return WriteUp(headline, _page(results, summary), results.seeds, {"capacity": summary})


def _row(trial: Trial) -> Row:
    return measured(
        {
            "model": trial.model,
            "taught (s)": trial.taught_s,
            "ride": trial.ride,
            "P": trial.p,
            "AUC": trial.auc,
            "rate mismatch": trial.rate_mismatch,
        }
    )


def _page(results: CapacityResults, summary: list[Row]) -> Report:
    models = distinct(summary, "model")
    report = Report(
        "Capacity: how much route a model can hold",
        "A model is taught ever more of a ride. "
        f"Stretches of {STRETCH_S:g} s of that ride then alternate with stretches of other routes "
        "of about the same event rate, so half of the test is unfamiliar. "
        "P is the thesis's index, (unfamiliar - familiar response) / total; "
        "AUC is the chance that a taught view is the more familiar of a pair. "
        "Views are scored one by one, with no tracker; "
        f"those of a second ride at their best heading within {SCAN_DEG} degrees. "
        f"Bands are the sd over {len(results.seeds)} seeds.",
        [_tile(results, model) for model in models],
    )
    report.section(
        "P and AUC",
        "The thesis replays the taught data itself, which flatters every model. A true second ride is the harder test.",
    )
    report.figure("capacity", _by_length_taught(summary), "P and AUC against the length taught")
    report.section(
        "The responses (the thesis's Figure 4)", "Novelty on the replayed ride. Shaded stretches are from other routes."
    )
    report.figure("responses", _responses(results, models), "Each model's response over time")
    report.section("The figures", "'backwards' sets the taught events against the same events in reverse order.")
    report.table("capacity", summary)
    return report


def _tile(results: CapacityResults, model: str) -> tuple[str, str]:
    spent_after_s = results.spent_after_s(model)
    longest_s = max(trial.taught_s for trial in results.trials if trial.model == model)
    value = f"{spent_after_s} s" if spent_after_s else f"> {longest_s} s"
    return value, f"until {model} is spent (AUC below {SPENT_AUC} on the replay)"


def _by_length_taught(summary: list[Row]) -> Figure:
    rides = [ride for ride in ("replayed", "second ride") if where(summary, ride=ride)]
    figure, axes = new_figure(2, len(rides), 5.5, squeeze=False, sharex=True, sharey="row")
    for ride, top, bottom in zip(rides, *axes, strict=True):
        _draw_measure(top, summary, ride, "P", line_at=0)
        _draw_measure(bottom, summary, ride, "AUC", line_at=SPENT_AUC)
        top.set_title(ride)
        bottom.set_xlabel("taught (s)")
    legend_above(figure, axes[0, 0])
    return figure


def _draw_measure(panel: Any, summary: list[Row], ride: str, measure: str, line_at: float) -> None:
    for index, model in enumerate(distinct(summary, "model")):
        line = where(summary, ride=ride, model=model)
        taught_s = column(line, "taught (s)")
        mean = np.array(column(line, measure))
        sd = np.array(column(line, f"{measure} sd"))
        panel.plot(taught_s, mean, marker=".", color=f"C{index}", label=model)
        panel.fill_between(taught_s, mean - sd, mean + sd, color=f"C{index}", alpha=0.2, linewidth=0)
    panel.axhline(line_at, color=GREY, linewidth=0.6, linestyle="--")
    log_scale(panel, "x")
    panel.set(ylabel=measure, xticks=sorted(distinct(summary, "taught (s)")))


def _responses(results: CapacityResults, models: list[str]) -> Figure:
    height = 1.4 * len(models) + 0.5
    figure, axes = new_figure(len(models), len(THESIS_TAUGHT_S), height, squeeze=False, sharey="row", sharex="col")
    for trial in results.trials:
        if trial.ride != "replayed" or trial.seed != results.seeds[0] or trial.taught_s not in THESIS_TAUGHT_S:
            continue
        row = models.index(trial.model)
        panel = axes[row, THESIS_TAUGHT_S.index(trial.taught_s)]
        time_s = np.arange(len(trial.familiar)) * trial.view_ms / 1000
        panel.plot(time_s, trial.novelty, color=f"C{row}", linewidth=0.7)
        full_height = panel.get_xaxis_transform()
        panel.fill_between(
            time_s, 0, 1, where=~trial.familiar, color=ORANGE, alpha=0.1, linewidth=0, transform=full_height
        )
        if row == 0:
            panel.set_title(f"{trial.taught_s} s taught")
        axes[row, 0].set_ylabel(trial.model)
    figure.supxlabel("time (s)", fontsize=9)
    return figure
