"""A circuit as a graph of Lava's stock processes: what Loihi runs.

Needs only NumPy, SciPy and Lava. It takes the circuit as `Circuit.plain()` gives it.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from lava.magma.core.learning.learning_rule import Loihi2FLearningRule
from lava.proc.dense.process import Dense, LearningDense
from lava.proc.graded.process import GradedVec
from lava.proc.lif.process import LIF, LIFReset
from lava.proc.sparse.process import Sparse
from lava.utils.weightutils import SignMode
from scipy.sparse import csr_matrix, eye

MAX_EPOCH_STEPS = 63
EVERYBODY = -2
"""What a teacher names to teach every neuron."""


@dataclass
class Graph:
    """The processes of a circuit, and the ports by which spikes enter it.

    Every port in `inputs` takes the input spikes. In a graph that learns, every port in `teachers`
    takes a spike for each taught neuron, on the last step but one of the view.
    """

    populations: dict[str, Any]
    connections: list[Any]
    inputs: list[Any]
    teachers: list[Any]
    plastic: list[Any]


def build(circuit: dict[str, Any], learning: bool = False) -> Graph:
    """One neuron process per population, and one connection process per projection."""
    taught = {p["target"] for p in circuit["projections"] if learning and p["rule"]}
    graph = Graph({}, [], [], [], [])
    for population in circuit["populations"]:
        if population["name"] in taught:
            neurons, teacher = _taught_neurons(population["size"])
            graph.teachers.append(teacher.s_in)
        else:
            neurons = _neurons(population, circuit["steps"])
        graph.populations[population["name"]] = neurons
    for projection in circuit["projections"]:
        target = graph.populations[projection["target"]]
        if learning and projection["rule"]:
            connection = _plastic_connection(projection, circuit["steps"])
            target.s_out.connect(connection.s_in_bap)
            graph.plastic.append(connection)
        elif taught & {projection["source"], projection["target"]}:
            continue
        else:
            connection = _connection(projection)
        connection.a_out.connect(target.a_in)
        if projection["source"] in graph.populations:
            graph.populations[projection["source"]].s_out.connect(connection.s_in)
        else:
            graph.inputs.append(connection.s_in)
        graph.connections.append(connection)
    return graph


def replay(spikes: np.ndarray) -> Any:
    """A port that sends (steps, inputs) spikes over and over, from neurons on the chip itself.

    One spike circles a ring with a neuron for each step. The very first step is silent, and graded
    spikes keep their top 8 bits.
    """
    count, exp = len(spikes), max(int(spikes.max()).bit_length() - 8, 0)
    ring = LIF(shape=(count,), du=4095, dv=0, vth=1, v=128 * (np.arange(count) == 0))
    onward = Sparse(weights=csr_matrix(2 * np.roll(np.eye(count, dtype=np.int32), 1, axis=0)))
    table = Sparse(weights=csr_matrix(np.roll(spikes.astype(np.int32) >> exp, -1, axis=0).T), weight_exp=exp)
    source = GradedVec(shape=spikes.shape[1:], vth=0)
    ring.s_out.connect([onward.s_in, table.s_in])
    onward.a_out.connect(ring.a_in)
    table.a_out.connect(source.a_in)
    return source.s_out


def _neurons(population: dict[str, Any], steps: int) -> Any:
    """A population with a `lag` is fed through partial sums, and so is reset that much later."""
    shape = (population["size"],)
    if population["kind"] == "Graded":
        return GradedVec(shape=shape, vth=0)
    constants = {key: population[key] for key in ("du", "dv", "vth", "bias_mant", "bias_exp")}
    return LIFReset(shape=shape, reset_interval=steps, reset_offset=1 + population.get("lag", 0), **constants)


def _taught_neurons(size: int) -> tuple[Any, Any]:
    """Neurons without memory, whose threshold only their teacher can pass."""
    neurons = LIF(shape=(size,), du=4095, dv=4095, vth=(255 << 7) - 1)
    teacher = Sparse(weights=csr_matrix(255 * eye(size, dtype=np.int32)), weight_exp=7)
    teacher.a_out.connect(neurons.a_in)
    return neurons, teacher


def _connection(projection: dict[str, Any]) -> Any:
    weights = projection["weights"].astype(np.int32)
    options = {"weight_exp": projection["weight_exp"], "num_message_bits": 24 * projection["graded"]}
    if not isinstance(weights, np.ndarray):
        if not weights.nnz:  # Lava cannot hold a matrix without entries.
            weights = csr_matrix(([0], ([0], [0])), weights.shape, np.int32)
        return Sparse(weights=csr_matrix(weights), **options)
    if weights.min() >= 0 and weights.max() <= 1:
        # Lava keeps the top bits of a weight, so one bit is stored as 128 and scaled back.
        weights = weights << 7
        options.update(num_weight_bits=1, weight_exp=projection["weight_exp"] - 7)
    return Dense(weights=weights, **options)


def _plastic_connection(projection: dict[str, Any], steps: int) -> Any:
    """One learning epoch per view. The weight exponent keeps the sources from firing the target."""
    rule = projection["rule"]
    # A term's factor has few bits, so the change is written as a sum of powers of two.
    sign, size = "-" if rule["change"] < 0 else "+", abs(rule["change"])
    terms = "".join(f"{sign}2^{bit}*y0*x0" for bit in range(8) if size >> bit & 1).lstrip("+")
    change = "-2^0*y0*x0*(w-1)" if rule["one_bit"] else terms or "0*y0*x0"
    return LearningDense(
        weights=projection["weights"].astype(np.int32),
        learning_rule=Loihi2FLearningRule(dw=change, t_epoch=steps),
        sign_mode=SignMode.EXCITATORY,
        weight_exp=-8,
    )
