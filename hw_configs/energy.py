"""Estimates of a chip's energy and time, from the operations that a run took."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from hw_configs.mapping import Core, Placement
from hw_configs.profile import Costs
from lava_models.kernels.counts import Counts


class Estimate(NamedTuple):
    """Joules. `low` has every neuron inactive and `high` every neuron active, widened further."""

    low: float
    mid: float
    high: float


class Operations(NamedTuple):
    """Of one layer, which is a population with the synapses onto it, for one view at one heading."""

    neuron_updates: float
    synaptic_ops: float
    weight_updates: float
    messages: float


def dynamic_energy(
    costs: Costs, *, synaptic_ops: float = 0, neuron_updates: float = 0, weight_updates: float = 0, messages: float = 0
) -> Estimate:
    """A message is one spike on its way to one core."""
    synapses_j = synaptic_ops * costs.synaptic_op_j.value + weight_updates * costs.weight_update_j.value
    routing_j = messages * (costs.spike_j.value + costs.hops.value * costs.hop_j.value)
    inactive_j = synapses_j + routing_j + neuron_updates * costs.inactive_neuron_j.value
    active_j = synapses_j + routing_j + neuron_updates * costs.active_neuron_j.value
    margin = costs.uncertainty.value
    return Estimate(low=inactive_j * (1 - margin), mid=(inactive_j + active_j) / 2, high=active_j * (1 + margin))


def operations_by_layer(counts: Counts, placement: Placement) -> dict[str, Operations]:
    """`counts` are those of the circuit before it was placed, so they lack the placement's partial sums."""
    layers = {}
    for name, cores in cores_by_layer(placement).items():
        if name in counts.neuron_updates:
            layers[name] = _counted(counts, name, len(cores))
        else:
            layers[name] = _of_partial_sums(cores, placement.circuit.steps)
    return layers


def cores_by_layer(placement: Placement) -> dict[str, list[Core]]:
    layers: dict[str, list[Core]] = {}
    for core in placement.cores:
        layers.setdefault(core.population, []).append(core)
    return layers


def energy_by_layer(counts: Counts, costs: Costs, placement: Placement) -> dict[str, Estimate]:
    """For one view at one heading."""
    layers = operations_by_layer(counts, placement)
    return {name: dynamic_energy(costs, **operations._asdict()) for name, operations in layers.items()}


def total(layers: dict[str, Estimate]) -> Estimate:
    return Estimate(*np.sum(list(layers.values()), axis=0).tolist())


def latency_s(counts: Counts, costs: Costs, placement: Placement) -> float:
    """For one view at one heading: a barrier for each step, and the work of the busiest core.

    A core takes a share of its layer's synaptic operations in proportion to its synapses.
    """
    steps = placement.circuit.steps
    operations = operations_by_layer(counts, placement)
    busy_s = []
    for name, cores in cores_by_layer(placement).items():
        layer_synapses = max(sum(core.synapses for core in cores), 1)
        for core in cores:
            synaptic_ops = operations[name].synaptic_ops * core.synapses / layer_synapses
            busy_s.append(steps * core.neurons * costs.neuron_s.value + synaptic_ops * costs.synaptic_op_s.value)
    return steps * costs.barrier_s.value + max(busy_s)


def _counted(counts: Counts, layer: str, cores: int) -> Operations:
    """A spike is taken to go to every core of the layer, but to no more cores than it has synapses."""
    synaptic_ops = 0
    weight_updates = 0
    messages = 0
    for (source, target), operations in counts.synaptic_ops.items():
        if target == layer:
            synaptic_ops += operations
            weight_updates += counts.weight_updates[source, target]
            messages += min(counts.spikes[source] * cores, operations)
    totals = (counts.neuron_updates[layer], synaptic_ops, weight_updates, messages)
    return Operations(*(count / counts.presentations for count in totals))


def _of_partial_sums(cores: list[Core], steps: int) -> Operations:
    """Each is taken to send at every step, through its one synapse."""
    updates = float(steps * sum(core.neurons for core in cores))
    return Operations(neuron_updates=updates, synaptic_ops=updates, weight_updates=0.0, messages=updates)
