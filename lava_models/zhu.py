"""The mushroom body of Zhu et al. 2020, which learns by inhibition from KC to KC, in integer LIF.

It follows Table A.1 of Verheyen 2022, with steps of 1 ms and `MILLIVOLT` units to the mV. A stock
LIF resets to rest, not to -50 mV, and has no current that a spike resets; every neuron also
returns to rest between views. A core cannot hear every KC, so the APL and the MBON take partial
sums, which costs them one step.
"""

from __future__ import annotations

import math

import numpy as np

from lava_models.circuit import INPUT, Circuit, Population, Projection
from lava_models.circuit.neurons import DECAY_UNIT, MAX_THRESHOLD, Graded, Lif
from lava_models.circuit.rules import MAX_WEIGHT, Stdp
from lava_models.circuit.wiring import AllToAll, RandomWiring, Synapses

MILLIVOLT = 32
TAU_V_MS = 11.5
THRESHOLD_MV = 15.0
GAIN_MV = 20.0
APL_TO_KC = -0.05
GROUPS = ("kc_a", "kc_b")
KC_COUNT = 10_000
RECURRENT_SHARE = 885 / 5000
LEARNING_RATE = 0.3
SUMMED_KCS = 2500
"""The KCs in one partial sum: fewer than a core has input axons."""

# The authors' 2023 release has five PNs to a KC. With the table's ten, KCs follow the event rate
# more than its timing, and a taught sequence is barely told from another.
FAN_IN = 5
# Calibrated. With the table's weight of 1, PNs at their highest rate cannot fire a KC.
PN_TO_KC_MV = 6.0
RECURRENT_EXP = 5
MBON_WEIGHT = 16
MBON_CURRENT_MS = 10
KC_SPIKES_PER_MBON_SPIKE = 10
"""With `KC_COUNT` KCs. It scales with their number, so that the MBON's rate does not."""


def zhu_circuit(
    inputs: int = 224,
    steps: int = 100,
    kc_count: int = KC_COUNT,
    fan_in: int = FAN_IN,
    learning_rate: float = LEARNING_RATE,
    seed: int = 0,
) -> Circuit:
    """Takes the spikes of adaptive PNs. The KCs form two groups, each of which learns within itself."""
    size = kc_count // len(GROUPS)
    neuron = Lif(du=DECAY_UNIT - 1, dv=round(DECAY_UNIT / TAU_V_MS), vth=round(THRESHOLD_MV * MILLIVOLT))
    populations = (
        *(Population(group, size, neuron) for group in GROUPS),
        Population("apl", 1, neuron),
        Population("mbon", 1, _mbon(kc_count)),
        *(Population(f"{group}_sums", math.ceil(size / SUMMED_KCS), Graded()) for group in GROUPS),
    )

    unit_weight = GAIN_MV / TAU_V_MS * MILLIVOLT  # What a spike of the table's weight 1 adds to the voltage.
    claw_weight = min(round(PN_TO_KC_MV * MILLIVOLT * math.sqrt(FAN_IN / max(fan_in, 1))), MAX_WEIGHT)
    neighbour_count = max(round(RECURRENT_SHARE * size), 1)
    sums = Synapses(np.arange(size + 1), np.arange(size) // SUMMED_KCS, np.ones(size, np.int16))
    first_seed = 2 * len(GROUPS) * seed  # Each group draws twice.
    projections = []
    for index, group in enumerate(GROUPS):
        claws = RandomWiring(fan_in, (claw_weight,), first_seed + index)
        neighbours = RandomWiring(neighbour_count, (0,), first_seed + len(GROUPS) + index)
        projections += [
            Projection(INPUT, group, claws),
            Projection(group, group, neighbours, RECURRENT_EXP, Stdp(learning_rate)),
            Projection(group, f"{group}_sums", sums),
            Projection(f"{group}_sums", "apl", AllToAll(round(unit_weight))),
            Projection("apl", group, AllToAll(round(APL_TO_KC * unit_weight))),
            Projection(f"{group}_sums", "mbon", AllToAll(MBON_WEIGHT)),
        ]
    return Circuit(inputs, steps, populations, tuple(projections), ("mbon",))


def _mbon(kc_count: int) -> Lif:
    """Without leak, so it counts: a KC's spike adds `MBON_WEIGHT` x `MBON_CURRENT_MS` in all."""
    threshold = round(MBON_WEIGHT * MBON_CURRENT_MS * KC_SPIKES_PER_MBON_SPIKE * kc_count / KC_COUNT)
    return Lif(du=DECAY_UNIT // MBON_CURRENT_MS, dv=0, vth=min(threshold, MAX_THRESHOLD))
