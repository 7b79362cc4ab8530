"""The long-range mushroom body: a sparse code of the view, and an MBON per stretch of route."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from lava_models.circuit import INPUT, Circuit, Population, Projection
from lava_models.circuit.neurons import Graded, Lif
from lava_models.circuit.rules import TeacherGated
from lava_models.circuit.wiring import AllToAll, RandomWiring

STROBE = 254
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
    neuron = Lif(du=4095, dv=0, vth=2 * math.floor(threshold) + STROBE)
    populations, projections, outputs = [], [], []
    for index, lobe in enumerate(LOBES[:lobes]):
        kc, mbon, active = f"kc_{lobe}", f"mbon_{lobe}", f"active_{lobe}"
        populations += [
            Population(kc, kc_count // lobes, neuron),
            Population(mbon, compartments, Graded()),
            Population(active, 1, Graded()),
        ]
        claws = RandomWiring(
            min(fan_in, cells), (2, -2), len(LOBES) * seed + index, index * cells, cells, lobes * cells
        )
        projections += [
            Projection(INPUT, kc, claws),
            Projection(INPUT, kc, RandomWiring(1, (STROBE,), first=2 * lobes * cells)),
            Projection(kc, mbon, AllToAll(0), rule=TeacherGated(one_bit=True)),
            Projection(kc, active, AllToAll(1)),
        ]
        outputs += [mbon, active]
    return Circuit(2 * lobes * cells + 1, steps, tuple(populations), tuple(projections), tuple(outputs))


def with_compartments(circuit: Circuit, count: int) -> Circuit:
    """The same KCs with `count` untaught compartments."""
    populations = [replace(p, size=count) if p.name in circuit.taught else p for p in circuit.populations]
    projections = [replace(p, learned=None) for p in circuit.projections]
    return replace(circuit, populations=tuple(populations), projections=tuple(projections))


def joined(first: Circuit, second: Circuit) -> Circuit:
    """The compartments of `first`, then those of `second`, which must have the same KCs."""
    weights = [
        np.hstack([c.synapses[k].values.reshape(c.sizes[p.source], -1) for c in (first, second)])
        for k, p in enumerate(first.projections)
        if p.rule
    ]
    return with_compartments(first, weights[0].shape[1]).with_learned([w.ravel() for w in weights])
