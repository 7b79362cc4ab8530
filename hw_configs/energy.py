"""Estimates of a chip's energy and time, from the operations that a run took."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

import numpy as np

from hw_configs.mapping import Placement
from hw_configs.profile import Costs
from lava_models.kernels.counts import Counts


class Estimate(NamedTuple):
    """Joules. `low` has every neuron inactive and `high` every neuron active, widened further."""

    low: float
    mid: float
    high: float


def dynamic_energy(
    costs: Costs, *, synaptic_ops: float = 0, neuron_updates: float = 0, weight_updates: float = 0, messages: float = 0
) -> Estimate:
    """A message is one spike on its way to one core."""
    fixed = synaptic_ops * costs.synaptic_op_j.value + weight_updates * costs.weight_update_j.value
    fixed += messages * (costs.spike_j.value + costs.hops.value * costs.hop_j.value)
    low, high = (fixed + neuron_updates * cost.value for cost in (costs.inactive_neuron_j, costs.active_neuron_j))
    return Estimate(low * (1 - costs.uncertainty.value), (low + high) / 2, high * (1 + costs.uncertainty.value))


def operations_by_layer(counts: Counts, placement: Placement | None = None) -> dict[str, Counter[str]]:
    """Per view and heading. A layer is a population with the synapses onto it."""
    layers: dict[str, Counter[str]] = {name: Counter() for name, updates in counts.neuron_updates.items() if updates}
    cores = Counter(core.population for core in placement.cores) if placement else Counter()
    for name, layer in layers.items():
        layer["neuron_updates"] = counts.neuron_updates[name]
    for link, operations in counts.synaptic_ops.items():
        source, target = link
        messages = min(counts.spikes[source] * max(cores[target], 1), operations)
        layers[target].update(synaptic_ops=operations, weight_updates=counts.weight_updates[link], messages=messages)
    for core in placement.cores if placement else ():
        if core.population not in counts.neuron_updates:  # Partial sums, taken to send at every step.
            steps = core.neurons * counts.presentations * placement.circuit["steps"]  # type: ignore[union-attr]
            layers.setdefault(core.population, Counter()).update(
                neuron_updates=steps, synaptic_ops=steps, messages=steps
            )
    return {
        name: Counter({kind: total / counts.presentations for kind, total in layer.items()})
        for name, layer in layers.items()
    }  # type: ignore[misc]


def energy_by_layer(counts: Counts, costs: Costs, placement: Placement | None = None) -> dict[str, Estimate]:
    return {
        name: dynamic_energy(costs, **operations) for name, operations in operations_by_layer(counts, placement).items()
    }


def total(layers: dict[str, Estimate]) -> Estimate:
    return Estimate(*np.sum(list(layers.values()), axis=0).tolist())


def latency_s(counts: Counts, costs: Costs, placement: Placement) -> float:
    """For one view and heading: the busiest core's work, spread over the steps, and the barriers."""
    layers, steps = operations_by_layer(counts, placement), placement.circuit["steps"]
    synapses: Counter[str] = Counter()
    for core in placement.cores:
        synapses[core.population] += core.synapses
    return steps * costs.barrier_s.value + max(
        steps * core.neurons * costs.neuron_s.value
        + layers[core.population]["synaptic_ops"]
        * core.synapses
        / max(synapses[core.population], 1)
        * costs.synaptic_op_s.value
        for core in placement.cores
    )
