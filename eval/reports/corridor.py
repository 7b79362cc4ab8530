"""The results and the page of `kenyon eval corridor`. Figures are numbered as in Yu et al."""

from __future__ import annotations

import numpy as np
from scipy.ndimage import gaussian_filter1d

from encoders.flow.estimators import Bilinear
from eval.protocols.corridor import (
    ASIDE_M,
    FAR_DEG,
    START_M,
    STARTS_DEG,
    CameraCheck,
    CorridorResults,
    Flight,
    Servoing,
    settled_deg,
)
from eval.reports.page import BLUE, GREY, ORANGE, Report, new_figure
from eval.reports.write_up import WriteUp
from eval.sim.corridor import DT_S, DURATION_S, RAYS, SAMPLES, SPEED_M_S, WIDTH_M
from kenyon.loihi.planning import ESTIMATE

SMOOTHING_STEPS = 20


def write_up(results: CorridorResults) -> WriteUp:
    settled = {name: settled_deg(flights) for name, flights in results.flights.items()}
    costs = {"full_matrix": results.full_matrix, "banded": results.banded}
    headline = {
        "settled_heading_deg": settled,
        "skew_symmetric_share": {"hebbian": results.hebbian.skew_share, "by_descent": results.by_descent.skew_share},
        "settled_from_30_deg": settled_deg(results.far),
        "settled_offset_m": results.settled_offset_m,
        "walls_touched": results.walls_touched,
        "fixed_against_float_deg": results.fixed_against_float_deg,
        "multiplications": {name: cost.multiplications for name, cost in costs.items()},
        "estimated_energy_j_per_step": {name: cost.energy_j for name, cost in costs.items()},
        "learning_s": results.learning_s,
        "equation_3_correlation": results.camera_check.correlation,
        "velocity_correlation": results.servoing.velocity_correlation,
        "servo_error_left": float(np.abs(results.servoing.error_left[-1]).max()),
    }
    return WriteUp(headline, _page(results, settled), [results.seed])


def _page(results: CorridorResults, settled: dict[str, float]) -> Report:
    report = Report(
        "Following a corridor by learned optic flow",
        f"A simulated robot flies at {SPEED_M_S} m/s down a corridor {WIDTH_M} m wide, with {RAYS} pixels all round. "
        f"It learns from {SAMPLES:,} samples of motor babbling on one wall texture, in {results.learning_s:.1f} s. "
        "'Settled' is the worst mean absolute heading over the last second, "
        "from starts of 5, 10 and 15 degrees to each side; a flight that hits a wall counts as 90.",
        [
            (f"{settled['paper']:.1f}°", "settled: the paper's method, on its training texture"),
            (f"{settled['paper_unseen']:.1f}°", "the same on unseen walls"),
            (f"{settled['normalised_unseen']:.2f}°", "ours, normalised by contrast, on unseen walls"),
        ],
    )
    report.table("settled", [{"controller": name, "settled (deg)": value} for name, value in settled.items()])
    _add_matrix(report, results.hebbian)
    _add_headings(report, results.flights)
    _add_estimates(report, results.flights)
    _add_paths(report, results)
    _add_fixed_point(report, results)
    _add_camera_check(report, results.camera_check)
    _add_servoing(report, results.servoing)
    return report


def _times_s(steps: int) -> np.ndarray:
    return np.arange(steps) * DT_S


def _add_matrix(report: Report, hebbian: Bilinear) -> None:
    report.section(
        "The learned matrix (Figure 4)", f"By the Hebbian rule, {hebbian.skew_share:.0%} of it is skew-symmetric."
    )
    figure, axes = new_figure(1, 2, 3.8)
    limit = np.abs(hebbian.matrix).max()
    parts = {"M": hebbian.matrix, "rays 20 to 60": hebbian.matrix[20:60, 20:60]}
    for panel, (title, part) in zip(axes, parts.items(), strict=True):
        panel.imshow(part, cmap="RdBu", vmin=-limit, vmax=limit)
        panel.set_title(title)
    report.figure("figure4", figure, "The learned correlator matrix")


def _add_headings(report: Report, by_controller: dict[str, list[Flight]]) -> None:
    report.section("Heading over time (Figure 5)")
    figure, axes = new_figure(2, 3, 4.6, sharex=True, sharey=True)
    for panel, (name, flights) in zip(axes.T.flat, by_controller.items(), strict=True):
        for flight in flights:
            panel.plot(_times_s(flight.steps), np.degrees(flight.heading_rad), linewidth=0.7)
        panel.set(title=name.replace("_", " "), ylim=(-20, 20))
    figure.supxlabel("time (s); heading in degrees", fontsize=9)
    report.figure("figure5", figure, "Heading over time for each controller")


