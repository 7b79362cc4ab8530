"""Where each ray of a level camera looks."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

TOP_DEG = 42.0
BOTTOM_DEG = -18.0
ABOVE_HORIZON = TOP_DEG / (TOP_DEG - BOTTOM_DEG)
"""A forward camera has the horizon as far down its picture as a panorama has."""


class Lens(NamedTuple):
    """Columns run from left to right, and rows from the top down.

    left_rad: each column's direction, anticlockwise from ahead.
    slope: (columns, rows) of rise per metre along the ground.
    elevation_deg: of each row, straight ahead.
    pixel_rad: the height of a row there.
    """

    left_rad: np.ndarray
    slope: np.ndarray
    elevation_deg: np.ndarray
    pixel_rad: float


def lens_of(columns: int, rows: int, forward_deg: float | None = None) -> Lens:
    """A full panorama, or else a pinhole camera that is `forward_deg` wide and has square pixels."""
    return _panorama(columns, rows) if forward_deg is None else _pinhole(columns, rows, forward_deg)


def _panorama(columns: int, rows: int) -> Lens:
    left_rad = math.pi - (np.arange(columns) + 0.5) * 2 * math.pi / columns
    elevation_deg = TOP_DEG - (np.arange(rows) + 0.5) * (TOP_DEG - BOTTOM_DEG) / rows
    slope = np.tile(np.tan(np.radians(elevation_deg)).astype(np.float32), (columns, 1))
    return Lens(left_rad, slope, elevation_deg, math.radians(TOP_DEG - BOTTOM_DEG) / rows)


def _pinhole(columns: int, rows: int, fov_deg: float) -> Lens:
    """The picture is an upright plane, one unit ahead."""
    pixel = 2 * math.tan(math.radians(fov_deg) / 2) / columns
    left = (columns / 2 - np.arange(columns) - 0.5) * pixel
    up = (ABOVE_HORIZON * rows - np.arange(rows) - 0.5) * pixel
    slope = up / np.hypot(1, left)[:, None]
    return Lens(np.arctan(left), slope.astype(np.float32), np.degrees(np.arctan(up)), math.atan(pixel))
