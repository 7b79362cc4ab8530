"""The thesis's studies of the input (Verheyen 2022, chapter 9)."""

from __future__ import annotations

from typing import Any

import numpy as np

from eval.datasets.rides import Pair, own_pair, simulated_pair, simulated_scene
from eval.metrics import auc, nested, over_seeds
from eval.parallel import in_parallel
from eval.reports.page import GREY, Report, log_scale, new_figure
from eval.setup import Result, Setup
from eval.sim.pictures import read_radiance
from eval.subjects import ModelSpec, default_name

MODELS = ("perfect", "infomax", "ardin")
SIZED_BY_IMAGE = ("perfect", "infomax", "ardin", "ardin-lif")
USUAL_SIZE, USUAL_VIEWS, STRETCH_VIEWS, TESTED, HEADINGS = (48, 12), 50, 200, 12, 30
STUDIES: dict[str, dict[float, tuple[tuple[int, int], int]]] = {
    "aspect ratio": {round(48 / rows, 1): ((48, rows), USUAL_VIEWS) for rows in (27, 16, 12, 8, 4, 2, 1)},
    "resolution": {columns: ((columns, columns // 4), USUAL_VIEWS) for columns in (8, 16, 24, 32, 48)},
    "taught views": {views: (USUAL_SIZE, views) for views in (1, 5, 10, 25, 50, 100, 200)},
}
Row = dict[str, Any]


def run(setup: Setup) -> Result:
    scene = None if setup.teach is not None else simulated_scene(setup, setup.length_m or 200)
    pair = simulated_pair(scene, "events" if setup.sensor == "events" else "frames") if scene else own_pair(setup)
    images = {pair.name: pair.teach.grids(pair.teach.plain_view_settings(256, 256))[:, 0]}
    for file in sorted(folder.glob("*.hdr")) if (folder := setup.folder("photos")) else ():
        images[file.stem] = read_radiance(file)[None] ** (1 / 2.2)
    images["random"] = np.random.default_rng(setup.seed).random((20, *images[pair.name].shape[1:]))
    statistics = [{"images": name} | image_statistics(frames) for name, frames in images.items()]
    seeds, tasks = setup.seed_list(), []
    for name, model in setup.named_models(MODELS).items():
        pair.truth(setup.subject(model, pair.teach.recording, pair.camera, 0).view_settings)
        trials = {trial for study in STUDIES.values() for trial in study.values()}
        tasks += [(setup, pair, name, model, *trial, seed) for trial in sorted(trials) for seed in seeds]
    runs = in_parallel(_trial, tasks, setup.progress)
    rows = [
        {"study": study, "value": value} | run
        for study, trials_by_value in STUDIES.items()
        for value, trial in trials_by_value.items()
        for run in runs
        if run["trial"] == trial
    ]
    keys = ("study", "model", "value")
    summary = over_seeds(rows, keys, ("AUC", "heading error (deg)"))
    headline = {
        "rms_contrast": nested(statistics, ("images",), "RMS contrast"),
        "spectrum_slope": nested(statistics, ("images",), "slope"),
        "auc": nested(summary, keys, "AUC"),
        "heading_error_deg": nested(summary, keys, "heading error (deg)"),
    }
    return Result(headline, _report(statistics, runs, summary, len(seeds)), seeds, {"studies": summary})


def image_statistics(frames: np.ndarray) -> Row:
    """RMS contrast (Eq. 9.1) with white at 1, and the slope of the amplitude spectrum (Eq. 9.5)."""
    frames = frames[:: max(len(frames) // 200, 1)] / max(frames.max(), 1e-12)
    rows, columns = frames.shape[1:]
    window = np.outer(np.hanning(rows + 2)[1:-1], np.hanning(columns + 2)[1:-1])
    amplitude = np.abs(np.fft.rfft2((frames - frames.mean(axis=(1, 2), keepdims=True)) * window)).mean(axis=0)
    side = min(rows, columns)
    ring = np.rint(side * np.hypot(np.fft.fftfreq(rows)[:, None], np.fft.rfftfreq(columns))).astype(int).ravel()
    cycles = np.arange(1, side // 2 + 1)
    spectrum = (np.bincount(ring, amplitude.ravel()) / np.maximum(np.bincount(ring), 1))[cycles] / window.sum()
    slope = -np.polyfit(np.log(cycles), np.log(spectrum + 1e-12), 1)[0] if len(cycles) > 1 else np.nan
    contrast = frames.std(axis=(1, 2), ddof=1)
    return {"RMS contrast": float(contrast.mean()), "slope": float(slope), "spectrum": (cycles / side, spectrum)}


def _trial(setup: Setup, pair: Pair, name: str, model: ModelSpec, size: tuple[int, int], views: int, seed: int) -> Row:
    """Teach `views` views spread over the start of the ride; the last is the goal."""
    sized = (
        {"width": size[0], "height": size[1], "preprocessing": "thesis"}
        if default_name(model) in SIZED_BY_IMAGE
        else {}
    )
    if not sized and isinstance(model, str):
        sized = {"columns": size[0], "rows": size[1]}
    subject = setup.subject(model, pair.teach.recording, pair.camera, seed, **sized)
    taught, repeated, nearest = (
        pair.teach.grids(subject.view_settings),
        pair.repeat.grids(subject.view_settings),
        pair.truth(subject.view_settings).nearest,
    )
    goal = min(len(taught) // 2, STRETCH_VIEWS)
    subject.teach(taught[np.unique(np.linspace(goal, 0, views).astype(int))])
    known = (nearest >= 0) & (nearest <= goal)
    inside, outside = (np.flatnonzero(part)[:: max(part.sum() // 60, 1)] for part in (known, ~known))
    row = {"model": name, "seed": seed, "trial": (size, views)}
    row["AUC"] = auc(*(subject.familiarity(repeated[part]) if len(part) else part for part in (inside, outside)))
    if subject.camera.wraps and len(inside):
        columns = subject.view_settings.columns
        shifts = np.unique(np.rint((np.arange(HEADINGS) / HEADINGS - 0.5) * columns).astype(int))
        places = repeated[inside[np.linspace(0, len(inside) - 1, TESTED).astype(int)]]
        scans = subject.familiarity(np.concatenate([np.roll(places, shift, axis=-1) for shift in shifts])).reshape(
            len(shifts), -1
        )
        # A flat scan has no best heading: it counts as the mean of all that tie.
        errors = [np.abs(shifts[scan == scan.max()]).mean() * 360 / columns for scan in scans.T]
        row |= {"heading error (deg)": float(np.mean(errors)), "scan": (shifts * 360 / columns, scans[:, -2:])}
    return row


def _report(statistics: list[Row], runs: list[Row], summary: list[Row], seeds: int) -> Report:
    report = Report(
        "What the input must hold",
        f"How the scene and the size of a view bear on familiarity. Unless it is varied, a view is {USUAL_SIZE[0]} "
        f"x {USUAL_SIZE[1]} and "
        f"{USUAL_VIEWS} views are taught. A second ride is scored: AUC of the taught stretch against the rest, and, "
        "for panoramas, the mean "
        f"error of a 360 degree scan, taking that ride to face as the first did. Bars are the sd over {seeds} seeds.",
    )
    report.section("Contrast and amplitude spectrum", "Natural scenes have a slope of 0.8 to 1.5.")
    figure, axes = new_figure()
    for row in statistics:
        axes.plot(*row["spectrum"], label=row["images"])
    for axis in "xy":
        log_scale(axes, axis)
    axes.set(xlabel="cycles per pixel", ylabel="amplitude")
    figure.legend(loc="outside right upper")
    report.figure("spectra", figure, "Amplitude against spatial frequency")
    report.table("images", [{k: v for k, v in row.items() if k != "spectrum"} for row in statistics])
    report.section("Aspect ratio, resolution and number of taught views")
    measures, models = (
        [m for m in ("AUC", "heading error (deg)") if m in summary[0]],
        list(dict.fromkeys(r["model"] for r in summary)),
    )
    figure, axes = new_figure(len(measures), len(STUDIES), 2.5 * len(measures), squeeze=False, sharey="row")
    for panels, measure in zip(axes, measures, strict=True):
        for panel, study in zip(panels, STUDIES, strict=True):
            for model in models:
                line = [r for r in summary if (r["study"], r["model"]) == (study, model)]
                panel.errorbar(
                    *([r[key] for r in line] for key in ("value", measure, f"{measure} sd")), marker=".", label=model
                )
            log_scale(panel, "x")
            panel.set(xlabel=f"{study} (columns)" if study == "resolution" else study, xticks=list(STUDIES[study]))
        panels[0].set_ylabel(measure)
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=6)
    report.figure("studies", figure, "AUC and heading error in each study")
    scans = [
        r for r in runs if "scan" in r and r["trial"] == (USUAL_SIZE, USUAL_VIEWS) and r["seed"] == runs[0]["seed"]
    ]
    if scans:
        report.section(
            "Scans near the goal", "Familiarity all round, at two places of the second ride near the last taught view."
        )
        figure, axes = new_figure(1, len(scans), 2.6, squeeze=False)
        for panel, run in zip(axes[0], scans, strict=True):
            panel.plot(*run["scan"])
            panel.axvline(0, color=GREY, linewidth=0.6)
            panel.set(title=run["model"], xlabel="turn (degrees to the left)")
        report.figure("scans", figure, "Familiarity against heading")
    report.table("studies", summary)
    return report
