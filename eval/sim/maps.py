"""Draws a world from above."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection

from eval.sim.mesh.renderer import from_above
from eval.sim.mesh.world import MeshWorld
from eval.sim.scenes import AnyScene
from eval.sim.track import SPACING_M

MARGIN_M = 45.0
TREE_COLOUR = "#d5e6cf"
WALL_COLOUR = "#b9b0a3"
MESH_PIXELS = 800
"""Along the longer side of the map."""
HEADROOM_M = 30.0
"""A mesh is seen from this far above the track's highest point, as it may have a roof or a dome for a sky."""
MESH_ALPHA = 0.6
POINTS_PER_M = round(1 / SPACING_M)


def draw_map(axes: Axes, scene: AnyScene, margin_m: float = MARGIN_M) -> None:
    """Trees, buildings and the taught track."""
    points_m = scene.track.points_m
    west_m, south_m = points_m.min(axis=0) - margin_m
    east_m, north_m = points_m.max(axis=0) + margin_m
    if isinstance(scene.world, MeshWorld):
        assert scene.track.heights_m is not None
        _draw_mesh(axes, scene.world, (west_m, east_m, south_m, north_m), scene.track.heights_m.max() + HEADROOM_M)
    else:
        _draw_solids(axes, scene.world.solids)
        _draw_walls(axes, scene.world.walls)
    axes.plot(*points_m[::POINTS_PER_M].T, color="black", linewidth=0.8, linestyle="--", label="taught route")
    axes.set(xlim=(west_m, east_m), ylim=(south_m, north_m), aspect="equal", xlabel="east (m)", ylabel="north (m)")


def _draw_mesh(axes: Axes, world: MeshWorld, extent_m: tuple[float, float, float, float], height_m: float) -> None:
    west_m, east_m, south_m, north_m = extent_m
    pixel_m = max(east_m - west_m, north_m - south_m) / MESH_PIXELS
    easts_m = np.arange(west_m + pixel_m / 2, east_m, pixel_m)
    norths_m = np.arange(south_m + pixel_m / 2, north_m, pixel_m)
    radiance = from_above(world, easts_m, norths_m, height_m, pixel_m / HEADROOM_M)
    axes.imshow(np.sqrt(radiance), "gray", vmin=0, vmax=1, alpha=MESH_ALPHA, origin="lower", extent=extent_m)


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
