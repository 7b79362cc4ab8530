"""The float networks, on cases small enough to work out by hand."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import identity

from encoders.spiking.adaptive_pns import AdaptivePns
from encoders.spiking.lobe import OpticLobe
from kenyon import BackendError, SettingError
from kenyon.contents import Contents, Matrix
from kenyon.reference.ardin import Ardin
from kenyon.reference.baddeley import Infomax, Perfect
from kenyon.reference.lif import FloatCircuit
from kenyon.reference.longrange import LongRange, Matcher
from kenyon.reference.zhu import Zhu
from lava_models.ardin import ardin_circuit
from lava_models.circuit import EVERYBODY, INPUT, NOBODY, Circuit, Population, Projection
from lava_models.circuit.neurons import Graded, Lif
from lava_models.circuit.rules import Stdp, TeacherGated
from lava_models.circuit.wiring import AllToAll, RandomWiring
from lava_models.longrange import longrange_circuit
from lava_models.zhu import zhu_circuit

TEACH = np.array([EVERYBODY])


def contents(network, encoder=None):
    return Contents("test", None, None, encoder, network)


def views(*rows):
    """(views, 1 heading, 1 lobe, inputs)"""
    return np.array(rows, float)[:, None, None]


def test_infomax_sums_the_size_of_its_units_and_learns_by_its_rule():
    weights = np.array([[1, 2, 0], [-3, 1, 1]])
    infomax = Infomax(contents(Matrix(weights, learning_rate=0.6)))
    assert infomax.run(views([1, 0, 1])).tolist() == [[1 + 2]]
    infomax.run(views([1, 0, 1]), TEACH)
    expected = weights + 0.1 * (weights - np.outer([np.tanh(1) + 1, np.tanh(-2) - 2], [7, 0, -2]))
    np.testing.assert_allclose(infomax.weights()[0], expected, rtol=1e-6)


def test_infomax_says_when_it_has_diverged():
    infomax = Infomax(contents(Matrix(np.full((2, 2), 100), learning_rate=500)))
    infomax.run(views([1, 1]), TEACH)
    with pytest.raises(SettingError, match="diverged at a learning rate of 500"):
        infomax.weights()
    with pytest.raises(SettingError, match="diverged"):
        infomax.run(views([1, 1]), TEACH)


def test_the_perfect_memory_gives_squared_differences_and_keeps_every_view():
    perfect = Perfect(contents(Matrix(np.array([[1, 2], [4, 6]]))))
    assert perfect.run(views([1, 2], [0, 0])).tolist() == [[0, 25], [5, 52]]
    perfect.run(views([7, 8]), TEACH)
    assert perfect.weights()[0].tolist() == [[1, 2], [4, 6], [7, 8]]


def test_the_matcher_correlates_lobe_by_lobe():
    matcher = Matcher(contents(Matrix(np.zeros((2, 2, 2)))))
    taught = np.array([[[1, -1], [1, 1]], [[-1, 1], [1, 0]]])[:, None]
    matcher.run(taught, np.array([1, 0]))
    assert matcher.run(taught[:1]).tolist() == [[-1, 1, 0.5, 1]]


def test_long_range_kcs_fire_half_a_spike_above_the_threshold_and_teach_one_compartment():
    """Each KC takes one cell from the other. 6.5 spikes are 2.708 standard deviations, and a cell is cut at 2.5."""
    circuit = longrange_circuit(cells=2, lobes=1, kc_count=16, fan_in=2, threshold=6, compartments=2, steps=8, seed=0)
    network = LongRange(contents(circuit, OpticLobe(columns=2, rows=1, lobe_columns=2)))
    network.run(views([2, -2]), np.array([1]))
    taught = network.weights()[0].sum()
    assert 0 < taught < 16
    found = network.run(views([2, -0.72], [2, -0.7], [9, -0.2], [-2, 2]))
    assert found.tolist() == [[0, taught, taught], [0, 0, 0], [0, 0, 0], [0, 0, 16 - taught]]


def float_circuit(neuron, projection, size=1, steps=6):
    """Its features are the input's spikes."""
    circuit = Circuit(2, steps, [Population("out", size, neuron)], [projection], "out")
    return FloatCircuit(contents(circuit, AdaptivePns(columns=2, rows=1, steps=steps)))


@pytest.mark.parametrize(
    ("neuron", "spikes"),
    [
        (Lif(du=4095, dv=0, vth=39), 1),
        (Lif(du=4095, dv=0, vth=40), 0),
        (Lif(du=2047, dv=0, vth=77), 1),  # v sums 40, 20, 10, 5 and 2.5.
        (Lif(du=2047, dv=0, vth=78), 0),
        (Lif(du=2047, dv=1024, vth=49), 1),  # v is 40, 50, 47.5, ...
        (Lif(du=2047, dv=1024, vth=50), 0),
        (Lif(du=4095, dv=0, vth=25, bias_mant=160, bias_exp=2), 2),  # v is 10, 60, 10, 20, 30, 10.
    ],
)
def test_a_lif_neuron_s_response_to_one_spike(neuron, spikes):
    one_spike = np.zeros((6, 2))
    one_spike[0, 0] = 1
    network = float_circuit(neuron, Projection(INPUT, "out", AllToAll(10), weight_exp=2))
    assert network.run(one_spike).tolist() == [[spikes]]


def test_a_spike_of_the_last_step_arrives_in_the_next_view():
    network = float_circuit(Graded(), Projection(INPUT, "out", np.array([[3, 5]])), steps=2)
    assert network.run(np.array([[1, 0], [0, 1], [0, 0], [0, 0]])).tolist() == [[3], [5]]


