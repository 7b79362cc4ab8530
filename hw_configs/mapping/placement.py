"""Places a circuit on a chip: first partial sums where they are needed, then a population for each core."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hw_configs.mapping.cores import Core, DoesNotFitError, fill_cores
from hw_configs.mapping.partial_sums import with_partial_sums
from hw_configs.profile import Profile
from lava_models.base.plain import PlainCircuit
from lava_models.circuit import INPUT, Circuit, Population, Projection
from lava_models.circuit.neurons import Lif
from lava_models.circuit.wiring import Synapses


@dataclass(frozen=True)
class Placement:
    """`circuit` has fixed weights, and a population for each of the `cores`, which say what whole each is part of.

    The populations named in `late` hear their input through partial sums, a step late. The stock
    graph resets and reads them that much later, and so gives the response of the unsplit circuit.
    """

    circuit: Circuit
    cores: list[Core]
    late: frozenset[str]
    chips: int

    def plain(self) -> PlainCircuit:
        """The split circuit as the stock graph and jobs take it."""
        return self.circuit.plain(self.late)


class _Part(NamedTuple):
    """Those neurons of a population that one core holds."""

    name: str
    span: slice


def fit(circuit: Circuit, profile: Profile) -> Placement:
    """Place a circuit for recall."""
    if not circuit.integer:
        raise DoesNotFitError(
            "Loihi has no stock Izhikevich neuron. The model ardin-lif is the same network in its LIF."
        )
    summed, feeds = with_partial_sums(circuit.frozen(), int(profile.limits.input_axons_per_core))
    _check_graded_spikes(summed, profile)
    cores = []
    parts = {INPUT: [_Part(INPUT, slice(0, summed.inputs))]}
    for name in summed.neurons:
        whole = f"{feeds[name]}_sums" if name in feeds else name
        filled = fill_cores(summed, name, whole, profile.limits)
        cores += filled
        parts[name] = _parts(filled)
    chips = _count_chips(len(cores), profile)
    late = frozenset(part.name for name in feeds.values() for part in parts[name])
    return Placement(_split(summed, parts), cores, late, chips)


def _check_graded_spikes(circuit: Circuit, profile: Profile) -> None:
    if not int(profile.limits.graded_spike_bits) and any(circuit.sends_graded(name) for name in circuit.sizes):
        raise DoesNotFitError(
            f"the circuit sends graded spikes, which {profile.description} has not. Loihi 2 has: oheo-gulch."
        )


def _count_chips(cores: int, profile: Profile) -> int:
    chips = math.ceil(cores / int(profile.limits.cores_per_chip))
    available = profile.limits.cores
    if cores > available:
        raise DoesNotFitError(
            f"the circuit needs {cores} cores, and {profile.description} has {available}. "
            f"It would fit on {chips} chips (kapoho-point has 8), "
            f"or with about {available / cores:.0%} of its KCs or route."
        )
    return chips


def _parts(cores: list[Core]) -> list[_Part]:
    parts = []
    first = 0
    for core in cores:
        parts.append(_Part(core.name, slice(first, first + core.neurons)))
        first += core.neurons
    return parts


def _split(circuit: Circuit, parts: dict[str, list[_Part]]) -> Circuit:
    """The same network, with a population for each part."""
    populations = [_population_of(part, whole) for whole in circuit.populations for part in parts[whole.name]]
    projections = []
    for projection, synapses in circuit.wired():
        for target in parts[projection.target]:
            for source, block in _blocks(synapses, parts[projection.source], target).items():
                projections.append(Projection(source, target.name, block, projection.weight_exp))
    outputs = [part.name for name in circuit.outputs for part in parts[name]]
    return replace(circuit, populations=tuple(populations), projections=tuple(projections), outputs=tuple(outputs))


def _population_of(part: _Part, whole: Population) -> Population:
    neuron = whole.neuron
    if isinstance(neuron, Lif) and isinstance(neuron.bias_mant, np.ndarray):
        neuron = replace(neuron, bias_mant=neuron.bias_mant[part.span])
    return Population(part.name, part.span.stop - part.span.start, neuron)


def _blocks(synapses: Synapses, sources: list[_Part], target: _Part) -> dict[str, Synapses]:
    """The synapses onto a part, by the part that they come from.

    A part that has none keeps one empty block, or no path would lead to it and Lava would not find it.
    """
    blocks = {source.name: synapses.block(source.span, target.span) for source in sources}
    used = {name: block for name, block in blocks.items() if len(block.values)}
    return used or {sources[0].name: blocks[sources[0].name]}
