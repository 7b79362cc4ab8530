"""Refuses a circuit that no back end could run, or that Loihi would change without a word."""

from __future__ import annotations

from collections import defaultdict
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from lava_models.base.errors import SettingError
from lava_models.base.plain import INPUT
from lava_models.base.settings import check_integers, check_range
from lava_models.circuit.neurons import Izhikevich, Lif
from lava_models.circuit.rules import MAX_WEIGHT, TeacherGated, ThreeFactor
from lava_models.circuit.wiring import Synapses

if TYPE_CHECKING:
    from lava_models.circuit.structure import Circuit, Projection

MAX_NEURONS = 2_000_000
"""In one population."""


def check_circuit(circuit: Circuit) -> None:
    _check_names(circuit)
    _check_populations(circuit)
    if not (circuit.integer or _is_ardins_chain(circuit)):
        raise SettingError(
            "Izhikevich neurons form a chain from the input to one output neuron, "
            "with conductances after the first link, and a dense ThreeFactor projection as the last."
        )
    if circuit.integer:
        for projection, synapses in circuit.wired():
            _check_integer_projection(circuit, projection, synapses)


def _check_names(circuit: Circuit) -> None:
    if len(circuit.sizes) <= len(circuit.populations):
        raise SettingError(f"populations need distinct names, other than {INPUT!r}.")
    sources = [projection.source for projection in circuit.projections]
    targets = [projection.target for projection in circuit.projections]
    outputs = circuit.outputs
    for name in (*sources, *targets, *outputs):
        if name not in circuit.sizes:
            raise SettingError(f"the circuit has no population {name!r}.")
    if not outputs or len(set(outputs)) < len(outputs) or INPUT in (*targets, *outputs):
        raise SettingError("a circuit needs distinct outputs, and no projection to its input.")


def _check_populations(circuit: Circuit) -> None:
    for name, size in circuit.sizes.items():
        check_range(f"the size of {name}", size, 1, MAX_NEURONS)
    driven = _reached_from_input(circuit)
    for population in circuit.populations:
        if population.name not in driven:
            raise SettingError(f"no path leads from the input to {population.name!r}.")
        neuron = population.neuron
        if isinstance(neuron, Lif) and np.shape(neuron.bias_mant) not in ((), (population.size,)):
            raise SettingError(f"{population.name} needs one bias, or one for each neuron.")


def _reached_from_input(circuit: Circuit) -> set[str]:
    targets_of = defaultdict(set)
    for projection in circuit.projections:
        targets_of[projection.source].add(projection.target)
    reached = {INPUT}
    unexplored = [INPUT]
    while unexplored:
        found = targets_of[unexplored.pop()] - reached
        reached |= found
        unexplored += found
    return reached


def _is_ardins_chain(circuit: Circuit) -> bool:
    """The one shape of circuit that the Izhikevich kernel runs."""
    links = [(projection.source, projection.target) for projection in circuit.projections]
    if len(links) < 2 or links != list(pairwise(circuit.sizes)):
        return False
    first, *inner, last = circuit.projections
    return (
        all(isinstance(neuron, Izhikevich) for neuron in circuit.neurons.values())
        and not first.conductance
        and all(projection.conductance for projection in (*inner, last))
        and not any(projection.rule for projection in (first, *inner))
        and isinstance(last.rule, ThreeFactor)
        and circuit.outputs == (last.target,)
        and circuit.output_size == 1
        and not len(circuit.synapses[-1].targets)
    )


def _check_integer_projection(circuit: Circuit, projection: Projection, synapses: Synapses) -> None:
    if projection.conductance or isinstance(projection.rule, ThreeFactor):
        raise SettingError(f"{projection.name}: conductances and ThreeFactor need Izhikevich neurons.")
    name = f"the weights of {projection.name}"
    values = synapses.values
    if projection.rule:
        check_integers(name, values, *projection.rule.bounds)
        needed = "dense" if isinstance(projection.rule, TeacherGated) else "sparse"
        found = "sparse" if len(synapses.targets) else "dense"
        if found != needed or circuit.sends_graded(projection.source):
            raise SettingError(f"{projection.name} learns: make it {needed}, from plain spikes.")
    else:
        check_integers(name, values, -MAX_WEIGHT, MAX_WEIGHT)
        if values.min(initial=0) < 0 < values.max(initial=0) and np.any(values % 2):
            raise SettingError(f"{name} have both signs, so they must be even: Loihi drops a bit.")
