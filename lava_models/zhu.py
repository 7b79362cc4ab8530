"""The mushroom body of Zhu et al. 2020, which learns by inhibition from KC to KC, in integer LIF.

It follows Table A.1 of Verheyen 2022, with steps of 1 ms and `MILLIVOLT` units to the mV. A stock
LIF resets to rest, not to -50 mV, and has no current that a spike resets; every neuron also
returns to rest between views.
"""

from __future__ import annotations

from lava_models.circuit import INPUT, Circuit, Population, Projection
from lava_models.neurons import Lif
from lava_models.rules import Stdp
from lava_models.wiring import AllToAll, RandomWiring

MILLIVOLT = 32
TAU_V_MS, THRESHOLD_MV, GAIN_MV = 11.5, 15.0, 20.0
APL_TO_KC = -0.05
GROUPS = ("kc_a", "kc_b")
RECURRENT_SHARE = 885 / 5000
LEARNING_RATE = 0.3

# Calibrated. With the table's weight of 1, ten PNs at their highest rate cannot fire a KC.
PN_TO_KC_MV = 4.2
RECURRENT_EXP = 3
MBON_THRESHOLD_SPIKES = 14


def zhu_circuit(
    inputs: int = 224, steps: int = 100, kc_count: int = 10_000, fan_in: int = 10,
    learning_rate: float = LEARNING_RATE, seed: int = 0,
) -> Circuit:  # fmt: skip
    """Takes the spikes of adaptive PNs. The KCs form two groups, each of which learns within itself."""
    size, spike = kc_count // len(GROUPS), GAIN_MV / TAU_V_MS * MILLIVOLT
    neuron = Lif(du=4095, dv=round(4096 / TAU_V_MS), vth=round(THRESHOLD_MV * MILLIVOLT))
    mbon = Lif(du=4095, dv=round(4096 / 20), vth=max(round(16 * MBON_THRESHOLD_SPIKES * kc_count / 10_000), 1))
    populations = [Population(group, size, neuron) for group in GROUPS]
    populations += [Population("apl", 1, neuron), Population("mbon", 1, mbon)]
    projections = []
    for index, group in enumerate(GROUPS):
        claws = RandomWiring(fan_in, (round(PN_TO_KC_MV * MILLIVOLT),), 4 * seed + index)
        neighbours = RandomWiring(max(round(RECURRENT_SHARE * size), 1), (0,), 4 * seed + 2 + index)
        projections += [
            Projection(INPUT, group, claws),
            Projection(group, group, neighbours, RECURRENT_EXP, Stdp(learning_rate)),
            Projection(group, "apl", AllToAll(round(spike))),
            Projection("apl", group, AllToAll(round(APL_TO_KC * spike))),
            Projection(group, "mbon", AllToAll(16)),
        ]
    return Circuit(inputs, steps, tuple(populations), tuple(projections), ("mbon",))
