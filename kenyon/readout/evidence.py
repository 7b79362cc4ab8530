"""What one view's scores say about each place, and about being on the route at all."""

from __future__ import annotations

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numba import njit

from kenyon.readout.news import News
from kenyon.readout.tracking import Weighing

SAMPLE = 192
"""So many compartments show what an unrelated score is like. That gives its deviation to within a tenth."""

LEAST_SAMPLE = 24
"""Of a route with fewer, too large a share resembles any view of it. Made-up scores fill in."""

SHORTFALLS_PER_SD = math.sqrt(2 * math.pi)
"""Of a normal distribution: its sd over the mean of max(median - x, 0). Unlike the sd, good matches leave it alone."""

NEWS_Z = 5.0
"""News is judged on z up to this, or the few compartments that match would be all that counts."""

MOST_Z = 10.0
"""No single view may rule a place in for good."""

LEAST_PLACE_NEWS = 0.35
"""A view counts at least this much among places. At a slow pace the belief would otherwise spread along the route."""

HABIT_NEWS = 8.0
"""A habit forms over so many new views: longer than any one place stays in sight."""

HABIT_Z = 3.0
"""A habit is formed by z up to this, so that a true match does not wear itself out."""


class Evidence(NamedTuple):
    """The likelihood of one view at each compartment: against the others, and against being off the route.

    `excess` is the z behind both: what there is beyond the habit.
    """

    place: np.ndarray
    route: np.ndarray
    excess: np.ndarray


class Weigher:
    """Turns scores into evidence, with no scale that is given beforehand. Views must come in order.

    z = (score - median) / deviation, both of the same view's scores on a fixed `sample` of the compartments.

    Each compartment has a habit: the running mean and variance of its z. One that resembles everything
    nearby, as any terrace resembles a terrace, must match the better. So `Weighing` is applied to
    max(z - habit's mean, 0), and for the route, to that over the habit's sd where this is above 1.
    """

    def __init__(self, compartments: int, settings: Weighing) -> None:
        self.sample = np.unique(np.linspace(0, compartments - 1, SAMPLE).round().astype(np.int64))
        self.news = News()
        self._settings = settings
        self._usual_excess = 0.0
        self._made_up = _unrelated_scores(LEAST_SAMPLE - len(self.sample), settings)
        self._habit_mean = np.zeros(compartments, np.float32)
        self._habit_variance = np.ones(compartments, np.float32)

    def weigh(self, sampled: np.ndarray, followed: np.ndarray, first: int, patience: int) -> Evidence | None:
        """For the `followed` compartments, which begin at `first`.

        None for a view that says nothing more: it repeats the last, or more than `patience` views have been quiet.
        """
        median, gain, sampled_z = _calibrate(sampled, self._made_up)
        self.news.take(sampled_z)
        if self.news.repeated or self.news.quiet_views > patience:
            return None
        span = slice(first, first + len(followed))
        habit = (self._habit_mean[span], self._habit_variance[span])
        settings = self._settings
        gains = (settings.sharpness, settings.conviction, max(settings.neutral, settings.rigour * self._usual_excess))
        return Evidence(*_likelihoods(followed, median, gain, self.news.share, *habit, *gains))

    def confirm(self, excess: float) -> None:
        """The latest view was surely at a place that had this `excess`."""
        self._usual_excess += self.news.share / HABIT_NEWS * (excess - self._usual_excess)


def _unrelated_scores(count: int, settings: Weighing) -> np.ndarray:
    """Quantiles of a normal distribution."""
    unrelated = NormalDist(settings.chance, settings.spread)
    return np.array([unrelated.inv_cdf((k + 0.5) / count) for k in range(count)], np.float32)


@njit(cache=True)
def _calibrate(sampled: np.ndarray, made_up: np.ndarray) -> tuple[float, float, np.ndarray]:
    """The median, 1 / deviation, and the sample's z. For a blank view the last two are 0."""
    scores = np.concatenate((sampled, made_up))
    median = np.median(scores)
    deviation = SHORTFALLS_PER_SD * np.maximum(median - scores, 0).mean()
    gain = 1 / deviation if deviation > 0 and sampled.any() else 0.0
    return median, gain, np.minimum((sampled - median) * gain, NEWS_Z)


@njit(cache=True, fastmath=True)
def _likelihoods(
    scores: np.ndarray,
    median: float,
    gain: float,
    news: float,
    habit_mean: np.ndarray,
    habit_variance: np.ndarray,
    sharpness: float,
    conviction: float,
    bar: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    place = np.empty(len(scores))
    route = np.empty(len(scores))
    excess = np.zeros(len(scores))
    rate = news / HABIT_NEWS
    for k in range(len(scores)):
        z = (scores[k] - median) * gain
        if gain:
            excess[k] = min(max(z - habit_mean[k], 0), MOST_Z)
        surprise = excess[k] / math.sqrt(max(habit_variance[k], 1))
        place[k] = math.exp(sharpness * max(news, LEAST_PLACE_NEWS) * excess[k])
        route[k] = math.exp(conviction * news * (surprise - bar))
        deviation = min(z, HABIT_Z) - habit_mean[k]
        habit_mean[k] += rate * deviation
        habit_variance[k] += rate * (deviation * deviation - habit_variance[k])
    return place, route, excess
