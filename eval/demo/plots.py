"""The demo's plots."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from eval.demo.figures import Truth
from eval.demo.stages import Stages
from eval.reports.page import BLUE, GREY, ORANGE, new_figure
from eval.sim.maps import MARGIN_M, draw_map
from eval.sim.scenes import Scene

MAP_WIDTH_IN = 8.5
MAP_LABELS_IN = 0.5
MAP_HEIGHT_IN = (3, 7)
BLACK_AT_EVENTS = 3
"""Or a hot pixel would leave all the others white."""
SHOWN_VPNS = 120
KC_ROWS = 16


def familiarity_map(scene: Scene, readings: np.ndarray, truth: Truth) -> Figure:
    width_m, height_m = np.ptp(scene.track.points_m, axis=0) + 2 * MARGIN_M
    height_in = np.clip(MAP_WIDTH_IN * height_m / width_m + MAP_LABELS_IN, *MAP_HEIGHT_IN)
    figure, axes = new_figure(height=float(height_in))
    draw_map(axes, scene)
    familiarity = readings["familiarity"]
    dots = axes.scatter(
        truth.east_m, truth.north_m, c=familiarity, s=28, cmap="viridis", rasterized=True, label="second ride"
    )
    axes.annotate("start", (truth.east_m[0], truth.north_m[0]), (0, 10), textcoords="offset points", ha="center")
    axes.legend(loc="best")
    figure.colorbar(dots, label="familiarity", shrink=0.8)
    return figure


def pipeline(stages: Stages) -> Figure:
    figure = Figure((10, 6.4), layout="constrained")
    layout = [["scene", "scene"], ["ring", "unwrapped"], ["ring", "pooled"], ["vpns", "kcs"]]
    panels = figure.subplot_mosaic(layout, width_ratios=[1, 1.6], height_ratios=[1.3, 1, 1, 1.1])  # type: ignore[arg-type]
    ring = np.minimum(stages.ring, BLACK_AT_EVENTS)
    unwrapped = np.minimum(stages.unwrapped, BLACK_AT_EVENTS)
    vpns = stages.vpn_spikes
    kcs = stages.kc_spikes
    vpn_title = f"5. Spikes of {SHOWN_VPNS} of the {vpns.shape[1]} vPNs (time runs down)"
    _show(panels["scene"], np.sqrt(stages.scene), "gray", "1. The scene, all round (ahead is in the middle)")
    _show(panels["ring"], ring, "gray_r", "2. 100 ms of raw events on the sensor")
    _show(panels["unwrapped"], unwrapped, "gray_r", "3. The ring, unwrapped")
    _show(panels["pooled"], np.sqrt(stages.pooled), "gray_r", "4. Denoised and pooled")
    _show(panels["vpns"], vpns[:, :SHOWN_VPNS], "Blues", vpn_title)
    _show(panels["kcs"], kcs.reshape(KC_ROWS, -1), "Oranges", f"6. The code: {kcs.sum()} of {len(kcs):,} KCs fire")
    panels["ring"].set_aspect("equal")
    return figure


def _show(panel: Axes, image: np.ndarray, colours: str, title: str) -> None:
    panel.imshow(image, cmap=colours, interpolation="nearest", aspect="auto")
    panel.set(title=title, xticks=[], yticks=[])
    panel.spines[:].set(visible=True, color="#ccc")


def place_and_turn(readings: np.ndarray, truth: Truth) -> Figure:
    figure, (place, turn) = new_figure(1, 2, 3.8)
    said_on = readings["on_route"]
    for views, colour, label in ((said_on, BLUE, "says: on the route"), (~said_on, GREY, "says: lost")):
        place.scatter(truth.along_m[views], readings["distance_m"][views], s=6, c=colour, label=label, rasterized=True)
    detour_m = truth.along_m[~truth.on_route]
    place.axvspan(detour_m.min(), detour_m.max(), color=ORANGE, alpha=0.1, label="the detour", linewidth=0)
    place.set(xlabel="true place (m along the route)", ylabel="place found (m)")
    place.legend(loc="upper left")

    on_route = truth.on_route
    turn.scatter(truth.heading_error_deg[on_route], readings["turn_deg"][on_route], s=6, c=BLUE, rasterized=True)
    turn.axline((0, 0), slope=-1, color=GREY, linewidth=0.8)
    turn.set(xlabel="heading error (degrees to the left)", ylabel="turn_deg (to the left)")
    return figure


def parity(readings: np.ndarray, reference: np.ndarray) -> Figure:
    figure, axes = new_figure(height=2.6)
    axes.plot(reference["time_s"], reference["familiarity"], color=ORANGE, linewidth=0.9, label="float reference")
    axes.plot(readings["time_s"], readings["familiarity"], color=BLUE, linewidth=0.9, label="spiking model")
    axes.set(xlabel="time on the second ride (s)", ylabel="familiarity", ylim=(0, None))
    axes.legend(ncols=2, loc="lower left")
    return figure
