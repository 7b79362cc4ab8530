"""Estimating motion and pose from a ring of pixels, by correlators learned in motor babbling (Yu et al.)."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import njit

SECTORS = 30
"""Flow is measured in this many equal parts of the ring: 12 degrees, or ten of the paper's 300 rays."""

FLAT = 0.1
"""A sector counts half when its contrast is this share of the mean contrast."""

RIDGE = 1e-6
"""A share of the diagonal, which keeps the fit solvable where few sectors have contrast."""

TINY = 1e-30
"""Keeps a blank sector from dividing by 0."""


class Babble(NamedTuple):
    """Pairs of views `dt_s` apart, as (samples, rays), and what the robot did between them.

    `velocity` is rotation in rad/s and then forward and leftward speed in m/s. `heading_rad` and
    `left_m` are its pose in the corridor.
    """

    before: np.ndarray
    after: np.ndarray
    dt_s: float
    velocity: np.ndarray
    heading_rad: np.ndarray
    left_m: np.ndarray


def _luminance_and_change(before: np.ndarray, after: np.ndarray, dt_s: float) -> tuple[np.ndarray, np.ndarray]:
    """l, midway and less its mean, and dl/dt (Eq. 16, whose sign is reversed in the paper)."""
    middle = (before + after) / 2
    return middle - middle.mean(axis=-1, keepdims=True), (after - before) / dt_s


@dataclass(frozen=True)
class Bilinear:
    """The paper's estimator of one quantity: dl/dt' M l (Eq. 7, with its constant inside M)."""

    matrix: np.ndarray
    dt_s: float

    @classmethod
    def hebbian(cls, babble: Babble, target: np.ndarray) -> Bilinear:
        """Eq. 20: M is the sum of target x dl/dt l'. The rule leaves its scale open, so that is fitted."""
        luminance, change = _luminance_and_change(babble.before, babble.after, babble.dt_s)
        raw = cls((target[:, None] * change).T @ luminance, babble.dt_s)
        estimate = raw.estimate(babble.before, babble.after)
        return cls(raw.matrix * (target @ target) / (estimate @ target), babble.dt_s)

    @classmethod
    def by_descent(cls, babble: Babble, target: np.ndarray, rate: float = 0.3) -> Bilinear:
        """Eq. 9, with the minus sign that descent needs. `rate` is relative to the largest stable one."""
        luminance, change = _luminance_and_change(babble.before, babble.after, babble.dt_s)
        power = np.square(luminance).sum(axis=1) * np.square(change).sum(axis=1)
        rates = rate / (power + power.mean())
        return cls(_descend(luminance.astype(np.float32), change.astype(np.float32), target, rates), babble.dt_s)

    def estimate(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        luminance, change = _luminance_and_change(before, after, self.dt_s)
        return np.sum((change @ self.matrix) * luminance, axis=-1)

    @property
    def skew_share(self) -> float:
        """The share of M's squared norm that is skew-symmetric."""
        return float(np.square(self.matrix - self.matrix.T).sum() / 4 / np.square(self.matrix).sum())


def servo(estimators: list[Bilinear], view: np.ndarray, goal: np.ndarray, gain: float) -> np.ndarray:
    """Section III-B: the velocity that would turn `view` into the snapshot `goal` in 1 / `gain` seconds."""
    return np.array([gain * estimator.dt_s * estimator.estimate(view, goal) for estimator in estimators])


@njit(cache=True, fastmath=True)
def _descend(luminance: np.ndarray, change: np.ndarray, target: np.ndarray, rates: np.ndarray) -> np.ndarray:
    rays = luminance.shape[1]
    matrix = np.zeros((rays, rays), np.float32)
    for sample in range(len(target)):
        now = luminance[sample]
        estimate = np.float32(0)
        for i in range(rays):
            for j in range(rays):
                estimate += change[sample, i] * matrix[i, j] * now[j]
        for i in range(rays):
            step = np.float32(rates[sample] * (estimate - target[sample])) * change[sample, i]
            for j in range(rays):
                matrix[i, j] -= step * now[j]
    return matrix


def sector_sums(before: np.ndarray, after: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Per sector, change x slope and slope squared; their ratio is the flow, in pixels per step / 4.

    These are bilinear forms with a band of two neighbours. They are exact for integer views.
    """
    both = before + after
    slope = np.roll(both, -1, axis=-1) - np.roll(both, 1, axis=-1)
    by_sector = (*both.shape[:-1], SECTORS, -1)
    correlation = ((after - before) * slope).reshape(by_sector).sum(axis=-1)
    contrast = (slope * slope).reshape(by_sector).sum(axis=-1)
    return correlation, contrast


@dataclass(frozen=True)
class Normalised:
    """Heading and sideways position from flow that has been divided by local contrast.

    `fields` is (4, sectors): the flow when centred and aligned, and its change per rad of heading,
    per m to the left and per rad/s of rotation. Fitting those to the flow, with less weight where
    the wall is blank, is the paper's Eq. 6 for banded matrices.
    """

    fields: np.ndarray

    @classmethod
    def learn(cls, babble: Babble) -> Normalised:
        """Quadratic terms are fitted too, and dropped, so that the fields are right at the centre."""
        flow, weight = _flow_and_weight(babble.before, babble.after)
        heading = babble.heading_rad
        left = babble.left_m
        rotation = babble.velocity[:, 0]
        linear = [np.ones_like(left), heading, left, rotation]
        terms = np.column_stack([*linear, heading**2, left**2, heading * left])
        fits = []
        for sector in range(SECTORS):
            weighted = terms.T * weight[:, sector]
            fits.append(np.linalg.solve(weighted @ terms, weighted @ flow[:, sector]))
        return cls(np.array(fits).T[: len(linear)])

    def estimate(self, before: np.ndarray, after: np.ndarray, rotation_rad_s: float) -> np.ndarray:
        """(heading in rad, m to the left), given the robot's own rotation.

        The size of the centred flow is fitted too, and dropped, so that a change of speed is not taken for either.
        """
        flow, weight = _flow_and_weight(before, after)
        if not weight.any():
            return np.zeros(2)
        centred, per_heading, per_left, per_rotation = self.fields
        basis = np.array([centred, per_heading, per_left])
        weighted = basis * weight
        normal = weighted @ basis.T
        normal += RIDGE * np.diag(np.diag(normal))
        _, heading_rad, left_m = np.linalg.solve(normal, weighted @ (flow - centred - rotation_rad_s * per_rotation))
        return np.array([heading_rad, left_m])


def _flow_and_weight(before: np.ndarray, after: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Per sector. The weight goes from 0 for a blank wall towards 1."""
    correlation, contrast = sector_sums(before, after)
    flow = correlation / (contrast + TINY)
    weight = contrast / (contrast + FLAT * contrast.mean(axis=-1, keepdims=True) + TINY)
    return flow, weight
