"""Splits a circuit's populations until each part fits one core, without changing its output."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from hw_configs.profile import Limits, Profile
from lava_models.base.errors import KenyonError
from lava_models.circuit import INPUT, Circuit

AXON_BITS = 64
"""Each source that reaches a core is taken to cost one word of its synaptic memory."""

Plain = dict[str, Any]


class DoesNotFitError(KenyonError):
    """A circuit is past one of a chip's limits. The message says which, and what would fit."""


@dataclass(frozen=True)
class Core:
    """`population` is the whole of which this core holds a part."""

    name: str
    population: str
    neurons: int
    input_axons: int
    synapses: int
    synapse_bytes: int


@dataclass(frozen=True)
class Placement:
    """`circuit` is in the form of `Circuit.plain()`, with a population for each of the `cores`."""

    circuit: Plain
    cores: list[Core]
    chips: int

    def plain(self) -> Plain:
        """The split circuit as the stock graph and jobs take it."""
        return self.circuit


def fit(circuit: Circuit, profile: Profile) -> Placement:
    """Place a circuit for recall."""
    if not circuit.integer:
        raise DoesNotFitError(
            "Loihi has no stock Izhikevich neuron. The model ardin-lif is the same network in its LIF."
        )
    limits, plain = profile.limits, circuit.frozen().plain()
    for population in list(plain["populations"]):
        if _fan_in(_incoming(plain, population["name"])).max() > int(limits.input_axons_per_core):
            _add_partial_sums(plain, population, int(limits.input_axons_per_core))
    if not int(limits.graded_spike_bits) and (
        plain["graded_input"] or any(p["kind"] == "Graded" for p in plain["populations"])
    ):
        raise DoesNotFitError(
            f"the circuit sends graded spikes, which {profile.description} has not. Loihi 2 has: oheo-gulch."
        )
    cores, spans = [], {INPUT: {INPUT: slice(0, plain["inputs"])}}
    for population in plain["populations"]:
        parts = _divide(population, _incoming(plain, population["name"]), limits)
        cores += [core for core, _ in parts]
        spans[population["name"]] = {core.name: span for core, span in parts}
    chips = math.ceil(len(cores) / int(limits.cores_per_chip))
    if chips > int(limits.chips):
        available = int(limits.chips) * int(limits.cores_per_chip)
        raise DoesNotFitError(
            f"the circuit needs {len(cores)} cores, and {profile.description} has {available}. It would fit on "
            f"{chips} chips (kapoho-point has 8), or with about {available / len(cores):.0%} of its KCs or route."
        )
    return Placement(_split(plain, spans), cores, chips)


def _incoming(plain: Plain, name: str) -> list[Plain]:
    return [projection for projection in plain["projections"] if projection["target"] == name]


def _fan_in(projections: list[Plain]) -> np.ndarray:
    """Synapses onto each neuron."""
    matrices = [p["weights"] for p in projections]
    return sum(np.diff(m.indptr) if sparse.issparse(m) else np.full(len(m), m.shape[1]) for m in matrices)  # type: ignore[return-value]


def _add_partial_sums(plain: Plain, population: Plain, axons: int) -> None:
    """Feed a population through graded neurons that each hear part of its sources.

    That delays it by a step, which is harmless only if nothing in the circuit listens to it.
    """
    name, size = population["name"], population["size"]
    if any(projection["source"] == name for projection in plain["projections"]):
        raise DoesNotFitError(
            f"a neuron of {name} has more than the {axons:,} inputs of a core, and partial sums would delay "
            "the neurons that it feeds. It would fit with Graded populations that each sum a part of its inputs."
        )
    population["lag"] = 1
    for index, projection in enumerate(_incoming(plain, name)):
        plain["projections"] = [p for p in plain["projections"] if p is not projection]
        whole = sparse.csc_matrix(projection["weights"]) if projection["weights"].shape[1] > axons else None
        sources = projection["weights"].shape[1]
        for first in range(0, sources, axons):
            part = f"{name}_sum{index}_{first // axons}"
            heard = sparse.diags((np.arange(sources) // axons == first // axons).astype(np.int32), dtype=np.int32)
            weights = projection["weights"] if whole is None else sparse.csr_matrix(whole.astype(np.int32) @ heard)
            plain["populations"].append({"name": part, "size": size, "kind": "Graded", "of": f"{name}_sums"})
            onward = {"source": part, "target": name, "weight_exp": 0, "graded": True, "rule": None}
            plain["projections"] += [
                projection | {"target": part, "weights": weights},
                onward | {"weights": sparse.eye(size, dtype=np.int32, format="csr")},
            ]


def _divide(population: Plain, incoming: list[Plain], limits: Limits) -> list[tuple[Core, slice]]:
    """Fill one core after another with as many neurons as fit."""
    parts: list[tuple[Core, slice]] = []
    first, name, whole = 0, population["name"], population.get("of", population["name"])
    bits = [_weight_bits(projection["weights"]) for projection in incoming]

    def load(count: int) -> Core:
        axons = synapses = total_bits = 0
        for projection, weight_bits in zip(incoming, bits, strict=True):
            block = projection["weights"][first : first + count]
            dense = isinstance(block, np.ndarray)
            axons += block.shape[1] if dense else np.count_nonzero(np.bincount(block.indices))
            synapses += block.size
            total_bits += block.size * (weight_bits + (0 if dense else max(count - 1, 63).bit_length()))
        return Core(
            f"{name}.{len(parts)}",
            str(whole),
            count,
            int(axons),
            synapses,
            math.ceil((total_bits + AXON_BITS * axons) / 8),
        )

    while first < population["size"]:
        low, high = 0, min(population["size"] - first, int(limits.neurons_per_core))
        while low < high:
            core = load(middle := (low + high + 1) // 2)
            fits = core.input_axons <= int(limits.input_axons_per_core) and core.synapse_bytes <= int(
                limits.synapse_bytes_per_core
            )
            low, high = (middle, high) if fits else (low, middle - 1)
        if not low:
            raise DoesNotFitError(
                f"one neuron of {whole} needs {load(1).input_axons:,} axons and {load(1).synapse_bytes:,} bytes of "
                "synapses, and a core "
                f"has {int(limits.input_axons_per_core):,} and {int(limits.synapse_bytes_per_core):,}. It would fit "
                "with fewer inputs."
            )
        parts.append((load(low), slice(first, first + low)))
        first += low
    return parts


def _weight_bits(weights: Any) -> int:
    values = weights.data if sparse.issparse(weights) else weights
    return 1 if not values.size or (values.min() >= 0 and values.max() <= 1) else 8


def _split(plain: Plain, spans: dict[str, dict[str, slice]]) -> Plain:
    populations = []
    for population in plain["populations"]:
        for name, span in spans[population["name"]].items():
            populations.append(population | {"name": name, "size": span.stop - span.start})
            if np.ndim(population.get("bias_mant", 0)):
                populations[-1]["bias_mant"] = population["bias_mant"][span]
    projections: list[Plain] = []
    for projection in plain["projections"]:
        for target, rows in spans[projection["target"]].items():
            blocks = {
                source: projection["weights"][rows, columns] for source, columns in spans[projection["source"]].items()
            }
            # A part with no synapses at all keeps one empty connection, or Lava would not find it.
            used = {source: block for source, block in blocks.items() if block.size} or dict(
                [next(iter(blocks.items()))]
            )
            projections += [
                projection | {"source": s, "target": target, "weights": b, "rule": None} for s, b in used.items()
            ]
    outputs = [name for output in plain["outputs"] for name in spans[output]]
    return plain | {"populations": populations, "projections": projections, "outputs": outputs}
