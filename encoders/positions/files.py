"""Where a ride went: positions from CSV, GPX, KML, KMZ, or a recording's own GNSS."""

from __future__ import annotations

import os
from pathlib import Path

import numpy as np

from encoders.positions import markup, table
from encoders.positions.track import Positions
from encoders.readers import open_recording
from encoders.recording import Recording
from lava_models.base.errors import RecordingError


def read_positions(path: str | os.PathLike[str]) -> Positions:
    """The positions of one ride."""
    tracks = read_tracks(path)
    if len(tracks) > 1:
        raise RecordingError(f"{path} has {len(tracks)} tracks; the positions of a ride are one.")
    return tracks[0]


def read_tracks(path: str | os.PathLike[str]) -> list[Positions]:
    """Every track in a file."""
    path = Path(path)
    if path.suffix.lower() in table.SUFFIXES:
        return [table.read_table(path)]
    if path.suffix.lower() in markup.SUFFIXES:
        return markup.read_markup(path)
    return [own_positions(open_recording(path))]


def own_positions(recording: Recording) -> Positions:
    fixes = recording.fixes()
    if not len(fixes):
        raise RecordingError(f"{recording.name} has no GNSS fixes.")
    degrees = np.column_stack([fixes["lat"], fixes["lon"]])
    return Positions(recording.name, degrees, geographic=True, times_s=fixes["t"] / 1e6)
