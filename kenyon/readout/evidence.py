"""What one view's scores say about each place, and about being on the route at all."""

from __future__ import annotations

import math

import numpy as np
from numba import njit

Z_RANGE = (-1.0, 5.0)
"""No single view may rule a place out, or in."""

LEAST_NEWS = 0.15
SURROUNDING_COMPARTMENTS = 25


@njit(cache=True, fastmath=True)
def standardise(
    scores: np.ndarray, previous: np.ndarray, chance: float, spread: float, prior: float
) -> tuple[np.ndarray, float]:
    """The scores as z, and their news: 1 minus their correlation with the `previous` ones.

    Successive views are far from independent, so all evidence is weighted by its news.
    """
    count = len(scores) + prior
    mean = np.float32((scores.sum() + prior * chance) / count)
    power = 0.0
    before = 0.0
    shared = 0.0
    for k in range(len(scores)):
        deviation = scores[k] - mean
        power = power + deviation**2
        before = before + previous[k] ** 2
        shared += deviation * previous[k]
    gain = np.float32(math.sqrt(count / (power + prior * spread**2)))
    for k in range(len(scores)):
        previous[k] = (scores[k] - mean) * gain
    alike = shared / math.sqrt(power * before) if power * before > 0 else 0.0
    return previous, 1 - min(max(alike, 0.0), 1.0)


@njit(cache=True, fastmath=True)
def place_odds(z: np.ndarray, news: float, sharpness: float, hold: float) -> np.ndarray:
    """Each compartment's likelihood, against that of being off the route."""
    gain = max(news, LEAST_NEWS) * sharpness
    odds = np.empty_like(z)
    for k in range(len(z)):
        odds[k] = math.exp(np.float32(gain * (min(max(z[k], Z_RANGE[0]), Z_RANGE[1]) - hold)))
    return odds


@njit(cache=True, fastmath=True)
def route_evidence(
    z: np.ndarray,
    news: float,
    habit: np.ndarray,
    expected: np.ndarray,
    conviction: float,
    neutral: float,
    surprise: float,
    habituation: float,
    likeness: float,
    wariness: float,
) -> float:
    """The log likelihood ratio of on to off the route: how well the `expected` places match.

    Somewhere along a route there is always a place that resembles a strange scene, for as long as
    that scene lasts. So a place that has been matching can keep confidence up, but not raise it:
    that takes new places matching in their turn. And a view that resembles a whole stretch, as any
    terrace resembles a terrace, must match its own place the better.
    """
    centre = np.argmax(expected)
    stretch = z[max(centre - SURROUNDING_COMPARTMENTS, 0) : centre + SURROUNDING_COMPARTMENTS + 1]
    common = max(stretch.mean(), 0.0)
    ratio = 0.0
    total = 0.0
    gain = max(news, LEAST_NEWS / 3) * conviction
    for k in range(len(z)):
        match = min(max(z[k] - likeness * common, Z_RANGE[0]), Z_RANGE[1]) - neutral
        fresh = min(match, max(min(z[k] - habit[k] - surprise, match - wariness * common), 0.0))
        ratio = ratio + expected[k] * math.exp(np.float32(gain * fresh))
        total = total + expected[k]
        habit[k] += news / habituation * (z[k] - habit[k])
    return math.log(ratio / total)
