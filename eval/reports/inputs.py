"""The results and the page of `kenyon eval inputs`."""

from __future__ import annotations

from collections.abc import Iterator

from matplotlib.figure import Figure

from eval.protocols.inputs import STUDIES, USUAL, ImageStatistics, InputsResults, Scans, Trial
from eval.reports.page import GREY, Report, legend_above, log_scale, new_figure
from eval.reports.tables import Row, column, distinct, measured, nested, over_seeds, where
from eval.reports.write_up import WriteUp

KEYS = ("study", "model", "value")
MEASURES = ("AUC", "heading error (deg)")


def write_up(results: InputsResults) -> WriteUp:
    images = [
        {"images": name, "RMS contrast": statistics.rms_contrast, "slope": statistics.slope}
        for name, statistics in results.statistics.items()
    ]
    summary = over_seeds(_rows(results.trials), KEYS, MEASURES)
    headline = {
        "rms_contrast": nested(images, ["images"], "RMS contrast"),
        "spectrum_slope": nested(images, ["images"], "slope"),
        "auc": nested(summary, KEYS, "AUC"),
        "heading_error_deg": nested(summary, KEYS, "heading error (deg)"),
    }
    return WriteUp(headline, _page(results, images, summary), results.seeds, {"studies": summary})


def _rows(trials: list[Trial]) -> Iterator[Row]:
    """A trial has a row in each study that shares its condition."""
    for study, conditions in STUDIES.items():
        for value, condition in conditions.items():
            label = {"study": study, "value": value}
            yield from (label | _row(trial) for trial in trials if trial.condition == condition)


def _row(trial: Trial) -> Row:
    error_deg = trial.scans.heading_error_deg if trial.scans else None
    return measured({"model": trial.model, "AUC": trial.auc, "heading error (deg)": error_deg})


def _page(results: InputsResults, images: list[Row], summary: list[Row]) -> Report:
    report = Report(
        "What the input must hold",
        "How the scene and the size of a view bear on familiarity. "
        f"Unless it is varied, a view is {USUAL.width} x {USUAL.height} and {USUAL.views} views are taught. "
        "A second ride is scored: AUC of the taught stretch against the rest, "
        "and, for panoramas, the mean error of a 360 degree scan, taking that ride to face as the first did. "
        f"Bars are the sd over {len(results.seeds)} seeds.",
    )
    report.section("Contrast and amplitude spectrum", "Natural scenes have a slope of 0.8 to 1.5.")
    report.figure("spectra", _spectra(results.statistics), "Amplitude against spatial frequency")
    report.table("images", images)
    report.section("Aspect ratio, resolution and number of taught views")
    report.figure("studies", _studies(summary), "AUC and heading error in each study")
    usual = (trial for trial in results.trials if trial.condition == USUAL and trial.seed == results.seeds[0])
    if scans := {trial.model: trial.scans for trial in usual if trial.scans}:
        report.section(
            "Scans near the goal", "Familiarity all round, at two places of the second ride near the last taught view."
        )
        report.figure("scans", _scans(scans), "Familiarity against heading")
    report.table("studies", summary)
    return report


def _spectra(by_name: dict[str, ImageStatistics]) -> Figure:
    figure, axes = new_figure()
    for name, statistics in by_name.items():
        axes.plot(statistics.cycles_per_pixel, statistics.amplitude, label=name)
    log_scale(axes, "x")
    log_scale(axes, "y")
    axes.set(xlabel="cycles per pixel", ylabel="amplitude")
    figure.legend(loc="outside right upper")
    return figure


def _studies(summary: list[Row]) -> Figure:
    measures = [measure for measure in MEASURES if measure in summary[0]]
    figure, axes = new_figure(len(measures), len(STUDIES), 2.5 * len(measures), squeeze=False, sharey="row")
    for panels, measure in zip(axes, measures, strict=True):
        for panel, study in zip(panels, STUDIES, strict=True):
            for model in distinct(summary, "model"):
                line = where(summary, study=study, model=model)
                spread = column(line, f"{measure} sd")
                panel.errorbar(column(line, "value"), column(line, measure), spread, marker=".", label=model)
            log_scale(panel, "x")
            panel.set(xlabel=f"{study} (columns)" if study == "resolution" else study, xticks=list(STUDIES[study]))
        panels[0].set_ylabel(measure)
    legend_above(figure, axes[0, 0])
    return figure


def _scans(by_model: dict[str, Scans]) -> Figure:
    figure, axes = new_figure(1, len(by_model), 2.6, squeeze=False)
    for panel, (model, scans) in zip(axes[0], by_model.items(), strict=True):
        panel.plot(scans.turns_deg, scans.familiarity[:, -2:])
        panel.axvline(0, color=GREY, linewidth=0.6)
        panel.set(title=model, xlabel="turn (degrees to the left)")
    return figure