@pytest.mark.parametrize(
    ("rule", "start", "taught", "expected"),
    [
        (TeacherGated(-3), 5, 1, [5, 0, 5, 5]),
        (TeacherGated(100), 100, EVERYBODY, [255, 255, 100, 100]),
        (TeacherGated(100), 100, NOBODY, [100, 100, 100, 100]),
        (TeacherGated(one_bit=True), 0, 0, [1, 0, 0, 0]),
    ],
)
def test_the_teacher_moves_synapses_from_active_sources_within_their_bounds(rule, start, taught, expected):
    network = float_circuit(Graded(), Projection(INPUT, "out", AllToAll(start), rule=rule), size=2, steps=2)
    assert not network.run(np.array([[1, 0], [0, 0]] * 2), np.full(2, taught)).any()
    assert network.weights()[0].tolist() == expected


@pytest.mark.parametrize("circuit", [ardin_circuit(4, 4, 2), zhu_circuit(5, 5, 4)])
def test_the_float_circuit_refuses_other_neurons_and_rules(circuit):
    with pytest.raises(BackendError, match="Lif and Graded"):
        FloatCircuit(contents(circuit))


def test_ardin_takes_only_the_wiring_and_the_learning_rate_from_an_untaught_circuit():
    circuit = ardin_circuit(10, 20)
    drive, claws, output = circuit.projections
    wrong = [drive, replace(claws, weights=replace(claws.weights, weights=(9,))), replace(output, weights=AllToAll(9))]
    image = views([600] * 10)
    response = Ardin(contents(circuit)).run(image)
    assert response > 0
    assert Ardin(contents(replace(circuit, projections=wrong))).run(image) == response

    unlearning = Ardin(contents(ardin_circuit(10, 20, learning_rate=0)))
    unlearning.run(image, TEACH)
    assert unlearning.weights()[0].tolist() == [2.0] * 20


def pn_spikes(counts, pns):
    """One view of 10 steps, with `counts[step]` of the PNs firing."""
    spikes = np.zeros((1, 1, 10, pns), np.uint8)
    for step, count in counts.items():
        spikes[0, 0, step, :count] = 1
    return spikes


@pytest.mark.parametrize(
    ("counts", "volleys"),
    [
        ({0: 2}, 0),
        ({0: 3}, 1),
        ({0: 2, 3: 1}, 1),  # 12 mV have decayed to 9.1.
        ({0: 2, 4: 1}, 0),
        ({0: 3, 1: 1}, 2),  # The reset is to 10 mV above rest.
        ({0: 3, 2: 1}, 1),
    ],
)
def test_zhu_s_kcs_fire_15_mv_above_rest_with_6_mv_from_each_pn(counts, volleys):
    """Every KC hears every PN, and the MBON answers each volley of KCs."""
    assert Zhu(contents(zhu_circuit(5, 10, kc_count=2))).run(pn_spikes(counts, 5)) == volleys


@pytest.mark.parametrize(("gap_ms", "volleys"), [(1, 1), (2, 0)])
def test_a_lone_pn_gives_zhu_s_kc_no_more_than_8_mv(gap_ms, volleys):
    network = Zhu(contents(zhu_circuit(1, 10, kc_count=2, fan_in=1)))
    assert network.run(pn_spikes({0: 1, gap_ms: 1}, 1)) == volleys


@pytest.mark.parametrize(("kc_count", "volleys"), [(8, 2), (10, 1)])
def test_nine_kcs_fire_zhu_s_apl_which_inhibits_them(kc_count, volleys):
    """Two steps after the reset, one of four PNs brings a KC 0.04 mV past its threshold. The APL takes 0.09 mV."""
    network = Zhu(contents(zhu_circuit(4, 10, kc_count, fan_in=4)))
    assert network.run(pn_spikes({0: 3, 2: 1}, 4)) == volleys


def test_in_zhu_a_kc_comes_to_inhibit_one_that_fires_just_after_it():
    """Each KC has one PN, and fires at its second spike in a row: the first KC at 1 ms, and the second at 3 ms."""
    neuron = Lif(du=0, dv=0, vth=1)
    projections = []
    for group in ("kc_a", "kc_b"):
        projections.append(Projection(group, group, RandomWiring(2, (0,)), rule=Stdp(0.5)))
        projections.append(Projection(INPUT, group, identity(2)))
    circuit = Circuit(2, 10, [Population("kc_a", 2, neuron), Population("kc_b", 2, neuron)], projections, "kc_a")
    sequence = np.zeros((1, 1, 10, 2))
    sequence[0, 0, [0, 1, 2, 3], [0, 0, 1, 1]] = 1
    untaught = Zhu(contents(circuit))
    assert untaught.run(sequence, TEACH) == 2
    first_to_second = round(-255 * 0.5 * np.exp(-2 / 1.25))
    assert [weights.tolist() for weights in untaught.weights()] == [[0, first_to_second, 0, 0]] * 2
    assert Zhu(contents(circuit.with_learned(untaught.weights()))).run(sequence) == 1


def test_zhu_keeps_a_state_for_each_heading_from_view_to_view():
    network = Zhu(contents(zhu_circuit(5, 10, kc_count=2)))
    network.run(np.concatenate([pn_spikes({9: 2}, 5), pn_spikes({}, 5)], axis=1))
    assert network.run(np.concatenate([pn_spikes({0: 1}, 5)] * 2, axis=1)).tolist() == [[1], [0]]
