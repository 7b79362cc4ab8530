"""From a network's response to a scan, to a reading: whether, where, and which way."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from kenyon.contents import Contents, Route
from kenyon.steering import refine, steer
from kenyon.tracker import Tracker
from lava_models.circuit import Circuit
from lava_models.errors import SettingError

PARALLAX_VIEWS = 3.0
"""An offset changes slowly, so its parallax is averaged over about this many views."""


class Verdict(NamedTuple):
    """The columns of a reading after `view` and `time_s`."""

    familiarity: float
    confidence: float
    on_route: bool
    route: str = ""
    at_end: bool = False
    place: int = -1
    taught_time_s: float = math.nan
    distance_m: float = math.nan
    turn_deg: float = math.nan


def headings_deg(contents: Contents) -> np.ndarray:
    """The turns that a scan, or the banks, try, in rising order; NaN if the field of view is unknown."""
    banks = contents.tracking.banks if contents.tracking else ()
    return np.array(banks if len(banks) > 1 else contents.encoder.shifts) * (contents.encoder.column_deg or math.nan)


def _where(route: Route, view: float) -> tuple[int, float, float]:
    place = round(view)
    time_s = math.nan if route.times_us is None else route.times_us[place] / 1e6
    return place, time_s, math.nan if route.distances_mm is None else route.distances_mm[place] / 1e3


class PlaceInterpreter:
    """For models with a score per compartment. `route` keeps it to one of the taught routes."""

    def __init__(self, contents: Contents, route: str | None = None) -> None:
        assert contents.tracking
        self._tracking, self._headings_deg = contents.tracking, headings_deg(contents)
        self._lobes, self._routes = getattr(contents.encoder, "lobes", 1), _chosen(contents, route)
        layout = {r.name: (np.asarray(r.starts), r.views) for r in contents.routes}
        edges = np.cumsum([0] + [len(starts) for starts, _ in layout.values()])
        index = list(layout).index(self._routes[0].name)
        self._first, self._edges = edges[index], edges[index : index + len(self._routes) + 1] - edges[index]
        self._tracker = Tracker([layout[r.name] for r in self._routes], self._tracking)
        self._fullness = _fullness(contents.network) if isinstance(contents.network, Circuit) else None
        self._chance = math.sqrt(math.log(len(self._headings_deg)) / 2)
        self._parallax_deg, self._at_end = 0.0, False

    def similarity(self, response: np.ndarray) -> np.ndarray:
        """(headings, lobes, compartments): the correlation of the view with each compartment."""
        by_lobe = response.reshape(len(response), self._lobes, -1)
        banks = len(self._tracking.banks)
        first, count = banks * self._first, banks * self._edges[-1]
        if self._fullness is None:
            similarity = by_lobe[..., first : first + count]
        else:
            similarity = _correlate(by_lobe, *self._fullness, first, count)
        if banks > 1:
            similarity = similarity.reshape(self._lobes, -1, banks).transpose(2, 0, 1)
        return np.ascontiguousarray(similarity, np.float32)

    def read(self, response: np.ndarray) -> Verdict:
        similarity = self.similarity(response)
        scores = best_of_scan(similarity)
        belief = self._tracker.update(scores, self._chance)
        route, tracking = self._routes[belief.route], self._tracking
        on_route = belief.confidence >= tracking.decision
        if on_route:
            assert route.starts is not None
            margin = 2 * self._tracker.strides[belief.route]
            self._at_end = belief.view >= min(route.starts[-1] + 2 * margin, route.views - margin) - 0.5
        first, last = self._edges[belief.route : belief.route + 2]
        at = min(belief.compartment + tracking.lead, last - 1)
        turn_deg = math.nan
        if not math.isnan(self._headings_deg[0]):
            heading_deg, parallax_deg = steer(similarity, self._headings_deg, at, first, last)
            self._parallax_deg += (parallax_deg - self._parallax_deg) / PARALLAX_VIEWS
            back_deg = tracking.centring * self._parallax_deg
            turn_deg = heading_deg + tracking.approach_deg * math.tanh(back_deg / tracking.approach_deg)
        return Verdict(
            scores.max(),
            belief.confidence,
            on_route,
            route.name,
            self._at_end,
            *_where(route, belief.view),
            turn_deg,
        )


class NoveltyInterpreter:
    """For models that give one response to a view, however much they have been taught."""

    def __init__(self, contents: Contents, route: str | None = None) -> None:
        self._contents, self._headings_deg = contents, headings_deg(contents)
        self._routes = _chosen(contents, route)
        self._odds = 0.0

    def read(self, response: np.ndarray) -> Verdict:
        levels = self._contents.levels
        assert levels
        scores = familiarity(self._contents, response)
        # Of equally good headings, the middle one; a silent MBON often gives a run of them.
        ties = np.flatnonzero(scores == scores.max())
        best = ties[np.argmin(np.abs(ties - ties.mean()))]
        turn_deg = refine(scores, self._headings_deg, best)
        span = max(levels.familiar - levels.unfamiliar, 0.0)
        spread = max(levels.spread, span / 3, 1e-12)
        evidence = span * (scores[best] - levels.unfamiliar - span / 2) / spread**2
        self._odds = 0.7 * self._odds + min(max(evidence, -2.0), 2.0) - 0.5
        confidence = 1 / (1 + math.exp(-self._odds))
        on_route, routes = confidence > 0.5, self._routes
        if self._contents.model != "perfect":
            name = routes[0].name if len(routes) == 1 else ""
            return Verdict(scores[best], confidence, on_route, name, turn_deg=turn_deg)
        view = int(np.argmin(response[best]))
        for route in routes:
            if view < route.views:
                break
            view -= route.views
        at_end = on_route and view >= route.views - 2
        return Verdict(scores[best], confidence, on_route, route.name, at_end, *_where(route, view), turn_deg)


def familiarity(contents: Contents, response: np.ndarray) -> np.ndarray:
    """For each heading, of a model without compartments: minus its novelty.

    Where teaching strengthens a circuit's output, that output is the familiarity itself.
    """
    if not isinstance(contents.network, Circuit):
        return -response.min(axis=-1) + 0.0
    strengthens = any(getattr(p.rule, "change", 0) > 0 for p in contents.network.projections)
    return response.sum(axis=-1, dtype=np.float64) * (1 if strengthens else -1) + 0.0


def make_interpreter(contents: Contents, route: str | None = None) -> PlaceInterpreter | NoveltyInterpreter:
    return (PlaceInterpreter if contents.tracking else NoveltyInterpreter)(contents, route)


def _chosen(contents: Contents, name: str | None) -> tuple[Route, ...]:
    routes = tuple(route for route in contents.routes if name in (None, route.name))
    if not routes:
        names = ", ".join(repr(route.name) for route in contents.routes)
        raise SettingError(f"the memory has no route {name!r}; it has {names}.")
    if len(routes) < len(contents.routes) and not contents.tracking:
        raise SettingError(f"{contents.model} mixes its routes in one memory, and cannot keep to one.")
    return routes


def _fullness(circuit: Circuit) -> tuple[np.ndarray, np.ndarray, float]:
    """Per lobe and compartment, the share of synapses that are on and 1 / its sd; and KCs per lobe."""
    plastic = [(p, s) for p, s in zip(circuit.projections, circuit.synapses, strict=True) if p.rule]
    kc_count = circuit.sizes[plastic[0][0].source]
    share = np.stack([s.values.reshape(kc_count, -1).mean(axis=0) for _, s in plastic])
    gain = np.where((share > 0) & (share < 1), 1 / np.sqrt(share * (1 - share) + 1e-12), 0)
    return share.astype(np.float32), gain.astype(np.float32), float(kc_count)


@njit(cache=True, fastmath=True)
def _correlate(
    response: np.ndarray, share: np.ndarray, gain: np.ndarray, kc_count: float, first: int, count: int
) -> np.ndarray:
    """Pearson's correlation of two binary codes, from their overlap and how full each is."""
    similarity = np.empty((len(response), response.shape[1], count), np.float32)
    for heading in range(len(response)):
        for lobe in range(response.shape[1]):
            active = np.float32(response[heading, lobe, -1])
            variance = active * (kc_count - active)
            scale = np.float32(1 / math.sqrt(variance) if variance > 0 else 0)
            overlap, out = response[heading, lobe, first:], similarity[heading, lobe]
            full, weight = share[lobe, first:], gain[lobe, first:]
            for k in range(count):
                out[k] = (np.float32(overlap[k]) - active * full[k]) * weight[k] * scale
    return similarity


@njit(cache=True, fastmath=True)
def best_of_scan(similarity: np.ndarray) -> np.ndarray:
    """Per compartment, the mean over the lobes of each lobe's best heading."""
    headings, lobes, count = similarity.shape
    scores = np.zeros(count, np.float32)
    for lobe in range(lobes):
        best = similarity[0, lobe].copy()
        for heading in range(1, headings):
            row = similarity[heading, lobe]
            for k in range(count):
                best[k] = max(best[k], row[k])
        scores += best / np.float32(lobes)
    return scores
