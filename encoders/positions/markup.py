"""Tracks in GPX, KML and KMZ, whatever their version and name space."""

from __future__ import annotations

import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np

from encoders.positions.track import Positions
from encoders.positions.values import known_times, parse_seconds
from encoders.recording import damaged, reading
from lava_models.base.errors import RecordingError

SUFFIXES = (".gpx", ".kml", ".kmz")
MAX_XML_BYTES = 200 << 20
_ZIP_ERRORS = (OSError, EOFError, RuntimeError, ValueError)
_XML_ERRORS = (LookupError, ValueError)
"""For an encoding that the parser does not have."""


class _Track(NamedTuple):
    """As the file spells it. Each point is latitude and longitude."""

    name: str | None
    points: list[list[str]]
    times: list[str]


def read_markup(path: Path) -> list[Positions]:
    if not path.is_file():
        raise RecordingError(f"{path}: No such file.")
    what = path.suffix[1:].upper()
    text = _read_xml(path, what)
    with reading(str(path), what, _XML_ERRORS):
        root = ElementTree.fromstring(text)
    tracks = []
    for index, track in enumerate(_gpx_tracks(root) if what == "GPX" else _kml_tracks(root)):
        try:
            degrees = np.array(track.points, float).reshape(len(track.points), 2)
            times_s = [parse_seconds(time.strip()) for time in track.times]
        except ValueError as error:
            raise damaged(str(path), what, error) from error
        timed = known_times(times_s) if len(times_s) == len(degrees) else None
        tracks.append(Positions(track.name or f"{path.stem} {index}", degrees, geographic=True, times_s=timed))
    if not tracks:
        raise RecordingError(f"{path} has no track.")
    return tracks


def _read_xml(path: Path, what: str) -> bytes:
    with reading(str(path), what, _ZIP_ERRORS):
        if what == "KMZ":
            text = _unzipped(path)
        else:
            with path.open("rb") as file:
                text = file.read(MAX_XML_BYTES + 1)
    if len(text) > MAX_XML_BYTES:
        raise RecordingError(f"{path} is past the limit of {MAX_XML_BYTES >> 20} MB of XML.")
    return text.lstrip()


def _unzipped(path: Path) -> bytes:
    with zipfile.ZipFile(path) as archive:
        members = [member for member in archive.namelist() if member.lower().endswith(".kml")]
        if not members:
            raise damaged(str(path), "KMZ", "it holds no KML file")
        with archive.open(members[0]) as file:
            return file.read(MAX_XML_BYTES + 1)


def _gpx_tracks(root: ElementTree.Element) -> Iterator[_Track]:
    """The tracks, or else the planned routes."""
    for track in root.findall("{*}trk") or root.findall("{*}rte"):
        elements = track.findall(".//{*}trkpt") or track.findall("{*}rtept")
        points = [[element.get("lat", ""), element.get("lon", "")] for element in elements]
        times = [element.findtext("{*}time", "") for element in elements]
        yield _Track(track.findtext("{*}name"), points, times)


def _kml_tracks(root: ElementTree.Element) -> Iterator[_Track]:
    """The placemarks that have a line or a track. KML gives the longitude first."""
    for placemark in root.findall(".//{*}Placemark"):
        line = " ".join(_texts(placemark, ".//{*}LineString/{*}coordinates"))
        coordinates = [point.split(",") for point in line.replace(", ", ",").split()]
        coordinates += [point.split() for point in _texts(placemark, ".//{*}Track/{*}coord")]
        if coordinates:
            points = [point[1::-1] for point in coordinates]
            yield _Track(placemark.findtext("{*}name"), points, _texts(placemark, ".//{*}Track/{*}when"))


def _texts(parent: ElementTree.Element, pattern: str) -> list[str]:
    return [element.text or "" for element in parent.findall(pattern)]
