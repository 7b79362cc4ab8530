"""A closed-loop ride as a GIF: what is around the agent, and under that its path from above."""

from __future__ import annotations

import io

import numpy as np
from PIL import Image, ImageDraw

from eval.reports.page import BLUE, ORANGE
from eval.sim.ride import SECOND_RIDE
from eval.sim.scenes import AnyScene
from eval.sim.sensors import open_renderer
from eval.sim.track import Track

ANIMATED_STEPS = 360
STEPS_PER_PICTURE = 3
TRAIL_STEPS = 60
SHOWN_TRACK_M = 40
WIDTH = 600
VIEW_HEIGHT = 100
MAP_HEIGHT = 150
PIXELS_PER_M = 14


def animate_ride(scene: AnyScene, steps: np.ndarray) -> bytes:
    """The `steps` of a `closed_loop.Run` around the track's sharpest bend."""
    bend_m = scene.track.along_m[np.abs(np.gradient(scene.track.heading_rad)).argmax()]
    at_bend = int(np.abs(steps["along_m"] - bend_m).argmin())
    first = max(at_bend - ANIMATED_STEPS // 2, 0)
    renderer = open_renderer(scene.world, scene.lit(SECOND_RIDE).light, WIDTH, VIEW_HEIGHT)
    pictures = []
    for index in range(first, min(first + ANIMATED_STEPS, len(steps)), STEPS_PER_PICTURE):
        picture = Image.new("RGB", (WIDTH, VIEW_HEIGHT + MAP_HEIGHT))
        picture.paste(_in_greys(renderer.render(_pose(scene.track, steps[index]))))
        picture.paste(_from_above(scene.track, steps[max(index - TRAIL_STEPS, 0) : index + 1]), (0, VIEW_HEIGHT))
        pictures.append(picture)
    gif = io.BytesIO()
    pictures[0].save(gif, "GIF", save_all=True, append_images=pictures[1:], duration=100, loop=0)
    return gif.getvalue()


def _pose(track: Track, step: np.void) -> np.ndarray:
    return track.at_height(np.array([step["east_m"], step["north_m"], step["heading_rad"]]), step["along_m"])


def _in_greys(radiance: np.ndarray) -> Image.Image:
    """Only 32 of them, which keeps the file small."""
    return Image.fromarray((np.clip(np.sqrt(radiance), 0, 1) * 31).astype(np.uint8) * 8)


def _from_above(track: Track, trail: np.ndarray) -> Image.Image:
    """The agent is at the end of its `trail`, in the middle, and faces right."""
    step = trail[-1]
    trail_m = np.column_stack([trail["east_m"], trail["north_m"]])
    cos = np.cos(step["heading_rad"])
    sin = np.sin(step["heading_rad"])
    middle = (WIDTH / 2, MAP_HEIGHT / 2)

    def as_pixels(points_m: np.ndarray) -> list[float]:
        ahead_and_right_m = (points_m - trail_m[-1]) @ np.array([[cos, sin], [sin, -cos]])
        return (ahead_and_right_m * PIXELS_PER_M + middle).ravel().tolist()

    picture = Image.new("RGB", (WIDTH, MAP_HEIGHT), "white")
    draw = ImageDraw.Draw(picture)
    near = np.abs(track.along_m - step["along_m"]) < SHOWN_TRACK_M
    draw.line(as_pixels(track.points_m[near]), fill="#cccccc", width=9)
    draw.line(as_pixels(trail_m), fill=BLUE, width=2)
    draw.regular_polygon((*middle, 7), 3, rotation=-90, fill=ORANGE)
    captions = (
        f"{step['along_m']:.0f} m",
        f"off by {step['left_m']:+.2f} m",
        f"turn {step['turn_deg']:+.0f} deg",
        f"confidence {step['confidence']:.2f}",
    )
    draw.text((6, 6), "   ".join(captions), fill="black")
    return picture
