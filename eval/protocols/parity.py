"""Each spiking model against its float reference, on the same input."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from eval.candidates import Candidate, choose_candidates, for_sensor
from eval.datasets.pair import Pair
from eval.datasets.simulated import pairs_by_sensor
from eval.metrics import auc_of, correlation, share
from eval.options.protocols import ParityOptions
from eval.parallel import Progress, in_parallel
from kenyon.backends import choose_backend
from lava_models.base.errors import SettingError
from lava_models.kernels.counts import Counts

MODELS = ("ardin", "ardin-lif", "zhu", "longrange")
SEEDS = 3
LENGTH_M = 150
MOST_TAUGHT = 150
MOST_TESTED = 300
SCANNED = 16

STANDS_IN_FOR = {"ardin-lif": "ardin"}
"""A model that is also compared with the reference of the published one, if the run has both."""


@dataclass(frozen=True)
class Responses:
    """Of one model on one back end. `known` marks the tested views that lie on the taught part.

    `turns_deg` are those of a few of them, from a scan in steps of `step_deg`.
    """

    model: str
    seed: int
    backend: str
    sensor: str
    known: np.ndarray
    familiarity: np.ndarray
    counts: Counts | None
    turns_deg: np.ndarray
    step_deg: float | None

    @property
    def auc(self) -> float:
        return auc_of(self.familiarity, self.known)


@dataclass(frozen=True)
class Comparison:
    spiking: Responses
    floats: Responses

    @property
    def correlation(self) -> float:
        return correlation(self.spiking.familiarity, self.floats.familiarity)

    @property
    def size(self) -> float | None:
        """The mean familiarity over that of the reference. A wrong gain shows here, and not in the correlation."""
        reference = self.floats.familiarity.mean()
        return float(self.spiking.familiarity.mean() / reference) if reference else None

    @property
    def same_heading(self) -> float | None:
        """The share of turns that agree within a step of the scan, if there is a scan."""
        if not self.spiking.step_deg:
            return None
        return share(np.abs(self.spiking.turns_deg - self.floats.turns_deg) <= self.spiking.step_deg)


@dataclass(frozen=True)
class ParityResults:
    comparisons: list[Comparison]
    seeds: list[int]


def run(options: ParityOptions, progress: Progress) -> ParityResults:
    candidates = [_as_spikes(one) for one in choose_candidates(options, MODELS, options.backend, options.encoder)]
    pairs = pairs_by_sensor(options, LENGTH_M)
    seeds = options.seed_list(SEEDS)
    tasks = []
    for candidate in candidates:
        pair = for_sensor(pairs, candidate.finest_sensor)
        # Cut the views here, so that every worker inherits them.
        pair.truth(candidate.subject(pair.teach.recording, pair.camera, options.seed).view_settings)
        for seed in seeds:
            tasks.append(partial(_respond, candidate, pair, seed))
            tasks.append(partial(_respond, replace(candidate, backend="reference"), pair, seed))
    responses = in_parallel(tasks, progress)
    return ParityResults(compare(spiking=responses[::2], floats=responses[1::2]), seeds)


def compare(spiking: list[Responses], floats: list[Responses]) -> list[Comparison]:
    references = {(one.model, one.seed): one for one in floats}
    comparisons = [Comparison(one, references[one.model, one.seed]) for one in spiking]
    for one in spiking:
        if published := references.get((STANDS_IN_FOR.get(one.model, ""), one.seed)):
            comparisons.append(Comparison(one, published))
    return comparisons


def _as_spikes(candidate: Candidate) -> Candidate:
    """On the user's back end, or else the model's first."""
    if candidate.model is None or not candidate.spiking:
        raise SettingError(f"{candidate.name} is not a spiking model, so there is nothing to compare.")
    if candidate.backend == "reference":
        raise SettingError("parity compares a back end with the reference, so choose one that spikes.")
    return replace(candidate, backend=choose_backend(candidate.model, candidate.backend).name)


def _respond(candidate: Candidate, pair: Pair, seed: int) -> Responses:
    """Learn and recall on one back end. The test is the second ride's views around the taught part's end."""
    subject = candidate.subject(pair.teach.recording, pair.camera, seed)
    taught = pair.teach.grids(subject.view_settings)
    truth = pair.truth(subject.view_settings)
    count = min(max(len(taught) // 2, 1), MOST_TAUGHT)
    chosen = truth.around_end_of(count, MOST_TESTED)
    tested = pair.repeat.grids(subject.view_settings)[chosen]
    known = truth.on_first(count)[chosen]

    subject.teach(taught[:count])
    familiarity = subject.familiarity(tested)
    counts = subject.counts
    scanned = tested[known][:: max(known.sum() // SCANNED, 1)] if known.any() else tested
    readings = subject.readings(scanned[:SCANNED])
    assert readings is not None
    return Responses(
        model=candidate.name,
        seed=seed,
        backend=subject.backend,
        sensor=subject.view_settings.sensor,
        known=known,
        familiarity=familiarity,
        counts=counts,
        turns_deg=readings["turn_deg"],
        step_deg=subject.column_deg,
    )
