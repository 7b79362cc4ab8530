"""Corridor following with learned optic flow: the figures of Yu et al., and ours beside them."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter1d

from encoders.flow.estimators import Bilinear, Normalised
from encoders.flow.fixed_point import FixedPointFlow
from eval.metrics import correlation
from eval.reports.page import BLUE, GREY, ORANGE, Report, new_figure
from eval.setup import Result, Setup
from eval.sim.corridor import (
    DT_S,
    DURATION_S,
    RAYS,
    SAMPLES,
    SPEED_M_S,
    WIDTH_M,
    Controller,
    Corridor,
    moved,
    photo_texture,
    random_texture,
)
from eval.sim.corridor_control import centring_controller, fixed_point, heading_controller, snapshot_controller
from hw_configs.energy import dynamic_energy
from hw_configs.profile import load_profile
from kenyon.loihi.planning import ESTIMATE

STARTS_DEG = (-15, -10, -5, 5, 10, 15)
START_M, FAR_DEG, ASIDE_M = 0.2, 30, 0.02
LAST_SECOND = slice(-round(1 / DT_S), None)
Flights = list[np.ndarray]


def run(setup: Setup) -> Result:
    seen, unseen = _corridors(setup)
    Bilinear.by_descent(seen.babble(0, 2), np.ones(2))  # Loads the kernels before anything is timed.
    began = time.perf_counter()
    babble = seen.babble(setup.seed)
    paper, descent = Bilinear.hebbian(babble, babble.heading_rad), Bilinear.by_descent(babble, babble.heading_rad)
    ours = Normalised.learn(babble)
    learning_s = time.perf_counter() - began

    def floats() -> Controller:
        return centring_controller(ours.estimate)

    flights = {
        "paper": _flights([seen], lambda: heading_controller(paper)),
        "paper_by_descent": _flights([seen], lambda: heading_controller(descent)),
        "paper_unseen": _flights(unseen, lambda: heading_controller(paper)),
        "normalised": _flights([seen], floats),
        "normalised_unseen": _flights(unseen, floats),
    }
    with fixed_point(ours) as (estimate, ran_as):
        flights["fixed_point_unseen"] = _flights(unseen, lambda: centring_controller(estimate))
    far = _flights(unseen, floats, (-FAR_DEG, FAR_DEG))
    aside = [c.fly(np.array([START_M, y, 0]), floats()) for c in unseen for y in (-ASIDE_M, ASIDE_M)]
    ours_all = [*flights["normalised_unseen"], *flights["fixed_point_unseen"], *far, *aside]
    pairs = zip(flights["normalised_unseen"], flights["fixed_point_unseen"], strict=True)
    multiplications = {"full_matrix": RAYS * RAYS + RAYS, "banded": FixedPointFlow.multiplications(RAYS)}
    costs = load_profile(setup.profile).costs
    headline = {
        "settled_heading_deg": {name: _settled_deg(group) for name, group in flights.items()},
        "skew_symmetric_share": {"hebbian": paper.skew_share, "by_descent": descent.skew_share},
        "settled_from_30_deg": _settled_deg(far),
        "settled_offset_m": max(float(np.abs(flight[LAST_SECOND, 1]).max()) for flight in aside),
        "walls_touched": sum(map(_crashed, ours_all)),
        "fixed_against_float_deg": max(math.degrees(np.abs(a[: len(b), 2] - b[: len(a), 2]).max()) for a, b in pairs),
        "multiplications": multiplications,
        "estimated_energy_j_per_step": {
            k: dynamic_energy(costs, synaptic_ops=n).mid for k, n in multiplications.items()
        },
        "learning_s": learning_s,
    }
    report = _report(headline, seen, paper, flights, far + aside, ran_as)
    return Result(headline | _camera_check(report, seen) | _servoing(report, seen, setup.seed), report, [setup.seed])


def _corridors(setup: Setup) -> tuple[Corridor, list[Corridor]]:
    """Training is always on a synthetic line, so that any photograph is unseen."""
    folder = setup.folder("photos")
    photos = [setup.test_texture] if setup.test_texture else sorted(folder.glob("*.hdr")) if folder else []
    textures = [photo_texture(photo) for photo in photos] or [random_texture(setup.seed + 1)]
    return Corridor(random_texture(setup.seed)), [Corridor(texture) for texture in textures]


def _flights(
    corridors: list[Corridor], controller: Callable[[], Controller], starts_deg: tuple[int, ...] = STARTS_DEG
) -> Flights:
    return [c.fly(np.array([START_M, 0, math.radians(start)]), controller()) for c in corridors for start in starts_deg]


def _crashed(flight: np.ndarray) -> bool:
    return len(flight) < round(DURATION_S / DT_S)


def _settled_deg(flights: Flights) -> float:
    """The worst mean absolute heading over the last second; 90 for a flight that hit a wall."""
    return max(90.0 if _crashed(flight) else math.degrees(np.abs(flight[LAST_SECOND, 2]).mean()) for flight in flights)


def _report(
    headline: dict[str, Any], seen: Corridor, paper: Bilinear, flights: dict[str, Flights], hard: Flights, ran_as: str
) -> Report:
    settled, counts, joules = (
        headline["settled_heading_deg"],
        headline["multiplications"],
        headline["estimated_energy_j_per_step"],
    )
    report = Report(
        "Following a corridor by learned optic flow",
        f"A simulated robot flies at {SPEED_M_S} m/s down a corridor {WIDTH_M} m wide, with {RAYS} pixels all "
        "round. It learns from "
        f"{SAMPLES:,} samples of motor babbling on one wall texture, in {headline['learning_s']:.1f} s. 'Settled' "
        "is the worst mean absolute "
        "heading over the last second, from starts of 5, 10 and 15 degrees to each side; a flight that hits a wall "
        "counts as 90.",
        [
            (f"{settled['paper']:.1f}°", "settled: the paper's method, on its training texture"),
            (f"{settled['paper_unseen']:.1f}°", "the same on unseen walls"),
            (f"{settled['normalised_unseen']:.2f}°", "ours, normalised by contrast, on unseen walls"),
        ],
    )
    report.table("settled", [{"controller": name, "settled (deg)": value} for name, value in settled.items()])
    report.section(
        "The learned matrix (Figure 4)", f"By the Hebbian rule, {paper.skew_share:.0%} of it is skew-symmetric."
    )
    figure, (whole, band) = new_figure(1, 2, 3.8)
    limit = np.abs(paper.matrix).max()
    for panel, matrix, title in ((whole, paper.matrix, "M"), (band, paper.matrix[20:60, 20:60], "rays 20 to 60")):
        panel.imshow(matrix, cmap="RdBu", vmin=-limit, vmax=limit)
        panel.set_title(title)
    report.figure("figure4", figure, "The learned correlator matrix")
    report.section("Heading over time (Figure 5)")
    figure, axes = new_figure(2, 3, 4.6, sharex=True, sharey=True)
    for panel, (name, group) in zip(axes.T.flat, flights.items(), strict=True):
        for flight in group:
            panel.plot(np.arange(len(flight)) * DT_S, np.degrees(flight[:, 2]), linewidth=0.7)
        panel.set(title=name.replace("_", " "), ylim=(-20, 20))
    figure.supxlabel("time (s); heading in degrees", fontsize=9)
    report.figure("figure5", figure, "Heading over time for each controller")
    report.section(
        "Heading and its estimate (Figures 6 and 7)",
        "Blue is the truth, grey the raw estimate, and orange that estimate smoothed.",
    )
    figure, axes = new_figure(2, 2, 4.4, sharex=True, sharey="col")
    for panels, name in zip(axes, ("paper", "normalised_unseen"), strict=True):
        for panel, start in zip(panels, (5, 15), strict=True):
            _, _, truth, estimate = np.degrees(flights[name][STARTS_DEG.index(start)].T)
            for values, colour in ((estimate, GREY), (gaussian_filter1d(estimate, 20), ORANGE), (truth, BLUE)):
                panel.plot(np.arange(len(values)) * DT_S, values, color=colour, linewidth=0.9)
            panel.set_title(f"{name.replace('_', ' ')}, from {start}°")
    report.figure("figures6and7", figure, "True and estimated heading")
    report.section(
        "Paths (Figure 8)",
        f"Orange is the paper's controller from 15 degrees. Blue is ours on unseen walls, from {FAR_DEG} degrees "
        f"and from {ASIDE_M} m off "
        f"centre; it ends within {1000 * headline['settled_offset_m']:.1f} mm of the middle.",
    )
    figure, panel = new_figure(height=2.8)
    for flight, colour in (*((flight, BLUE) for flight in hard), (flights["paper"][-1], ORANGE)):
        panel.plot(flight[:, 0], flight[:, 1], color=colour, linewidth=0.9)
    panel.hlines([-WIDTH_M / 2, WIDTH_M / 2], START_M, START_M + SPEED_M_S * DURATION_S, "black")
    panel.set(aspect="equal", xlabel="x (m)", ylabel="y (m)")
    report.figure("figure8", figure, "Paths between the walls")
    report.section(
        "In fixed point",
        f"Run as {ran_as}, the banded integer estimator stays within {headline['fixed_against_float_deg']:.2f} "
        "degrees of the float one. It takes "
        f"{counts['banded']:,} multiplications a step, against the full matrix's {counts['full_matrix']:,}. At one "
        "synaptic operation each that is "
        f"{1e9 * joules['banded']:.0f} nJ against {1e9 * joules['full_matrix']:,.0f} nJ: {ESTIMATE}, and its "
        "products would need custom microcode.",
    )
    return report


def _camera_check(report: Report, corridor: Corridor) -> dict[str, float]:
    """As the paper's Figure 3, but from the middle: its y = 0.05 m is on the wall."""
    pose, velocity, sides = np.array([0.25, 0, math.radians(5)]), np.array([math.radians(100), SPEED_M_S, 0.05]), []
    for _ in range(50):
        sides.append(corridor.equation_3(pose, velocity))
        pose = moved(pose, velocity, DT_S)
    rendered, predicted = np.moveaxis(np.array(sides), 1, 0)
    agreement = correlation(rendered.ravel(), predicted.ravel())
    report.section("The camera against Eq. 3 (Figure 3)", f"Over all rays, the two sides correlate at {agreement:.3f}.")
    figure, axes = new_figure(1, 2, 2.6)
    for panel, ray in zip(axes, (5, RAYS // 4), strict=True):
        panel.plot(rendered[:, ray], label="dl/dt as rendered")
        panel.plot(predicted[:, ray], "--", label="by Eq. 3")
        panel.set(title=f"ray {ray}", xlabel="step")
    axes[0].legend()
    report.figure("figure3", figure, "Both sides of Eq. 3")
    return {"equation_3_correlation": agreement}


def _servoing(report: Report, corridor: Corridor, seed: int) -> dict[str, Any]:
    babble, test = corridor.babble(seed, cruising=False), corridor.babble(seed + 1, 2000, cruising=False)
    estimators = [Bilinear.hebbian(babble, target) for target in babble.velocity.T]
    estimates = (estimator.estimate(test.before, test.after) for estimator in estimators)
    agreement = dict(
        zip(("rotation", "forward", "sideways"), map(correlation, estimates, test.velocity.T), strict=True)
    )
    goal, offset = np.array([0.5, 0, 0]), np.array([0.004, 0.003, math.radians(4)])
    flight = corridor.fly(goal + offset, snapshot_controller(estimators, corridor.views(goal)), np.zeros(3))
    left = (flight[:, :3] - goal) / offset
    report.section(
        "Velocity, and returning to a snapshot (Section III-B)",
        "Estimated and true velocity correlate at "
        + ", ".join(f"{value:.2f} ({name})" for name, value in agreement.items())
        + ". The same matrices bring the robot back to a snapshot from 4 mm, 3 mm and 4 degrees away.",
    )
    figure, panel = new_figure(height=2.4)
    panel.plot(np.arange(len(left)) * DT_S, left, label=["x", "y", "heading"])
    panel.set(xlabel="time (s)", ylabel="share of the error left")
    panel.legend()
    report.figure("servoing", figure, "The error against time when returning to a snapshot")
    return {"velocity_correlation": agreement, "servo_error_left": float(np.abs(left[-1]).max())}
