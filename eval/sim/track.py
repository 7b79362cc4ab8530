"""The line on the ground that a route follows."""

from __future__ import annotations

import numpy as np
from scipy.ndimage import gaussian_filter1d

from lava_models.base.errors import SettingError
from lava_models.base.settings import check_range

SPACING_M = 0.25
MIN_LENGTH_M = 2
MAX_LENGTH_M = 250_000
FILTER_REACH = 4
"""How many standard deviations scipy's Gaussian filter reaches."""

WINDING_LENGTH_M = (10, 100_000)
LEG_M = (30, 90)
METRES_PER_LEG_DRAWN = 25
"""Less than the shortest leg, so that the legs always reach the length that is asked for."""
HEADING_KEPT = 0.6
"""The share of a leg's heading that the next leg starts from, which draws the track back to east."""
BEND_SD_RAD = 0.7
MAX_HEADING_RAD = 1.4
"""Less than a right angle, so that the track never doubles back."""
BEND_SMOOTH_M = 6.0


class Track:
    """A smooth line in metres east and north, sampled every `SPACING_M`. Headings run anticlockwise from east.

    Corners are rounded over `smooth_m`, as a vehicle takes them, which also irons out GNSS jitter.
    Points may have a third number, their height. Lengths are still measured on the level.
    """

    def __init__(self, points_m: np.ndarray, smooth_m: float = 4.0) -> None:
        even = _resample(np.asarray(points_m, float))
        # Odd reflection continues the line, so that smoothing does not pull its ends in.
        margin = int(FILTER_REACH * smooth_m / SPACING_M)
        padded = np.pad(even, ((margin, margin), (0, 0)), mode="reflect", reflect_type="odd")
        smooth = gaussian_filter1d(padded, smooth_m / SPACING_M, axis=0)
        self._line_m = _resample(smooth[margin:-margin])
        self.points_m = self._line_m[:, :2]
        self.heights_m = self._line_m[:, 2] if self._line_m.shape[1] > 2 else None
        self.along_m = np.arange(len(self.points_m)) * SPACING_M
        self.length_m = float(self.along_m[-1])
        east, north = np.gradient(self.points_m, axis=0).T
        self.heading_rad = np.unwrap(np.arctan2(north, east))

    @classmethod
    def winding(cls, length_m: float, seed: int = 0) -> Track:
        """A random track of straights and bends that does not double back."""
        check_range("the length in metres", length_m, *WINDING_LENGTH_M)
        rng = np.random.default_rng(seed)
        legs = int(length_m / METRES_PER_LEG_DRAWN) + 2
        leg_m = rng.uniform(*LEG_M, legs)
        heading_rad = np.zeros(legs)
        for leg in range(1, legs):
            bent_rad = HEADING_KEPT * heading_rad[leg - 1] + rng.normal(0, BEND_SD_RAD)
            heading_rad[leg] = np.clip(bent_rad, -MAX_HEADING_RAD, MAX_HEADING_RAD)
        steps_m = leg_m[:, None] * np.column_stack([np.cos(heading_rad), np.sin(heading_rad)])
        corners_m = np.vstack([[0, 0], np.cumsum(steps_m[:-1], axis=0)])
        return cls(corners_m, BEND_SMOOTH_M).cut(length_m)

    def cut(self, length_m: float) -> Track:
        """The first `length_m` metres."""
        points = int(length_m / SPACING_M) + 1
        lost = 2  # A new track is resampled twice, and loses its last point each time.
        return Track(self._line_m[: points + lost], smooth_m=SPACING_M)

    def pose(self, along_m: np.ndarray | float, left_m: np.ndarray | float = 0.0) -> np.ndarray:
        """(..., 3): east, north and heading of points `left_m` beside the track.

        A track with heights adds its own as a fourth, which tells a bridge from the road beneath it.
        """
        east_m = np.interp(along_m, self.along_m, self.points_m[:, 0])
        north_m = np.interp(along_m, self.along_m, self.points_m[:, 1])
        heading = np.interp(along_m, self.along_m, self.heading_rad)
        parts = [east_m - left_m * np.sin(heading), north_m + left_m * np.cos(heading), heading]
        if self.heights_m is not None:
            parts.append(np.interp(along_m, self.along_m, self.heights_m))
        return np.stack(parts, axis=-1)

    def at_height(self, pose: np.ndarray, along_m: float) -> np.ndarray:
        """East, north and heading as a pose of this track: with its height at `along_m`, if it has heights."""
        return pose if self.heights_m is None else np.append(pose, np.interp(along_m, self.along_m, self.heights_m))

    def locate(self, point_m: np.ndarray, near_m: float, reach_m: float = 5.0) -> tuple[float, float]:
        """Metres along, and to the left of, the track, within `reach_m` of a known place."""
        first = max(0, int((near_m - reach_m) / SPACING_M))
        last = int((near_m + reach_m) / SPACING_M)
        offsets_m = point_m - self.points_m[first : last + 1]
        nearest = int(np.argmin(np.einsum("ij,ij->i", offsets_m, offsets_m)))
        heading = self.heading_rad[first + nearest]
        leftward_m = offsets_m[nearest] @ (-np.sin(heading), np.cos(heading))
        distance_m = np.hypot(*offsets_m[nearest])
        return (first + nearest) * SPACING_M, float(np.copysign(distance_m, leftward_m))


def distances_along(points_m: np.ndarray) -> np.ndarray:
    """Metres from the first point to each, along the line through them."""
    steps_m = np.hypot(*np.diff(points_m, axis=0).T)
    return np.concatenate([[0], np.cumsum(steps_m)])


def _resample(points_m: np.ndarray) -> np.ndarray:
    along_m = distances_along(points_m[:, :2])
    length_m = along_m[-1]
    if not MIN_LENGTH_M <= length_m <= MAX_LENGTH_M:
        raise SettingError(
            f"a track must be {MIN_LENGTH_M} m to {MAX_LENGTH_M // 1000} km long, not {length_m:,.0f} m."
        )
    even_m = np.arange(0, length_m, SPACING_M)
    return np.column_stack([np.interp(even_m, along_m, axis) for axis in points_m.T])
