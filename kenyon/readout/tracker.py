"""A belief over places and speeds on the taught routes, and over being on none of them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numba import njit

from kenyon.readout.evidence import SAMPLE, Evidence, Weigher
from kenyon.readout.layout import Layout
from kenyon.readout.motion import SPEED_PRIOR, SpeedChanges, advanced, brake, by_place, route_bounds, weigh_speeds
from kenyon.readout.tracking import Motion, Weighing
from kenyon.readout.watch import watch, window_around

NEAR_COMPARTMENTS = 3
"""The confidence is the belief within so many compartments of the likeliest place. A route's start has as many."""

FIRST_ON_ROUTE = 0.1
FIRST_AT_START = 0.5
"""Before any view: the chance of being on a route, and then of being at the start of one."""

KNOWN = 0.95
LOST = 0.5
"""Above the first confidence only the place's surroundings are followed, until it falls to the second."""

QUIET_VIEWS = 50
QUIET_COMPARTMENTS = 3
"""A stop is known after so many quiet views, and as many more as would pass the compartment so many times."""

POOR_VIEWS = 2
"""After so many views in a row that match the place no better than `neutral`, the robot may have been carried
elsewhere, and all is followed again. To wait for the confidence to fall would take several views longer."""

MOST_ARRIVING = 0.01
"""However unlikely the route has become, a view moves at most this share of the belief elsewhere on it. So through
a stretch where little can be seen, the place goes on at its speed, and the robot is still steered."""

LEAST_BELIEF = 1e-20
"""Added everywhere, so that float32 never runs out."""

LEAST_CHANCE = 1e-9
"""Neither being on a route nor being off all of them is ever ruled out."""


class Belief(NamedTuple):
    """The likeliest place: its route, taught view and compartment, the last two fractional."""

    route: int
    view: float
    compartment: float
    confidence: float


class Tracker:
    """A hidden Markov model: the chance of being on a route, and given that, of each place and speed.

    Give `update` the scores of `watch.wanted`.
    """

    def __init__(self, layout: Layout, weighing: Weighing, motion: Motion) -> None:
        self._layout = layout
        self._motion = motion
        self._neutral = weighing.neutral
        self._compartments = len(layout.compartment_starts) - 1
        self._views_by_compartment = layout.spans.tolist()
        self._weigher = Weigher(self._compartments, weighing)
        self._speed_changes = SpeedChanges(motion.shift)
        self._everywhere = watch(range(self._compartments), self._weigher.sample)
        self.watch = self._everywhere
        self._first_place = 0
        self._poor_views = 0
        self._belief = _first_belief(layout)
        self._on_route = FIRST_ON_ROUTE
        self._latest: Belief | None = None

    def update(self, scores: np.ndarray) -> Belief:
        """Take in a view's correlation with each of the wanted compartments."""
        followed, _, followed_at, sampled_at = self.watch
        evidence = self._weigher.weigh(scores[sampled_at], scores[followed_at], followed.start, self._patience())
        if evidence is None:
            assert self._latest
            return self._latest
        if self._latest:
            self._predict()
        share = self._correct(evidence)
        route, view, position, near = _summarise(share, self._first_place, self._layout)
        self._latest = Belief(route, view, position, near * self._on_route)
        excess = evidence.excess[self._compartment_at(position) - followed.start]
        if self._latest.confidence > KNOWN:
            self._weigher.confirm(excess)
        self._poor_views = self._poor_views + 1 if excess < self._neutral else 0
        self._refocus(self._latest)
        return self._latest

    def _compartment_at(self, position: float) -> int:
        """A position just inside the window may round to a compartment outside it."""
        followed = self.watch.followed
        return min(max(round(position), followed.start), followed.stop - 1)

    def _patience(self) -> int:
        """So many quiet views mean a stop. Its one view would otherwise draw the belief to whatever resembles it."""
        compartment = round(self._latest.compartment) if self._latest else 0
        return QUIET_VIEWS + QUIET_COMPARTMENTS * self._views_by_compartment[compartment]

    def _predict(self) -> None:
        motion = self._motion
        news = self._weigher.news
        if news.stopping:
            brake(self._belief, self._first_place, self._layout)
        chances = self._speed_changes.given(news)
        moved = advanced(self._belief, self._first_place, self._layout, chances, motion.skip, news.share)
        staying = self._on_route * (1 - (motion.leave + motion.jump) * news.share)
        arriving = ((1 - self._on_route) * motion.join + self._on_route * motion.jump) * news.share
        places = len(self._layout.views)
        kept = _add_arrivals(moved, min(arriving / staying, MOST_ARRIVING) / places)
        self._on_route = staying * kept + arriving * moved.shape[1] / places
        self._belief = moved

    def _correct(self, evidence: Evidence) -> np.ndarray:
        """Returns the belief by place."""
        news = self._weigher.news.share if self._latest else 0.0
        share, ratio = _weigh(self._belief, self._first_place, self._layout, news, evidence.place, evidence.route)
        on_route = max(self._on_route * ratio, LEAST_CHANCE)
        self._on_route = on_route / (on_route + max(1 - self._on_route, LEAST_CHANCE))
        return share

    def _refocus(self, belief: Belief) -> None:
        """On a route that the sample covers whole, a window would save nothing."""
        needed = KNOWN if self.watch is self._everywhere else LOST
        known = belief.confidence > needed and self._poor_views < POOR_VIEWS and self._compartments > SAMPLE
        followed = window_around(belief.compartment, self._compartments) if known else self._everywhere.followed
        if followed == self.watch.followed:
            return
        self.watch = watch(followed, self._weigher.sample) if known else self._everywhere
        first, last = self._layout.compartment_starts[[followed.start, followed.stop]].tolist()
        self._belief = _over_places(self._belief, self._first_place, first, last)
        self._first_place = first


