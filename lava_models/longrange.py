"""The long-range mushroom body: a sparse code of the view, and an MBON per stretch of route."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from lava_models.circuit import INPUT, Circuit, Population, Projection
from lava_models.circuit.neurons import DECAY_UNIT, Graded, Lif
from lava_models.circuit.rules import TeacherGated
from lava_models.circuit.wiring import AllToAll, RandomWiring

CLAW = 2
"""The least weight that Loihi keeps in a matrix of both signs."""

STROBE = 254
"""The strobe's weight: the largest even one. It is added to the KCs' threshold, so that they wait for it."""

LOBES = ("front", "rear")


def longrange_circuit(
    *,
    cells: int,
    lobes: int,
    kc_count: int,
    fan_in: int,
    threshold: float,
    compartments: int,
    steps: int,
    seed: int,
) -> Circuit:
    """An untaught circuit for `lobes` parts of the view, of `cells` inputs each.

    The input is every ON vPN, every OFF vPN, and a strobe. A KC adds half its inputs and subtracts
    the rest, without leak. The strobe lifts it to its threshold, so it fires once, with the other
    active KCs, if its sum passed `threshold` spikes. For each lobe the output is the overlap of
    that code with each compartment, and then the number of active KCs.
    """
    neuron = Lif(du=DECAY_UNIT - 1, dv=0, vth=CLAW * math.floor(threshold) + STROBE)
    on_vpns = lobes * cells
    strobe = RandomWiring(1, (STROBE,), first=2 * on_vpns)
    populations = []
    projections = []
    outputs = []
    for index, lobe in enumerate(LOBES[:lobes]):
        kc = f"kc_{lobe}"
        mbon = f"mbon_{lobe}"
        active = f"active_{lobe}"
        populations += [
            Population(kc, kc_count // lobes, neuron),
            Population(mbon, compartments, Graded()),
            Population(active, 1, Graded()),
        ]
        claws = RandomWiring(
            fan_in=min(fan_in, cells),
            weights=(CLAW, -CLAW),
            seed=len(LOBES) * seed + index,
            first=index * cells,
            count=cells,
            opponent=on_vpns,
        )
        projections += [
            Projection(INPUT, kc, claws),
            Projection(INPUT, kc, strobe),
            Projection(kc, mbon, AllToAll(0), rule=TeacherGated(one_bit=True)),
            Projection(kc, active, AllToAll(1)),
        ]
        outputs += [mbon, active]
    return Circuit(2 * on_vpns + 1, steps, tuple(populations), tuple(projections), tuple(outputs))


def with_compartments(circuit: Circuit, count: int) -> Circuit:
    """The same KCs with `count` untaught compartments."""
    populations = [replace(p, size=count) if p.name in circuit.taught else p for p in circuit.populations]
    projections = [replace(p, learned=None) for p in circuit.projections]
    return replace(circuit, populations=tuple(populations), projections=tuple(projections))


def joined(first: Circuit, second: Circuit) -> Circuit:
    """The compartments of `first`, then those of `second`, which must have the same KCs."""
    weights = [np.hstack(pair) for pair in zip(_taught_weights(first), _taught_weights(second), strict=True)]
    compartments = weights[0].shape[1]
    return with_compartments(first, compartments).with_learned([lobe.ravel() for lobe in weights])


def _taught_weights(circuit: Circuit) -> list[np.ndarray]:
    """(KCs, compartments) for each lobe."""
    return [
        synapses.values.reshape(circuit.sizes[projection.source], -1)
        for projection, synapses in circuit.wired()
        if projection.rule
    ]
