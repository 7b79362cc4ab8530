"""Gives each view of a ride its position, and its distance along the route."""

from __future__ import annotations

import numpy as np

from encoders.positions.files import Positions
from encoders.view_stream import ViewStream
from lava_models.base.errors import RecordingError

GNSS_JITTER_M = 2.0
SURVEY_JITTER_M = 0.05
EPOCH_S = 1e8
LEAST_COVER = 0.5


def rows_of_views(positions: Positions, stream: ViewStream) -> np.ndarray:
    """For each view of a ride that has been read, its row of `positions`, which may be fractional.

    Views are matched by file name, else by time, else a row to a view.
    """
    count, name = len(stream.times_s), stream.recording.name
    if positions.files and stream.files:
        rows = {file: row for row, file in enumerate(positions.files)}
        listed = [view for view, file in enumerate(stream.files) if file in rows]
        if len(listed) < LEAST_COVER * count:
            raise RecordingError(f"{positions.name} lists {len(listed)} of the {count} images in {name}.")
        return np.interp(np.arange(count), listed, [rows[stream.files[view]] for view in listed])
    if positions.times_s is not None and stream.origin_us is not None:
        timed = np.flatnonzero(np.isfinite(positions.times_s))
        times_s, origin_s = positions.times_s[timed], stream.origin_us / 1e6
        if np.mean(np.diff(times_s) < 0) > 0.01:
            raise RecordingError(f"{positions.name} is not in order of time. Sort it.")
        # Where only one of the two is on the Unix clock, they are taken to start together.
        if (times_s[0] > EPOCH_S) != (origin_s > EPOCH_S):
            origin_s = times_s[0] if times_s[0] > EPOCH_S else 0.0
        views_s = origin_s + stream.times_s
        if np.mean((views_s > times_s[0] - 1) & (views_s < times_s[-1] + 1)) < LEAST_COVER:
            raise RecordingError(
                f"{positions.name} covers {times_s[0]:.0f} to {times_s[-1]:.0f} s, "
                f"but {name} {views_s[0]:.0f} to {views_s[-1]:.0f} s."
            )
        return np.interp(views_s, np.maximum.accumulate(times_s), timed)
    if len(positions.points) != count:
        raise RecordingError(
            f"{positions.name} has {len(positions.points)} positions for the {count} views of {name}, "
            "and no times or file names to match them by."
        )
    return np.arange(count, dtype=float)


def points_of_views(positions: Positions, stream: ViewStream, like: Positions | None = None) -> np.ndarray:
    """(views, 2) metres; NaN where the position is unknown."""
    rows, points_m = rows_of_views(positions, stream), positions.metres(like)
    part = (rows % 1)[:, None]
    return points_m[np.floor(rows).astype(int)] * (1 - part) + points_m[np.ceil(rows).astype(int)] * part


def distances_mm(positions: Positions, stream: ViewStream) -> np.ndarray:
    """How far along the route each view lies, to the centimetre, from the first view."""
    points_m = positions.metres()
    known = np.flatnonzero(np.isfinite(points_m).all(axis=1))
    along_m = path_length_m(points_m[known], GNSS_JITTER_M if positions.geographic else SURVEY_JITTER_M)
    at_views_m = np.interp(rows_of_views(positions, stream), known, along_m)
    return 10 * np.rint(100 * np.abs(at_views_m - at_views_m[0])).astype(np.int64)


def path_length_m(points_m: np.ndarray, jitter_m: float) -> np.ndarray:
    """Distance travelled, in legs of at least `jitter_m`, so that standing still adds nothing."""
    along_m, anchor, before_m = np.zeros(len(points_m)), complex(*points_m[0]), 0.0
    for index, (east, north) in enumerate(points_m.tolist()):
        leg_m = abs(complex(east, north) - anchor)
        along_m[index] = before_m + leg_m
        if leg_m >= jitter_m:
            anchor, before_m = complex(east, north), before_m + leg_m
    return np.maximum.accumulate(along_m)
