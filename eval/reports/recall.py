"""The page of `kenyon recall --report`: one ride's readings over time."""

from __future__ import annotations

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from eval.reports.page import BLUE, GREY, STYLE, Report, new_figure
from kenyon import Memory

PANEL_HEIGHT_IN = 1.7


@matplotlib.rc_context(STYLE)
def recall_report(memory: Memory, readings: np.ndarray, ride: str) -> Report:
    report = Report(
        "Kenyon: recall",
        f"{ride}, recalled with the model {memory.model.name} on the back end {memory.backend}. "
        f"Taught routes: {', '.join(memory.routes)}.",
        [(f"{len(readings):,}", "views"), (f"{readings['on_route'].mean():.0%}", "judged to be on a taught route")],
    )
    report.section(
        "The readings",
        "Blue views were judged to be on a route. Grey ones were not, so their place and turn are guesses.",
    )
    report.figure("readings", plot_readings(readings), "Each column of the readings over the ride")
    return report


def plot_readings(readings: np.ndarray) -> Figure:
    """A panel for each column that has any values, against time if the ride has a clock."""
    columns = {
        "familiarity": readings["familiarity"],
        "confidence": readings["confidence"],
        "taught view": np.where(readings["place"] >= 0, readings["place"], np.nan),
        "along the route (m)": readings["distance_m"],
        "turn to the left (degrees)": readings["turn_deg"],
    }
    shown = {label: values for label, values in columns.items() if np.isfinite(values).any()}
    timed = np.isfinite(readings["time_s"]).all()
    when = readings["time_s"] if timed else readings["view"]
    colours = np.where(readings["on_route"], BLUE, GREY)
    figure, panels = new_figure(len(shown), 1, PANEL_HEIGHT_IN * len(shown), sharex=True)
    for panel, (label, values) in zip(panels, shown.items(), strict=True):
        panel.scatter(when, values, s=6, c=colours, linewidths=0, rasterized=True)
        panel.set_ylabel(label)
    panels[-1].set_xlabel("time (s)" if timed else "view")
    return figure
