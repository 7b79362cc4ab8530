"""Recognises a circuit whose response follows from spike counts alone, as those of `lava_models.longrange` do.

Such a circuit has, for each lobe, KCs that add up their input without leak and cannot fire before a strobe,
MBONs behind one-bit synapses, and a neuron that counts the active KCs. Its input must be a rate code: for
each cell, up to `steps` - 2 spikes on its ON or on its OFF vPN, and the strobe in the last of those steps.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from lava_models.circuit import INPUT, Circuit, Population
from lava_models.circuit.neurons import DECAY_UNIT, Graded, Lif
from lava_models.circuit.rules import TeacherGated
from lava_models.circuit.wiring import Synapses

ANSWER_STEPS = 2
"""After the strobe, a step for the KCs and one for the MBONs. Nothing is then in flight."""

MAX_SUM = np.iinfo(np.int16).max
MAX_OVERLAP = np.iinfo(np.uint16).max


class StrobedLobe(NamedTuple):
    """KC k fires if sum(weights[j] count[cells[j]]) > thresholds[k], over its own claws: fan_in[k] of them.

    kc, mbon, active: the populations.
    synapses: (KCs, MBONs), each 0 or 1; not a copy.
    """

    kc: str
    mbon: str
    active: str
    fan_in: np.ndarray
    cells: np.ndarray
    weights: np.ndarray
    thresholds: np.ndarray
    synapses: np.ndarray


def strobed_lobes(circuit: Circuit) -> list[StrobedLobe] | None:
    """None unless the circuit has exactly that form, with lobes of one size."""
    count, rest = divmod(len(circuit.populations), 3)
    if rest or len(circuit.projections) != 4 * count:
        return None
    if circuit.graded_input or circuit.steps <= ANSWER_STEPS or circuit.inputs % 2 == 0:
        return None
    lobes = []
    outputs = []
    for index in range(count):
        lobe = _lobe(circuit, index)
        if lobe is None:
            return None
        lobes.append(lobe)
        outputs += [lobe.mbon, lobe.active]
    one_size = len({lobe.synapses.shape for lobe in lobes}) == 1
    return lobes if one_size and circuit.outputs == tuple(outputs) else None


def _lobe(circuit: Circuit, index: int) -> StrobedLobe | None:
    kc, mbon, active = circuit.populations[3 * index : 3 * index + 3]
    projections = circuit.projections[4 * index : 4 * index + 4]
    claws, strobe, learned, to_active = circuit.synapses[4 * index : 4 * index + 4]
    links = [(INPUT, kc.name), (INPUT, kc.name), (kc.name, mbon.name), (kc.name, active.name)]
    rule = projections[2].rule
    cell_count = circuit.inputs // 2
    has_form = (
        [(projection.source, projection.target) for projection in projections] == links
        and not any(projection.weight_exp for projection in projections)
        and _integrates(kc)
        and mbon.neuron == active.neuron == Graded()
        and _are_opponent(claws, cell_count)
        and _is_strobe(strobe, kc.size)
        and isinstance(rule, TeacherGated)
        and rule.bounds == (0, 1)
        and active.size == 1
        and to_active.dense
        and np.all(to_active.values == 1)
        and kc.size <= MAX_OVERLAP
    )
    if not has_form:
        return None

    assert isinstance(kc.neuron, Lif)
    levels = circuit.steps - ANSWER_STEPS
    on = slice(claws.starts[cell_count])
    targets = claws.targets[on]
    weights = claws.values[on].astype(np.int16)
    most_per_step = np.bincount(targets, np.abs(weights), kc.size).max()
    could_fire_early = most_per_step * (levels - 1) > kc.neuron.vth
    thresholds = kc.neuron.vth - strobe.values.astype(np.int64)
    if could_fire_early or most_per_step * levels > MAX_SUM or thresholds.max() > MAX_SUM:
        return None

    cells = np.repeat(np.arange(cell_count, dtype=np.uint32), np.diff(claws.starts[: cell_count + 1]))
    by_kc = np.argsort(targets, kind="stable")
    return StrobedLobe(
        kc=kc.name,
        mbon=mbon.name,
        active=active.name,
        fan_in=np.bincount(targets, minlength=kc.size),
        cells=cells[by_kc],
        weights=weights[by_kc],
        thresholds=thresholds.astype(np.int16),
        synapses=learned.values.reshape(kc.size, mbon.size),
    )


def _integrates(population: Population) -> bool:
    """Whether the voltage is the plain sum of the input so far."""
    neuron = population.neuron
    return isinstance(neuron, Lif) and (neuron.du, neuron.dv) == (DECAY_UNIT - 1, 0) and not np.any(neuron.bias_mant)


def _are_opponent(claws: Synapses, cell_count: int) -> bool:
    """Whether each OFF vPN has the synapses of its ON vPN with the other sign, and the strobe none."""
    half = claws.starts[cell_count]
    return (
        len(claws.targets) == 2 * half > 0
        and np.array_equal(claws.starts[: cell_count + 1] + half, claws.starts[cell_count:-1])
        and np.array_equal(claws.targets[:half], claws.targets[half:])
        and np.array_equal(-claws.values[:half].astype(np.int16), claws.values[half:])
    )


def _is_strobe(synapses: Synapses, kc_count: int) -> bool:
    """Whether the last input, and no other, reaches each KC once."""
    return synapses.starts[-2] == 0 and np.array_equal(synapses.targets, np.arange(kc_count))
