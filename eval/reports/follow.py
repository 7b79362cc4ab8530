"""The page of `kenyon eval follow`, with its map and its animation."""

from __future__ import annotations

import io
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from eval.reports.page import BLUE, ORANGE, Report, new_figure
from eval.sim import closed_loop as loop
from eval.sim.maps import draw_map
from eval.sim.render import Renderer
from eval.sim.ride import OTHER_LIGHT
from eval.sim.scenes import Scene

ANIMATED_STEPS, STEPS_PER_PICTURE = 360, 3
WIDTH, VIEW_HEIGHT, MAP_HEIGHT, PIXELS_PER_M = 600, 100, 150, 14
Row = dict[str, Any]


def follow_report(summary: list[Row], rides: list[Row], scene: Scene, track: int) -> Report:
    """`scene` is that of the track with the index `track` and the first seed, which every model rides."""
    first = [row for row in summary if row["model"] == summary[0]["model"]]
    report = Report(
        "Following routes in closed loop",
        f"A simulated agent is taught a track once, and then steers by turn_deg alone: {loop.STEP_M} m per 0.1 s, "
        "give or "
        f"take {loop.STEP_SPREAD:.0%}; each step turns by {loop.GAIN} x turn_deg, plus noise of "
        f"{loop.TURN_NOISE_RAD} rad and a bias of "
        f"{loop.TURN_BIAS_RAD} rad. It starts {loop.START_OFFSET_M} m off, in other light, with a tilted camera and "
        "more noise. "
        f"Straying {loop.RESET_M} m is a reset.",
        [
            tile
            for row in first
            for tile in (
                (f"{row['resets']}", f"resets in {row['km']:.1f} km on {row['sensor']} ({row['model']})"),
                (
                    f"{row['mean error (m)']:.2f} m",
                    f"mean error on {row['sensor']}, at {row['kB per km']:.0f} kB per km",
                ),
            )
        ],
    )
    report.table("follow", summary)
    report.section(
        "Carried elsewhere",
        f"'placed again' is the share of {loop.CARRIES} trials on the longest track in which an agent that was "
        "carried to a random "
        f"place said, within {loop.CARRY_VIEWS} views, that it was on the route, within {loop.PLACED_M:g} m of "
        "where it was.",
    )
    shown = [ride for ride in rides if ride["track"] == track and ride["seed"] == rides[0]["seed"]]
    report.section(
        "The shortest track",
        f"{shown[0]['model']} on {shown[0]['sensor']} in its sharpest bend: what is around the agent, and its path "
        "from above. On the map, each model's resets are drawn a little further east, to keep them apart.",
    )
    report.picture("ride.gif", _animation(scene, shown[0]["run"].steps), "The agent's view and path")
    figure, axes = new_figure(height=6)
    draw_map(axes, scene)
    for index, ride in enumerate(shown):
        steps = ride["run"].steps
        if not index:
            axes.plot(
                steps["east_m"], steps["north_m"], color=BLUE, linewidth=1, label=f"{ride['model']}, {ride['sensor']}"
            )
        if ride["resets"]:
            resets = steps[steps["reset"]]
            axes.plot(
                resets["east_m"] + 6 * index,
                resets["north_m"],
                ".",
                markersize=3,
                color=f"C{index}",
                label=f"resets of {ride['model']}, {ride['sensor']}",
            )
    figure.legend(loc="outside right upper")
    report.figure("map", figure, "The track, with each model's resets drawn a little to its east")
    figure, axes = new_figure(len(shown), 1, 0.9 * len(shown) + 0.6, sharex=True, sharey=True, squeeze=False)
    for index, (panel, ride) in enumerate(zip(axes[:, 0], shown, strict=True)):
        panel.plot(ride["run"].steps["along_m"], ride["run"].steps["left_m"], color=f"C{index}", linewidth=0.6)
        panel.set(ylabel=f"{ride['model']}\n{ride['sensor']}", ylim=(-3, 3))
    figure.supxlabel("along the track (m); each panel shows metres to its left", fontsize=9)
    report.figure("errors", figure, "Cross-track error along the track")
    report.section("Every ride")
    report.table("rides", [{key: value for key, value in ride.items() if key != "run"} for ride in rides])
    return report


def _animation(scene: Scene, steps: np.ndarray) -> bytes:
    bend_m = scene.track.along_m[np.abs(np.gradient(scene.track.heading_rad)).argmax()]
    first = max(int(np.abs(steps["along_m"] - bend_m).argmin()) - ANIMATED_STEPS // 2, 0)
    renderer, pictures = Renderer(scene.world, OTHER_LIGHT, WIDTH, VIEW_HEIGHT), []
    path = np.column_stack([steps["east_m"], steps["north_m"]])
    for index in range(first, min(first + ANIMATED_STEPS, len(steps)), STEPS_PER_PICTURE):
        step = steps[index]
        view = renderer.render(np.array([*path[index], step["heading_rad"]]))
        above = Image.new("RGB", (WIDTH, MAP_HEIGHT), "white")
        draw, near = ImageDraw.Draw(above), np.abs(scene.track.along_m - step["along_m"]) < 40
        cos, sin = np.cos(step["heading_rad"]), np.sin(step["heading_rad"])
        for points, colour, width in (
            (scene.track.points_m[near], "#cccccc", 9),
            (path[max(index - 60, 0) : index + 1], BLUE, 2),
        ):
            pixels = (points - path[index]) @ np.array([[cos, sin], [sin, -cos]]) * PIXELS_PER_M + (
                WIDTH / 2,
                MAP_HEIGHT / 2,
            )
            draw.line(pixels.ravel().tolist(), fill=colour, width=width)
        draw.regular_polygon((WIDTH / 2, MAP_HEIGHT / 2, 7), 3, rotation=-90, fill=ORANGE)
        draw.text(
            (6, 6),
            f"{step['along_m']:.0f} m   off by {step['left_m']:+.2f} m   turn {step['turn_deg']:+.0f} deg   "
            f"confidence {step['confidence']:.2f}",
            fill="black",
        )
        pictures.append(Image.new("RGB", (WIDTH, VIEW_HEIGHT + MAP_HEIGHT)))
        pictures[-1].paste(Image.fromarray((np.clip(np.sqrt(view), 0, 1) * 31).astype(np.uint8) * 8))
        pictures[-1].paste(above, (0, VIEW_HEIGHT))
    gif = io.BytesIO()
    pictures[0].save(gif, "GIF", save_all=True, append_images=pictures[1:], duration=100, loop=0)
    return gif.getvalue()
