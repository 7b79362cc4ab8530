"""The demo's page."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import matplotlib

from eval.demo import plots
from eval.demo.figures import CLEAR_HEADING_ERROR_DEG, OFF_ROUTE_M, PLACED_M, Figures
from eval.demo.run import SECOND_BAG, Demo
from eval.demo.stages import stages_of
from eval.reports.page import STYLE, Report

SHOWN_S = 20.0
"""The moment of the second ride that is followed through the pipeline."""


@matplotlib.rc_context(STYLE)
def demo_report(demo: Demo, out: Path) -> Report:
    """`out` is the folder that the demo ran in."""
    figures = demo.figures()
    truth = demo.truth()
    report = Report(
        "Kenyon: ride a route once, know it the next time",
        f"A simulated event camera rode a {demo.scene.track.length_m:.0f} m route, "
        "and a spiking model of the insect mushroom body learned it. "
        "A second ride went at other speeds, off to the side and in other light, and left the route for a while. "
        "Here is what Kenyon made of that ride. "
        f"Everything is simulation, on this computer's CPU (back end: {demo.backend}).",
        headline(figures, demo.memory.size_in_bytes()),
    )

    report.section(
        "Is this the route?",
        "The second ride, coloured by how familiar each view looked. It goes dark where the ride leaves the route.",
    )
    familiarity_map = plots.familiarity_map(demo.scene, demo.readings, truth)
    report.figure("map", familiarity_map, "A map of the second ride, coloured by familiarity")

    report.section(
        "What the network sees",
        "A mirror puts all 360 degrees on a ring of the sensor, whose pixels report only changes. "
        "The ring is unwrapped and pooled. "
        "Projection neurons (vPNs) turn that into spikes, and a few of the Kenyon cells (KCs) answer. "
        "Which ones do is the code that is stored for a place.",
    )
    stages = stages_of(demo.memory, demo.scene.world, demo.ride, out / SECOND_BAG, SHOWN_S)
    report.figure("pipeline", plots.pipeline(stages), "From the scene to the raw ring, the unwrapped view and spikes")

    report.section(
        "Where on it, and which way to turn?",
        f"The place found is off by a median of {figures.median_error_m:.1f} m. "
        "The turn opposes the camera's heading error, and also leans back towards the route.",
    )
    place_and_turn = plots.place_and_turn(demo.readings, truth)
    report.figure("place", place_and_turn, "Place found against true place, and turn against heading error")

    report.section(
        "Spikes against floating point",
        "The spiking model uses Loihi's integer arithmetic. "
        f"Its familiarity correlates at {figures.parity:.3f} with the same model in 64-bit floats.",
    )
    parity = plots.parity(demo.readings, demo.reference)
    report.figure("reference", parity, "Familiarity over time for the spiking model and its float reference")

    report.section("What it would cost on Loihi", cost_in_words(demo.plan))
    return report


def headline(figures: Figures, memory_bytes: int) -> list[tuple[str, str]]:
    return [
        (f"{figures.placed:.0%}", f"of views on the route placed within {PLACED_M:g} m"),
        (f"{figures.right_turn:.0%}", f"turn the right way when over {CLEAR_HEADING_ERROR_DEG:g}° off course"),
        (f"{figures.false_alarms:.0%}", f"of views over {OFF_ROUTE_M:g} m away mistaken for the route"),
        (f"{memory_bytes / 1000:.0f} kB", "holds the whole route"),
    ]


def cost_in_words(plan: dict[str, Any]) -> str:
    host = plan["host"]
    view_uj = 1e6 * plan["dynamic_energy_j_per_view"]
    scan_uj = 1e6 * plan["dynamic_energy_j_per_scan"]
    static_mj = 1e3 * plan["static_energy_j_per_scan"]
    host_mj = 1e3 * host["energy_j_per_scan"]
    return (
        f"The network fits {plan['cores']} of a Loihi 2's {plan['cores_available']} cores. "
        f"A view at one heading would take about {view_uj:.1f} µJ of dynamic energy, "
        f"and its scan of {plan['headings']} headings {scan_uj:.0f} µJ. "
        f"In real time the chip's static power ({static_mj:.0f} mJ per view) "
        f"and the host's work ({host_mj:.0f} mJ at {host['watts']:.0f} W, {host['basis']}) dwarf that. "
        f"{plan['basis']}"
    )
