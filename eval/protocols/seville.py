"""Ardin's route protocol, on the real routes of 15 desert ants."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import numpy as np

from encoders.optics.views import FrameCutter
from eval.datasets.recorded_run import against_the_authors
from eval.metrics import nested, over_seeds
from eval.parallel import in_parallel
from eval.reports.page import GREY, Report, new_figure
from eval.setup import Result, Setup
from eval.sim.seville import CAMERA, Habitat, load
from eval.subjects import ModelSpec, default_name
from lava_models.base.errors import SettingError

MODELS = ("longrange", "ardin", "ardin-lif", "infomax", "perfect", "matcher")
ANTS = 15
STEP_M, ERROR_M = 0.1, 0.2
SCAN_DEG, CHANCE_SD_DEG = 60, 30.0
FINE_SCANNERS = ("infomax", "perfect")
STALLED_STEPS = 30
_ARDINS_INPUT = {"width": 36, "height": 10, "preprocessing": "ardin", "norm": 1.0}
AS_ARDIN_RAN_THEM = {"infomax": _ARDINS_INPUT | {"learning_rate": 1.1 * 360}, "perfect": _ARDINS_INPUT}
Row = dict[str, Any]


def run(setup: Setup) -> Result:
    folder = setup.folder("seville")
    if folder is None:
        raise SettingError(
            "this protocol needs --data DIR with seville/ in it; docs/evaluation.md says where to get it."
        )
    habitat, recorded = Habitat(folder), load(folder / "AntRoutes.mat")
    routes = [
        _taught_points(recorded[f"Ant{ant}_Route1"][:, :2] / 100)
        for ant in range(1, min(setup.routes or ANTS, ANTS) + 1)
    ]
    models: dict[str, ModelSpec | None] = {**setup.named_models(MODELS), "random": None}
    seeds = setup.seed_list(2)
    tasks = [
        (setup, habitat, ant, route, *named, seed)
        for named in models.items()
        for ant, route in enumerate(routes, 1)
        for seed in seeds
    ]
    runs = in_parallel(_run_route, tasks, setup.progress)
    by_seed = over_seeds(runs, ("model", "seed"))
    summary = [{k: v for k, v in row.items() if k != "ant"} for row in over_seeds(by_seed, ("model",), ("errors",))]
    checks = against_the_authors(folder, habitat)
    headline = {"errors_per_route": nested(summary, ("model",), "errors"), **checks}
    return Result(headline, _report(routes, runs, summary, checks, len(seeds)), seeds, {"models": summary})


def _taught_points(path_m: np.ndarray) -> np.ndarray:
    """As the authors do: steps of exactly 10 cm along the ant's path, at headings rounded to 2 degrees."""
    points, index = [path_m[0]], 0
    while len(ahead := np.flatnonzero(np.hypot(*(path_m[index:] - points[-1]).T) > STEP_M)):
        index += ahead[0]
        east, north = path_m[index] - points[-1]
        heading = np.radians(2 * round(np.degrees(np.arctan2(north, east)) / 2))
        points.append(points[-1] + STEP_M * np.array([np.cos(heading), np.sin(heading)]))
    return np.array(points)


def _run_route(
    setup: Setup, habitat: Habitat, ant: int, route: np.ndarray, name: str, model: ModelSpec | None, seed: int
) -> Row:
    east, north = np.diff(route, axis=0).T
    headings_deg = np.degrees(np.arctan2(north, east))
    rng, step_deg = np.random.default_rng((seed, ant)), 1 if model in FINE_SCANNERS else 2
    turns_deg = np.arange(-SCAN_DEG, SCAN_DEG + 1, step_deg)
    with ExitStack() as stack:
        if model is not None:
            frames = np.array([habitat.views(p, h, np.zeros(1))[0] for p, h in zip(route, headings_deg, strict=False)])
            subject = setup.subject(
                model, frames, CAMERA, ANTS * seed + ant, **AS_ARDIN_RAN_THEM.get(default_name(model), {})
            )
            cutter = FrameCutter(subject.camera, subject.view_settings, "the habitat")
            subject.teach(np.concatenate([cutter.feed(frame).grids for frame in frames]))
            score = stack.enter_context(subject.scorer())

        def turn(position_m: np.ndarray, heading_deg: float) -> float:
            if model is None:
                return CHANCE_SD_DEG * rng.standard_normal()
            frames = habitat.views(position_m, heading_deg, turns_deg)
            scores = score(np.concatenate([cutter.feed(frame).grids for frame in frames])).max(axis=1)
            return rng.choice(turns_deg[scores == scores.max()])

        errors, path = _walk(route, headings_deg, turn)
    return {"model": name, "ant": ant, "seed": seed, "errors": errors, "path": path}


