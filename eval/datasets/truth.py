"""Which views of a second ride show the same place as which taught views."""

from __future__ import annotations

import csv
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from encoders.positions.alignment import path_length_m
from encoders.recording import reading
from lava_models.base.errors import RecordingError

GNSS_TOLERANCE_M = 10.0
SURVEYED_TOLERANCE_M = 0.5
TOLERANCE_VIEWS = 3


@dataclass(frozen=True)
class Truth:
    """`match` is (repeat views, taught views). `apart_m` is too, where there are positions."""

    match: np.ndarray
    apart_m: np.ndarray | None = None

    @cached_property
    def nearest(self) -> np.ndarray:
        """For each repeat view, the middle one of its matches, or -1."""
        past_half = 2 * np.cumsum(self.match, axis=1) >= self.match.sum(axis=1, keepdims=True)
        return np.where(self.match.any(axis=1), past_half.argmax(axis=1), -1)

    @cached_property
    def located(self) -> np.ndarray:
        """Whether the truth knows where each repeat view is. With positions, it may not."""
        return np.ones(len(self.match), bool) if self.apart_m is None else np.isfinite(self.apart_m).any(axis=1)

    def on_first(self, count: int) -> np.ndarray:
        """Whether each repeat view matches one of the first `count` taught views."""
        return self.match[:, :count].any(axis=1)

    def around_end_of(self, count: int, views: int, stride: int = 1) -> slice:
        """So many repeat `views`, half of them before the last that matches the first `count` taught views."""
        last = int(np.flatnonzero(self.on_first(count)).max(initial=0))
        first = max(last - views * stride // 2, 0)
        return slice(first, first + views * stride, stride)


class Points(NamedTuple):
    """Where each view of two rides was, as (views, 2) in metres. NaN is unknown."""

    taught_m: np.ndarray
    repeated_m: np.ndarray

    def apart_m(self) -> np.ndarray:
        return cdist(self.repeated_m, self.taught_m).astype(np.float32)

    def usual_tolerance_m(self, geographic: bool) -> float:
        """A few views' spacing, and no less than the positions can tell."""
        spacing_m = float(np.nanmedian(np.hypot(*np.diff(self.taught_m, axis=0).T)))
        return max(TOLERANCE_VIEWS * spacing_m, GNSS_TOLERANCE_M if geographic else SURVEYED_TOLERANCE_M)

    def truth(self, tolerance_m: float) -> Truth:
        """Views match if they are within the tolerance, unless the rides pass there in opposite directions."""
        apart_m = self.apart_m()
        opposed = directions(self.repeated_m, tolerance_m) @ directions(self.taught_m, tolerance_m).T < 0
        return Truth((apart_m <= tolerance_m) & ~opposed, apart_m)


def directions(points_m: np.ndarray, over_m: float) -> np.ndarray:
    """From `over_m` behind each point to as far ahead of it, so that even a stop has a direction of travel."""
    known = np.flatnonzero(np.isfinite(points_m).all(axis=1))
    along_m = path_length_m(points_m[known], over_m / 4)
    here_m = np.interp(np.arange(len(points_m)), known, along_m)

    def points_at(distances_m: np.ndarray) -> np.ndarray:
        return np.column_stack([np.interp(distances_m, along_m, axis) for axis in points_m[known].T])

    return (points_at(here_m + over_m) - points_at(here_m - over_m)).astype(np.float32)


def read_matrix(path: Path) -> np.ndarray:
    """A ground truth from a `.npy` file, in which a match is above 0."""
    if not Path(path).is_file():
        raise RecordingError(f"{path}: No such file.")
    with reading(str(path), "a NumPy file"):
        return np.load(path, allow_pickle=False) > 0


def read_column(path: Path, heading: str) -> np.ndarray:
    """The numbers under a `heading` of a CSV file, which has a row for each view of the second ride."""
    if not path.is_file():
        raise RecordingError(f"{path}: No such file.")
    with reading(str(path), "a CSV file"), path.open(encoding="utf-8-sig", newline="") as file:
        cells = [row.get(heading) or "nan" for row in csv.DictReader(file)]
        numbers = np.array(cells, float)
    if not np.isfinite(numbers).all():
        raise RecordingError(f"{path} needs a column {heading}, with a number in every row.")
    return numbers
