"""What a chain of Izhikevich neurons needs beyond the `Tables` and `State` of every circuit."""

from __future__ import annotations

from dataclasses import astuple, fields
from typing import NamedTuple

import numpy as np

from lava_models.circuit import Circuit, Population, Projection
from lava_models.circuit.neurons import Izhikevich
from lava_models.circuit.rules import ThreeFactor
from lava_models.circuit.wiring import Synapses
from lava_models.kernels.tables import split_weights

_NEURON_FIELDS = [field.name for field in fields(Izhikevich)]
LAYER = np.dtype([(name, "f4") for name in (*_NEURON_FIELDS, "quantum", "keep", "countable", "shared_weight")])
"""A population and the synapses onto it, of whose conductance a step leaves `keep`.

If they are `countable` and all have one weight, that is `shared_weight`; otherwise it is 0.
"""

RULE = np.dtype([(field.name, "f4") for field in fields(ThreeFactor)])


class Chain(NamedTuple):
    """`layers` has a row for each population after the input, and `rule` one row."""

    layers: np.ndarray
    rule: np.ndarray


class ChainState(NamedTuple):
    """State within a view.

    spiked, hits: room for one population's spikes, and for the spikes that reach each of its neurons.
    stirred: whether each population has left its rest.
    active: the first `active_count` are the output's sources that have fired, which are marked in `listed`.
    transmitter, tag: of each synapse onto the output.
    """

    spiked: np.ndarray
    hits: np.ndarray
    stirred: np.ndarray
    listed: np.ndarray
    active: np.ndarray
    active_count: np.ndarray
    transmitter: np.ndarray
    tag: np.ndarray
    amine: np.ndarray


def chain_of(circuit: Circuit) -> Chain:
    """`find_shared_weights` completes it."""
    rule = circuit.projections[-1].rule
    assert rule
    layers = list(map(_layer, circuit.populations, circuit.projections, circuit.synapses))
    return Chain(np.array(layers, LAYER), np.array([astuple(rule)], RULE))


def find_shared_weights(chain: Chain, circuit: Circuit, weights: np.ndarray) -> None:
    """Bring `shared_weight` up to date with the flat `weights`."""
    for layer, part in zip(chain.layers, split_weights(circuit, weights), strict=True):
        if layer["countable"]:
            layer["shared_weight"] = part[0] if part.min() == part.max() else 0


def resting_chain_state(circuit: Circuit) -> ChainState:
    largest = max(circuit.sizes.values())
    sources = circuit.sizes[circuit.projections[-1].source]
    return ChainState(
        spiked=np.zeros(largest, np.uint8),
        hits=np.zeros(largest, np.uint8),
        stirred=np.zeros(len(circuit.sizes), bool),
        listed=np.zeros(sources, bool),
        active=np.zeros(sources, np.int64),
        active_count=np.zeros(1, np.int64),
        transmitter=np.zeros(sources, np.float32),
        tag=np.zeros(sources, np.float32),
        amine=np.zeros(1, np.float32),
    )


def _layer(population: Population, projection: Projection, synapses: Synapses) -> tuple[float, ...]:
    """Synapses without a conductance carry a current, which lasts one step."""
    conductance = projection.conductance
    quantum = conductance.quantum if conductance else 1
    keep = 1 - 1 / conductance.tau_ms if conductance else 0
    countable = bool(conductance) and _fan_in_fits_a_byte(synapses)
    return (*astuple(population.neuron), quantum, keep, countable, 0)


def _fan_in_fits_a_byte(synapses: Synapses) -> bool:
    return len(synapses.targets) > 0 and bool(np.bincount(synapses.targets).max() <= np.iinfo(np.uint8).max)
