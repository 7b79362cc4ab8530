"""A circuit and its state as flat arrays, which is what the kernels run on.

Neurons of all populations share these arrays, the input first.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from lava_models.circuit import Circuit
from lava_models.circuit.neurons import Lif
from lava_models.circuit.rules import Stdp, TeacherGated

Compiled = Any
"""What only numba can type: a record whose fields read as attributes, or an integer of a chosen width."""

# Kinds of neuron.
LIF = 0
GRADED = 1

# Learning rules.
STATIC = 0
TEACHER_GATED = 1
STDP = 2

NEVER = -(2**40)
"""The last spike of a neuron that has not fired."""

NO_OUTPUT = -1
ALL_TO_ALL = -1

POPULATION = np.dtype([(name, "i8") for name in ("first", "size", "kind", "du", "dv", "vth", "output", "taught")])
"""`output` is the first column of the response that the population fills, or `NO_OUTPUT`."""

_WIRING_FIELDS = ("source", "target", "weight_exp", "starts", "targets", "weights")
_RULE_FIELDS = ("rule", "change", "ceiling", "gains", "longest_lag")
PROJECTION = np.dtype([(name, "i8") for name in (*_WIRING_FIELDS, *_RULE_FIELDS)])
"""`starts`, `targets`, `weights` and `gains` are offsets into `Tables`; `targets` may be `ALL_TO_ALL`.

`change` and `ceiling` are for `TEACHER_GATED`, and `gains` and `longest_lag` for `STDP`.
"""


class Tables(NamedTuple):
    """A circuit, flattened. `starts`, `targets` and `weights` are its `Synapses`, one after another."""

    steps: int
    populations: np.ndarray
    projections: np.ndarray
    starts: np.ndarray
    targets: np.ndarray
    weights: np.ndarray
    bias: np.ndarray
    gains: np.ndarray


class State(NamedTuple):
    """What one step hands to the next.

    `sent[k]` neurons of population k have spiked. They are listed in `who`, from the population's
    first neuron on, and what each sent is in `payload`.
    """

    clock: np.ndarray
    u: np.ndarray
    v: np.ndarray
    arriving: np.ndarray
    sent: np.ndarray
    who: np.ndarray
    payload: np.ndarray
    last_spike: np.ndarray


def resting_state(circuit: Circuit, u: np.ndarray, v: np.ndarray) -> State:
    """The state before the first step, around these arrays."""
    return State(
        clock=np.zeros(1, np.int64),
        u=u,
        v=v,
        arriving=np.zeros_like(u),
        sent=np.zeros(len(circuit.sizes), np.int64),
        who=np.zeros(len(u), np.uint32),
        payload=np.zeros(len(u), np.int32),
        last_spike=np.full(len(u), NEVER),
    )


def flat_weights(circuit: Circuit) -> np.ndarray:
    """The weights of every projection in turn, each in the order of `Synapses.values`."""
    return _joined([synapses.values for synapses in circuit.synapses], np.int16 if circuit.integer else np.float32)


def split_weights(circuit: Circuit, weights: np.ndarray) -> list[np.ndarray]:
    """Each projection's part of the flat weights, not copied."""
    return np.split(weights, _offsets(len(synapses.values) for synapses in circuit.synapses)[1:])


def plastic_weights(circuit: Circuit, weights: np.ndarray) -> list[np.ndarray]:
    """Copies of the parts that learn, as `Circuit.with_learned` takes them."""
    parts = zip(circuit.projections, split_weights(circuit, weights), strict=True)
    return [part.copy() for projection, part in parts if projection.rule]


def neuron_span(circuit: Circuit, population: str) -> slice:
    """Where a population's neurons are in the arrays of `State`."""
    first = int(_offsets(circuit.sizes.values())[list(circuit.sizes).index(population)])
    return slice(first, first + circuit.sizes[population])


def flatten(circuit: Circuit, weights: np.ndarray) -> Tables:
    """`weights` is like `flat_weights`. It is not copied, and learning changes it."""
    projections, gains = _projections(circuit)
    return Tables(
        steps=circuit.steps,
        populations=_populations(circuit),
        projections=projections,
        starts=_joined([synapses.starts for synapses in circuit.synapses], np.uint64),
        targets=_joined([synapses.targets for synapses in circuit.synapses], np.uint32),
        weights=weights,
        bias=_bias(circuit),
        gains=gains,
    )


def _populations(circuit: Circuit) -> np.ndarray:
    names = list(circuit.sizes)
    rows = np.zeros(len(names), POPULATION)
    rows["size"] = list(circuit.sizes.values())
    rows["first"] = _offsets(circuit.sizes.values())
    rows["output"] = NO_OUTPUT
    outputs = [names.index(name) for name in circuit.outputs]
    rows["output"][outputs] = _offsets(rows["size"][outputs])
    for row, population in zip(rows[1:], circuit.populations, strict=True):
        row["taught"] = population.name in circuit.taught
        row["kind"] = GRADED
        if isinstance(population.neuron, Lif):
            row["kind"] = LIF
            row["du"] = population.neuron.du
            row["dv"] = population.neuron.dv
            row["vth"] = population.neuron.vth
    return rows


def _bias(circuit: Circuit) -> np.ndarray:
    bias = np.zeros(sum(circuit.sizes.values()), np.int32)
    first = circuit.inputs
    for population in circuit.populations:
        neuron = population.neuron
        if isinstance(neuron, Lif):
            bias[first : first + population.size] = np.asarray(neuron.bias_mant, np.int32) << neuron.bias_exp
        first += population.size
    return bias


def _projections(circuit: Circuit) -> tuple[np.ndarray, np.ndarray]:
    """The rows, and the gains of all their timing rules."""
    names = list(circuit.sizes)
    rows = np.zeros(len(circuit.projections), PROJECTION)
    rows["starts"] = _offsets(len(synapses.starts) for synapses in circuit.synapses)
    rows["targets"] = _offsets(len(synapses.targets) for synapses in circuit.synapses)
    rows["weights"] = _offsets(len(synapses.values) for synapses in circuit.synapses)
    gains: list[int] = []
    for row, projection, synapses in zip(rows, circuit.projections, circuit.synapses, strict=True):
        row["source"] = names.index(projection.source)
        row["target"] = names.index(projection.target)
        row["weight_exp"] = projection.weight_exp
        if len(synapses.targets) < len(synapses.values):
            row["targets"] = ALL_TO_ALL
        rule = projection.rule
        if isinstance(rule, TeacherGated):
            row["rule"] = TEACHER_GATED
            row["change"] = rule.change
            _, row["ceiling"] = rule.bounds
        elif isinstance(rule, Stdp):
            row["rule"] = STDP
            row["gains"] = len(gains)
            row["longest_lag"] = len(rule.gains)
            gains += rule.gains
    return rows, np.array(gains, np.int64)


def _offsets(lengths: Iterable[int]) -> np.ndarray:
    """Where each part begins, if parts of these lengths are joined."""
    return np.cumsum([0, *lengths])[:-1]


def _joined(parts: list[np.ndarray], dtype: type) -> np.ndarray:
    return np.concatenate(parts, dtype=dtype, casting="unsafe")
