"""How the belief moves on between two views. It is float32, (speeds, places), over a run of a `Layout`'s places."""

from __future__ import annotations

import math

import numpy as np
from numba import njit

from kenyon.readout.layout import Layout
from kenyon.readout.news import News

SPEEDS = np.array([0, 0.25, 0.5, 0.75, 1, 1.4, 2, 3, 4.5, 7, 10])
"""Places advanced per view."""

_ODDS = np.array([1, 1, 1, 1, 4, 1, 1, 0.5, 0.2, 0.1, 0.05])
SPEED_PRIOR = (_ODDS / _ODDS.sum()).astype(np.float32)
TAUGHT_SPEED = int(SPEED_PRIOR.argmax())

SUDDEN_CHANCE = 0.2
"""When the news falls sharply, the chance that the robot has stopped; when it rises, that it has any other speed."""

LEAVING_NEWS = 0.02
"""With this much news, whatever passes the end of a route has left it. A robot that stands there has not."""

NEWS_PER_COMPARTMENT = 6.0
SLOW_PENALTY = 10.0
"""A view that changes is not standing still, or a strange scene would cling to the one place that resembles it.
The odds of a speed fall by exp(-SLOW_PENALTY x the news beyond NEWS_PER_COMPARTMENT for each that it passes)."""


class SpeedChanges:
    """(to, from) chances. Speed mostly moves to a neighbouring value, and settles at the prior."""

    def __init__(self, shift: float) -> None:
        prior = SPEED_PRIOR[:, None]
        index = np.arange(len(SPEEDS))
        changes = shift / 2 * (abs(index[:, None] - index) == 1) * np.minimum(1, prior / SPEED_PRIOR)
        changes += shift / 5 * prior
        usual = changes + np.diag(1 - changes.sum(axis=0))
        self._usual = usual.astype(np.float32)
        self._starting = ((1 - SUDDEN_CHANCE) * usual + SUDDEN_CHANCE * prior).astype(np.float32)

    def given(self, news: News) -> np.ndarray:
        return self._starting if news.starting else self._usual


def brake(belief: np.ndarray, first: int, layout: Layout) -> None:
    """In place, after a sharp fall in the news. Where the taught ride lingered too, that is no sign of a stop."""
    stopping = belief * np.where(layout.lingering[first : first + belief.shape[1]], 0, np.float32(SUDDEN_CHANCE))
    belief -= stopping
    belief[0] += stopping.sum(axis=0)


@njit(cache=True, fastmath=True)
def advanced(
    belief: np.ndarray, first: int, layout: Layout, chances: np.ndarray, skip: float, news: float
) -> np.ndarray:
    """The belief one view on. `first` is its first place. What leaves its places, or a route's end, is lost."""
    mixed = _with_changed_speeds(belief, chances)
    moved = np.zeros_like(belief)
    held = 1 - min(news / LEAVING_NEWS, 1)
    bounds = route_bounds(layout, first, belief.shape[1])
    for route in range(len(bounds) - 1):
        start = bounds[route]
        stop = bounds[route + 1]
        if start == stop:
            continue
        for speed in range(len(SPEEDS)):
            whole = int(SPEEDS[speed])
            part = SPEEDS[speed] % 1
            _move(mixed[speed, start:stop], moved[speed, start:stop], whole, (1 - part) * (1 - skip), held)
            _move(mixed[speed, start:stop], moved[speed, start:stop], whole + 1, part * (1 - skip), held)
    # Whoever skips sets off from the next compartment at the taught speed.
    mass = by_place(mixed)
    for route in range(len(bounds) - 1):
        for place in range(bounds[route], bounds[route + 1]):
            onward = layout.compartment_starts[layout.compartments[first + place] + 1] - first
            moved[TAUGHT_SPEED, min(onward, bounds[route + 1] - 1)] += np.float32(skip) * mass[place]
    return moved


@njit(cache=True, fastmath=True)
def weigh_speeds(belief: np.ndarray, first: int, layout: Layout, news: float) -> None:
    """In place: the likelihood of the news. Speeds that are too slow for it lose weight."""
    starts = layout.compartment_starts
    for compartment in range(layout.compartments[first], layout.compartments[first + belief.shape[1] - 1] + 1):
        start = starts[compartment] - first
        stop = starts[compartment + 1] - first
        for speed in range(len(SPEEDS)):
            unexplained = news - NEWS_PER_COMPARTMENT * SPEEDS[speed] / layout.lengths[compartment]
            if unexplained <= 0:
                break
            likelihood = np.float32(math.exp(-SLOW_PENALTY * unexplained))
            for place in range(start, stop):
                belief[speed, place] *= likelihood


@njit(cache=True, fastmath=True)
def by_place(belief: np.ndarray) -> np.ndarray:
    """Summed over the speeds."""
    mass = np.zeros(belief.shape[1], np.float32)
    for speed in range(len(belief)):
        row = belief[speed]
        for place in range(len(mass)):
            mass[place] += row[place]
    return mass


@njit(cache=True)
def route_bounds(layout: Layout, first: int, count: int) -> np.ndarray:
    """Where each route begins among `count` places from `first` on, and where the last ends."""
    return np.minimum(np.maximum(layout.route_starts - first, 0), count)


@njit(cache=True, fastmath=True)
def _with_changed_speeds(belief: np.ndarray, chances: np.ndarray) -> np.ndarray:
    mixed = np.zeros_like(belief)
    for speed in range(len(belief)):
        row = mixed[speed]
        for before in range(len(belief)):
            chance = chances[speed, before]
            source = belief[before]
            for place in range(len(row)):
                row[place] += chance * source[place]
    return mixed


@njit(cache=True, fastmath=True)
def _move(source: np.ndarray, target: np.ndarray, by: int, share: float, held: float) -> None:
    """Add a share of `source` to `target`, `by` places on. Of what passes the last place, `held` stays there."""
    if share:
        moved = target[by:]
        gain = np.float32(share)
        for place in range(len(moved)):
            moved[place] += gain * source[place]
        target[-1] += held * gain * source[len(moved) :].sum()
