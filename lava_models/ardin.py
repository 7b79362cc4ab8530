"""The mushroom body of Ardin et al. 2016: with Izhikevich neurons, and in Loihi's integer LIF.

Both take each pixel as a graded spike of `CURRENT_STEP` pA per unit, for the first 40 of 50 steps.
"""

from __future__ import annotations

from lava_models.circuit import INPUT, Circuit, Population, Projection
from lava_models.circuit.neurons import Conductance, Izhikevich, Lif
from lava_models.circuit.rules import MAX_WEIGHT, TeacherGated, ThreeFactor
from lava_models.circuit.wiring import AllToAll, OneToOne, RandomWiring

STEPS = 50
DRIVEN_STEPS = 40
CURRENT_STEP = 1 / 16
LEARNING_RATE = 0.5

# Table 8.1 of Verheyen 2022 for the neurons; the authors' MATLAB model for the synapses, as the
# table's PN to KC weight of 1 makes 90% of the KCs fire. The noise of 0.05 pA is left out.
PN = Izhikevich(capacitance=100, k=2, v_rest=-60, v_threshold=-40, a=0.3, b=-0.2, c=-65, d=8)
KC = Izhikevich(capacitance=4, k=0.035, v_rest=-85, v_threshold=-25, a=0.01, b=-0.3, c=-65, d=8)
# The authors' MBON overflows on every novel view; implicit steps keep it finite.
MBON = Izhikevich(capacitance=100, k=2, v_rest=-60, v_threshold=-40, a=0.3, b=-0.2, c=-65, d=8, substeps=10)
PN_TO_KC = 0.25
PN_TO_KC_CONDUCTANCE = Conductance(quantum=0.93, tau_ms=3)
KC_TO_MBON = 2.0
KC_TO_MBON_CONDUCTANCE = Conductance(quantum=8, tau_ms=8)

# Fitted so that the same PNs and KCs fire as with Izhikevich neurons.
LIF_PN = Lif(du=4095, dv=446, vth=32_200)
LIF_KC = Lif(du=1433, dv=224, vth=808)
LIF_MBON = Lif(du=1000, dv=0, vth=230)
LIF_KC_WEIGHT = 16
LIF_MBON_WEIGHT = 64


def ardin_circuit(
    inputs: int = 360, kc_count: int = 20_000, fan_in: int = 10, learning_rate: float = LEARNING_RATE, seed: int = 0
) -> Circuit:
    """`learning_rate` is the amine that each taught view releases."""
    populations = (Population("pn", inputs, PN), Population("kc", kc_count, KC), Population("mbon", 1, MBON))
    rule = ThreeFactor(learning_rate)
    projections = (
        Projection(INPUT, "pn", OneToOne(CURRENT_STEP)),
        Projection("pn", "kc", RandomWiring(fan_in, (PN_TO_KC,), seed), conductance=PN_TO_KC_CONDUCTANCE),
        Projection("kc", "mbon", AllToAll(KC_TO_MBON), rule=rule, conductance=KC_TO_MBON_CONDUCTANCE),
    )
    return Circuit(inputs, STEPS, populations, projections, ("mbon",), graded_input=True)


def ardin_lif_circuit(
    inputs: int = 360, kc_count: int = 20_000, fan_in: int = 10, learning_rate: float = LEARNING_RATE, seed: int = 0
) -> Circuit:
    """The same wiring, in LIF neurons.

    A taught view lowers the weight of each active KC; at the default rate, to 0 at once.
    """
    populations = (
        Population("pn", inputs, LIF_PN),
        Population("kc", kc_count, LIF_KC),
        Population("mbon", 1, LIF_MBON),
    )
    depression = min(round(LIF_MBON_WEIGHT * learning_rate / LEARNING_RATE), MAX_WEIGHT)
    projections = (
        Projection(INPUT, "pn", OneToOne(1)),
        Projection("pn", "kc", RandomWiring(fan_in, (LIF_KC_WEIGHT,), seed)),
        Projection("kc", "mbon", AllToAll(LIF_MBON_WEIGHT), rule=TeacherGated(-depression)),
    )
    return Circuit(inputs, STEPS, populations, projections, ("mbon",), graded_input=True)
