"""Gives each view of a ride its position, and its distance along the route."""

from __future__ import annotations

import numpy as np

from encoders.positions.track import Positions
from encoders.view_stream import ViewStream
from lava_models.base.errors import RecordingError

GNSS_JITTER_M = 2.0
SURVEY_JITTER_M = 0.05
"""How far a position may wander at rest: in degrees, from GNSS; and in metres, from a survey or a tracker."""

EPOCH_S = 1e8
"""Later times, from 1973 on, are taken to be on the Unix clock."""

LEAST_COVER = 0.5
"""Positions that cover a smaller share of the views are taken to be of another ride."""

COVER_MARGIN_S = 1
MAX_BACKWARD_SHARE = 0.01
"""A log may step back in time now and then. More often, it is not sorted."""


def rows_of_views(positions: Positions, stream: ViewStream) -> np.ndarray:
    """For each view of a ride that has been read, its row of `positions`, which may be fractional.

    Views are matched by file name, else by time, else a row to a view.
    """
    if positions.files and stream.files:
        return _rows_by_file(positions.files, positions.name, stream)
    if positions.times_s is not None and stream.origin_us is not None:
        return _rows_by_time(positions.times_s, positions.name, stream, stream.origin_us / 1e6)
    views = len(stream.times_s)
    if len(positions.points) != views:
        raise RecordingError(
            f"{positions.name} has {len(positions.points)} positions for the {views} views of {stream.recording.name}, "
            "and no times or file names to match them by."
        )
    return np.arange(views, dtype=float)


def _rows_by_file(files: list[str], name: str, stream: ViewStream) -> np.ndarray:
    """An image that is not listed lies between its neighbours."""
    views = len(stream.times_s)
    row_of_file = {file: row for row, file in enumerate(files)}
    listed = [view for view, file in enumerate(stream.files) if file in row_of_file]
    if len(listed) < LEAST_COVER * views:
        raise RecordingError(f"{name} lists {len(listed)} of the {views} images in {stream.recording.name}.")
    rows = [row_of_file[stream.files[view]] for view in listed]
    return np.interp(np.arange(views), listed, rows)


def _rows_by_time(times_s: np.ndarray, name: str, stream: ViewStream, origin_s: float) -> np.ndarray:
    timed_rows = np.flatnonzero(np.isfinite(times_s))
    times_s = times_s[timed_rows]
    if np.mean(np.diff(times_s) < 0) > MAX_BACKWARD_SHARE:
        raise RecordingError(f"{name} is not in order of time. Sort it.")
    first_s, last_s = times_s[[0, -1]]
    # Where only one of the two is on the Unix clock, they are taken to start together.
    if (first_s > EPOCH_S) != (origin_s > EPOCH_S):
        origin_s = first_s if first_s > EPOCH_S else 0.0
    views_s = origin_s + stream.times_s
    covered = (views_s > first_s - COVER_MARGIN_S) & (views_s < last_s + COVER_MARGIN_S)
    if np.mean(covered) < LEAST_COVER:
        raise RecordingError(
            f"{name} covers {first_s:.0f} to {last_s:.0f} s, "
            f"but {stream.recording.name} {views_s[0]:.0f} to {views_s[-1]:.0f} s."
        )
    return np.interp(views_s, np.maximum.accumulate(times_s), timed_rows)


def points_of_views(positions: Positions, stream: ViewStream, like: Positions | None = None) -> np.ndarray:
    """(views, 2) metres; NaN where the position is unknown."""
    rows = rows_of_views(positions, stream)
    points_m = positions.metres(like)
    before_m = points_m[np.floor(rows).astype(int)]
    after_m = points_m[np.ceil(rows).astype(int)]
    share = (rows % 1)[:, None]
    return before_m * (1 - share) + after_m * share


def distances_mm(positions: Positions, stream: ViewStream) -> np.ndarray:
    """How far along the route each view lies, to the centimetre, from the first view."""
    known = positions.known_rows
    jitter_m = GNSS_JITTER_M if positions.geographic else SURVEY_JITTER_M
    along_m = path_length_m(positions.metres()[known], jitter_m)
    at_views_m = np.interp(rows_of_views(positions, stream), known, along_m)
    centimetres = np.rint(100 * np.abs(at_views_m - at_views_m[0])).astype(np.int64)
    return 10 * centimetres


def path_length_m(points_m: np.ndarray, jitter_m: float) -> np.ndarray:
    """Distance travelled, in legs of at least `jitter_m`, so that standing still adds nothing."""
    points = [complex(east, north) for east, north in points_m.tolist()]
    along_m = np.zeros(len(points))
    leg_start = points[0]
    before_leg_m = 0.0
    for index, point in enumerate(points):
        leg_m = abs(point - leg_start)
        along_m[index] = before_leg_m + leg_m
        if leg_m >= jitter_m:
            leg_start = point
            before_leg_m += leg_m
    return np.maximum.accumulate(along_m)
