"""The results and the page of `kenyon eval seville`."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from eval.datasets.recorded_run import Activity, AgainstTheAuthors
from eval.protocols.seville import SCAN_DEG, SevilleResults, Walk
from eval.reports.page import GREY, Report, new_figure
from eval.reports.tables import Row, column, measured, nested, over_seeds, where
from eval.reports.write_up import WriteUp

SHOWN_ROUTES = 3
ROUTES_APART_M = 1.2


def write_up(results: SevilleResults) -> WriteUp:
    by_seed = over_seeds(map(_walk_row, results.walks), ["model", "seed"])
    summary = over_seeds(by_seed, ["model"], ["errors"])
    headline: dict[str, Any] = {
        "errors_per_route": nested(summary, ["model"], "errors"),
        "kb_per_route": nested(summary, ["model"], "kB"),
    }
    if check := results.against_the_authors:
        headline["renderer_correlation"] = check.renderer_correlation
        headline["recorded_run"] = _recorded_run(check)
    return WriteUp(headline, _page(results, summary), results.seeds, {"models": summary})


def _walk_row(walk: Walk) -> Row:
    return measured({"model": walk.model, "seed": walk.seed, "errors": walk.errors, "kB": walk.memory_kb})


def _recorded_run(check: AgainstTheAuthors) -> dict[str, Row]:
    return {"matlab": _activity_row(check.matlab), "ardin": _activity_row(check.ours)}


def _activity_row(activity: Activity) -> Row:
    return {
        "active PNs": activity.active_pns,
        "active KCs": activity.active_kcs,
        "depleted weights": activity.depleted_share,
        "response after / before": activity.response_ratio,
    }


def _page(results: SevilleResults, summary: list[Row]) -> Report:
    models = column(summary, "model")
    report = Report(
        "Seville: following the ants' routes",
        "A model is taught a view every 10 cm of a real ant's route, in a rendering of its habitat. "
        f"It then steps 10 cm at a time, towards the most familiar heading within {SCAN_DEG} degrees, with no tracker. "
        "Straying 20 cm is one error. kB is the size of a route's memory file. "
        f"{len(results.routes)} routes and {len(results.seeds)} seeds; sd is the spread of the seeds' means.",
        [(f"{row['errors']:.2f}", f"errors per route, {row['model']}") for row in summary],
    )
    report.table("errors", summary)
    report.section("The routes", "Grey is what was taught. A cross marks an error, with the first seed.")
    report.figure("routes", _paths(results, models), "The paths of each model along the first three routes")
    if check := results.against_the_authors:
        report.section(
            "Against the authors' run",
            f"Our rendering of their 80 views correlates with theirs at {check.renderer_correlation:.2f}. "
            "On their views, our Ardin model and their recorded MATLAB run give:",
        )
        report.table("recorded_run", [{"run": name, **row} for name, row in _recorded_run(check).items()])
    report.section("Every run")
    by_ant = over_seeds(
        ({"model": walk.model, "ant": walk.ant, "errors": walk.errors} for walk in results.walks), ["model", "ant"]
    )
    report.table("runs", [_ants_row(model, by_ant) for model in models])
    return report


def _ants_row(model: str, by_ant: list[Row]) -> Row:
    return {"model": model} | {f"ant {row['ant']}": row["errors"] for row in where(by_ant, model=model)}


def _paths(results: SevilleResults, models: list[str]) -> Figure:
    figure, axes = new_figure(1, len(models), 4.5, sharex=True, sharey=True, squeeze=False)
    for walk in results.walks:
        if walk.seed != results.seeds[0] or walk.ant > SHOWN_ROUTES:
            continue
        index = models.index(walk.model)
        panel = axes[0, index]
        shift_m = np.array([ROUTES_APART_M * (walk.ant - 1), 0])
        path_m = walk.path_m + shift_m
        before_an_error = np.roll(np.isnan(path_m[:, 0]), -1)
        panel.plot(*(results.routes[walk.ant - 1].points_m + shift_m).T, color=GREY, linewidth=3, alpha=0.4)
        panel.plot(*path_m.T, color=f"C{index}", linewidth=0.8)
        panel.plot(*path_m[before_an_error].T, "kx", markersize=4)
        panel.set(title=walk.model, aspect="equal", xticks=[])
    axes[0, 0].set_ylabel("m (the first three routes, side by side)")
    return figure
