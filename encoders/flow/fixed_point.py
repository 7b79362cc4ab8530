"""The contrast-normalised estimator in integers: 12-bit pixels, and fields of 8 bits and a sign."""

from __future__ import annotations

import numpy as np

from encoders.flow.estimators import FLAT, SECTORS, Normalised, sector_sums

PIXEL_BITS, FRACTION_BITS, WEIGHT_BITS = 12, 16, 8


def to_pixels(view: np.ndarray) -> np.ndarray:
    """Luminance from 0 to 1, as the sensor's integers."""
    return np.rint(np.clip(view, 0, 1) * (2**PIXEL_BITS - 1)).astype(np.int64)


class FixedPointFlow:
    """Rotation comes in, and heading and position go out, in units of 2^-16 rad/s, rad and m."""

    def __init__(self, estimator: Normalised) -> None:
        unit, fields = 2**FRACTION_BITS, estimator.fields
        peaks = np.abs(fields[:3]).max(axis=1)
        self._basis = np.rint(255 * fields[:3] / peaks[:, None]).astype(np.int64)
        self._to_units = np.rint(255 * 2**WEIGHT_BITS / peaks[1:]).astype(np.int64).tolist()
        self._centred, self._per_rotation = (np.rint(unit * field).astype(np.int64) for field in fields[[0, 3]])
        self._before: np.ndarray | None = None

    def step(self, pixels: np.ndarray, rotation: int) -> np.ndarray:
        """The estimate from this view and the last; 0 for the first, or for blank walls."""
        before, self._before = self._before, pixels.astype(np.int64)
        if before is None:
            return np.zeros(2, np.int64)
        correlation, contrast = sector_sums(before, self._before)
        flow = (correlation << FRACTION_BITS) // np.maximum(contrast, 1)
        flow -= self._centred + (rotation * self._per_rotation >> FRACTION_BITS)
        weight = (contrast << WEIGHT_BITS) // np.maximum(contrast + contrast.sum() // round(SECTORS / FLAT), 1)
        weighted = self._basis * weight
        normal, moments = weighted @ self._basis.T, weighted @ flow
        shift = max(int(normal.max()).bit_length() - 20, 0)
        columns, moments = (normal >> shift).tolist(), ((moments << WEIGHT_BITS) >> shift).tolist()
        determinant = _determinant(columns)
        if determinant <= 0:
            return np.zeros(2, np.int64)
        solved = (
            _determinant([moments if k == unknown else columns[k] for k in range(3)]) // determinant
            for unknown in (1, 2)
        )
        return np.array([value * scale >> 2 * WEIGHT_BITS for value, scale in zip(solved, self._to_units, strict=True)])

    @staticmethod
    def multiplications(rays: int) -> int:
        """In one step, counting each division as one."""
        per_sector = 2 + 1 + 3 + 9 + 3  # Divisions, rotation, weighting, the normal matrix, the moments.
        return 2 * rays + SECTORS * per_sector + 1 + 3 * 9 + 4


def _determinant(columns: list[list[int]]) -> int:
    (a, b, c), (d, e, f), (g, h, i) = columns
    return a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g)
