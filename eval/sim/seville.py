"""The desert ants' habitat near Seville (Mangan and Webb 2012), seen as Ardin et al. 2016 render it."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any

import numpy as np
from numba import njit
from scipy.io import loadmat

from encoders.recording import reading
from lava_models.base.errors import RecordingError

FOV_DEG = 296.0
TOP_DEG = 60.0
BOTTOM_DEG = -15.0
COLUMNS = 74
ROWS = 19
COLUMN_DEG = FOV_DEG / COLUMNS
ROW_DEG = (TOP_DEG - BOTTOM_DEG) / ROWS
EYE_M = 0.01
CAMERA = f"panorama:{FOV_DEG:g}"
SKY = 255
"""The green channel of cyan."""
GROUND = 183
"""The green channel of (229, 183, 90)."""
EDGE_ON_DEG2 = 1e-12


def load(path: Path) -> dict[str, Any]:
    """The variables of one of the data set's MATLAB files."""
    if not path.is_file():
        raise RecordingError(f"{path} is missing. docs/evaluation.md says where to get the Seville data.")
    with reading(str(path), "a MATLAB file"):
        return loadmat(path, simplify_cells=True)


class Habitat:
    """5,000 grass blades as triangles, drawn with straight edges in azimuth and elevation."""

    def __init__(self, folder: Path) -> None:
        world = load(folder / "world5000_gray.mat")
        self._x_m = world["X"]
        self._y_m = world["Y"]
        self._above_eye_m = np.abs(world["Z"]) - EYE_M
        self._green = np.rint(255 * world["colp"][:, 0])

    def views(self, position_m: np.ndarray, heading_deg: float, turns_deg: np.ndarray) -> np.ndarray:
        """(turns, 19, 74) green levels, with left on the left, for whole degrees of turn to the left."""
        dx = self._x_m - position_m[0]
        dy = self._y_m - position_m[1]
        level_m = np.hypot(dx, dy)
        right_deg = heading_deg - np.degrees(np.arctan2(dy, dx))
        up_deg = np.degrees(np.arctan2(self._above_eye_m, level_m))
        panorama = _draw(right_deg, up_deg, np.hypot(level_m, self._above_eye_m), self._green)
        columns_deg = COLUMN_DEG * (np.arange(COLUMNS) + 0.5) - FOV_DEG / 2 - np.asarray(turns_deg)[:, None]
        return panorama[:, np.rint(columns_deg).astype(int) % 360].transpose(1, 0, 2)


@njit(cache=True)
def _draw(right_deg: np.ndarray, up_deg: np.ndarray, range_m: np.ndarray, green: np.ndarray) -> np.ndarray:
    """(19, 360): a ray at each whole degree to the right. The first three arrays are (blades, corners)."""
    image = np.full((ROWS, 360), SKY, np.uint8)
    image[math.ceil(_row_at(0.0)) :] = GROUND
    nearest_m = np.full((ROWS, 360), np.inf)
    for blade in range(len(green)):
        # The corners are a, b and c. A pixel is at a + u (b - a) + v (c - a).
        a_right = right_deg[blade, 0]
        a_up = up_deg[blade, 0]
        b_up = up_deg[blade, 1]
        c_up = up_deg[blade, 2]
        ab_right = _short_way(right_deg[blade, 1] - a_right)
        ac_right = _short_way(right_deg[blade, 2] - a_right)
        ab_up = b_up - a_up
        ac_up = c_up - a_up
        a_range = range_m[blade, 0]
        ab_range = range_m[blade, 1] - a_range
        ac_range = range_m[blade, 2] - a_range
        determinant = ab_right * ac_up - ac_right * ab_up
        if abs(determinant) < EDGE_ON_DEG2:
            continue
        first_row = max(math.ceil(_row_at(max(a_up, b_up, c_up))), 0)
        last_row = min(math.floor(_row_at(min(a_up, b_up, c_up))), ROWS - 1)
        first_column = math.ceil(a_right + min(0, ab_right, ac_right))
        last_column = math.floor(a_right + max(0, ab_right, ac_right))
        for row in range(first_row, last_row + 1):
            up = TOP_DEG - (row + 0.5) * ROW_DEG - a_up
            for column in range(first_column, last_column + 1):
                right = column - a_right
                u = (right * ac_up - ac_right * up) / determinant
                v = (ab_right * up - right * ab_up) / determinant
                here_m = a_range + u * ab_range + v * ac_range
                if u >= 0 and v >= 0 and u + v <= 1 and here_m < nearest_m[row, column % 360]:
                    nearest_m[row, column % 360] = here_m
                    image[row, column % 360] = green[blade]
    return image


@njit(cache=True, inline="always")
def _row_at(up_deg: float) -> float:
    """Whole in the middle of a row."""
    return (TOP_DEG - up_deg) / ROW_DEG - 0.5


@njit(cache=True, inline="always")
def _short_way(turn_deg: float) -> float:
    return (turn_deg + 180) % 360 - 180
