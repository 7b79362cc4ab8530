"""A belief over places and speeds on the taught routes, and over being on none of them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import njit

from lava_models.settings import check_range

SPEEDS = np.array([0, 0.25, 0.5, 0.75, 1, 1.4, 2, 3, 4.5])
"""Places advanced per view."""

SPEED_PRIOR = np.array([1, 1, 1, 1, 4, 1, 1, 0.5, 0.2])
PLACES_PER_COMPARTMENT = 4
NEAR_COMPARTMENTS = 3


@dataclass(frozen=True)
class Tracking:
    """How a ride is cut into compartments, and how a later one is followed through them.

    novelty: a compartment opens when a view's correlation with the first view of the current one
        falls below this.
    sharpness, neutral: a score z deviations above the route's mean multiplies a place's odds against
        being off the route by exp(sharpness (z - neutral)), if the view is new.
    spread, prior_compartments: a short route's own statistics are blended with those of this many
        unrelated compartments, whose scores have this spread.
    leave, join, jump: chances per view of leaving the route, of joining it, and of being carried
        to another place on it.
    shift, skip: chances per view of changing speed, and of passing a stop in the taught ride.
    decision: the confidence from which `on_route` is set.
    lead: steer for a point this many compartments ahead.
    centring: how strongly a sideways offset, seen between front and rear, turns the robot back.
    """

    novelty: float = 0.8
    sharpness: float = 2.0
    neutral: float = 1.5
    spread: float = 0.07
    prior_compartments: float = 50.0
    leave: float = 0.005
    join: float = 0.005
    jump: float = 1e-4
    shift: float = 0.1
    skip: float = 0.01
    decision: float = 0.5
    lead: float = 0.5
    centring: float = 2.0

    def __post_init__(self) -> None:
        for name in ("leave", "join", "jump", "shift", "skip"):
            check_range(name, getattr(self, name), 1e-9, 0.4)
        for name in ("novelty", "decision", "spread"):
            check_range(name, getattr(self, name), 0.001, 1)
        for name in ("sharpness", "neutral", "lead", "centring"):
            check_range(name, getattr(self, name), 0, 5)
        check_range("prior_compartments", self.prior_compartments, 1, 10_000)


class Belief(NamedTuple):
    """The likeliest place: its route, taught view and compartment, the last two fractional."""

    route: int
    view: float
    compartment: float
    confidence: float


class Tracker:
    """A hidden Markov model whose places are taught views, thinned where those are dense.

    `routes` gives the first view of each compartment, and the number of views, of every route.
    """

    def __init__(self, routes: Sequence[tuple[np.ndarray, int]], settings: Tracking) -> None:
        self._settings = settings
        views, compartments, positions, self.strides = [], [], [], []
        offset = 0
        for starts, count in routes:
            spans = np.diff(starts, append=count)
            self.strides.append(max(1, int(np.median(spans)) // PLACES_PER_COMPARTMENT))
            views.append(np.union1d(np.arange(0, count, self.strides[-1]), [count - 1]))
            compartments.append(offset + np.searchsorted(starts, views[-1], "right") - 1)
            positions.append(offset + np.interp(views[-1], starts + (spans - 1) / 2, np.arange(len(starts))))
            offset += len(starts)
        self._bounds = np.cumsum([0, *map(len, views)])
        self._views, self._positions = np.concatenate(views), np.concatenate(positions)
        self._compartments = np.concatenate(compartments)
        self._firsts = np.searchsorted(self._compartments, np.arange(offset + 1))
        prior = SPEED_PRIOR / SPEED_PRIOR.sum()
        self._prior = (prior / len(self._views)).astype(np.float32)
        self._mixing = _speed_changes(prior, settings.shift)
        self._belief = np.repeat(self._prior[:, None] / 2, len(self._views), axis=1)
        self._scratch = np.empty_like(self._belief)
        self._previous = np.zeros(offset, np.float32)
        self._off = 0.5

    def update(self, scores: np.ndarray, chance: float = 0.0) -> Belief:
        """Take in a view's correlation with each compartment.

        `chance` is the mean score of an unrelated view, in units of `spread`; it is above 0 when
        each score is the best of a scan. A blank view, with all scores 0, moves the belief on and
        counts slightly against being on the route.
        """
        s = self._settings
        odds = _odds(scores, self._previous, chance * s.spread, s.spread, s.prior_compartments, s.sharpness, s.neutral)
        self._off, mass = _advance(
            self._belief, self._scratch, self._off, odds, self._firsts, self._compartments,
            self._bounds, SPEEDS, self._mixing, self._prior, s.leave, s.join, s.jump, s.skip,
        )  # fmt: skip
        return Belief(*_summarise(mass, self._bounds, self._firsts, self._compartments, self._views, self._positions))


def _speed_changes(prior: np.ndarray, shift: float) -> np.ndarray:
    """(to, from) chances. Speed mostly moves to a neighbouring value, and settles at the prior."""
    index = np.arange(len(prior))
    changes = shift / 2 * (abs(index[:, None] - index) == 1) * np.minimum(1, prior[:, None] / prior)
    changes += shift / 5 * prior[:, None]
    return (changes + np.diag(1 - changes.sum(axis=0))).astype(np.float32)


@njit(cache=True, fastmath=True)
def _odds(
    scores: np.ndarray, previous: np.ndarray, chance: float, spread: float, prior: float,
    sharpness: float, neutral: float,
) -> np.ndarray:  # fmt: skip
    """Each compartment's likelihood against being off the route.

    A view that scores like the one before adds little: otherwise a stop beside a place that merely
    resembles a taught one would grow into certainty.
    """
    count = len(scores) + prior
    mean = (scores.sum() + prior * chance) / count
    z = scores - np.float32(mean)
    z /= np.float32(math.sqrt(((z * z).sum() + prior * spread**2) / count))
    power = math.sqrt((z * z).sum() * (previous * previous).sum())
    news = max(1 - max((z * previous).sum() / power, 0.0), 0.05) if power > 0 else 1.0
    previous[:] = z
    gain = np.float32(news * sharpness)
    for k in range(len(z)):
        z[k] = math.exp(gain * (min(max(z[k], np.float32(-1)), np.float32(5)) - np.float32(neutral)))
    return z


@njit(cache=True, fastmath=True)
def _advance(
    belief: np.ndarray, mixed: np.ndarray, off: float, odds: np.ndarray, firsts: np.ndarray,
    compartments: np.ndarray, bounds: np.ndarray, speeds: np.ndarray, mixing: np.ndarray,
    prior: np.ndarray, leave: float, join: float, jump: float, skip: float,
) -> tuple[float, np.ndarray]:  # fmt: skip
    """Move the belief on by a view and weigh it. Returns the chance of off, and of each place."""
    count, places = belief.shape
    for speed in range(count):
        row = mixed[speed]
        row[:] = 0
        for other in range(count):
            chance, source = np.float32(mixing[speed, other] * (1 - leave - jump)), belief[other]
            for place in range(places):
                row[place] += chance * source[place]
    anywhere = off * join + (1 - off) * jump
    for speed in range(count):
        belief[speed] = np.float32(anywhere * prior[speed])
        whole, part = int(speeds[speed]), speeds[speed] % 1
        for route in range(len(bounds) - 1):
            span = slice(bounds[route], bounds[route + 1])
            _move(mixed[speed, span], belief[speed, span], whole, (1 - part) * (1 - skip))
            _move(mixed[speed, span], belief[speed, span], whole + 1, part * (1 - skip))
    # Whoever skips sets off from the next compartment at the taught speed.
    mass, taught = np.zeros(places, np.float32), np.argmax(prior)
    _sum_speeds(mixed, mass)
    for route in range(len(bounds) - 1):
        for place in range(bounds[route], bounds[route + 1]):
            onward = min(firsts[compartments[place] + 1], bounds[route + 1] - 1)
            belief[taught, onward] += np.float32(skip) * mass[place]
    weight = odds[compartments]
    _sum_speeds(belief, mass)
    mass *= weight
    off = off * (1 - join) + (1 - off) * leave
    total = off + mass.sum()
    weight /= np.float32(total)
    for speed in range(count):
        row = belief[speed]
        for place in range(places):
            row[place] *= weight[place]
    return off / total, mass / np.float32(total)


@njit(cache=True, fastmath=True)
def _sum_speeds(belief: np.ndarray, mass: np.ndarray) -> None:
    mass[:] = 0
    for speed in range(len(belief)):
        for place in range(len(mass)):
            mass[place] += belief[speed, place]


@njit(cache=True, fastmath=True)
def _move(source: np.ndarray, target: np.ndarray, by: int, share: float) -> None:
    """Add a share of `source` to `target`, `by` places on; the route's end holds what passes it."""
    if share:
        moved, gain = target[by:], np.float32(share)
        for place in range(len(moved)):
            moved[place] += gain * source[place]
        target[-1] += gain * source[len(moved) :].sum()


