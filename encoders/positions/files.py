"""Where a ride went: positions from CSV, GPX, KML, KMZ, or a recording's own GNSS."""

from __future__ import annotations

import os
import re
import zipfile
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from encoders.positions.geodesy import to_metres
from encoders.readers import open_recording
from encoders.readers.columns import PER_SECOND, unit_in, words
from encoders.readers.table import find_layout, open_text
from encoders.recording import Recording, reading
from lava_models.base.errors import RecordingError

MAX_XML_BYTES = 200 << 20
_NAMES = {
    "lat": ("lat", "latitude"),
    "lon": ("lon", "lng", "long", "longitude"),
    "x": ("x", "east", "easting"),
    "y": ("y", "north", "northing"),
    "time": ("t", "time", "timestamp", "rostime", "stamp", "datetime"),
    "file": ("file", "filename", "image"),
}
_METRES = {"mm": 0.001, "cm": 0.01, "km": 1000.0}


@dataclass(frozen=True)
class Positions:
    """`points` is (n, 2): latitude and longitude if `geographic`, else metres. NaN is unknown."""

    name: str
    points: np.ndarray
    geographic: bool
    times_s: np.ndarray | None = None
    files: list[str] | None = None

    def __post_init__(self) -> None:
        known = self.points[np.isfinite(self.points).all(axis=1)]
        if len(known) < 2:
            raise RecordingError(f"{self.name} has fewer than two positions.")
        if np.any(np.abs(known) > ((90, 360) if self.geographic else 1e8)):
            raise RecordingError(f"{self.name} has a position that is not in degrees or metres.")

    def metres(self, like: Positions | None = None) -> np.ndarray:
        """East and north, from the first known point of `like` or of these, if they are degrees."""
        like = like or self
        if like.geographic != self.geographic:
            raise RecordingError(f"{self.name} and {like.name} must both be in degrees, or both in metres.")
        if not self.geographic:
            return self.points
        lat, lon = like.points[np.isfinite(like.points).all(axis=1)][0]
        return to_metres(self.points[:, 0], self.points[:, 1], (lat, lon))


def read_positions(path: str | os.PathLike[str]) -> Positions:
    """The positions of one ride."""
    first, *others = read_tracks(path)
    if others:
        raise RecordingError(f"{path} has {len(others) + 1} tracks; the positions of a ride are one.")
    return first


def read_tracks(path: str | os.PathLike[str]) -> list[Positions]:
    """Every track in a file."""
    path, suffix = Path(path), Path(path).suffix.lower()
    if suffix in (".csv", ".tsv", ".txt"):
        return [_from_table(path)]
    if suffix not in (".gpx", ".kml", ".kmz"):
        return [own_positions(open_recording(path))]
    if not path.is_file():
        raise RecordingError(f"{path}: No such file.")
    with reading(str(path), suffix[1:].upper()):
        tracks = (_from_gpx if suffix == ".gpx" else _from_kml)(ElementTree.fromstring(_xml(path)), path)
    if not tracks:
        raise RecordingError(f"{path} has no track.")
    return tracks


def own_positions(recording: Recording) -> Positions:
    fixes = recording.fixes()
    if not len(fixes):
        raise RecordingError(f"{recording.name} has no GNSS fixes.")
    return Positions(recording.name, np.column_stack([fixes["lat"], fixes["lon"]]), True, fixes["t"] / 1e6)


def _xml(path: Path) -> bytes:
    if path.suffix.lower() == ".kmz":
        with zipfile.ZipFile(path) as archive:
            name = next(name for name in archive.namelist() if name.lower().endswith(".kml"))
            with archive.open(name) as member:
                text = member.read(MAX_XML_BYTES + 1)
    else:
        with path.open("rb") as file:
            text = file.read(MAX_XML_BYTES + 1)
    if len(text) > MAX_XML_BYTES:
        raise RecordingError(f"{path} is past the limit of {MAX_XML_BYTES >> 20} MB of XML.")
    return text.lstrip()


