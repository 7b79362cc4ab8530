"""The contrast-normalised estimator in integers: 12-bit pixels, and fields of 8 bits and a sign."""

from __future__ import annotations

import numpy as np

from encoders.flow.estimators import FLAT, SECTORS, Normalised, sector_sums

PIXEL_BITS = 12
FRACTION_BITS = 16
WEIGHT_BITS = 8
FIELD_PEAK = 255

NORMAL_BITS = 20
"""The normal matrix is cut to this many bits, so that a product of three entries fits 64."""


def to_pixels(view: np.ndarray) -> np.ndarray:
    """Luminance from 0 to 1, as the sensor's integers."""
    return _rounded(np.clip(view, 0, 1) * (2**PIXEL_BITS - 1))


class FixedPointFlow:
    """Rotation comes in, and heading and position go out, in units of 2^-16 rad/s, rad and m."""

    def __init__(self, estimator: Normalised) -> None:
        centred, per_heading, per_left, per_rotation = estimator.fields
        basis = np.array([centred, per_heading, per_left])
        peaks = np.abs(basis).max(axis=1)
        self._basis = _rounded(FIELD_PEAK * basis / peaks[:, None])
        _, self._heading_scale, self._left_scale = _rounded(FIELD_PEAK * 2**WEIGHT_BITS / peaks).tolist()
        self._centred = _rounded(2**FRACTION_BITS * centred)
        self._per_rotation = _rounded(2**FRACTION_BITS * per_rotation)
        self._last_view: np.ndarray | None = None

    def step(self, pixels: np.ndarray, rotation: int) -> np.ndarray:
        """The estimate from this view and the last; 0 for the first, or for blank walls."""
        before = self._last_view
        after = pixels.astype(np.int64)
        self._last_view = after
        if before is None:
            return np.zeros(2, np.int64)
        correlation, contrast = sector_sums(before, after)
        flow = (correlation << FRACTION_BITS) // np.maximum(contrast, 1)
        flow -= self._centred + (rotation * self._per_rotation >> FRACTION_BITS)
        flat_contrast = contrast.sum() // round(SECTORS / FLAT)
        weight = (contrast << WEIGHT_BITS) // np.maximum(contrast + flat_contrast, 1)
        weighted = self._basis * weight
        return self._solve(weighted @ self._basis.T, weighted @ flow)

    def _solve(self, normal: np.ndarray, moments: np.ndarray) -> np.ndarray:
        """Heading and position from the normal equations, by Cramer's rule."""
        shift = max(int(normal.max()).bit_length() - NORMAL_BITS, 0)
        for_speed, for_heading, for_left = (normal >> shift).tolist()
        right_side = ((moments << WEIGHT_BITS) >> shift).tolist()
        determinant = _determinant(for_speed, for_heading, for_left)
        if determinant <= 0:
            return np.zeros(2, np.int64)
        heading = _determinant(for_speed, right_side, for_left) // determinant
        left = _determinant(for_speed, for_heading, right_side) // determinant
        return np.array([heading * self._heading_scale >> 2 * WEIGHT_BITS, left * self._left_scale >> 2 * WEIGHT_BITS])

    @staticmethod
    def multiplications(rays: int) -> int:
        """In one step, counting each division as one."""
        sums = 2 * rays
        per_sector = 2 + 1 + 3 + 9 + 3  # Divisions, rotation, weighting, the normal matrix, the moments.
        solving = 1 + 3 * 9 + 4  # The flat contrast, three determinants, and two quotients with their scales.
        return sums + SECTORS * per_sector + solving


def _rounded(values: np.ndarray) -> np.ndarray:
    return np.rint(values).astype(np.int64)


def _determinant(first: list[int], second: list[int], third: list[int]) -> int:
    a, b, c = first
    d, e, f = second
    g, h, i = third
    return a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g)
