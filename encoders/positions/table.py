"""Positions in a table of text, whose header says which column is which."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from encoders.positions.track import Positions
from encoders.positions.values import known_times, parse_number, parse_seconds
from encoders.readers.headers import quantity_in, unit_in, words
from encoders.readers.table import Layout, find_layout, open_text
from lava_models.base.errors import RecordingError

SUFFIXES = (".csv", ".tsv", ".txt")
_QUANTITIES = {
    "lat": ("lat", "latitude"),
    "lon": ("lon", "lng", "long", "longitude"),
    "x": ("x", "east", "easting"),
    "y": ("y", "north", "northing"),
    "time": ("t", "time", "timestamp", "rostime", "stamp", "datetime"),
    "file": ("file", "filename", "image"),
}
_FIELDS = {quantity: field for field, quantities in _QUANTITIES.items() for quantity in quantities}
_DEGREES = ("lat", "lon")
_PLANE = ("x", "y")
_METRES = {"mm": 0.001, "cm": 0.01, "km": 1000.0}


def read_table(path: Path) -> Positions:
    layout = find_layout(path, lambda names: _axes(_columns(names, path)) is not None, least_numbers=2)
    names = layout.names or []
    columns = _columns(names, path)
    axes = _axes(columns)
    if axes is None:
        raise RecordingError(f"{path} needs a header with the columns lat and lon, or x_m and y_m.")
    time_unit = unit_in(names[columns["time"]]) if "time" in columns else None
    points = []
    times_s = []
    files = []
    for number, cells in _rows(path, layout):
        if len(columns) > len(axes) and not words("".join(cells)):
            continue  # Dashes or the like. In a table of bare positions they stand for an unknown one.
        row = {field: cells[index] for field, index in columns.items() if index < len(cells)}
        try:
            points.append([parse_number(row.get(axis, "")) for axis in axes])
            times_s.append(parse_seconds(row.get("time", ""), time_unit))
        except ValueError as error:
            raise RecordingError(f"{path}, line {number}: {error}.") from None
        files.append(_without_folder(row.get("file", "")))
    scales = [_metres_per_unit(names[columns[axis]]) for axis in axes]
    return Positions(
        str(path),
        np.array(points).reshape(-1, 2) * scales,
        geographic=axes == _DEGREES,
        times_s=known_times(times_s),
        files=files if any(files) else None,
    )


def _rows(path: Path, layout: Layout) -> Iterator[tuple[int, list[str]]]:
    """The cells of each row, after the number of its line."""
    width = len(layout.names or ())
    with open_text(path) as file:
        for number, line in enumerate(file, 1):
            cells = layout.split(line)
            if number <= len(layout.preamble) or not cells or cells == layout.names:
                continue
            if any(cells[width:]):
                raise RecordingError(f"{path}, line {number}: it has more cells than the header.")
            yield number, cells


def _columns(names: list[str], path: Path) -> dict[str, int]:
    """The column of each field. Of several, such as `lat` and `lat_error`, the one with the shortest name."""
    columns: dict[str, int] = {}
    for index, name in enumerate(names):
        field = _FIELDS.get(quantity_in(name))
        if field is None:
            continue
        rival = names[columns[field]] if field in columns else None
        if rival and words(name) == words(rival):
            raise RecordingError(f"{path} has two columns called {name}.")
        if not rival or len(name) < len(rival):
            columns[field] = index
    return columns


def _axes(columns: dict[str, int]) -> tuple[str, str] | None:
    return next((axes for axes in (_DEGREES, _PLANE) if set(axes) <= columns.keys()), None)


def _metres_per_unit(name: str) -> float:
    return next((_METRES[word] for word in words(name)[1:] if word in _METRES), 1.0)


def _without_folder(file: str) -> str:
    return file.replace("\\", "/").rpartition("/")[2]
