"""A NIR graph. Time is in steps, and each equation is the one whose Euler step is the circuit's."""

from __future__ import annotations

from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from hw_configs.export.weights import dense_weights
from lava_models.circuit import INPUT, Circuit, Population
from lava_models.circuit.neurons import DECAY_UNIT, INPUT_SHIFT, Lif


def write_nir(circuit: Circuit, path: Path) -> str:
    import nir

    names = _node_names(circuit)
    nodes: dict[str, Any] = {INPUT: nir.Input(np.array([circuit.inputs]))}
    edges: list[tuple[str, str]] = []
    entries = {}
    for population in circuit.populations:
        chain = _neuron_nodes(population, names[population.name])
        nodes |= chain
        edges += pairwise(chain)
        entries[population.name] = next(iter(chain))
    for (source, target), weights in dense_weights(circuit).items():
        link = f"{names[source]}_to_{names[target]}"
        nodes[link] = nir.Linear(weights.astype(np.float32))
        edges += [(names[source], link), (link, entries[target])]
    for output in circuit.outputs:
        outlet = f"{names[output]}_output"
        nodes[outlet] = nir.Output(np.array([circuit.sizes[output]]))
        edges.append((names[output], outlet))
    metadata = {"dt": 1.0, "reset_every_steps": circuit.steps, "synaptic_delay_steps": 1}
    nir.write(path, nir.NIRGraph(nodes, edges, metadata))
    return (
        f"NIR cannot say that neurons are reset every {circuit.steps} steps and that each Linear takes a step; "
        "its metadata does."
    )


def _node_names(circuit: Circuit) -> dict[str, str]:
    """Names that HDF5 can hold. They are numbered, so that they stay distinct."""
    names = {INPUT: INPUT}
    for number, name in enumerate(circuit.neurons, 1):
        safe = "".join(letter if letter.isalnum() else "_" for letter in name)
        names[name] = f"{number}_{safe}"
    return names


def _neuron_nodes(population: Population, name: str) -> dict[str, Any]:
    """The nodes that stand for a population, each feeding the next. The last is called `name`."""
    import nir

    neuron = population.neuron
    ones = np.ones(population.size)
    if not isinstance(neuron, Lif):
        return {name: nir.Scale(ones)}
    tau_syn = ones * DECAY_UNIT / (neuron.du + 1)
    bias = ones * neuron.bias / 2**INPUT_SHIFT
    threshold = ones * neuron.vth
    if not neuron.dv:  # Without a leak: a leaky current into an integrate-and-fire neuron.
        return {
            f"{name}_current": nir.LI(tau=tau_syn, r=tau_syn, v_leak=bias),
            name: nir.IF(r=ones, v_threshold=threshold),
        }
    tau_mem = ones * DECAY_UNIT / neuron.dv
    leaky = nir.CubaLIF(tau_syn, tau_mem, r=tau_mem, v_leak=tau_mem * bias, v_threshold=threshold, w_in=tau_syn)
    return {name: leaky}
