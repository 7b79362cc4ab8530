"""A circuit as a graph of Lava's stock processes: what Loihi runs. Jobs carry a copy of this module."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from lava.magma.core.learning.learning_rule import Loihi2FLearningRule
from lava.proc.dense.process import Dense, LearningDense
from lava.proc.graded.process import GradedVec
from lava.proc.lif.process import LIF, LIFReset
from lava.proc.sparse.process import Sparse
from lava.utils.weightutils import SignMode
from scipy.sparse import csr_matrix, eye

from lava_models.base.plain import INPUT, PlainCircuit, PlainPopulation, PlainProjection, PlainRule

MAX_EPOCH_STEPS = 63
"""The longest learning epoch that the chip has."""

WEIGHT_BITS = 8
GRADED_BITS = 24
FULL_DECAY = 4095

TEACHER_WEIGHT = 255
TEACHER_EXP = 7
"""With `TEACHER_WEIGHT`, the strongest synapse that a projection can have."""


@dataclass
class Graph:
    """The processes of a circuit, and the ports by which spikes enter it.

    Every port in `inputs` takes the input spikes. In a graph that learns, every port in `teachers`
    takes a spike for each taught neuron, on the last step but one of the view.
    """

    populations: dict[str, Any] = field(default_factory=dict)
    connections: list[Any] = field(default_factory=list)
    inputs: list[Any] = field(default_factory=list)
    teachers: list[Any] = field(default_factory=list)
    plastic: list[Any] = field(default_factory=list)

    def connect(self, source: str, connection: Any, target: str) -> None:
        connection.a_out.connect(self.populations[target].a_in)
        if source == INPUT:
            self.inputs.append(connection.s_in)
        else:
            self.populations[source].s_out.connect(connection.s_in)
        self.connections.append(connection)


def build(circuit: PlainCircuit, learning: bool = False) -> Graph:
    """One neuron process per population, and one connection process per projection.

    While the graph learns, taught neurons have no fixed synapses, in or out.
    """
    taught = {projection["target"] for projection in circuit["projections"] if learning and projection["rule"]}
    graph = Graph()
    for population in circuit["populations"]:
        if population["name"] in taught:
            neurons, teacher = _taught_neurons(population["size"])
            graph.teachers.append(teacher.s_in)
        else:
            neurons = _neurons(population, circuit["steps"])
        graph.populations[population["name"]] = neurons
    for projection in circuit["projections"]:
        source = projection["source"]
        target = projection["target"]
        if learning and projection["rule"]:
            connection = _plastic_connection(projection["weights"], projection["rule"], circuit["steps"])
            graph.populations[target].s_out.connect(connection.s_in_bap)
            graph.plastic.append(connection)
            graph.connect(source, connection, target)
        elif source not in taught and target not in taught:
            graph.connect(source, _fixed_connection(projection), target)
    return graph


def replay(spikes: np.ndarray) -> Any:
    """A port that sends (steps, inputs) spikes over and over, from neurons on the chip itself.

    One spike circles a ring with a neuron for each step. The very first step is silent, and graded
    spikes keep their top 8 bits.
    """
    steps, inputs = spikes.shape
    voltages = np.zeros(steps, int)
    voltages[0] = 128  # Past the threshold of 1 << 6, which starts the ring.
    ring = LIF(shape=(steps,), du=FULL_DECAY, dv=0, vth=1, v=voltages)
    onward = Sparse(weights=csr_matrix(2 * np.roll(np.eye(steps, dtype=np.int32), 1, axis=0)))

    weight_exp = max(int(spikes.max()).bit_length() - WEIGHT_BITS, 0)
    next_spikes = np.roll(spikes.astype(np.int32) >> weight_exp, -1, axis=0)  # A synapse takes a step.
    table = Sparse(weights=csr_matrix(next_spikes.T), weight_exp=weight_exp)
    source = GradedVec(shape=(inputs,), vth=0)

    ring.s_out.connect([onward.s_in, table.s_in])
    onward.a_out.connect(ring.a_in)
    table.a_out.connect(source.a_in)
    return source.s_out


def _neurons(population: PlainPopulation, steps: int) -> Any:
    shape = (population["size"],)
    if population["kind"] == "Graded":
        return GradedVec(shape=shape, vth=0)
    return LIFReset(
        shape=shape,
        du=population["du"],
        dv=population["dv"],
        vth=population["vth"],
        bias_mant=population["bias_mant"],
        bias_exp=population["bias_exp"],
        reset_interval=steps,
        reset_offset=1 + population["lag"],  # Lava counts steps from 1.
    )


def _taught_neurons(size: int) -> tuple[Any, Any]:
    """Neurons without memory, and their teacher, which alone can pass their threshold."""
    neurons = LIF(shape=(size,), du=FULL_DECAY, dv=FULL_DECAY, vth=(TEACHER_WEIGHT << TEACHER_EXP) - 1)
    teacher = Sparse(weights=csr_matrix(TEACHER_WEIGHT * eye(size, dtype=np.int32)), weight_exp=TEACHER_EXP)
    teacher.a_out.connect(neurons.a_in)
    return neurons, teacher


def _fixed_connection(projection: PlainProjection) -> Any:
    weights = projection["weights"].astype(np.int32)
    weight_exp = projection["weight_exp"]
    message_bits = GRADED_BITS if projection["graded"] else 0
    if not isinstance(weights, np.ndarray):
        if not weights.nnz:  # Lava cannot hold a matrix without entries.
            weights = csr_matrix(([0], ([0], [0])), weights.shape, np.int32)
        return Sparse(weights=csr_matrix(weights), weight_exp=weight_exp, num_message_bits=message_bits)
    if weights.min() < 0 or weights.max() > 1:
        return Dense(weights=weights, weight_exp=weight_exp, num_message_bits=message_bits)
    shift = WEIGHT_BITS - 1  # Lava keeps the top bits of a weight, so one bit is stored as 128 and scaled back.
    return Dense(
        weights=weights << shift, num_weight_bits=1, weight_exp=weight_exp - shift, num_message_bits=message_bits
    )


def _plastic_connection(weights: np.ndarray, rule: PlainRule, steps: int) -> Any:
    """One learning epoch per view. The weight exponent keeps the sources from firing the target."""
    return LearningDense(
        weights=weights.astype(np.int32),
        learning_rule=Loihi2FLearningRule(dw=_weight_change(rule), t_epoch=steps),
        sign_mode=SignMode.EXCITATORY,
        weight_exp=-WEIGHT_BITS,
    )


def _weight_change(rule: PlainRule) -> str:
    """In Lava's notation, where x0 and y0 say whether the source and the target fired.

    A term's factor has few bits, so the change is written as a sum of powers of two.
    """
    if rule["one_bit"]:
        return "-2^0*y0*x0*(w-1)"
    change = rule["change"]
    if not change:
        return "0*y0*x0"
    terms = [f"2^{bit}*y0*x0" for bit in range(WEIGHT_BITS) if abs(change) & (1 << bit)]
    return "+".join(terms) if change > 0 else "-" + "-".join(terms)
