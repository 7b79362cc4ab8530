"""A circuit as plain data: the form in which it reaches the stock graph, and travels in a job.

A job has only NumPy, SciPy and Lava, and a copy of this module. `Circuit.plain()` and
`Placement.plain()` make this form, and nothing edits it.
"""

from __future__ import annotations

from typing import Any, TypedDict

INPUT = "input"
"""The name under which projections find the circuit's input."""

NOBODY = -1
"""What a teacher names, in place of one neuron's index, to teach no neuron."""

EVERYBODY = -2
"""What a teacher names to teach every neuron."""


class _LifConstants(TypedDict, total=False):
    du: int
    dv: int
    vth: int
    bias_mant: Any
    bias_exp: int


class PlainPopulation(_LifConstants):
    """`kind` is the neuron's class, whose fields are keys too. The stock graph reads those of `Lif`.

    `lag` is the number of steps by which partial sums delay the population.
    """

    name: str
    size: int
    kind: str
    lag: int


class _TeacherGatedConstants(TypedDict, total=False):
    change: int
    one_bit: bool


class PlainRule(_TeacherGatedConstants):
    """`kind` is the rule's class, whose fields are keys too. The stock graph reads those of `TeacherGated`."""

    kind: str


class PlainProjection(TypedDict):
    """`weights` is a (target, source) NumPy array or CSR matrix. `graded` is whether the source's spikes are."""

    source: str
    target: str
    weights: Any
    weight_exp: int
    graded: bool
    rule: PlainRule | None


class PlainCircuit(TypedDict):
    inputs: int
    graded_input: bool
    steps: int
    outputs: list[str]
    populations: list[PlainPopulation]
    projections: list[PlainProjection]
