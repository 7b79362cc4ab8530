"""The results and the page of `kenyon eval compass`."""

from __future__ import annotations

import numpy as np
from matplotlib.figure import Figure

from eval.protocols.compass import AsInput, CompassResults, HeadingError
from eval.reports.page import Report, new_figure
from eval.reports.tables import Row, column, distinct, measured, nested, over_seeds, where
from eval.reports.write_up import WriteUp

KEYS = ("set", "model", "input")


def write_up(results: CompassResults) -> WriteUp:
    errors = [_error_row(error) for error in results.heading_errors]
    as_input = over_seeds(map(_input_row, results.as_input), KEYS, ["AUC"])
    headline = {
        "median_heading_error_deg": nested(where(errors, further=0), ("set", "input"), "median error (deg)"),
        "v_shaped": results.v_shaped_share,
        "auc": nested(as_input, KEYS, "AUC"),
    }
    return WriteUp(headline, _page(results, errors, as_input), results.seeds, {"errors": errors, "as_input": as_input})


def _error_row(error: HeadingError) -> Row:
    return {
        "set": error.pair,
        "input": error.representation,
        "further": error.further,
        "distance (m)": error.distance_m,
        "median error (deg)": error.error_deg,
    }


def _input_row(trial: AsInput) -> Row:
    kind = "code" if trial.through_code else "pixels"
    return measured(
        {"set": trial.pair, "model": trial.model, "input": kind, "AUC": trial.auc, "placed": trial.placed_share}
    )


def _page(results: CompassResults, errors: list[Row], as_input: list[Row]) -> Report:
    ends = ("pixels", distinct(errors, "input")[-1])
    report = Report(
        "An autoencoder as a visual compass",
        f"A tied-weight autoencoder with layers of {', '.join(map(str, results.layer_sizes))} units "
        "reduces a panorama to a short code. "
        "A compass turns the view, and picks the heading at which it differs least from a stored one.",
        [
            (f"{row['median error (deg)']:.1f}°", f"median heading error, {row['set']}, {row['input']}")
            for row in where(errors, further=0)
            if row["input"] in ends
        ],
    )
    report.section("Reconstructions", "Views that the network was not trained on, and what it makes of their codes.")
    report.figure("reconstructions", _reconstructions(results), "Originals beside their reconstructions")
    report.section(
        "Rotational image differences",
        "The paper's test: each view against itself, turned. "
        "For a view against itself the minimum at 0 is trivial; the V around it is not.",
    )
    report.figure(
        "differences",
        _differences(results.differences),
        "Difference against turn, for pixels, reconstructions and codes",
    )
    report.section(
        "From elsewhere",
        "Views of a second ride against stored views ever further away. "
        "Each ride is taken to face the way that it travels.",
    )
    report.figure("displacement", _displacement(errors), "Heading error against distance")
    report.table("heading_errors", errors)
    report.section(
        "As a model's input",
        "Half the ride is taught. AUC is that of familiarity; placed is the share of taught views found by `recall`.",
    )
    report.table("as_input", as_input)
    return report


def _reconstructions(results: CompassResults) -> Figure:
    figure, axes = new_figure(len(results.images), 2, 6)
    for panels, pictures in zip(axes.T, (results.images, results.reconstructions), strict=True):
        for panel, picture in zip(panels, pictures, strict=True):
            panel.imshow(picture, cmap="gray")
            panel.set_axis_off()
    return figure


def _differences(by_name: dict[str, list[np.ndarray]]) -> Figure:
    figure, axes = new_figure(2, 3, 4.6, sharex=True)
    for panel, (name, curves) in zip(axes.flat, by_name.items(), strict=False):
        ahead = len(curves[0]) // 2
        turns_deg = (np.arange(2 * ahead) / ahead - 1) * 180
        panel.plot(turns_deg, np.transpose(curves)[: len(turns_deg)], linewidth=0.9)
        panel.set(title=name, ylim=(0, None))
    figure.supxlabel("turn (degrees); mean absolute difference", fontsize=9)
    return figure


def _displacement(errors: list[Row]) -> Figure:
    pairs = distinct(errors, "set")
    figure, axes = new_figure(1, len(pairs), squeeze=False)
    for panel, pair in zip(axes[0], pairs, strict=True):
        for kind in distinct(errors, "input"):
            line = where(errors, set=pair, input=kind)
            line.sort(key=lambda row: (row["distance (m)"], row["median error (deg)"]))
            panel.plot(column(line, "distance (m)"), column(line, "median error (deg)"), marker=".", label=kind)
        panel.set(title=pair, xlabel="distance from the stored view (m)", ylabel="median heading error (deg)")
        panel.set_ylim(0, None)
    axes[0, 0].legend()
    return figure
