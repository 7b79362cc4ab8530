"""The results and the page of `kenyon eval heading`."""

from __future__ import annotations

import math

import numpy as np
from matplotlib.figure import Figure

from eval.metrics import share
from eval.protocols.heading import TOLERANCE_PX, WIDTH_PX, HeadingResults, Trial
from eval.reports.page import GREY, Report, new_figure, shown
from eval.reports.tables import Row, nested, over_seeds
from eval.reports.write_up import WriteUp

HEADLINE = {
    "shift_right": "shift right",
    "median_error_px": "median error (px)",
    "exactly_placed": "exactly placed",
    "no_turn_shift_right": "no turn: shift right",
    "no_turn_median_error_px": "no turn: median error (px)",
    "memory_kb": "memory (kB)",
}


def write_up(results: HeadingResults) -> WriteUp:
    summary = over_seeds(map(trial_row, results.trials), ["model"], ["shift right"])
    headline = {key: nested(summary, ["model"], heading) for key, heading in HEADLINE.items()}
    return WriteUp(headline, _page(results, summary), results.seeds, {"frames": results.frames, "models": summary})


def trial_row(trial: Trial) -> Row:
    errors_px = np.abs(trial.found_px - trial.true_px)
    unturned_px = np.abs(trial.true_px)
    return {
        "model": trial.model,
        "exactly placed": len(errors_px),
        "shift right": share(errors_px <= TOLERANCE_PX),
        "median error (px)": _median(errors_px),
        "no turn: shift right": share(unturned_px <= TOLERANCE_PX),
        "no turn: median error (px)": _median(unturned_px),
        "memory (kB)": trial.memory_bytes / 1000,
    }


def _median(values: np.ndarray) -> float:
    return float(np.median(values)) if len(values) else math.nan


def _page(results: HeadingResults, summary: list[Row]) -> Report:
    report = Report(
        "Heading on Stromovka",
        f"Each model is taught a park in leaf, and recalls its {results.frames} frames in snow, "
        f"with a field of view of {results.fov_deg:g} degrees. "
        "Only the frames whose reported place is exactly their own count. "
        f"A shift is right if it is within {TOLERANCE_PX:g} of {WIDTH_PX} pixels of the set's. "
        '"No turn" answers 0 for the same frames. '
        f"Means over {len(results.seeds)} seeds; sd is their spread. A model that no seed changes is run once.",
        [(shown(row["shift right"]) or "none", f"of shifts right, {row['model']}") for row in summary],
    )
    report.table("heading", summary)
    report.section("Frame by frame", "With the first seed. A shift in the grey band is right.")
    report.figure("heading", _plots(results), "The shift that each model reports, against the true one")
    return report


def _plots(results: HeadingResults) -> Figure:
    first_seeds: dict[str, Trial] = {}
    for trial in results.trials:
        first_seeds.setdefault(trial.model, trial)
    figure, axes = new_figure(1, len(first_seeds), 3.6, sharex=True, sharey=True, squeeze=False)
    ends_px = np.array([-WIDTH_PX, WIDTH_PX]) / 2
    for index, trial in enumerate(first_seeds.values()):
        panel = axes[0, index]
        panel.fill_between(ends_px, ends_px - TOLERANCE_PX, ends_px + TOLERANCE_PX, color=GREY, alpha=0.25, linewidth=0)
        panel.plot(trial.true_px, trial.found_px, ".", color=f"C{index}")
        panel.set(title=trial.model, xlabel="true shift to the right (px)", aspect="equal")
    axes[0, 0].set_ylabel("shift from turn_deg (px)")
    return figure
