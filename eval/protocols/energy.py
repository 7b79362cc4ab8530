"""Familiarity against energy, for every model and its float reference."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from threadpoolctl import threadpool_limits

from encoders.optics.views import ViewBatch
from eval.candidates import Candidate, choose_candidates, for_sensor
from eval.datasets.pair import Pair
from eval.datasets.simulated import pairs_by_sensor
from eval.metrics import auc_of
from eval.options.protocols import EnergyOptions
from eval.parallel import Progress
from hw_configs.host import HostMeter
from hw_configs.profile import Profile, load_profile
from kenyon import Memory
from kenyon.loihi.planning import plan
from lava_models.base.cores import one_core

MODELS = ("longrange", "opponent", "ardin-lif", "zhu", "ardin", "infomax", "perfect", "matcher", "matcher-1bit")
SEEDS = 2
LENGTH_M = 400
MOST_TAUGHT = 400
TESTED = 200
TIMED = 48

TIMED_SLOWLY = 3
"""For a reference that takes every step of a spiking network in floats."""

LARGEST_BOARD = "kapoho-point"


@dataclass(frozen=True)
class ChipCost:
    """Static and host energy are for a view with its scan. The dynamic energy and its range are for one heading."""

    chips: int
    static_j: float
    host_j: float
    dynamic_j: float
    dynamic_low_j: float
    dynamic_high_j: float


@dataclass(frozen=True)
class Trial:
    """One model in one place. `cpu_s` and `energy_j` are for a view with its scan of `headings`."""

    model: str
    runs_on: Literal["chip", "kernel", "floats"]
    auc: float
    headings: int
    operations_per_heading: float
    cpu_s: float
    energy_j: float
    chip: ChipCost | None = None


@dataclass(frozen=True)
class EnergyResults:
    """`cpu_basis` says how `cpu_watts` is known."""

    trials: list[Trial]
    profile: Profile
    cpu_watts: float
    cpu_basis: str
    seeds: list[int]


def run(options: EnergyOptions, progress: Progress) -> EnergyResults:
    candidates = choose_candidates(options, MODELS, encoder=options.encoder)
    profile = load_profile(options.profile)
    pairs = pairs_by_sensor(options, LENGTH_M)
    seeds = options.seed_list(SEEDS)
    meter = HostMeter(options.cpu_watts)
    trials: list[Trial] = []
    # One thing at a time, on one core, so that the times mean something.
    with threadpool_limits(1), one_core():
        for done, candidate in enumerate(candidates, 1):
            pair = for_sensor(pairs, candidate.sensors[0])
            for seed in seeds:
                if candidate.spiking:
                    trials += _measure(replace(candidate, backend="direct"), pair, seed, meter, options.profile)
                trials += _measure(replace(candidate, backend="reference"), pair, seed, meter, options.profile)
            progress(done / len(candidates))
    return EnergyResults(trials, profile, meter.watts, meter.basis, seeds)


def cpu_s_per_view(respond: Callable[[np.ndarray], object], views: np.ndarray, meter: HostMeter) -> float:
    """What a view adds to the cost of starting. Chance cannot make that nothing."""

    def cpu_s(some: np.ndarray) -> float:
        before_s = meter.seconds["cpu"]
        with meter.timing("cpu"):
            respond(some)
        return meter.seconds["cpu"] - before_s

    cpu_s(views[:1])  # Loads the kernels.
    one_s = cpu_s(views[:1])
    all_s = cpu_s(views)
    return max(all_s - one_s, all_s / len(views)) / max(len(views) - 1, 1)


def _measure(candidate: Candidate, pair: Pair, seed: int, meter: HostMeter, profile: str) -> Iterator[Trial]:
    """On the candidate's back end; and if that is the kernel, whose counts are the chip's, on the chip too."""
    subject = candidate.subject(pair.teach.recording, pair.camera, seed)
    taught = pair.teach.grids(subject.view_settings)
    repeated = pair.repeat.grids(subject.view_settings)
    truth = pair.truth(subject.view_settings)
    count = min(max(len(taught) // 2, 1), MOST_TAUGHT)
    # A model that slices its views learns their order, so it is shown every one.
    stride = 1 if subject.view_settings.slices > 1 else max(len(repeated) // TESTED, 1)
    chosen = truth.around_end_of(count, TESTED, stride)
    tested = repeated[chosen]

    subject.teach(taught[:count])
    auc = auc_of(subject.familiarity(tested), truth.on_first(count)[chosen])
    on_kernel = subject.backend == "direct"
    slow = candidate.spiking and not on_kernel and not subject.tracks
    timed = tested[: TIMED_SLOWLY if slow else TIMED]
    cpu_s = cpu_s_per_view(subject.scanned_familiarity, timed, meter)
    on_cpu = Trial(
        model=candidate.name,
        runs_on="kernel" if on_kernel else "floats",
        auc=auc,
        headings=subject.headings,
        operations_per_heading=subject.operations_per_heading(),
        cpu_s=cpu_s,
        energy_j=cpu_s * meter.watts,
    )
    yield on_cpu
    if on_kernel and (cost := _chip_cost(subject.memory, timed, profile, meter.watts)):
        energy_j = subject.headings * cost.dynamic_j + cost.static_j + cost.host_j
        yield replace(on_cpu, runs_on="chip", cpu_s=cost.host_j / meter.watts, energy_j=energy_j, chip=cost)


def _chip_cost(memory: Memory, views: np.ndarray, profile: str, cpu_watts: float) -> ChipCost | None:
    """A circuit that outgrows the chosen board is estimated on the largest."""
    for board in (profile, LARGEST_BOARD):
        costs = plan(memory, [ViewBatch(views, np.zeros(len(views)))], board, cpu_watts)
        if costs["fits"]:
            low_j, high_j = costs["dynamic_energy_range_j_per_view"]
            return ChipCost(
                chips=costs["chips"],
                static_j=costs["static_energy_j_per_scan"],
                host_j=costs["host"]["energy_j_per_scan"],
                dynamic_j=costs["dynamic_energy_j_per_view"],
                dynamic_low_j=low_j,
                dynamic_high_j=high_j,
            )
    return None
