"""The results and the page of a sweep."""

from __future__ import annotations

import math
from collections.abc import Sequence

from matplotlib.figure import Figure

from eval.protocols.places import CURVE_LENGTH, Trial
from eval.reports.page import Report, new_figure
from eval.reports.places import half_taught_row, sequences_row, tracked_row
from eval.reports.tables import Row, distinct, over_seeds
from eval.reports.write_up import WriteUp, plain

MEASURES = ("tracked recall", "AUC")
MOST_PLOTTED = 60


def cell_row(trial: Trial) -> Row:
    """The figures of one cell, as plain data."""
    row: Row = {}
    for scores in trial.sequences:
        if scores.length == CURVE_LENGTH:
            row |= sequences_row(scores)
    if trial.tracked:
        row |= tracked_row(trial.tracked)
    if trial.half_taught:
        row |= half_taught_row(trial.half_taught)
    return plain(row)


def write_up(cells: list[Row], keys: Sequence[str]) -> WriteUp:
    """Each of the `cells` has the `keys` and a seed, and either its figures or an error."""
    failed = [row for row in cells if "error" in row]
    summary = over_seeds([row for row in cells if "error" not in row], keys, MEASURES)
    report = Report(
        "Sweep",
        "Each cell teaches one ride and recalls another, as in the protocol `places`. "
        "AUC is for on or off the route, with half of it taught. "
        "Figures are means over the seeds, and sd is their spread.",
        [(f"{len(summary):,}", "combinations"), (f"{len(failed):,}", "cells failed")],
    )
    if summary:
        report.figure("sweep", _bars(summary[:MOST_PLOTTED], keys), "Tracked recall and AUC for each combination")
        report.table("sweep", summary)
    if failed:
        report.section("Failed cells", "Running the sweep again tries these again, and keeps the rest.")
        report.table("failed", failed)
    headline = {"cells": len(cells), "failed": len(failed), "results": summary}
    return WriteUp(headline, report, sorted(distinct(cells, "seed")), {"cells": cells})


def _bars(rows: list[Row], keys: Sequence[str]) -> Figure:
    figure, axes = new_figure(1, len(MEASURES), 0.25 * len(rows) + 1, sharey=True)
    labels = [", ".join(str(row[key]) for key in keys) for row in rows]
    for panel, measure in zip(axes, MEASURES, strict=True):
        means = [row.get(measure, math.nan) for row in rows]
        spreads = [row.get(f"{measure} sd", math.nan) for row in rows]
        panel.barh(labels, means, xerr=spreads)
        panel.set(title=measure, xlim=(0, 1))
    return figure
