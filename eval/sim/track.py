"""The line on the ground that a route follows."""

from __future__ import annotations

import numpy as np
from scipy.ndimage import gaussian_filter1d

from lava_models.base.errors import SettingError
from lava_models.base.settings import check_range

SPACING_M = 0.25
MAX_LENGTH_M = 100_000


class Track:
    """A smooth line in metres east and north, sampled every `SPACING_M`.

    Corners are rounded over `smooth_m`, as a vehicle takes them, which also irons out GNSS jitter.
    """

    def __init__(self, points_m: np.ndarray, smooth_m: float = 4.0) -> None:
        even = _resample(np.asarray(points_m, float))
        margin = int(4 * smooth_m / SPACING_M)
        padded = np.pad(even, ((margin, margin), (0, 0)), mode="reflect", reflect_type="odd")
        smooth = gaussian_filter1d(padded, smooth_m / SPACING_M, axis=0)
        self.points_m = _resample(smooth[margin:-margin])
        self.along_m = np.arange(len(self.points_m)) * SPACING_M
        self.length_m = float(self.along_m[-1])
        east, north = np.gradient(self.points_m, axis=0).T
        self.heading_rad = np.unwrap(np.arctan2(north, east))

    @classmethod
    def winding(cls, length_m: float, seed: int = 0) -> Track:
        """A random track of straights and bends that does not double back."""
        check_range("the length in metres", length_m, 10, MAX_LENGTH_M)
        rng = np.random.default_rng(seed)
        legs = rng.uniform(30, 90, int(length_m / 25) + 2)
        heading = np.zeros(len(legs))
        for leg in range(1, len(legs)):
            heading[leg] = np.clip(0.6 * heading[leg - 1] + rng.normal(0, 0.7), -1.4, 1.4)
        steps = legs[:, None] * np.column_stack([np.cos(heading), np.sin(heading)])
        return cls(np.vstack([[0, 0], np.cumsum(steps, axis=0)])[: len(legs)], smooth_m=6.0).cut(length_m)

    def cut(self, length_m: float) -> Track:
        """The first `length_m` metres."""
        return Track(self.points_m[: int(length_m / SPACING_M) + 3], smooth_m=SPACING_M)

    def pose(self, along_m: np.ndarray | float, left_m: np.ndarray | float = 0.0) -> np.ndarray:
        """(..., 3): east, north and heading of points `left_m` beside the track."""
        east, north, heading = (
            np.interp(along_m, self.along_m, values) for values in (*self.points_m.T, self.heading_rad)
        )
        return np.stack([east - left_m * np.sin(heading), north + left_m * np.cos(heading), heading], axis=-1)

    def locate(self, point_m: np.ndarray, near_m: float, reach_m: float = 5.0) -> tuple[float, float]:
        """Metres along, and to the left of, the track, within `reach_m` of a known place."""
        first = max(0, int((near_m - reach_m) / SPACING_M))
        offsets = point_m - self.points_m[first : int((near_m + reach_m) / SPACING_M) + 1]
        nearest = int(np.argmin(np.einsum("ij,ij->i", offsets, offsets)))
        heading = self.heading_rad[first + nearest]
        side = offsets[nearest] @ (-np.sin(heading), np.cos(heading))
        return (first + nearest) * SPACING_M, float(np.copysign(np.hypot(*offsets[nearest]), side))


def _resample(points_m: np.ndarray) -> np.ndarray:
    along = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(points_m, axis=0).T))])
    if not 2 <= along[-1] <= 2.5 * MAX_LENGTH_M:
        raise SettingError(f"a track must be 2 m to 250 km long, not {along[-1]:,.0f} m.")
    even = np.arange(0, along[-1], SPACING_M)
    return np.column_stack([np.interp(even, along, axis) for axis in points_m.T])
