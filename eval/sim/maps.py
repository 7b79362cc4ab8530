"""Draws a world from above."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection

from eval.sim.scenes import Scene
from eval.sim.track import SPACING_M

MARGIN_M = 45.0
TREE_COLOUR = "#d5e6cf"
WALL_COLOUR = "#b9b0a3"
POINTS_PER_M = round(1 / SPACING_M)


def draw_map(axes: Axes, scene: Scene, margin_m: float = MARGIN_M) -> None:
    """Trees, buildings and the taught track."""
    _draw_solids(axes, scene.world.solids)
    _draw_walls(axes, scene.world.walls)
    points_m = scene.track.points_m
    axes.plot(*points_m[::POINTS_PER_M].T, color="black", linewidth=0.8, linestyle="--", label="taught route")
    west_m, south_m = points_m.min(axis=0) - margin_m
    east_m, north_m = points_m.max(axis=0) + margin_m
    axes.set(xlim=(west_m, east_m), ylim=(south_m, north_m), aspect="equal", xlabel="east (m)", ylabel="north (m)")


def _draw_solids(axes: Axes, solids: np.ndarray) -> None:
    diameters_m = 2 * solids["radius_m"]
    discs = EllipseCollection(
        diameters_m,
        diameters_m,
        angles=0,
        units="xy",
        offsets=np.column_stack([solids["east_m"], solids["north_m"]]),
        offset_transform=axes.transData,
        facecolors=TREE_COLOUR,
        rasterized=True,
    )
    axes.add_collection(discs)


def _draw_walls(axes: Axes, walls: np.ndarray) -> None:
    starts_m = np.column_stack([walls["east_m"], walls["north_m"]])
    ends_m = starts_m + np.column_stack([walls["run_east_m"], walls["run_north_m"]])
    segments = list(np.stack([starts_m, ends_m], axis=1))
    axes.add_collection(LineCollection(segments, colors=WALL_COLOUR, linewidths=0.8, rasterized=True))
