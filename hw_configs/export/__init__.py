"""A taught circuit as lava-dl's netx HDF5, or as a NIR graph. Neither holds a learning rule."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import h5py
import numpy as np
from scipy import sparse

from lava_models.base.errors import SettingError
from lava_models.base.files import replacing
from lava_models.circuit import INPUT, Circuit
from lava_models.circuit.neurons import Graded, Lif

MAX_DENSE_WEIGHTS = 200_000_000
NETX_BIAS_EXP = 6


def export(circuit: Circuit, path: Path, kind: str) -> str:
    """Write `netx` or `nir`. Returns what whoever loads the file must know."""
    if kind not in ("netx", "nir"):
        raise SettingError(f"the format is netx or nir, not {kind!r}.")
    if not circuit.integer:
        raise SettingError(f"{kind} has no Izhikevich neuron. The model ardin-lif is the same network in LIF.")
    circuit = circuit.frozen()
    with replacing(path) as partial:
        return (_netx if kind == "netx" else _nir)(circuit, partial)


def _summed_weights(circuit: Circuit) -> dict[tuple[str, str], np.ndarray]:
    """One dense matrix for each pair of populations, which is how both formats store them."""
    pairs = {(p.source, p.target) for p in circuit.projections}
    if sum(circuit.sizes[source] * circuit.sizes[target] for source, target in pairs) > MAX_DENSE_WEIGHTS:
        raise SettingError(f"stored densely, this circuit would be past the limit of {MAX_DENSE_WEIGHTS:,} weights.")
    summed: dict[tuple[str, str], Any] = {}
    for p in circuit.plain()["projections"]:
        weights = p["weights"].astype(np.int32)
        dense = (weights.toarray() if sparse.issparse(weights) else weights) << p["weight_exp"]
        summed[p["source"], p["target"]] = summed.get((p["source"], p["target"]), 0) + dense
    return summed


def _chain(circuit: Circuit) -> list[list[str]]:
    """The populations as layers, each fed by the one before it alone."""
    layers, placed = [[INPUT]], {INPUT}
    while following := [
        name for name in circuit.sizes if any(p.target == name and p.source in layers[-1] for p in circuit.projections)
    ]:
        if placed & set(following):
            raise SettingError(
                f"netx holds a chain of layers, but {min(placed & set(following))} is also fed from its own "
                "layer, a later one or a side branch. NIR can hold this circuit."
            )
        layers.append(following)
        placed |= set(following)
    if set(layers[-1]) != set(circuit.outputs):
        raise SettingError("netx sends out its last layer, which is not this circuit's output. NIR can hold it.")
    return [*layers[:-1], list(circuit.outputs)]


def _netx(circuit: Circuit, path: Path) -> str:
    layers, weights = _chain(circuit), _summed_weights(circuit)
    neurons = {population.name: population.neuron for population in circuit.populations}
    with h5py.File(path, "w") as file:
        file.attrs.update(steps_per_view=circuit.steps, input_message_bits=16 * circuit.graded_input)
        for index, (sources, targets) in enumerate(zip(layers, layers[1:], strict=False)):
            blocks = [
                [weights.get((s, t), np.zeros((circuit.sizes[t], circuit.sizes[s]), np.int32)) for s in sources]
                for t in targets
            ]
            matrix, layer = np.block(blocks), file.create_group(f"layer/{index}")
            _check_netx_weights(matrix, targets[0])
            layer["type"], layer["shape"] = np.bytes_("dense"), [len(matrix)]
            layer["outFeatures"], layer["inFeatures"] = matrix.shape
            layer.create_dataset("weight", data=matrix, compression="gzip", shuffle=True)
            kinds = {_netx_neuron(neurons[name], last=targets == layers[-1]) for name in targets}
            if len(kinds) > 1:
                raise SettingError(
                    f"a netx layer has one kind of neuron, and {', '.join(targets)} differ. NIR can hold them."
                )
            for key, value in kinds.pop():
                layer[f"neuron/{key}"] = np.bytes_(value) if isinstance(value, str) else value
            bias = np.concatenate([np.broadcast_to(_bias(neurons[name]), circuit.sizes[name]) for name in targets])
            if np.any(bias % 2**NETX_BIAS_EXP):
                raise SettingError(
                    f"netx holds only biases that are multiples of {2**NETX_BIAS_EXP}. NIR can hold this one."
                )
            if bias.any():
                layer["bias"] = bias >> NETX_BIAS_EXP
    summing = " Its last layer sends the running sum of its input." * isinstance(neurons[layers[-1][0]], Graded)
    return f"Load it with reset_interval={circuit.steps}, as docs/loihi.md shows.{summing}"


def _check_netx_weights(matrix: np.ndarray, name: str) -> None:
    """netx scales a matrix by a power of two into 8 bits, less one if it has both signs."""
    signed = matrix.min() < 0 < matrix.max()
    largest = int(np.abs(matrix).max())
    step = 1 << max(largest.bit_length() - 8 + signed, 0)
    if np.any(matrix % step) or (signed and largest > 254):
        raise SettingError(f"the weights onto {name} span more than netx's 8 bits. NIR can hold them.")


def _netx_neuron(neuron: Any, last: bool) -> tuple[tuple[str, Any], ...]:
    if isinstance(neuron, Lif):
        constants = ("iDecay", neuron.du + 1), ("vDecay", neuron.dv), ("vThMant", neuron.vth)
        return ("type", "CUBA"), *constants, ("refDelay", 1), ("gradedSpike", False)
    if not last:
        raise SettingError("netx has no neuron that passes on its input, except as its last layer. NIR can hold it.")
    return ("type", "SDNN"), ("sigma_output", True)


def _bias(neuron: Any) -> np.ndarray:
    return np.asarray(neuron.bias_mant) << neuron.bias_exp if isinstance(neuron, Lif) else np.asarray(0)


def _nir(circuit: Circuit, path: Path) -> str:
    """Time is in steps, and each equation is the one whose Euler step is the circuit's."""
    import nir

    index = {
        name: INPUT if name == INPUT else f"{k}_{''.join(c if c.isalnum() else '_' for c in name)}"
        for k, name in enumerate(circuit.sizes)
    }
    nodes: dict[str, Any] = {INPUT: nir.Input(np.array([circuit.inputs]))}
    edges, entry = [], dict(index)
    for population in circuit.populations:
        name, ones, neuron = index[population.name], np.ones(population.size), population.neuron
        if not isinstance(neuron, Lif):
            nodes[name] = nir.Scale(ones)
            continue
        tau_u, tau_v, bias = 4096 / (neuron.du + 1), 4096 / max(neuron.dv, 1), ones * _bias(neuron) / 64
        if neuron.dv:
            nodes[name] = nir.CubaLIF(
                tau_u * ones, tau_v * ones, tau_v * ones, tau_v * bias, neuron.vth * ones, w_in=tau_u * ones
            )
            continue
        # Without a leak: a leaky current into an integrate-and-fire neuron.
        entry[population.name] = f"{name}_current"
        nodes |= {
            entry[population.name]: nir.LI(tau_u * ones, tau_u * ones, bias),
            name: nir.IF(ones, neuron.vth * ones),
        }
        edges.append((entry[population.name], name))
    for (source, target), weights in _summed_weights(circuit).items():
        link = f"{index[source]}_to_{index[target]}"
        nodes[link] = nir.Linear(weights.astype(np.float32))
        edges += [(index[source], link), (link, entry[target])]
    for output in circuit.outputs:
        nodes[f"{index[output]}_output"] = nir.Output(np.array([circuit.sizes[output]]))
        edges.append((index[output], f"{index[output]}_output"))
    nir.write(
        path, nir.NIRGraph(nodes, edges, {"dt": 1.0, "reset_every_steps": circuit.steps, "synaptic_delay_steps": 1})
    )
    return (
        f"NIR cannot say that neurons are reset every {circuit.steps} steps and that each Linear takes a step; "
        "its metadata does."
    )
