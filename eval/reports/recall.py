"""The page of `kenyon recall --report`: one ride's readings over time."""

from __future__ import annotations

import matplotlib
import numpy as np

from eval.reports.page import BLUE, GREY, STYLE, Report, new_figure
from kenyon import Memory


@matplotlib.rc_context(STYLE)
def recall_report(memory: Memory, readings: np.ndarray, ride: str) -> Report:
    on = readings["on_route"]
    report = Report(
        "Kenyon: recall",
        f"{ride}, recalled with the model {memory.contents.model} on the back end {memory.backend}. "
        f"Taught routes: {', '.join(memory.routes)}.",
        [(f"{len(readings):,}", "views"), (f"{on.mean():.0%}", "judged to be on a taught route")],
    )
    timed = np.isfinite(readings["time_s"]).all()
    series = {
        "familiarity": readings["familiarity"],
        "confidence": readings["confidence"],
        "taught view": np.where(readings["place"] >= 0, readings["place"], np.nan),
        "along the route (m)": readings["distance_m"],
        "turn to the left (degrees)": readings["turn_deg"],
    }
    series = {label: values for label, values in series.items() if np.isfinite(values).any()}
    figure, axes = new_figure(len(series), 1, 1.7 * len(series), sharex=True)
    when = readings["time_s"] if timed else readings["view"]
    for panel, (label, values) in zip(axes, series.items(), strict=True):
        panel.scatter(when, values, s=6, c=np.where(on, BLUE, GREY), linewidths=0, rasterized=True)
        panel.set_ylabel(label)
    axes[-1].set_xlabel("time (s)" if timed else "view")
    report.section(
        "The readings",
        "Blue views were judged to be on a route. Grey ones were not, so their place and turn are guesses.",
    )
    report.figure("readings", figure, "Each column of the readings over the ride")
    return report
