"""The demo's page."""

from __future__ import annotations

from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from encoders.events.array import join
from encoders.optics.pooling import FramePooler
from eval.demo.run import CLEAR_HEADING_ERROR_DEG, OFF_ROUTE_M, PLACED_M, Demo
from eval.reports.page import BLUE, GREY, ORANGE, STYLE, Report, new_figure
from eval.sim.maps import draw_map
from eval.sim.render import Renderer
from eval.sim.ride import TICK_US
from kenyon import read_events
from lava_models.circuit import Circuit
from lava_models.kernels.network import Network

SHOWN_S = 20.0


@matplotlib.rc_context(STYLE)
def demo_report(demo: Demo, out: Path) -> Report:
    figures, length_m = demo.figures(), demo.scene.track.length_m
    report = Report(
        "Kenyon: ride a route once, know it the next time",
        f"A simulated event camera rode a {length_m:.0f} m route, and a spiking model of the insect "
        "mushroom body learned it. A second ride went at other speeds, off to the side and in other "
        "light, and left the route for a while. Here is what Kenyon made of that ride. Everything is "
        f"simulation, on this computer's CPU (back end: {demo.backend}).",
        [
            (f"{figures['placed']:.0%}", f"of views on the route placed within {PLACED_M:g} m"),
            (f"{figures['right_turn']:.0%}", f"turn the right way when over {CLEAR_HEADING_ERROR_DEG:g}° off course"),
            (f"{figures['false_alarms']:.0%}", f"of views over {OFF_ROUTE_M:g} m away mistaken for the route"),
            (f"{demo.memory_bytes / 1000:.0f} kB", "holds the whole route"),
        ],
    )
    report.section(
        "Is this the route?",
        "The second ride, coloured by how familiar each view looked. It goes dark where the ride leaves the route.",
    )
    report.figure("map", _map(demo), "A map of the second ride, coloured by familiarity")
    report.section(
        "What the network sees",
        "A mirror puts all 360 degrees on a ring of the sensor, whose pixels report only changes. The "
        "ring is unwrapped and pooled. Projection neurons (vPNs) turn that into spikes, and a few of "
        "the Kenyon cells (KCs) answer. Which ones do is the code that is stored for a place.",
    )
    report.figure("pipeline", _pipeline(demo, out), "From the scene to the raw ring, the unwrapped view and spikes")
    report.section(
        "Where on it, and which way to turn?",
        f"The place found is off by a median of {figures['median_error_m']:.1f} m. The turn opposes "
        "the camera's heading error, and also leans back towards the route.",
    )
    report.figure("place", _place_and_turn(demo), "Place found against true place, and turn against heading error")
    report.section(
        "Spikes against floating point",
        "The spiking model uses Loihi's integer arithmetic. Its familiarity correlates at "
        f"{figures['parity']:.3f} with the same model in 64-bit floats.",
    )
    report.figure("reference", _parity(demo), "Familiarity over time for the spiking model and its float reference")
    plan = demo.plan
    report.section(
        "What it would cost on Loihi",
        f"The network fits {plan['cores']} of a Loihi 2's {plan['cores_available']} cores. A view at one heading "
        "would take about "
        f"{1e6 * plan['dynamic_energy_j_per_view']:.1f} µJ of dynamic energy, and its scan of {plan['headings']} "
        "headings "
        f"{1e6 * plan['dynamic_energy_j_per_scan']:.0f} µJ. In real time the chip's static power "
        f"({1e3 * plan['static_energy_j_per_scan']:.0f} mJ per "
        f"view) and the host's work ({1e3 * plan['host']['energy_j_per_scan']:.0f} mJ at "
        f"{plan['host']['watts']:.0f} W, {plan['host']['basis']}) dwarf that. {plan['basis']}",
    )
    return report


def _map(demo: Demo) -> Figure:
    extent = np.ptp(demo.scene.track.points_m, axis=0) + 90
    figure, axes = new_figure(height=float(np.clip(8.5 * extent[1] / extent[0] + 0.5, 3, 7)))
    draw_map(axes, demo.scene)
    east, north = (demo.truth(axis) for axis in demo.second.ride.poses[:, :2].T)
    dots = axes.scatter(
        east, north, c=demo.readings["familiarity"], s=28, cmap="viridis", rasterized=True, label="second ride"
    )
    axes.annotate("start", (east[0], north[0]), (0, 10), textcoords="offset points", ha="center")
    axes.legend(loc="best")
    figure.colorbar(dots, label="familiarity", shrink=0.8)
    return figure


