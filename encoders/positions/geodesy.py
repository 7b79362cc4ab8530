"""Latitude and longitude as metres on a local plane, good to 0.1% over some kilometres."""

from __future__ import annotations

import numpy as np

EQUATOR_RADIUS_M = 6_378_137.0
ECCENTRICITY_SQUARED = 0.00669438


def _metres_per_degree(lat: float) -> np.ndarray:
    """East and north, on the WGS 84 ellipsoid."""
    w = 1 - ECCENTRICITY_SQUARED * np.sin(np.radians(lat)) ** 2
    radii = np.array([np.cos(np.radians(lat)), (1 - ECCENTRICITY_SQUARED) / w]) / np.sqrt(w)
    return np.radians(EQUATOR_RADIUS_M * radii)


def to_metres(lat: np.ndarray, lon: np.ndarray, origin: tuple[float, float]) -> np.ndarray:
    """(n, 2) metres east and north of `origin`, which is (lat, lon)."""
    east = (lon - origin[1] + 180) % 360 - 180
    return np.column_stack([east, lat - origin[0]]) * _metres_per_degree(origin[0])


def to_degrees(points_m: np.ndarray, origin: tuple[float, float]) -> tuple[np.ndarray, np.ndarray]:
    """The inverse of `to_metres`: latitudes and longitudes."""
    east, north = (points_m / _metres_per_degree(origin[0])).T
    return origin[0] + north, origin[1] + east