def _walk(
    route: np.ndarray, headings_deg: np.ndarray, turn: Callable[[np.ndarray, float], float]
) -> tuple[int, np.ndarray]:
    """The errors, and the path, with a row of NaN at each.

    An agent that strays is put on the taught point after the furthest that it had reached. So is
    one that stays near the route without getting on, and that is an error too.
    """
    position, heading_deg, reached, stalled, errors, path = route[0], headings_deg[0], 0, 0, 0, [route[0]]
    while np.hypot(*(position - route[-1])) > ERROR_M:
        heading_deg += turn(position, heading_deg)
        position = position + STEP_M * np.array([np.cos(np.radians(heading_deg)), np.sin(np.radians(heading_deg))])
        path.append(position)
        apart_m = np.hypot(*(route - position).T)
        stalled = 0 if apart_m.argmin() > reached else stalled + 1
        reached = max(reached, int(apart_m.argmin()))
        if apart_m.min() > ERROR_M or stalled > STALLED_STEPS:
            reached = min(reached + 1, len(route) - 1)
            position, heading_deg = route[reached], headings_deg[min(reached, len(route) - 2)]
            errors, stalled, path = errors + 1, 0, [*path, np.full(2, np.nan), position]
    return errors, np.array(path)


def _report(
    routes: list[np.ndarray], runs: list[Row], summary: list[Row], checks: dict[str, Any], seeds: int
) -> Report:
    report = Report(
        "Seville: following the ants' routes",
        f"A model is taught a view every 10 cm of a real ant's route, in a rendering of its habitat. It then "
        f"steps 10 cm at a time, towards the most familiar heading within {SCAN_DEG} degrees, with no tracker. "
        "Straying "
        f"20 cm is one error. {len(routes)} routes and {seeds} seeds; sd is the spread of the seeds' means.",
        [(f"{row['errors']:.2f}", f"errors per route, {row['model']}") for row in summary],
    )
    report.table("errors", summary)
    report.section("The routes", "Grey is what was taught. A cross marks an error, with the first seed.")
    figure, axes = new_figure(1, len(summary), 4.5, sharex=True, sharey=True, squeeze=False)
    for index, (panel, row) in enumerate(zip(axes[0], summary, strict=True)):
        for one in (r for r in runs if r["model"] == row["model"] and r["seed"] == runs[0]["seed"] and r["ant"] <= 3):
            shift = np.array([1.2 * (one["ant"] - 1), 0])
            panel.plot(*(routes[one["ant"] - 1] + shift).T, color=GREY, linewidth=3, alpha=0.4)
            panel.plot(*(one["path"] + shift).T, color=f"C{index}", linewidth=0.8)
            panel.plot(*(one["path"][np.roll(np.isnan(one["path"][:, 0]), -1)] + shift).T, "kx", markersize=4)
        panel.set(title=row["model"], aspect="equal", xticks=[])
    axes[0, 0].set_ylabel("m (the first three routes, side by side)")
    report.figure("routes", figure, "The paths of each model along the first three routes")
    if checks:
        report.section(
            "Against the authors' run",
            f"Our rendering of their 80 views correlates with theirs at {checks['renderer_correlation']:.2f}. "
            "On their views, our Ardin model and their recorded MATLAB run give:",
        )
        report.table("recorded_run", [{"run": name, **values} for name, values in checks["recorded_run"].items()])
    report.section("Every run")
    report.table(
        "runs",
        [
            {"model": m}
            | {f"ant {r['ant']}": r["errors"] for r in over_seeds(runs, ("model", "ant")) if r["model"] == m}
            for m in (r["model"] for r in summary)
        ],
    )
    return report
