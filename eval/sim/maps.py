"""Draws a world from above."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.collections import EllipseCollection, LineCollection

from eval.sim.scenes import Scene


def draw_map(axes: Any, scene: Scene, margin_m: float = 45.0) -> None:
    """Trees, buildings and the taught track."""
    solids, walls, points = scene.world.solids, scene.world.walls, scene.track.points_m
    width = 2 * solids["radius"]
    axes.add_collection(
        EllipseCollection(
            width,
            width,
            0,
            units="xy",
            offsets=np.column_stack([solids["x"], solids["y"]]),
            offset_transform=axes.transData,
            facecolors="#d5e6cf",
            rasterized=True,
        )
    )
    ends = np.column_stack([walls["x"], walls["y"], walls["x"] + walls["dx"], walls["y"] + walls["dy"]])
    axes.add_collection(LineCollection(list(ends.reshape(-1, 2, 2)), colors="#b9b0a3", linewidths=0.8, rasterized=True))
    axes.plot(*points[::4].T, color="black", linewidth=0.8, linestyle="--", label="taught route")
    low, high = points.min(axis=0) - margin_m, points.max(axis=0) + margin_m
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal", xlabel="east (m)", ylabel="north (m)")
