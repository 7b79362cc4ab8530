"""lava-dl's netx HDF5: a chain of dense layers, each with one kind of neuron."""

from __future__ import annotations

from itertools import pairwise
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from hw_configs.export.weights import DenseWeights, dense_weights
from lava_models.base.errors import SettingError
from lava_models.circuit import INPUT, Circuit
from lava_models.circuit.neurons import Graded, Lif

BIAS_EXP = 6
"""netx loads every bias with this exponent."""

GRADED_INPUT_BITS = 16

Layer = list[str]
"""Populations, side by side."""


def write_netx(circuit: Circuit, path: Path) -> str:
    layers = _layers(circuit)
    weights = dense_weights(circuit)
    with h5py.File(path, "w") as file:
        file.attrs["steps_per_view"] = circuit.steps
        file.attrs["input_message_bits"] = GRADED_INPUT_BITS if circuit.graded_input else 0
        for index, (sources, targets) in enumerate(pairwise(layers)):
            group = file.create_group(f"layer/{index}")
            _write_weights(group, _stacked(circuit, weights, sources, targets), targets)
            _write_neurons(group, circuit, targets, last=targets == layers[-1])
            _write_biases(group, circuit, targets)
    advice = f"Load it with reset_interval={circuit.steps}, as docs/loihi.md shows."
    if isinstance(circuit.neurons[circuit.outputs[0]], Graded):
        advice += " Its last layer sends the running sum of its input."
    return advice


def _layers(circuit: Circuit) -> list[Layer]:
    """From the input on, each fed by the one before it alone."""
    layers = [[INPUT]]
    placed = {INPUT}
    while following := _fed_by(circuit, layers[-1]):
        if repeated := placed.intersection(following):
            raise SettingError(
                "netx holds a chain of layers, "
                f"but {min(repeated)} is also fed from its own layer, a later one or a side branch. "
                "NIR can hold this circuit."
            )
        layers.append(following)
        placed.update(following)
    if set(layers[-1]) != set(circuit.outputs):
        raise SettingError("netx sends out its last layer, which is not this circuit's output. NIR can hold it.")
    return [*layers[:-1], list(circuit.outputs)]


def _fed_by(circuit: Circuit, layer: Layer) -> Layer:
    targets = {projection.target for projection in circuit.projections if projection.source in layer}
    return [name for name in circuit.sizes if name in targets]


def _stacked(circuit: Circuit, weights: DenseWeights, sources: Layer, targets: Layer) -> np.ndarray:
    """One matrix from a layer to the next, with zeros between populations that no projection joins."""

    def block(source: str, target: str) -> np.ndarray:
        if (source, target) in weights:
            return weights[source, target]
        return np.zeros((circuit.sizes[target], circuit.sizes[source]), np.int32)

    return np.block([[block(source, target) for source in sources] for target in targets])


def _write_weights(group: h5py.Group, matrix: np.ndarray, layer: Layer) -> None:
    """netx scales a matrix by a power of two into 8 bits, less one if it has both signs."""
    signed = matrix.min() < 0 < matrix.max()
    largest = int(np.abs(matrix).max())
    dropped_bits = max(largest.bit_length() - (7 if signed else 8), 0)
    if np.any(matrix % 2**dropped_bits) or (signed and largest > 254):
        raise SettingError(f"the weights onto {layer[0]} span more than netx's 8 bits. NIR can hold them.")
    targets, sources = matrix.shape
    group["type"] = np.bytes_("dense")
    group["shape"] = [targets]
    group["outFeatures"] = targets
    group["inFeatures"] = sources
    group.create_dataset("weight", data=matrix, compression="gzip", shuffle=True)


def _write_neurons(group: h5py.Group, circuit: Circuit, layer: Layer, last: bool) -> None:
    first, *others = [_neuron_fields(circuit.neurons[name], last) for name in layer]
    if any(other != first for other in others):
        raise SettingError(f"a netx layer has one kind of neuron, and {', '.join(layer)} differ. NIR can hold them.")
    for key, value in first.items():
        group[f"neuron/{key}"] = value


def _neuron_fields(neuron: object, last: bool) -> dict[str, Any]:
    if isinstance(neuron, Lif):
        return {
            "type": np.bytes_("CUBA"),
            "iDecay": neuron.du + 1,
            "vDecay": neuron.dv,
            "vThMant": neuron.vth,
            "refDelay": 1,
            "gradedSpike": False,
        }
    if not last:
        raise SettingError("netx has no neuron that passes on its input, except as its last layer. NIR can hold it.")
    return {"type": np.bytes_("SDNN"), "sigma_output": True}


def _write_biases(group: h5py.Group, circuit: Circuit, layer: Layer) -> None:
    by_population = []
    for name in layer:
        neuron = circuit.neurons[name]
        by_population.append(np.broadcast_to(neuron.bias if isinstance(neuron, Lif) else 0, circuit.sizes[name]))
    biases = np.concatenate(by_population)
    if np.any(biases % 2**BIAS_EXP):
        raise SettingError(f"netx holds only biases that are multiples of {2**BIAS_EXP}. NIR can hold this one.")
    if biases.any():
        group["bias"] = biases >> BIAS_EXP
