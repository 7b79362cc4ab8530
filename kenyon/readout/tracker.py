"""A belief over places and speeds on the taught routes, and over being on none of them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

import numpy as np
from numba import njit

from kenyon.readout.evidence import place_odds, route_evidence, standardise
from lava_models.base.settings import Settings, check_range, setting

SPEEDS = np.array([0, 0.25, 0.5, 0.75, 1, 1.4, 2, 3, 4.5])
"""Places advanced per view."""

SPEED_PRIOR = np.array([1, 1, 1, 1, 4, 1, 1, 0.5, 0.2])
PLACES_PER_COMPARTMENT = 4
NEAR_COMPARTMENTS = 3
LOG_ODDS_RANGE = (-4.0, 4.5)
FIRST_LOG_ODDS = -2.0
SETTLED_LOG_ODDS = 3.5
UNSETTLED_FADE = 0.1
"""Confidence that has not become firm fades by this much a view, so one lucky match cannot last."""


def _chance(meaning: str) -> Any:
    return setting(f"The chance per view of {meaning}.", 1e-9, 0.4)


@dataclass(frozen=True)
class Tracking(Settings):
    """How a ride is cut into compartments, and how a later one is followed through them.

    A compartment opens when a view's correlation with the first view of the current one falls below
    `novelty`. What the last `novelty_views` had in common does not count, or a street of like houses
    would be one long compartment.

    Scores are standardised, to z, by their own mean and deviation, blended with those of
    `prior_compartments` unrelated ones. A new view multiplies a place's odds by
    exp(sharpness (z - hold)), and the odds of being on the route by exp(conviction (z - neutral)).

    Each compartment has an MBON for its view turned by each of `banks` columns.
    """

    novelty: Annotated[float, setting("A compartment opens below this correlation.", 0.001, 1)] = 0.8
    novelty_views: Annotated[float, setting("The changed views that novelty adapts over.", 1, 100_000)] = 100.0
    spread: Annotated[float, setting("The sd of unrelated compartments' scores.", 0.001, 1)] = 0.09
    prior_compartments: Annotated[float, setting("How many of those are counted in.", 1, 100_000)] = 200.0
    sharpness: Annotated[float, setting("The gain of a view's evidence for a place.", 0, 5)] = 2.0
    hold: Annotated[float, setting("The z that leaves a place's odds as they are.", 0, 5)] = 1.5
    neutral: Annotated[float, setting("The z that leaves the route's odds as they are.", 0, 5)] = 1.35
    conviction: Annotated[float, setting("The gain of a view's evidence for the route.", 0, 5)] = 1.8
    surprise: Annotated[float, setting("By how much a score must pass its habit to count.", 0, 5)] = 0.65
    habituation: Annotated[float, setting("The new views over which a habit forms.", 1, 100_000)] = 3.0
    likeness: Annotated[float, setting("The share of the surrounding stretch's score taken off.", 0, 2)] = 0.0
    wariness: Annotated[float, setting("The same, only where a score would count in favour.", 0, 2)] = 0.0
    leave: Annotated[float, _chance("leaving the route")] = 0.005
    join: Annotated[float, _chance("joining the route")] = 0.005
    jump: Annotated[float, _chance("being carried to another place on the route")] = 1e-4
    shift: Annotated[float, _chance("changing speed")] = 0.1
    skip: Annotated[float, _chance("passing a stop in the taught ride")] = 0.01
    decision: Annotated[float, setting("The confidence from which on_route is set.", 0.001, 1)] = 0.5
    lead: Annotated[float, setting("Steer for a point this many compartments ahead.", 0, 5)] = 0.25
    centring: Annotated[float, setting("How strongly a sideways offset turns the robot back.", 0, 5)] = 2.0
    approach_deg: Annotated[float, setting("The steepest angle at which it heads back.", 0.1, 90)] = 6.0
    banks: tuple[int, ...] = (0,)

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("the number of banks", len(self.banks), 1, 64)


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
        views = []
        compartments = []
        positions = []
        self.strides = []
        offset = 0
        for starts, count in routes:
            spans = np.diff(starts, append=count)
            self.strides.append(max(1, int(np.median(spans)) // PLACES_PER_COMPARTMENT))
            views.append(np.union1d(np.arange(0, count, self.strides[-1]), [count - 1]))
            compartments.append(offset + np.searchsorted(starts, views[-1], "right") - 1)
            positions.append(offset + np.interp(views[-1], starts + (spans - 1) / 2, np.arange(len(starts))))
            offset += len(starts)
        self._bounds = np.cumsum([0, *map(len, views)])
        self._views = np.concatenate(views)
        self._positions = np.concatenate(positions)
        self._compartments = np.concatenate(compartments)
        self._firsts = np.searchsorted(self._compartments, np.arange(offset + 1))
        prior = SPEED_PRIOR / SPEED_PRIOR.sum()
        self._prior = (prior / len(self._views)).astype(np.float32)
        self._mixing = _speed_changes(prior, settings.shift)
        self._belief = np.repeat(self._prior[:, None] / 2, len(self._views), axis=1)
        self._scratch = np.empty_like(self._belief)
        self._previous, self._habit = np.zeros((2, offset), np.float32)
        self._off = 0.5
        self._log_odds = FIRST_LOG_ODDS

    def update(self, scores: np.ndarray, chance: float = 0.0) -> Belief:
        """Take in a view's correlation with each compartment.

        `chance` is the mean score of an unrelated view, in units of `spread`; it is above 0 when
        each score is the best of a scan.
        """
        s = self._settings
        z, news = standardise(scores, self._previous, chance * s.spread, s.spread, s.prior_compartments)
        self._off, mass, expected = _advance(
            self._belief,
            self._scratch,
            self._off,
            place_odds(z, news, s.sharpness, s.hold),
            self._firsts,
            self._compartments,
            self._bounds,
            SPEEDS,
            self._mixing,
            self._prior,
            s.leave,
            s.join,
            s.jump,
            s.skip,
        )
        self._log_odds += route_evidence(
            z, news, self._habit, expected, s.conviction, s.neutral, s.surprise, s.habituation, s.likeness, s.wariness
        )
        if self._log_odds < SETTLED_LOG_ODDS:
            self._log_odds -= UNSETTLED_FADE
        self._log_odds = min(max(self._log_odds, LOG_ODDS_RANGE[0]), LOG_ODDS_RANGE[1])
        route, view, compartment, share = _summarise(
            mass, self._bounds, self._firsts, self._compartments, self._views, self._positions
        )
        return Belief(route, view, compartment, share / (1 + math.exp(-self._log_odds)))


def _speed_changes(prior: np.ndarray, shift: float) -> np.ndarray:
    """(to, from) chances. Speed mostly moves to a neighbouring value, and settles at the prior."""
    index = np.arange(len(prior))
    changes = shift / 2 * (abs(index[:, None] - index) == 1) * np.minimum(1, prior[:, None] / prior)
    changes += shift / 5 * prior[:, None]
    return (changes + np.diag(1 - changes.sum(axis=0))).astype(np.float32)


@njit(cache=True, fastmath=True)
def _advance(
    belief: np.ndarray,
    mixed: np.ndarray,
    off: float,
    odds: np.ndarray,
    firsts: np.ndarray,
    compartments: np.ndarray,
    bounds: np.ndarray,
    speeds: np.ndarray,
    mixing: np.ndarray,
    prior: np.ndarray,
    leave: float,
    join: float,
    jump: float,
    skip: float,
) -> tuple[float, np.ndarray, np.ndarray]:
    """Move the belief on by a view and weigh it.

    Returns the chance of being off, the belief by place, and by compartment before the weighing.
    """
    count, places = belief.shape
    for speed in range(count):
        row = mixed[speed]
        row[:] = 0
        for other in range(count):
            chance = np.float32(mixing[speed, other] * (1 - leave - jump))
            source = belief[other]
            for place in range(places):
                row[place] += chance * source[place]
    anywhere = off * join + (1 - off) * jump
    for speed in range(count):
        belief[speed] = np.float32(anywhere * prior[speed])
        whole = int(speeds[speed])
        part = speeds[speed] % 1
        for route in range(len(bounds) - 1):
            span = slice(bounds[route], bounds[route + 1])
            _move(mixed[speed, span], belief[speed, span], whole, (1 - part) * (1 - skip))
            _move(mixed[speed, span], belief[speed, span], whole + 1, part * (1 - skip))
    # Whoever skips sets off from the next compartment at the taught speed.
    mass = np.zeros(places, np.float32)
    taught = np.argmax(prior)
    _sum_speeds(mixed, mass)
    for route in range(len(bounds) - 1):
        for place in range(bounds[route], bounds[route + 1]):
            onward = min(firsts[compartments[place] + 1], bounds[route + 1] - 1)
            belief[taught, onward] += np.float32(skip) * mass[place]
    _sum_speeds(belief, mass)
    off = off * (1 - join) + (1 - off) * leave
    expected = np.zeros(len(odds), np.float32)
    weight = np.empty(places, np.float32)
    total = off
    for place in range(places):
        expected[compartments[place]] += mass[place]
        weight[place] = odds[compartments[place]]
        mass[place] *= weight[place]
        total += mass[place]
    for place in range(places):
        weight[place] /= np.float32(total)
    for speed in range(count):
        row = belief[speed]
        for place in range(places):
            row[place] *= weight[place]
    return off / total, mass, expected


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
        moved = target[by:]
        gain = np.float32(share)
        for place in range(len(moved)):
            moved[place] += gain * source[place]
        target[-1] += gain * source[len(moved) :].sum()


@njit(cache=True, fastmath=True)
def _summarise(
    mass: np.ndarray,
    bounds: np.ndarray,
    firsts: np.ndarray,
    compartments: np.ndarray,
    views: np.ndarray,
    positions: np.ndarray,
) -> tuple[int, float, float, float]:
    """The centre of the three likeliest neighbouring places, and their surroundings' share of the belief."""
    route = 0
    best = 0
    most = -1.0
    for candidate in range(len(bounds) - 1):
        first = bounds[candidate]
        last = bounds[candidate + 1] - 1
        for place in range(first, last + 1):
            here = mass[place] * 1.01
            here += (mass[place - 1] if place > first else 0) + (mass[place + 1] if place < last else 0)
            if here > most:
                route = candidate
                best = place
                most = here
    first = bounds[route]
    last = bounds[route + 1]
    view = 0.0
    position = 0.0
    here = 0.0
    for place in range(max(best - 1, first), min(best + 2, last)):
        view = view + mass[place] * views[place]
        position = position + mass[place] * positions[place]
        here += mass[place]
    near_first = max(firsts[max(compartments[best] - NEAR_COMPARTMENTS, 0)], first)
    near_last = min(firsts[min(compartments[best] + NEAR_COMPARTMENTS + 1, len(firsts) - 1)], last)
    return route, view / here, position / here, min(mass[near_first:near_last].sum() / mass.sum(), 1.0)
