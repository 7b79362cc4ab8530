"""The three models' circuits, against numbers worked out by hand."""

import numpy as np
import pytest

from lava_models.ardin import ardin_circuit, ardin_lif_circuit
from lava_models.circuit.neurons import Conductance
from lava_models.kernels.network import Network
from lava_models.longrange import joined, longrange_circuit, with_compartments
from lava_models.zhu import zhu_circuit


def weights_by_name(circuit):
    return {projection.name: set(synapses.values.tolist()) for projection, synapses in circuit.wired()}


def constants(neuron):
    return neuron.du, neuron.dv, neuron.vth


def test_ardins_two_circuits_share_their_wiring():
    izhikevich = ardin_circuit(20, 30, 4, learning_rate=0.25, seed=1)
    lif = ardin_lif_circuit(20, 30, 4, seed=1)
    assert izhikevich.sizes == lif.sizes == {"input": 20, "pn": 20, "kc": 30, "mbon": 1}
    assert izhikevich.wiring_digests() == lif.wiring_digests() != ardin_circuit(20, 30, 4, seed=2).wiring_digests()
    assert len(lif.synapses[1].values) == 30 * 4
    assert weights_by_name(izhikevich) == {"input -> pn": {1 / 16}, "pn -> kc": {0.25}, "kc -> mbon": {2}}
    assert weights_by_name(lif) == {"input -> pn": {1}, "pn -> kc": {16}, "kc -> mbon": {64}}
    assert [p.conductance for p in izhikevich.projections] == [None, Conductance(0.93, 3), Conductance(8, 8)]
    assert izhikevich.projections[-1].rule.amine == 0.25


@pytest.mark.parametrize(("learning_rate", "change"), [(0.5, -64), (0.125, -16), (100, -255)])
def test_the_lif_mbon_is_depressed_in_proportion_to_the_rate(learning_rate, change):
    assert ardin_lif_circuit(10, 10, learning_rate=learning_rate).projections[-1].rule.change == change


def test_zhus_constants_in_32nds_of_a_millivolt():
    circuit = zhu_circuit(inputs=40, kc_count=200, fan_in=20, learning_rate=0.2)
    assert constants(circuit.neurons["kc_b"]) == constants(circuit.neurons["apl"]) == (4095, 356, 15 * 32)
    assert constants(circuit.neurons["mbon"]) == (409, 0, 16 * 10 * 10 / 50)
    weights = weights_by_name(circuit)
    assert weights["input -> kc_b"] == {6 * 32 / 2}  # Four times the inputs, at half the weight.
    assert weights["kc_b -> kc_b_sums"] == {1}
    assert weights["kc_b_sums -> apl"] == {round(32 * 20 / 11.5)}
    assert weights["apl -> kc_b"] == {round(-0.05 * 32 * 20 / 11.5)}
    assert weights["kc_b_sums -> mbon"] == {16}
    recurrent = circuit.projections[1]
    assert (recurrent.weights.fan_in, recurrent.weight_exp, recurrent.rule.rate) == (18, 5, 0.2)


def test_each_of_zhus_draws_has_its_own_seed_and_each_sum_its_own_kcs():
    circuit = zhu_circuit(kc_count=5002, seed=3)
    assert [p.weights.seed for p in circuit.projections if hasattr(p.weights, "seed")] == [12, 14, 13, 15]
    assert np.bincount(circuit.synapses[2].targets).tolist() == [2500, 1]


@pytest.fixture
def longrange():
    return longrange_circuit(cells=6, lobes=2, kc_count=40, fan_in=4, threshold=1.7, compartments=2, steps=5, seed=1)


def test_a_kc_fires_at_the_strobe_if_its_own_lobes_sum_passed_the_threshold(longrange):
    rng = np.random.default_rng(0)
    learned = rng.integers(0, 2, (2, 20, 2))
    spikes = np.zeros((5, 2 * 12 + 1), np.uint8)
    spikes[:2, :-1] = rng.integers(0, 2, (2, 24))
    spikes[2, -1] = 1
    on_less_off = spikes[:, :12].sum(axis=0, dtype=int) - spikes[:, 12:24].sum(axis=0, dtype=int)
    expected = []
    for lobe, claws in enumerate([longrange.synapses[0], longrange.synapses[4]]):
        cells = slice(6 * lobe, 6 * lobe + 6)
        signs = np.sign(claws.matrix(20).toarray()[:, cells])
        assert np.all(np.sort(signs) == [-1, -1, 0, 0, 1, 1])
        active = signs @ on_less_off[cells] > 1.7
        assert active.any()
        expected += [*(active @ learned[lobe]), active.sum()]
    assert Network(longrange.with_learned(learned.reshape(2, -1))).run(spikes).tolist() == [expected]


def test_compartments_are_joined_in_order_and_made_anew_untaught(longrange):
    rng = np.random.default_rng(0)
    earlier = rng.integers(0, 2, (2, 20, 2))
    later = rng.integers(0, 2, (2, 20, 3))
    first = longrange.with_learned(earlier.reshape(2, -1))
    blank = with_compartments(first, 3)
    assert not np.any(Network(blank).weights())
    both = joined(first, blank.with_learned(later.reshape(2, -1)))
    assert (both.sizes["mbon_rear"], both.sizes["active_rear"]) == (5, 1)
    np.testing.assert_array_equal(Network(both).weights(), np.concatenate([earlier, later], axis=2).reshape(2, -1))


def test_a_kc_has_no_leak_and_its_threshold_waits_for_the_strobe():
    circuit = longrange_circuit(cells=6, lobes=1, kc_count=4, fan_in=9, threshold=5.7, compartments=1, steps=5, seed=0)
    assert constants(circuit.neurons["kc_front"]) == (4095, 0, 2 * 5 + 254)
    assert len(circuit.synapses[0].values) == 4 * 6 * 2  # No KC hears more cells than there are.
