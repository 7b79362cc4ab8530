"""The desert ants' habitat near Seville (Mangan and Webb 2012), seen as Ardin et al. 2016 render it."""

from __future__ import annotations

import math
from pathlib import Path

import numpy as np
from numba import njit
from scipy.io import loadmat

from encoders.recording import reading
from lava_models.base.errors import RecordingError

FOV_DEG, TOP_DEG, BOTTOM_DEG = 296.0, 60.0, -15.0
COLUMNS, ROWS, PIXEL_DEG = 74, 19, 4.0
EYE_M = 0.01
CAMERA = f"panorama:{FOV_DEG:g}"
SKY, GROUND = 255, 183
"""The green channel of cyan, and of the ground's (229, 183, 90)."""


def load(path: Path) -> dict:
    if not path.is_file():
        raise RecordingError(f"{path} is missing. docs/evaluation.md says where to get the Seville data.")
    with reading(str(path), "a MATLAB file"):
        return loadmat(path, simplify_cells=True)


class Habitat:
    """5,000 grass blades as triangles, drawn with straight edges in azimuth and elevation."""

    def __init__(self, folder: Path) -> None:
        world = load(folder / "world5000_gray.mat")
        self._x, self._y, self._z = world["X"], world["Y"], np.abs(world["Z"]) - EYE_M
        self._green = np.rint(255 * world["colp"][:, 0])

    def views(self, position_m: np.ndarray, heading_deg: float, turns_deg: np.ndarray) -> np.ndarray:
        """(turns, 19, 74) green levels, with left on the left, for whole degrees of turn."""
        dx, dy = self._x - position_m[0], self._y - position_m[1]
        flat = np.hypot(dx, dy)
        right_deg = heading_deg - np.degrees(np.arctan2(dy, dx))
        panorama = _draw(right_deg, np.degrees(np.arctan2(self._z, flat)), np.hypot(flat, self._z), self._green)
        columns = PIXEL_DEG * (np.arange(COLUMNS) + 0.5) - FOV_DEG / 2 - np.asarray(turns_deg)[:, None]
        return panorama[:, np.rint(columns).astype(int) % 360].transpose(1, 0, 2)


@njit(cache=True)
def _draw(azimuth: np.ndarray, elevation: np.ndarray, distance: np.ndarray, green: np.ndarray) -> np.ndarray:
    """(19, 360): a ray at each whole degree to the right."""
    row_deg = (TOP_DEG - BOTTOM_DEG) / ROWS
    image, depth = np.full((ROWS, 360), SKY, np.uint8), np.full((ROWS, 360), np.inf)
    image[math.ceil(TOP_DEG / row_deg - 0.5) :] = GROUND
    for blade in range(len(green)):
        a0, (e0, e1, e2), (d0, d1, d2) = azimuth[blade, 0], elevation[blade], distance[blade]
        a1, a2 = (azimuth[blade, 1] - a0 + 180) % 360 - 180, (azimuth[blade, 2] - a0 + 180) % 360 - 180
        area = a1 * (e2 - e0) - a2 * (e1 - e0)
        if abs(area) < 1e-12:
            continue
        top = max(math.ceil((TOP_DEG - max(e0, e1, e2)) / row_deg - 0.5), 0)
        for row in range(top, min(math.floor((TOP_DEG - min(e0, e1, e2)) / row_deg - 0.5) + 1, ROWS)):
            up = TOP_DEG - (row + 0.5) * row_deg - e0
            for column in range(math.ceil(a0 + min(0, a1, a2)), math.floor(a0 + max(0, a1, a2)) + 1):
                u = ((column - a0) * (e2 - e0) - a2 * up) / area
                v = (a1 * up - (column - a0) * (e1 - e0)) / area
                near = d0 + u * (d1 - d0) + v * (d2 - d0)
                if u >= 0 and v >= 0 and u + v <= 1 and near < depth[row, column % 360]:
                    depth[row, column % 360], image[row, column % 360] = near, green[blade]
    return image