def _pipeline(demo: Demo, out: Path) -> Figure:
    contents, ride = demo.memory.contents, demo.second.ride
    camera, circuit = contents.camera, contents.network
    assert camera.size and isinstance(circuit, Circuit)
    events = join(list(read_events(out / "second.bag", start_s=SHOWN_S, end_s=SHOWN_S + 0.1)))
    ring = np.histogram2d(events["y"], events["x"], [np.arange(side + 1) for side in camera.size[::-1]])[0]
    view = next(iter(demo.memory.views(events))).grids[:1]
    spikes = contents.encoder.start(scan=False).encode(view)
    cells = tuple(p.source for p in circuit.projections if p.rule)
    fired = Network(Circuit(circuit.inputs, circuit.steps, circuit.populations, circuit.projections, cells)).run(
        spikes
    )[0]
    scene = Renderer(demo.scene.world, ride.conditions.light, 720, 120).render(
        ride.poses[round(SHOWN_S * 1e6 / TICK_US)]
    )

    figure = Figure((10, 6.4), layout="constrained")
    axes = figure.subplot_mosaic("ss;ru;rp;vk", width_ratios=[1, 1.6], height_ratios=[1.3, 1, 1, 1.1])
    unwrapped = FramePooler(camera, *camera.unwrapped_size, "the ring").pool(ring)
    for key, image, title, colours in (
        ("s", np.sqrt(scene), "1. The scene, all round (ahead is in the middle)", "gray"),
        ("r", np.minimum(ring, 3), "2. 100 ms of raw events on the sensor", "gray_r"),
        ("u", np.minimum(unwrapped, 3), "3. The ring, unwrapped", "gray_r"),
        ("p", np.sqrt(view[0, 0]), "4. Denoised and pooled", "gray_r"),
        ("v", spikes[:, :120], f"5. Spikes of 120 of the {circuit.inputs} vPNs (time runs down)", "Blues"),
        ("k", fired.reshape(16, -1), f"6. The code: {fired.sum()} of {len(fired):,} KCs fire", "Oranges"),
    ):
        axes[key].imshow(image, cmap=colours, interpolation="nearest", aspect="equal" if key == "r" else "auto")
        axes[key].set(title=title, xticks=[], yticks=[])
        axes[key].spines[:].set(visible=True, color="#ccc")
    return figure


def _place_and_turn(demo: Demo) -> Figure:
    readings, ride = demo.readings, demo.second.ride
    figure, (place, turn) = new_figure(1, 2, 3.8)
    true_m, said = demo.truth(ride.along_m), readings["on_route"]
    for chosen, colour, label in ((said, BLUE, "says: on the route"), (~said, GREY, "says: lost")):
        place.scatter(true_m[chosen], readings["distance_m"][chosen], s=6, c=colour, label=label, rasterized=True)
    away_m = true_m[~demo.on_route]
    place.axvspan(away_m.min(), away_m.max(), color=ORANGE, alpha=0.1, label="the detour", linewidth=0)
    place.set(xlabel="true place (m along the route)", ylabel="place found (m)")
    place.legend(loc="upper left")
    on = demo.on_route
    turn.scatter(demo.truth(ride.heading_error_deg)[on], readings["turn_deg"][on], s=6, c=BLUE, rasterized=True)
    turn.axline((0, 0), slope=-1, color=GREY, linewidth=0.8)
    turn.set(xlabel="heading error (degrees to the left)", ylabel="turn_deg (to the left)")
    return figure


def _parity(demo: Demo) -> Figure:
    figure, axes = new_figure(height=2.6)
    for readings, colour, label in (
        (demo.reference, ORANGE, "float reference"),
        (demo.readings, BLUE, "spiking model"),
    ):
        axes.plot(readings["time_s"], readings["familiarity"], color=colour, linewidth=0.9, label=label)
    axes.set(xlabel="time on the second ride (s)", ylabel="familiarity", ylim=(0, None))
    axes.legend(ncols=2, loc="lower left")
    return figure
