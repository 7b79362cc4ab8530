"""The results and the page of `kenyon eval places`."""

from __future__ import annotations

from typing import Any

from matplotlib.figure import Figure

from eval.protocols.places import (
    CURVE_LENGTH,
    ROTATIONS_DEG,
    SEQUENCE_LENGTHS,
    HalfTaught,
    PlacesResults,
    Sequences,
    Tracked,
    Trial,
)
from eval.reports.page import Report, legend_above, log_scale, new_figure
from eval.reports.tables import Row, column, distinct, measured, nested, over_seeds, where
from eval.reports.write_up import WriteUp

KEYS = ("set", "model")


def write_up(results: PlacesResults) -> WriteUp:
    trials = results.trials
    sequence_rows = [_label(trial) | sequences_row(scores) for trial in trials for scores in trial.sequences]
    tracked_rows = [_label(trial) | tracked_row(trial.tracked) for trial in trials if trial.tracked]
    half_rows = [_label(trial) | half_taught_row(trial.half_taught) for trial in trials if trial.half_taught]
    sequences = over_seeds(sequence_rows, (*KEYS, "length"), ["recall at 1"])
    tracked = over_seeds(tracked_rows, KEYS, ["tracked recall"])
    halves = over_seeds(half_rows, KEYS, ["AUC"])
    headline = {
        "tracked_recall": nested(tracked, KEYS, "tracked recall"),
        "recall_at_1": nested(sequences, (*KEYS, "length"), "recall at 1"),
        "median_error_m": nested(tracked, KEYS, "median error (m)"),
        "rotation_error_deg": nested(tracked, KEYS, "rotation error (deg)"),
        "on_off_auc": nested(halves, KEYS, "AUC"),
        "on_route_taught": nested(halves, KEYS, "on route, taught"),
        "on_route_untaught": nested(halves, KEYS, "on route, untaught"),
        "on_route_other_recording": nested(halves, KEYS, "on route, other sets"),
    }
    details = {"tracked": tracked, "sequences": sequences, "half_taught": halves}
    return WriteUp(headline, _page(results, sequences, tracked, halves), results.seeds, details)


def sequences_row(scores: Sequences) -> Row:
    return {"length": scores.length} | {f"recall at {count}": recall for count, recall in scores.recall_at.items()}


def tracked_row(tracked: Tracked) -> Row:
    return measured(
        {
            "tracked recall": tracked.recall,
            "median error (m)": tracked.median_error_m,
            "memory (kB)": tracked.memory_bytes / 1000,
            "rotation error (deg)": tracked.rotation_error_deg,
        }
    )


def half_taught_row(half: HalfTaught) -> Row:
    return measured(
        {
            "AUC": half.auc,
            "on route, taught": half.on_route_taught,
            "on route, untaught": half.on_route_untaught,
            "on route, other sets": half.on_route_other_sets,
        }
    )


def _label(trial: Trial) -> Row:
    return {"set": trial.pair, "model": trial.model}


def _page(results: PlacesResults, sequences: list[Row], tracked: list[Row], halves: list[Row]) -> Report:
    of_first_model = where(tracked, model=tracked[0]["model"]) if tracked else []
    report = Report(
        "Place recognition",
        "Each model is taught one ride and asked where the views of another are. "
        f"Means over {len(results.seeds)} seeds; sd is their spread. "
        "Only views that have a match count towards recall.",
        [(f"{row['tracked recall']:.2f}", f"tracked recall, {row['set']}") for row in of_first_model],
    )
    report.section(
        "Tracked",
        "The place that `recall` reports, from the views so far. "
        "Rotation error is the worst median error "
        f"when the whole second ride is turned by {', '.join(map(str, ROTATIONS_DEG))} degrees.",
    )
    report.table("tracked", tracked)
    report.section(
        "On or off the route",
        "Only the first half is taught; AUC is that of confidence. "
        "The last column has the whole route taught, and is the worst of the other sets in this run, "
        "resized to this one.",
    )
    report.table("half_taught", halves)
    report.section(
        "By sequence length",
        "LENS's protocol, with no tracker: scores are summed over a run of views at the taught pace. "
        "SAD is the sum of absolute differences; normalised SAD takes log1p and standardises first.",
    )
    report.figure("places", _plots(results, sequences), "Recall by sequence length, and precision against recall")
    report.table("sequences", sequences)
    return report


def _plots(results: PlacesResults, sequences: list[Row]) -> Figure:
    figure, axes = new_figure(2, len(results.pairs), 5.5, squeeze=False, sharey="row")
    first_seeds = {(trial.pair, trial.model): trial for trial in reversed(results.trials)}
    for pair, top, bottom in zip(results.pairs, *axes, strict=True):
        for index, model in enumerate(distinct(sequences, "model")):
            line = where(sequences, set=pair, model=model)
            top.errorbar(
                column(line, "length"),
                column(line, "recall at 1"),
                column(line, "recall at 1 sd"),
                marker=".",
                color=f"C{index}",
                label=model,
            )
            _draw_curves(bottom, first_seeds[pair, model], f"C{index}")
        log_scale(top, "x")
        top.set(title=pair, xlabel="sequence length", ylim=(0, 1.02), xticks=SEQUENCE_LENGTHS)
        bottom.set(xlabel="recall", xlim=(0, 1), ylim=(0, 1.02))
    axes[0, 0].set_ylabel("recall at 1")
    axes[1, 0].set_ylabel(f"precision (length {CURVE_LENGTH}; dashed: tracked)")
    legend_above(figure, axes[0, 0])
    return figure


def _draw_curves(panel: Any, trial: Trial, colour: str) -> None:
    if trial.tracked:
        panel.plot(trial.tracked.curve.recall, trial.tracked.curve.precision, "--", color=colour, linewidth=1)
    for scores in trial.sequences:
        if scores.length == CURVE_LENGTH:
            panel.plot(scores.curve.recall, scores.curve.precision, "-", color=colour, linewidth=1)
