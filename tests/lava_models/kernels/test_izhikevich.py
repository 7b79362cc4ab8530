"""The kernel against Ardin's equations, written out in float64 for a tiny chain."""

import numpy as np
import pytest
from scipy import sparse

from lava_models.ardin import KC, MBON, PN
from lava_models.base.cores import CORES_VARIABLE
from lava_models.circuit import EVERYBODY, INPUT, NOBODY, Circuit, Population, Projection
from lava_models.circuit.neurons import Conductance
from lava_models.circuit.rules import ThreeFactor
from lava_models.circuit.wiring import AllToAll, OneToOne
from lava_models.kernels.network import Network, Variables

STEPS = 40
RULE = ThreeFactor(amine=0.05, release_step=32)
TO_KC = Conductance(quantum=0.93, tau_ms=3)
TO_MBON = Conductance(quantum=8, tau_ms=8)
CURRENTS = np.array([900, 600, 0])
SPIKES = np.tile(2 * CURRENTS, (STEPS, 1))
ALIKE = 2 * np.array([[1, 1, 0], [1, 0, 1], [0, 0, 1]])
UNLIKE = ALIKE * [1, 0.5, 1]


def chain(claws):
    populations = [Population("pn", 3, PN), Population("kc", 3, KC), Population("mbon", 1, MBON)]
    projections = [
        Projection(INPUT, "pn", OneToOne(0.5)),
        Projection("pn", "kc", claws, conductance=TO_KC),
        Projection("kc", "mbon", AllToAll(2.0), rule=RULE, conductance=TO_MBON),
    ]
    return Circuit(3, STEPS, populations, projections, "mbon", graded_input=True)


class Cells:
    def __init__(self, neuron, size):
        self.neuron = neuron
        self.v = np.full(size, float(neuron.v_rest))
        self.u = np.zeros(size)

    def fire(self):
        fired = self.v > self.neuron.v_threshold
        self.v[fired] = self.neuron.c
        self.u[fired] += self.neuron.d
        return fired

    def own_current(self):
        return self.neuron.k * (self.v - self.neuron.v_rest) * (self.v - self.neuron.v_threshold) - self.u

    def recover(self, dt):
        self.u += dt * self.neuron.a * (self.neuron.b * (self.v - self.neuron.v_rest) - self.u)

    def euler_step(self, current):
        fired = self.fire()
        for _ in range(2):
            self.v += 0.5 * (self.own_current() + current) / self.neuron.capacitance
        self.recover(1)
        return fired

    def implicit_steps(self, conductance):
        dt = 1 / self.neuron.substeps
        gain = dt / self.neuron.capacitance
        count = 0
        for _ in range(self.neuron.substeps):
            count += self.fire().sum()
            self.v = (self.v + gain * self.own_current()) / (1 + gain * conductance)
            self.recover(dt)
        return count


def by_the_equations(claws, taught):
    """The output of each step, the spikes of PNs and KCs, and the weights."""
    pn = Cells(PN, 3)
    kc = Cells(KC, 3)
    mbon = Cells(MBON, 1)
    pn_fired, kc_fired, kc_conductance, transmitter, tag = np.zeros((5, 3))
    weights = np.full(3, 2.0)
    kc_at = np.full(3, -np.inf)
    mbon_at = -1e9
    amine = 0.0
    output = []
    spikes = {"pn": 0, "kc": 0}
    for time in range(1, STEPS + 1):
        transmitter = transmitter * (1 - 1 / TO_MBON.tau_ms) + TO_MBON.quantum * kc_fired
        if taught:
            amine = amine * (1 - 1 / RULE.amine_ms) + (RULE.amine if time == RULE.release_step else 0)
            paired = (np.maximum(kc_at, mbon_at) == time - 1) & (kc_at != mbon_at)
            tag = tag * (1 - 1 / RULE.tag_ms) - paired * np.exp(-np.abs(kc_at - mbon_at) / RULE.pairing_ms)
            weights = np.maximum(weights + tag * amine, RULE.floor)
        output.append(mbon.implicit_steps(weights @ transmitter))
        kc_conductance = kc_conductance * (1 - 1 / TO_KC.tau_ms) + TO_KC.quantum * claws @ pn_fired
        kc_fired = kc.euler_step(-kc_conductance * kc.v)
        pn_fired = pn.euler_step(CURRENTS)
        kc_at[kc_fired] = time
        mbon_at = time if output[-1] else mbon_at
        spikes["pn"] += pn_fired.sum()
        spikes["kc"] += kc_fired.sum()
    return output, spikes, weights


@pytest.mark.parametrize("teacher", [None, NOBODY, EVERYBODY])
@pytest.mark.parametrize("claws", [sparse.csr_matrix(ALIKE), sparse.csr_matrix(UNLIKE), UNLIKE])
def test_the_chain_follows_the_equations(claws, teacher):
    output, spikes, weights = by_the_equations(sparse.csr_matrix(claws).toarray(), teacher == EVERYBODY)
    assert sum(output) > 0 and (weights.min() < 1.9) == (teacher == EVERYBODY)
    network = Network(chain(claws))
    assert [network.step(step, teacher)[0] for step in SPIKES] == output
    np.testing.assert_allclose(network.weights()[0], weights, rtol=1e-4)
    counts = network.counts
    assert counts.spikes == {INPUT: 2 * STEPS, **spikes, "mbon": sum(output)}
    assert counts.neuron_updates == {INPUT: 0, "pn": 3 * STEPS, "kc": 3 * STEPS, "mbon": STEPS}
    assert counts.synaptic_ops[INPUT, "pn"] == 2 * STEPS
    assert counts.weight_updates["kc", "mbon"] == (2 * (STEPS - 31) if teacher == EVERYBODY else 0)


def test_every_view_begins_at_rest_even_in_threads(monkeypatch):
    monkeypatch.setenv(CORES_VARIABLE, "2")
    monkeypatch.setattr("lava_models.kernels.network.UPDATES_PER_THREAD", 1)
    network = Network(chain(sparse.csr_matrix(ALIKE)))
    output, spikes, _ = by_the_equations(ALIKE, taught=False)
    assert network.run(np.tile(SPIKES, (7, 1))).tolist() == [[sum(output)]] * 7
    assert network.counts.spikes["kc"] == 7 * spikes["kc"]


def test_a_lesson_leaves_nothing_but_the_weights():
    network = Network(chain(UNLIKE))
    network.run(SPIKES, np.array([EVERYBODY]))
    fresh = Network(chain(UNLIKE).with_learned(network.weights()))
    for each in (network, fresh):
        each.run(SPIKES, np.array([EVERYBODY]))
    np.testing.assert_array_equal(network.weights(), fresh.weights())


def test_weights_that_were_alike_can_be_changed():
    circuit = chain(sparse.csr_matrix(ALIKE))
    variables = Variables.of(circuit)
    network = Network(circuit, variables)
    variables.weights[:] = Variables.of(chain(sparse.csr_matrix(UNLIKE))).weights
    network.reread_weights()
    assert network.run(SPIKES, bin_steps=1).ravel().tolist() == by_the_equations(UNLIKE, taught=False)[0]
    assert by_the_equations(UNLIKE, taught=False)[0] != by_the_equations(ALIKE, taught=False)[0]
