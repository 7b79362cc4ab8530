"""Latitude and longitude as metres on a local plane, good to 0.1% over some kilometres."""

from __future__ import annotations

import numpy as np


def _metres_per_degree(lat: float) -> np.ndarray:
    """East and north, on the WGS 84 ellipsoid."""
    from pymap3d import rcurve

    return np.radians([rcurve.parallel(lat), rcurve.meridian(lat)])


def to_metres(lat: np.ndarray, lon: np.ndarray, origin: tuple[float, float]) -> np.ndarray:
    """(n, 2) metres east and north of `origin`, which is (lat, lon)."""
    origin_lat, origin_lon = origin
    east_deg = (lon - origin_lon + 180) % 360 - 180
    return np.column_stack([east_deg, lat - origin_lat]) * _metres_per_degree(origin_lat)


def to_degrees(points_m: np.ndarray, origin: tuple[float, float]) -> tuple[np.ndarray, np.ndarray]:
    """The inverse of `to_metres`: latitudes and longitudes."""
    origin_lat, origin_lon = origin
    east_deg, north_deg = (points_m / _metres_per_degree(origin_lat)).T
    return origin_lat + north_deg, origin_lon + east_deg
