"""Which way to turn, from the scores of a scan."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numba import njit

PARALLAX_DEG = 12.0
"""Front and rear seldom disagree on the heading by more than this."""

USUAL_TURN_DEG = 12.0
WILD_TURN_DEG = 10.0
"""A turn of the first size is free. One that is larger by the second must match better by the sd of unrelated
scores, and so on as the square. In a poor view, chance would otherwise pick wild turns."""


class Aim(NamedTuple):
    """Compartments from `first` to `last` count by a Gaussian about `at`, whose sd, `reach`, is at most 1."""

    at: float
    reach: float
    first: int
    last: int


@njit(cache=True)
def refine(scores: np.ndarray, headings_deg: np.ndarray, best: int) -> float:
    """The top of the parabola through the score at `best` and its two neighbours."""
    if not 0 < best < len(scores) - 1:
        return headings_deg[best]
    before = headings_deg[best - 1] - headings_deg[best]
    after = headings_deg[best + 1] - headings_deg[best]
    rise = (scores[best - 1] - scores[best]) / before
    fall = (scores[best + 1] - scores[best]) / after
    if rise <= fall:
        return headings_deg[best]
    top = (rise * after - fall * before) / (2 * (rise - fall))
    return headings_deg[best] + min(max(top, before), after)


@njit(cache=True)
def steer(similarity: np.ndarray, headings_deg: np.ndarray, aim: Aim, spread: float) -> tuple[float, float]:
    """The heading that matches the route at the `aim`, and the parallax of an offset.

    `similarity` is (headings, lobes, compartments), and `spread` the sd of unrelated scores in it.
    Off to one side, the scene ahead seems turned one way and the scene behind the other way: their
    mean is the heading, and half their difference points back to the route.
    """
    at, reach, first, last = aim
    scores = np.zeros((similarity.shape[1], len(headings_deg)))
    for compartment in range(max(int(at) - 2, first), min(int(at) + 4, last)):
        scores += math.exp(-0.5 * ((compartment - at) / reach) ** 2) * similarity[:, :, compartment].T
    if not scores.any():
        return 0.0, 0.0
    front = scores[0]
    rear = scores[-1]
    cost = (scores.max() - scores.mean()) / 2 / (2 * PARALLAX_DEG) ** 2
    ahead = 0
    behind = 0
    most = -np.inf
    for i in range(len(headings_deg)):
        for j in range(len(headings_deg)):
            parallax_cost = cost * (headings_deg[i] - headings_deg[j]) ** 2
            beyond_deg = max(abs(headings_deg[i] + headings_deg[j]) / 2 - USUAL_TURN_DEG, 0)
            turn_cost = spread * (beyond_deg / WILD_TURN_DEG) ** 2
            joint = front[i] + rear[j] - parallax_cost - turn_cost
            if joint > most:
                ahead = i
                behind = j
                most = joint
    front_deg = refine(front, headings_deg, ahead)
    rear_deg = refine(rear, headings_deg, behind)
    return (front_deg + rear_deg) / 2, min(max((front_deg - rear_deg) / 2, -PARALLAX_DEG), PARALLAX_DEG)
