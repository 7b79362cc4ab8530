"""The results and the page of `kenyon eval places`."""

from __future__ import annotations

from typing import Any, NamedTuple

from matplotlib.figure import Figure

from eval.datasets.pair import NOMINAL_FOV_DEG, Pair
from eval.protocols.paces import AS_RECORDED, GRACE_VIEWS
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
from eval.reports.paces import CHANGE, FIGURES, WITH_FOV, largest_change, pace_row, placing_row
from eval.reports.page import Report, legend_above, log_scale, new_figure
from eval.reports.tables import Row, column, distinct, measured, nested, over_seeds, where
from eval.reports.write_up import WriteUp

KEYS = ("set", "model")
MEMORY = "memory (kB)"
AVERAGED = {**FIGURES, "largest_change": CHANGE, "memory_kb": MEMORY}


class Tables(NamedTuple):
    """Means over the seeds. `results.json` has each under its name."""

    means: list[Row]
    tracked: list[Row]
    half_taught: list[Row]
    paces: list[Row]
    sequences: list[Row]


def write_up(results: PlacesResults) -> WriteUp:
    tables = _tables(results.trials)
    tracked = tables.tracked
    halves = tables.half_taught
    headline = {
        "tracked_recall": nested(tracked, KEYS, "tracked recall"),
        "tracked_recall_with_fov": nested(tracked, KEYS, WITH_FOV),
        "recall_at_1": nested(tables.sequences, (*KEYS, "length"), "recall at 1"),
        "median_error_m": nested(tracked, KEYS, "median error (m)"),
        "rotation_error_deg": nested(tracked, KEYS, "rotation error (deg)"),
        "on_route_right": nested(tracked, KEYS, "on route, right"),
        "on_route_wrong": nested(tracked, KEYS, "on route, wrong"),
        "on_off_auc": nested(halves, KEYS, "AUC"),
        "on_route_taught": nested(halves, KEYS, "on route, taught"),
        "on_route_untaught": nested(halves, KEYS, "on route, untaught"),
        "on_route_other_recording": nested(halves, KEYS, "on route, other sets"),
        "memory_kb": nested(tracked, KEYS, MEMORY),
        "by_pace": {key: nested(tables.paces, (*KEYS, "pace"), heading) for key, heading in FIGURES.items()},
        "largest_change": nested(tracked, KEYS, CHANGE),
        "mean_over_sets": {key: nested(tables.means, ["model"], heading) for key, heading in AVERAGED.items()},
    }
    details = tables._asdict() | {"sets": [_set_row(pair) for pair in results.pairs]}
    return WriteUp(headline, _page(results, tables), results.seeds, details)


def _tables(trials: list[Trial]) -> Tables:
    sequence_rows = [_row(trial, sequences_row(scores)) for trial in trials for scores in trial.sequences]
    tracked_rows = [_row(trial, tracked_row(trial.tracked)) for trial in trials if trial.tracked]
    half_rows = [_row(trial, half_taught_row(trial.half_taught)) for trial in trials if trial.half_taught]
    pace_rows = [_row(trial, pace_row(at_pace)) for trial in trials for at_pace in trial.paces]
    tracked = over_seeds(tracked_rows, KEYS, ["tracked recall"])
    paces = over_seeds(pace_rows, (*KEYS, "pace"))
    by_set = []
    for row in tracked:
        own_paces = where(paces, set=row["set"], model=row["model"])
        (as_recorded,) = where(own_paces, pace=AS_RECORDED.name)
        row |= {WITH_FOV: as_recorded[WITH_FOV], CHANGE: largest_change(as_recorded, own_paces)}
        figures = as_recorded | row
        by_set.append({heading: figures[heading] for heading in ("model", *AVERAGED.values())})
    return Tables(
        means=over_seeds(by_set, ["model"]),
        tracked=tracked,
        half_taught=over_seeds(half_rows, KEYS, ["AUC"]),
        paces=paces,
        sequences=over_seeds(sequence_rows, (*KEYS, "length"), ["recall at 1"]),
    )


