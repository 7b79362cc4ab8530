"""The positions of one ride, in degrees or in metres."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from encoders.positions.geodesy import to_metres
from lava_models.base.errors import RecordingError

MAX_DEGREES = (90, 360)
MAX_METRES = 1e8


@dataclass(frozen=True)
class Positions:
    """`points` is (n, 2): latitude and longitude if `geographic`, else metres. NaN is unknown."""

    name: str
    points: np.ndarray
    geographic: bool
    times_s: np.ndarray | None = None
    files: list[str] | None = None

    def __post_init__(self) -> None:
        known = self.points[self.known_rows]
        if len(known) < 2:
            raise RecordingError(f"{self.name} has fewer than two positions.")
        if np.any(np.abs(known) > (MAX_DEGREES if self.geographic else MAX_METRES)):
            raise RecordingError(f"{self.name} has a position that is not in degrees or metres.")

    @property
    def known_rows(self) -> np.ndarray:
        return np.flatnonzero(np.isfinite(self.points).all(axis=1))

    def metres(self, like: Positions | None = None) -> np.ndarray:
        """East and north, from the first known point of `like` or of these, if they are degrees."""
        like = like or self
        if like.geographic != self.geographic:
            raise RecordingError(f"{self.name} and {like.name} must both be in degrees, or both in metres.")
        if not self.geographic:
            return self.points
        lat, lon = self.points.T
        origin_lat, origin_lon = like.points[like.known_rows[0]]
        return to_metres(lat, lon, (origin_lat, origin_lon))
