"""Readouts for models with a score for each compartment: the tracker finds the place, and steering the turn."""

from __future__ import annotations

import math

import numpy as np
from numba import njit

from kenyon.contents import Contents
from kenyon.readout.base import Readout, Response, Verdict, fetch
from kenyon.readout.layout import PLACES_PER_COMPARTMENT, layout_of
from kenyon.readout.steering import Aim, steer
from kenyon.readout.tracker import Belief, Tracker
from kenyon.readout.watch import Watch

PARALLAX_VIEWS = 3.0
"""An offset changes slowly, so its parallax is averaged over about this many views."""

DOUBT = 4.0
"""With no confidence, a large turn needs so many times more evidence again: the place may well be wrong."""

END_PLACES = 2
"""The end is reached this many of the tracker's places before the last view, or into the last compartment."""


class PlaceReadout(Readout):
    """The network's outputs are, lobe by lobe, the view's correlation with each compartment."""

    tracks = True
    selective = True

    def __init__(self, contents: Contents, route: str | None = None) -> None:
        super().__init__(contents, route)
        assert contents.tracking
        self._tracking = contents.tracking
        self._lobes = contents.lobe.lobes
        self._banks = len(self._tracking.banks)
        self._headings_deg = self.turns_deg(self._tracking.banks if self._banks > 1 else contents.encoder.shifts)
        self._steers = contents.encoder.column_deg is not None

        earlier = contents.routes[: contents.routes.index(self.routes[0])]
        self._layout = [(np.asarray(route.starts), route.views) for route in self.routes]
        self._edges = np.cumsum([0] + [len(starts) for starts, _ in self._layout]).tolist()
        self._first_output = self._banks * sum(len(np.asarray(route.starts)) for route in earlier)
        self._all_compartments = np.arange(self._edges[-1])

        self._places = layout_of(self._layout)
        self._tracker = Tracker(self._places, self._tracking.weighing, self._tracking.motion)
        self._parallax_deg = 0.0
        self._at_end = False

    def scores(self, response: Response) -> np.ndarray:
        similarity = self._similarity(response, self._all_compartments)
        return np.repeat(best_of_scan(similarity), self._places.spans)

    def read(self, response: Response) -> Verdict:
        watch = self._tracker.watch
        similarity = self._similarity(response, watch.wanted)
        scores = best_of_scan(similarity)
        belief = self._tracker.update(scores)
        on_route = belief.confidence >= self._tracking.weighing.decision
        if on_route:
            self._at_end = self._is_at_end(belief)
        route = self.routes[belief.route]
        place = round(belief.view)
        return Verdict(
            familiarity=scores.max(),
            confidence=belief.confidence,
            on_route=on_route,
            route=route.name,
            at_end=self._at_end,
            place=place,
            taught_time_s=route.time_s(place),
            distance_m=route.distance_m(place),
            turn_deg=self._turn_deg(similarity, watch, belief) if self._steers else math.nan,
        )

    def _similarity(self, response: Response, compartments: np.ndarray) -> np.ndarray:
        """(headings, lobes, len(compartments)), at a cost in proportion. Banks, if any, stand for the headings.

        `compartments` are sorted, and counted from the first of the chosen routes.
        """
        if self._banks == 1:
            return self._correlations(response, compartments + self._first_output)
        mbons = self._first_output + self._banks * compartments[:, None] + np.arange(self._banks)
        by_bank = self._correlations(response, mbons.ravel()).reshape(self._lobes, len(compartments), self._banks)
        return np.ascontiguousarray(by_bank.transpose(2, 0, 1))

    def _correlations(self, response: Response, mbons: np.ndarray) -> np.ndarray:
        """(headings, lobes, len(mbons)) in float32, for these outputs of each lobe."""
        lobe_starts = np.arange(self._lobes) * (response.shape[1] // self._lobes)
        outputs = fetch(response, (lobe_starts[:, None] + mbons).ravel())
        return outputs.reshape(len(outputs), self._lobes, len(mbons)).astype(np.float32, copy=False)

    def _is_at_end(self, belief: Belief) -> bool:
        starts, views = self._layout[belief.route]
        margin = END_PLACES * self._places.strides[belief.route]
        return belief.view >= min(starts[-1] + 2 * margin, views - margin) - 0.5

    def _turn_deg(self, similarity: np.ndarray, watch: Watch, belief: Belief) -> float:
        """The heading error, and a turn back towards the route that saturates at `approach_deg`.

        Neighbouring compartments steady the heading, unless views are so sparse that each faced its own way.
        """
        steering = self._tracking.steering
        first = max(self._edges[belief.route], watch.followed.start)
        last = min(self._edges[belief.route + 1], watch.followed.stop)
        reach = min(self._places.usual_places[belief.route] / PLACES_PER_COMPARTMENT, 1.0)
        aim = min(belief.compartment + reach * steering.lead, last - 1)
        offset = watch.followed_at.start - watch.followed.start
        spread = self._tracking.weighing.spread * (1 + DOUBT * (1 - belief.confidence))
        aimed_at = Aim(aim + offset, reach, first + offset, last + offset)
        heading_deg, parallax_deg = steer(similarity, self._headings_deg, aimed_at, spread)
        self._parallax_deg += (parallax_deg - self._parallax_deg) / PARALLAX_VIEWS
        back_deg = steering.centring * self._parallax_deg
        return heading_deg + steering.approach_deg * math.tanh(back_deg / steering.approach_deg)


class OverlapReadout(PlaceReadout):
    """The circuit's outputs are, lobe by lobe, each compartment's overlap with the code, and the active KCs."""

    def __init__(self, contents: Contents, route: str | None = None) -> None:
        super().__init__(contents, route)
        circuit = contents.circuit
        plastic = [(p, synapses) for p, synapses in zip(circuit.projections, circuit.synapses, strict=True) if p.rule]
        kc_count = circuit.sizes[plastic[0][0].source]
        by_lobe = [synapses.values.reshape(kc_count, -1) for _, synapses in plastic]
        share_on = np.stack([weights.sum(axis=0, dtype=np.int32) for weights in by_lobe]) / kc_count
        varies = (share_on > 0) & (share_on < 1)
        inverse_sd = np.where(varies, 1 / np.sqrt(share_on * (1 - share_on) + 1e-12), 0)
        self._kc_count = float(kc_count)
        self._share_on = share_on.astype(np.float32)
        self._inverse_sd = inverse_sd.astype(np.float32)

    def _correlations(self, response: Response, mbons: np.ndarray) -> np.ndarray:
        outputs = fetch(response, _with_active(mbons, *self._share_on.shape))
        return _pearson(outputs, mbons, self._share_on, self._inverse_sd, self._kc_count)


@njit(cache=True)
def _with_active(mbons: np.ndarray, lobes: int, mbon_count: int) -> np.ndarray:
    """The circuit's outputs for these MBONs and for the active KCs, lobe by lobe."""
    outputs = np.empty((lobes, len(mbons) + 1), np.int64)
    for lobe in range(lobes):
        first = lobe * (mbon_count + 1)
        for k in range(len(mbons)):
            outputs[lobe, k] = first + mbons[k]
        outputs[lobe, -1] = first + mbon_count
    return outputs.reshape(-1)


@njit(cache=True)
def _pearson(
    outputs: np.ndarray, mbons: np.ndarray, share_on: np.ndarray, inverse_sd: np.ndarray, kc_count: float
) -> np.ndarray:
    """The correlation of two binary codes: the active KCs, and the synapses of a compartment that are on.

    r = (overlap - active share_on) / sqrt(active (kc_count - active) share_on (1 - share_on))
    """
    count = len(mbons)
    similarity = np.empty((len(outputs), len(share_on), count), np.float32)
    for lobe in range(len(share_on)):
        share = share_on[lobe][mbons]
        gain = inverse_sd[lobe][mbons]
        for heading in range(len(outputs)):
            overlap = outputs[heading, lobe * (count + 1) :]
            active = np.float32(overlap[count])
            variance = active * (kc_count - active)
            scale = np.float32(1 / math.sqrt(variance) if variance > 0 else 0)
            correlation = similarity[heading, lobe]
            for k in range(count):
                correlation[k] = (np.float32(overlap[k]) - active * share[k]) * gain[k] * scale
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