def _first_belief(layout: Layout) -> np.ndarray:
    first_compartments = np.repeat(layout.compartments[layout.route_starts[:-1]], np.diff(layout.route_starts))
    at_start = layout.compartments < first_compartments + NEAR_COMPARTMENTS
    share = FIRST_AT_START * at_start / at_start.sum() + (1 - FIRST_AT_START) / len(at_start)
    return np.outer(SPEED_PRIOR, share).astype(np.float32)


def _over_places(belief: np.ndarray, old_first: int, first: int, last: int) -> np.ndarray:
    """The same belief over another run of places, which overlaps the old one."""
    start = max(first, old_first)
    stop = min(last, old_first + belief.shape[1])
    moved = np.zeros((len(belief), last - first), np.float32)
    moved[:, start - first : stop - first] = belief[:, start - old_first : stop - old_first]
    return moved


@njit(cache=True, fastmath=True)
def _add_arrivals(belief: np.ndarray, per_place: float) -> float:
    """In place. Returns the sum that the belief had before."""
    total = 0.0
    for speed in range(len(belief)):
        row = belief[speed]
        arriving = np.float32(per_place * SPEED_PRIOR[speed] + LEAST_BELIEF)
        for place in range(len(row)):
            total += row[place]
            row[place] += arriving
    return min(total, 1.0)


@njit(cache=True, fastmath=True)
def _weigh(
    belief: np.ndarray,
    first: int,
    layout: Layout,
    news: float,
    place_likelihoods: np.ndarray,
    route_likelihoods: np.ndarray,
) -> tuple[np.ndarray, float]:
    """In place, to a sum of 1. Returns the belief by place, and the likelihood ratio of on to off the route."""
    before = by_place(belief).sum()
    weigh_speeds(belief, first, layout, news)
    mass = by_place(belief)
    weights = np.empty(len(mass))
    after = 0.0
    on_route = 0.0
    for place in range(len(mass)):
        compartment = layout.compartments[first + place] - layout.compartments[first]
        weights[place] = place_likelihoods[compartment]
        after += mass[place] * weights[place]
        on_route += mass[place] * route_likelihoods[compartment]
    weights /= after
    for speed in range(len(belief)):
        row = belief[speed]
        for place in range(len(row)):
            row[place] *= weights[place]
    return mass * weights, on_route / before


@njit(cache=True, fastmath=True)
def _summarise(share: np.ndarray, first: int, layout: Layout) -> tuple[int, float, float, float]:
    """The route, view and position of the three likeliest neighbouring places, and the belief near them."""
    bounds = route_bounds(layout, first, len(share))
    route, best = _likeliest(share, bounds)
    start = bounds[route]
    stop = bounds[route + 1]
    view = 0.0
    position = 0.0
    here = 0.0
    for place in range(max(best - 1, start), min(best + 2, stop)):
        view += share[place] * layout.views[first + place]
        position += share[place] * layout.positions[first + place]
        here += share[place]
    starts = layout.compartment_starts
    compartment = layout.compartments[first + best]
    near_start = max(starts[max(compartment - NEAR_COMPARTMENTS, 0)] - first, start)
    near_stop = min(starts[min(compartment + NEAR_COMPARTMENTS + 1, len(starts) - 1)] - first, stop)
    return route, view / here, position / here, min(share[near_start:near_stop].sum(), 1.0)


@njit(cache=True, fastmath=True)
def _likeliest(share: np.ndarray, bounds: np.ndarray) -> tuple[int, int]:
    """The route and the place that has most belief together with its neighbours. A tie goes to the greater centre."""
    likeliest = (0, 0)
    most = -1.0
    for route in range(len(bounds) - 1):
        for place in range(bounds[route], bounds[route + 1]):
            here = 1.01 * share[place]
            here += share[place - 1] if place > bounds[route] else 0
            here += share[place + 1] if place + 1 < bounds[route + 1] else 0
            if here > most:
                likeliest = (route, place)
                most = here
    return likeliest