@njit(cache=True, fastmath=True)
def _summarise(
    mass: np.ndarray, bounds: np.ndarray, firsts: np.ndarray, compartments: np.ndarray,
    views: np.ndarray, positions: np.ndarray,
) -> tuple[int, float, float, float]:  # fmt: skip
    """The centre of the three likeliest neighbouring places, and the belief in their surroundings."""
    route, best, most = 0, 0, -1.0
    for candidate in range(len(bounds) - 1):
        first, last = bounds[candidate], bounds[candidate + 1] - 1
        for place in range(first, last + 1):
            here = mass[place] * 1.01
            here += (mass[place - 1] if place > first else 0) + (mass[place + 1] if place < last else 0)
            if here > most:
                route, best, most = candidate, place, here
    first, last = bounds[route], bounds[route + 1]
    span = slice(max(best - 1, first), min(best + 2, last))
    weights = mass[span].astype(np.float64)
    weights /= weights.sum()
    near_first = max(firsts[max(compartments[best] - NEAR_COMPARTMENTS, 0)], first)
    near_last = min(firsts[min(compartments[best] + NEAR_COMPARTMENTS + 1, len(firsts) - 1)], last)
    confidence = min(mass[near_first:near_last].sum(), 1.0)
    return route, (weights * views[span]).sum(), (weights * positions[span]).sum(), confidence