def sequences_row(scores: Sequences) -> Row:
    return {"length": scores.length} | {f"recall at {count}": recall for count, recall in scores.recall_at.items()}


def tracked_row(tracked: Tracked) -> Row:
    return measured(
        {
            **placing_row(tracked.placing),
            "median error (m)": tracked.median_error_m,
            MEMORY: tracked.memory_bytes / 1000,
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


def _row(trial: Trial, figures: Row) -> Row:
    """With the set, the model, and the size of its memory of the whole route."""
    memory_kb = trial.tracked.memory_bytes / 1000 if trial.tracked else None
    return {"set": trial.pair, "model": trial.model} | figures | measured({MEMORY: memory_kb})


def _set_row(pair: Pair) -> Row:
    return measured(
        {
            "set": pair.name,
            "field of view (deg)": pair.camera_with_fov.fov_deg,
            "field of view is": "nominal" if pair.fov_is_nominal else "known",
            "caveat": pair.caveat,
        }
    )


def _page(results: PlacesResults, tables: Tables) -> Report:
    tracked = tables.tracked
    of_first_model = where(tracked, model=tracked[0]["model"]) if tracked else []
    report = Report(
        "Place recognition",
        "Each model is taught one ride and asked where the views of another are. "
        f"Means over {len(results.seeds)} seeds; sd is their spread. A model that no seed changes is run once. "
        "Only views that have a match count towards recall.",
        [(f"{row['tracked recall']:.2f}", f"tracked recall, {row['set']}") for row in of_first_model],
    )
    report.section("Means over the sets", "Each set counts the same. The sections below explain the columns.")
    report.table("means", tables.means)
    report.section(
        "Tracked",
        "The place that `recall` reports, from the views so far. "
        '"On route, right" is the share of the views with a match that are `on_route` at a right place. '
        '"On route, wrong" is the share of all views that are `on_route` '
        f"more than {GRACE_VIEWS} taught views beyond the tolerance, or although they have no match. "
        "Rotation error is the worst median error "
        f"when the whole second ride is turned by {', '.join(map(str, ROTATIONS_DEG))} degrees.",
    )
    report.table("tracked", tracked)
    report.section(
        "The sets",
        f'On the public sets, only "{WITH_FOV}" gives a forward camera its field of view. '
        f"Where the true one is not known, it is a nominal {NOMINAL_FOV_DEG:g} degrees.",
    )
    report.table("sets", [_set_row(pair) for pair in results.pairs])
    report.section(
        "On or off the route",
        "Only the first half is taught; AUC is that of confidence. "
        '"Other sets" has the whole route taught, and is the worst of the other sets in this run, '
        "resized to this one. Memory is that of the whole route.",
    )
    report.table("half_taught", tables.half_taught)
    report.section(
        "At other paces",
        "The second ride again, with each frame shown twice, and with every other frame left out. "
        f'The "{CHANGE}" above is the most that either changes any of these shares.',
    )
    report.table("paces", tables.paces)
    report.section(
        "By sequence length",
        "LENS's protocol, with no tracker: scores are summed over a run of views at the taught pace. "
        "SAD is the sum of absolute differences; normalised SAD takes log1p and standardises first.",
    )
    figure = _plots(results, tables.sequences)
    report.figure("places", figure, "Recall by sequence length, and precision against recall")
    report.table("sequences", tables.sequences)
    return report


def _plots(results: PlacesResults, sequences: list[Row]) -> Figure:
    figure, axes = new_figure(2, len(results.pairs), 5.5, squeeze=False, sharey="row")
    first_seeds = {(trial.pair, trial.model): trial for trial in reversed(results.trials)}
    names = [pair.name for pair in results.pairs]
    for pair, top, bottom in zip(names, *axes, strict=True):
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