def _from_gpx(root: ElementTree.Element, path: Path) -> list[Positions]:
    tracks: list[Positions] = []
    for track in root.findall("{*}trk") or root.findall("{*}rte"):
        points = track.findall(".//{*}trkpt") or track.findall("{*}rtept")
        degrees = np.array([(p.attrib["lat"], p.attrib["lon"]) for p in points], float).reshape(-1, 2)
        times = np.array([_seconds(point.findtext("{*}time", "").strip()) for point in points])
        name = track.findtext("{*}name") or f"{path.stem} {len(tracks)}"
        tracks.append(Positions(name, degrees, True, times if np.isfinite(times).any() else None))
    return tracks


def _from_kml(root: ElementTree.Element, path: Path) -> list[Positions]:
    tracks: list[Positions] = []
    for mark in root.findall(".//{*}Placemark"):
        lines = " ".join(line.text or "" for line in mark.findall(".//{*}LineString/{*}coordinates"))
        points = [point.split(",")[1::-1] for point in lines.replace(", ", ",").split()]
        points += [(coord.text or "").split()[1::-1] for coord in mark.findall(".//{*}Track/{*}coord")]
        times = [_seconds((when.text or "").strip()) for when in mark.findall(".//{*}Track/{*}when")]
        if points:
            name = mark.findtext("{*}name") or f"{path.stem} {len(tracks)}"
            timed = np.array(times) if len(times) == len(points) else None
            tracks.append(Positions(name, np.array(points, float), True, timed))
    return tracks


def _from_table(path: Path) -> Positions:
    layout = find_layout(path, lambda names: bool(_axes(_columns(names, path))), 2)
    names = layout.names or []
    columns = _columns(names, path)
    axes = _axes(columns)
    if not axes:
        raise RecordingError(f"{path} needs a header with the columns lat and lon, or x_m and y_m.")
    points, times, files = [], [], []
    with open_text(path) as file:
        for number, line in enumerate(file, 1):
            cells = layout.split(line) if number > len(layout.preamble) else []
            if not cells or cells == names:
                continue
            try:
                if any(cells[len(names) :]):
                    raise ValueError("it has more cells than the header")
                row = {field: [*cells, *[""] * len(names)][k] for field, k in columns.items()}
                points.append([_number(row[axis]) * _scale(names[columns[axis]]) for axis in axes])
                times.append(_seconds(row.get("time", ""), unit_in(names[columns.get("time", 0)])))
            except ValueError as error:
                raise RecordingError(f"{path}, line {number}: {error}.") from None
            files.append(row.get("file", "").replace("\\", "/").rpartition("/")[2])
    timed = np.array(times) if np.isfinite(times).any() else None
    return Positions(str(path), np.array(points).reshape(-1, 2), axes[0] == "lat", timed, files if any(files) else None)


def _columns(names: list[str], path: Path) -> dict[str, int]:
    columns: dict[str, int] = {}
    for index, name in enumerate(names):
        for field, known in _NAMES.items():
            if (words(name) or [""])[0] in known:
                if field in columns and words(name) == words(names[columns[field]]):
                    raise RecordingError(f"{path} has two columns called {name}.")
                if field not in columns or len(name) < len(names[columns[field]]):
                    columns[field] = index
    return columns


def _axes(columns: dict[str, int]) -> tuple[str, ...]:
    return next((axes for axes in (("lat", "lon"), ("x", "y")) if set(axes) <= columns.keys()), ())


def _scale(name: str) -> float:
    return next((_METRES[word] for word in words(name)[1:] if word in _METRES), 1.0)


def _number(text: str) -> float:
    if text.lower() in ("", "na", "n/a", "#n/a", "null", "none", "-"):
        return np.nan
    try:
        return float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        raise ValueError(f"{text[:40]!r} is not a number") from None


def _seconds(text: str, unit: str | None = None) -> float:
    """A number in `unit`, a Unix time of any unit, or an ISO date, which is UTC unless it says."""
    if ":" not in text:
        value = _number(text)
        epoch = (scale for scale in PER_SECOND.values() if 1e9 < value / scale < 4e9)
        return value / (PER_SECOND[unit] if unit else next(epoch, 1))
    # Python 3.10 reads neither a Z nor a fraction of other than three or six digits.
    whole, fraction, zone = re.fullmatch(r"(.*?)(\.\d+)?(Z|[-+]\d\d:\d\d)?", text).groups()  # type: ignore[union-attr]
    moment = datetime.fromisoformat(whole + (zone or "").strip("Z"))
    return moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp() + float(fraction or 0)
