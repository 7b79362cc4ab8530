"""What a span of neurons asks of a core, and how many neurons a core can take."""

from __future__ import annotations

import math
from bisect import bisect_left
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from hw_configs.profile import Limits
from lava_models.base.errors import KenyonError
from lava_models.circuit import Circuit
from lava_models.circuit.wiring import Synapses

AXON_BITS = 64
"""Each source that reaches a core is taken to cost one word of its synaptic memory."""

LEAST_INDEX_BITS = 6
"""A sparse synapse also names its neuron within the core, which is taken to cost at least so much."""


class DoesNotFitError(KenyonError):
    """A circuit is past one of a chip's limits. The message says which, and what would fit."""


@dataclass(frozen=True)
class Core:
    """Holds the part `name`, which is some of the neurons of the whole `population`."""

    name: str
    population: str
    neurons: int
    input_axons: int
    synapses: int
    synapse_bytes: int


class Load(NamedTuple):
    input_axons: int
    synapses: int
    synapse_bytes: int


class _Inflow(NamedTuple):
    """One projection onto a population: (target, source) weights, dense or CSR."""

    weights: Any
    weight_bits: int


class Dendrites:
    """All the synapses onto one population."""

    def __init__(self, circuit: Circuit, population: str) -> None:
        self.size = circuit.sizes[population]
        self._inflows = [
            _Inflow(synapses.matrix(self.size), _weight_bits(synapses))
            for projection, synapses in circuit.wired()
            if projection.target == population
        ]

    def load(self, first: int, count: int) -> Load:
        """Of a core that holds `count` neurons from `first` on."""
        index_bits = max((count - 1).bit_length(), LEAST_INDEX_BITS)
        axons = 0
        synapses = 0
        bits = 0
        for weights, weight_bits in self._inflows:
            if isinstance(weights, np.ndarray):
                source_count = weights.shape[1]
                axons += source_count
                synapses += count * source_count
                bits += count * source_count * weight_bits
            else:
                sources = weights.indices[weights.indptr[first] : weights.indptr[first + count]]
                axons += int(np.count_nonzero(np.bincount(sources)))
                synapses += len(sources)
                bits += len(sources) * (weight_bits + index_bits)
        return Load(axons, synapses, math.ceil((bits + AXON_BITS * axons) / 8))

    def most_that_fit(self, first: int, limits: Limits) -> int:
        """The neurons from `first` on that one core can take."""

        def overflows(count: int) -> bool:
            load = self.load(first, count)
            too_many_axons = load.input_axons > int(limits.input_axons_per_core)
            return too_many_axons or load.synapse_bytes > int(limits.synapse_bytes_per_core)

        most = min(self.size - first, int(limits.neurons_per_core))
        return bisect_left(range(1, most), True, key=overflows) if overflows(most) else most


def fill_cores(circuit: Circuit, name: str, whole: str, limits: Limits) -> list[Core]:
    """Fill one core after another with the population `name`, which plans list under `whole`."""
    dendrites = Dendrites(circuit, name)
    cores: list[Core] = []
    first = 0
    while first < dendrites.size:
        count = dendrites.most_that_fit(first, limits)
        if not count:
            load = dendrites.load(first, 1)
            raise DoesNotFitError(
                f"one neuron of {whole} needs {load.input_axons:,} axons and {load.synapse_bytes:,} bytes of synapses, "
                f"and a core has {int(limits.input_axons_per_core):,} and {int(limits.synapse_bytes_per_core):,}. "
                "It would fit with fewer inputs."
            )
        cores.append(Core(f"{name}.{len(cores)}", whole, count, *dendrites.load(first, count)))
        first += count
    return cores


def _weight_bits(synapses: Synapses) -> int:
    one_bit = synapses.values.max(initial=0) <= 1 and synapses.values.min(initial=0) >= 0
    return 1 if one_bit else 8
