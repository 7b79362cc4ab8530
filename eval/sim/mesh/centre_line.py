"""The track through a mesh: a table whose x, y and z are the mesh's X, -Z and Y, on the ground."""

from __future__ import annotations

import math
from pathlib import Path

import numpy as np

from encoders.positions.values import parse_number
from encoders.readers.headers import words
from encoders.readers.table import find_layout, open_text
from eval.sim.track import Track
from lava_models.base.errors import RecordingError, SettingError

AXES = "xyz"
WANTED = "a world's centre line is a CSV file with the columns x_m, y_m and z_m, once each"
SMOOTH_M = 1.0
"""Enough to iron out rounded coordinates. The 4 m that GNSS needs would cut the corners of a narrow road."""


def read_centre_line(path: Path) -> Track:
    if not path.is_file():
        raise RecordingError(f"{path} is missing; {WANTED}. Put it there, or give --track.")
    points_m = _points_m(path)
    if len(points_m) < 2:
        raise RecordingError(f"{path} needs two points or more.")
    try:
        return Track(np.array(points_m), SMOOTH_M)
    except SettingError as error:
        raise RecordingError(f"{path}: {error}") from None


def _points_m(path: Path) -> list[list[float]]:
    layout = find_layout(path, lambda names: _columns(names) is not None, least_numbers=2)
    columns = _columns(layout.names or [])
    if columns is None:
        raise RecordingError(f"{path} has the wrong header; {WANTED}.")
    points_m = []
    with open_text(path) as file:
        for number, line in enumerate(file, 1):
            cells = layout.split(line)
            if number <= len(layout.preamble) or cells == layout.names or not words("".join(cells)):
                continue
            try:
                points_m.append(_point_m(cells, columns, layout.width))
            except ValueError as error:
                raise RecordingError(f"{path}, line {number}: {error}.") from None
    return points_m


def _point_m(cells: list[str], columns: list[int], width: int) -> list[float]:
    if any(cells[width:]):
        raise ValueError("it has more cells than the header")
    point_m = [parse_number(cells[column]) if column < len(cells) else math.nan for column in columns]
    if not all(map(math.isfinite, point_m)):
        raise ValueError("a point needs three finite numbers")
    return point_m


def _columns(names: list[str]) -> list[int] | None:
    """Those of x, y and z, if each is there once, in metres or without a unit."""
    found = [[index for index, name in enumerate(names) if words(name) in ([axis], [axis, "m"])] for axis in AXES]
    return [indices[0] for indices in found] if all(len(indices) == 1 for indices in found) else None