def _add_estimates(report: Report, by_controller: dict[str, list[Flight]]) -> None:
    report.section(
        "Heading and its estimate (Figures 6 and 7)",
        "Blue is the truth, grey the raw estimate, and orange that estimate smoothed.",
    )
    figure, axes = new_figure(2, 2, 4.4, sharex=True, sharey="col")
    for panels, name in zip(axes, ("paper", "normalised_unseen"), strict=True):
        for panel, start_deg in zip(panels, (5, 15), strict=True):
            flight = by_controller[name][STARTS_DEG.index(start_deg)]
            estimate_deg = np.degrees(flight.estimate_rad)
            lines = {
                GREY: estimate_deg,
                ORANGE: gaussian_filter1d(estimate_deg, SMOOTHING_STEPS),
                BLUE: np.degrees(flight.heading_rad),
            }
            for colour, values_deg in lines.items():
                panel.plot(_times_s(flight.steps), values_deg, color=colour, linewidth=0.9)
            panel.set_title(f"{name.replace('_', ' ')}, from {start_deg}°")
    report.figure("figures6and7", figure, "True and estimated heading")


def _add_paths(report: Report, results: CorridorResults) -> None:
    report.section(
        "Paths (Figure 8)",
        "Orange is the paper's controller from 15 degrees. "
        f"Blue is ours on unseen walls, from {FAR_DEG} degrees and from {ASIDE_M} m off centre; "
        f"it ends within {1000 * results.settled_offset_m:.1f} mm of the middle.",
    )
    figure, panel = new_figure(height=2.8)
    for flight in (*results.far, *results.aside):
        panel.plot(flight.x_m, flight.y_m, color=BLUE, linewidth=0.9)
    papers = results.flights["paper"][STARTS_DEG.index(15)]
    panel.plot(papers.x_m, papers.y_m, color=ORANGE, linewidth=0.9)
    panel.hlines([-WIDTH_M / 2, WIDTH_M / 2], START_M, START_M + SPEED_M_S * DURATION_S, "black")
    panel.set(aspect="equal", xlabel="x (m)", ylabel="y (m)")
    report.figure("figure8", figure, "Paths between the walls")


def _add_fixed_point(report: Report, results: CorridorResults) -> None:
    banded = results.banded
    full = results.full_matrix
    report.section(
        "In fixed point",
        f"Run as {results.fixed_point_ran_as}, "
        f"the banded integer estimator stays within {results.fixed_against_float_deg:.2f} degrees of the float one. "
        f"It takes {banded.multiplications:,} multiplications a step, "
        f"against the full matrix's {full.multiplications:,}. "
        f"At one synaptic operation each that is {1e9 * banded.energy_j:.0f} nJ against {1e9 * full.energy_j:,.0f} nJ: "
        f"{ESTIMATE}, and its products would need custom microcode.",
    )


def _add_camera_check(report: Report, check: CameraCheck) -> None:
    report.section(
        "The camera against Eq. 3 (Figure 3)", f"Over all rays, the two sides correlate at {check.correlation:.3f}."
    )
    figure, axes = new_figure(1, 2, 2.6)
    for panel, ray in zip(axes, (5, RAYS // 4), strict=True):
        panel.plot(check.rendered[:, ray], label="dl/dt as rendered")
        panel.plot(check.predicted[:, ray], "--", label="by Eq. 3")
        panel.set(title=f"ray {ray}", xlabel="step")
    axes[0].legend()
    report.figure("figure3", figure, "Both sides of Eq. 3")


def _add_servoing(report: Report, servoing: Servoing) -> None:
    correlations = ", ".join(f"{value:.2f} ({name})" for name, value in servoing.velocity_correlation.items())
    report.section(
        "Velocity, and returning to a snapshot (Section III-B)",
        f"Estimated and true velocity correlate at {correlations}. "
        "The same matrices bring the robot back to a snapshot from 4 mm, 3 mm and 4 degrees away.",
    )
    figure, panel = new_figure(height=2.4)
    panel.plot(_times_s(len(servoing.error_left)), servoing.error_left, label=["x", "y", "heading"])
    panel.set(xlabel="time (s)", ylabel="share of the error left")
    panel.legend()
    report.figure("servoing", figure, "The error against time when returning to a snapshot")
