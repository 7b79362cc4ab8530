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
from lava_models.circuit.neurons import Graded, Lif
from lava_models.circuit.rules import Stdp
from lava_models.circuit.wiring import AllToAll, RandomWiring, Synapses

MILLIVOLT = 32
TAU_V_MS, THRESHOLD_MV, GAIN_MV = 11.5, 15.0, 20.0
APL_TO_KC = -0.05
GROUPS = ("kc_a", "kc_b")
RECURRENT_SHARE = 885 / 5000
LEARNING_RATE = 0.3
SUMMED_KCS = 2500

# The authors' 2023 release has five PNs to a KC. With the table's ten, KCs follow the event rate
# more than its timing, and a taught sequence is barely told from another.
FAN_IN = 5
# Calibrated. With the table's weight of 1, PNs at their highest rate cannot fire a KC.
PN_TO_KC_MV = 6.0
RECURRENT_EXP = 5
MBON_CURRENT_MS, KC_SPIKES_PER_MBON_SPIKE = 10, 10


def zhu_circuit(
    inputs: int = 224,
    steps: int = 100,
    kc_count: int = 10_000,
    fan_in: int = FAN_IN,
    learning_rate: float = LEARNING_RATE,
    seed: int = 0,
) -> Circuit:
    """Takes the spikes of adaptive PNs. The KCs form two groups, each of which learns within itself."""
    size, spike = kc_count // len(GROUPS), GAIN_MV / TAU_V_MS * MILLIVOLT
    neuron = Lif(du=4095, dv=round(4096 / TAU_V_MS), vth=round(THRESHOLD_MV * MILLIVOLT))
    mbon_vth = round(16 * MBON_CURRENT_MS * KC_SPIKES_PER_MBON_SPIKE * kc_count / 10_000)
    mbon = Lif(du=4096 // MBON_CURRENT_MS, dv=0, vth=min(mbon_vth, 2**17 - 1))
    claw = min(round(PN_TO_KC_MV * MILLIVOLT * math.sqrt(FAN_IN / max(fan_in, 1))), 255)
    populations = [Population(group, size, neuron) for group in GROUPS]
    populations += [Population("apl", 1, neuron), Population("mbon", 1, mbon)]
    populations += [Population(f"{group}_sums", -(-size // SUMMED_KCS), Graded()) for group in GROUPS]
    sums = Synapses(np.arange(size + 1), np.arange(size) // SUMMED_KCS, np.ones(size, np.int16))
    projections = []
    for index, group in enumerate(GROUPS):
        claws = RandomWiring(fan_in, (claw,), 4 * seed + index)
        neighbours = RandomWiring(max(round(RECURRENT_SHARE * size), 1), (0,), 4 * seed + 2 + index)
        projections += [
            Projection(INPUT, group, claws),
            Projection(group, group, neighbours, RECURRENT_EXP, Stdp(learning_rate)),
            Projection(group, f"{group}_sums", sums),
            Projection(f"{group}_sums", "apl", AllToAll(round(spike))),
            Projection("apl", group, AllToAll(round(APL_TO_KC * spike))),
            Projection(f"{group}_sums", "mbon", AllToAll(16)),
        ]
    return Circuit(inputs, steps, tuple(populations), tuple(projections), ("mbon",))
