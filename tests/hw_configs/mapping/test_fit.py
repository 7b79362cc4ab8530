from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import kenyon
from hw_configs.mapping import Core, DoesNotFitError, fit
from hw_configs.profile import load_profile
from kenyon import INPUT, AllToAll, Circuit, Graded, Lif, Population, Projection
from kenyon.loihi.planning import plan
from lava_models.ardin import ardin_circuit
from lava_models.kernels.network import Network
from lava_models.longrange import with_compartments
from lava_models.runtime.stock_network import StockNetwork

NEURON = Lif(4095, 0, 5)


def one_layer(weights, neuron=NEURON, weight_exp=0):
    size, inputs = weights.shape
    return Circuit(inputs, 4, [Population("a", size, neuron)], [Projection(INPUT, "a", weights, weight_exp)], "a")


@pytest.mark.parametrize(("weight", "bits"), [(0, 1), (1, 1), (2, 8), (-1, 8)])
def test_a_dense_core_holds_its_weights_and_8_bytes_an_axon(toy_chip, weight, bits):
    cores = fit(one_layer(np.full((3, 4), weight)), toy_chip()).cores
    assert cores == [
        Core("a.0", "a", neurons=2, input_axons=4, synapses=8, synapse_bytes=bits + 32),
        Core("a.1", "a", neurons=1, input_axons=4, synapses=4, synapse_bytes=np.ceil(bits / 2) + 32),
    ]


@pytest.mark.parametrize(("neurons", "index_bits"), [(8, 6), (64, 6), (72, 7), (128, 7)])
def test_a_sparse_synapse_also_holds_its_neurons_index(toy_chip, neurons, index_bits):
    weights = np.zeros((neurons, 4))
    weights[:, 2] = 9
    (core,) = fit(one_layer(sparse.csr_matrix(weights)), toy_chip(neurons_per_core=200)).cores
    assert (core.input_axons, core.synapses) == (1, neurons)
    assert core.synapse_bytes == neurons * (8 + index_bits) / 8 + 8


@pytest.mark.parametrize(
    ("limit", "neurons"),
    [
        ({"neurons_per_core": 3}, [3, 3, 1]),
        ({"neurons_per_core": 9, "input_axons_per_core": 4}, [4, 3]),
        ({"neurons_per_core": 9, "synapse_bytes_per_core": 20}, [2, 2, 2, 1]),  # A neuron takes 9.75 bytes.
        ({"neurons_per_core": 9, "synapse_bytes_per_core": 19}, [1] * 7),
    ],
)
def test_cores_are_filled_to_each_limit(toy_chip, limit, neurons):
    placement = fit(one_layer(9 * sparse.eye(7)), toy_chip(**limit))
    assert [core.neurons for core in placement.cores] == neurons
    assert placement.chips == np.ceil(len(neurons) / 4)


def test_each_part_has_its_own_weights_and_biases(toy_chip):
    weights = np.arange(6).reshape(3, 2)
    placement = fit(one_layer(weights, Lif(0, 0, 5, np.array([7, 8, 9])), weight_exp=3), toy_chip())
    split = placement.circuit
    assert split.sizes == {INPUT: 2, "a.0": 2, "a.1": 1}
    assert split.outputs == ("a.0", "a.1")
    assert [neuron.bias_mant.tolist() for neuron in split.neurons.values()] == [[7, 8], [9]]
    assert [p["weights"].tolist() for p in placement.plain()["projections"]] == [[[0, 1], [2, 3]], [[4, 5]]]
    assert [projection.weight_exp for projection in split.projections] == [3, 3]
    assert not placement.late


def test_parts_are_joined_only_where_they_have_synapses_but_none_is_cut_off(toy_chip):
    weights = sparse.csr_matrix(([5], ([0], [3])), (4, 4))
    populations = [Population("a", 4, NEURON), Population("b", 4, NEURON)]
    circuit = Circuit(1, 4, populations, [Projection(INPUT, "a", AllToAll(1)), Projection("a", "b", weights)], "b")
    names = [projection.name for projection in fit(circuit, toy_chip()).circuit.projections]
    assert names == ["input -> a.0", "input -> a.1", "a.1 -> b.0", "a.0 -> b.1"]


@given(st.integers(0, 10**6))
def test_the_split_circuit_gives_the_same_spikes(toy_chip, seed):
    rng = np.random.default_rng(seed)
    sizes = dict(zip([INPUT, "a", "b"], rng.integers(1, 9, 3).tolist(), strict=True))
    populations = [Population(name, sizes[name], Lif(2000, 500, 6, rng.integers(0, 99, sizes[name]))) for name in "ab"]
    projections = []
    for source, target in [(INPUT, "a"), ("a", "b"), ("b", "a")]:
        weights = 2 * rng.integers(-2, 4, (sizes[target], sizes[source]))
        projections.append(Projection(source, target, sparse.csr_matrix(weights) if rng.integers(2) else weights))
    circuit = Circuit(sizes[INPUT], 4, populations, projections, ["b", "a"])
    split = fit(circuit, toy_chip(input_axons_per_core=16)).circuit
    spikes = rng.integers(0, 2, (8, circuit.inputs))
    np.testing.assert_array_equal(Network(split).run(spikes, bin_steps=1), Network(circuit).run(spikes, bin_steps=1))


@pytest.mark.parametrize("stored", [np.array, sparse.csr_matrix])
def test_a_wide_neuron_hears_partial_sums_a_step_late(toy_chip, stored):
    circuit = one_layer(stored([[1, 2, 0, 4, 5, 6]]), Graded(), weight_exp=1)
    placement = fit(circuit, toy_chip())
    assert placement.late == {"a.0"}
    assert [population["lag"] for population in placement.plain()["populations"]] == [1, 0, 0]
    assert [(core.name, core.population, core.synapses) for core in placement.cores] == [
        ("a.0", "a", 2),
        ("a_sum0_0.0", "a_sums", 3),
        ("a_sum0_1.0", "a_sums", 2),
    ]
    response = Network(placement.circuit).run(np.eye(8, 6), bin_steps=1)
    assert response.ravel().tolist() == [0, 0, 2, 4, 0, 8, 10, 12]


def test_inputs_of_several_projections_add_up_to_the_fan_in(toy_chip):
    projections = [Projection(INPUT, "a", AllToAll(1)), Projection(INPUT, "a", sparse.csr_matrix([[1, 0, 1]]))]
    circuit = Circuit(3, 4, [Population("a", 1, NEURON)], projections, "a")
    assert fit(circuit, toy_chip(input_axons_per_core=4)).late == {"a.0"}
    assert not fit(circuit, toy_chip(input_axons_per_core=5)).late


def test_partial_sums_never_delay_a_neuron_that_feeds_another(toy_chip):
    projections = [Projection(INPUT, "a", AllToAll(1)), Projection("a", "b", AllToAll(1))]
    circuit = Circuit(5, 4, [Population("a", 1, NEURON), Population("b", 1, NEURON)], projections, "b")
    with pytest.raises(DoesNotFitError, match="a neuron of a has more than the 4 inputs"):
        fit(circuit, toy_chip())


@pytest.mark.parametrize(
    ("shape", "limit", "message"),
    [
        ((1, 4), {"synapse_bytes_per_core": 35}, "a needs 4 axons and 36 bytes of synapses, and a core has 4 and 35"),
        ((20, 1), {}, r"needs 10 cores, and Toy has 8\. It would fit on 3 chips .* about 80% of"),
        ((1, 5), {"graded_spike_bits": 0}, "sends graded spikes"),
    ],
)
def test_what_does_not_fit_names_the_limit(toy_chip, shape, limit, message):
    with pytest.raises(DoesNotFitError, match=message):
        fit(one_layer(np.full(shape, 9)), toy_chip(**limit))


def test_plain_spikes_may_fill_every_core_of_a_chip_without_graded_ones(toy_chip):
    assert len(fit(one_layer(np.ones((16, 1))), toy_chip(graded_spike_bits=0)).cores) == 8


def test_izhikevich_neurons_fit_no_chip(toy_chip):
    with pytest.raises(DoesNotFitError, match="no stock Izhikevich"):
        fit(ardin_circuit(10, 10), toy_chip())


def test_a_route_too_long_for_one_chip_fits_two(memory):
    long = with_compartments(memory.contents.network, 100_000)
    with pytest.raises(DoesNotFitError, match=r"needs \d+ cores.*has 120.*2 chips"):
        fit(long, load_profile())
    assert fit(long, load_profile("kapoho-point")).chips == 2


@pytest.mark.parametrize("model", ["longrange", "ardin-lif", "zhu"])
def test_full_size_models_fit_one_chip_and_split_without_change(model, events):
    memory = kenyon.learn(events, "navdataset", model, "direct")
    assert plan(memory, memory.views(events[:20_000]))["chips"] == 1
    circuit = memory.contents.network.frozen()
    spikes = memory.contents.encoder.start(False).encode(next(iter(memory.views(events))).grids)
    if model == "longrange":  # 8.5 km of events takes about 3,600 compartments.
        circuit = with_compartments(circuit, 3600)
        circuit = circuit.with_learned(np.random.default_rng(0).random((2, 1024 * 3600)) < 0.12)
        spikes = spikes[: 2 * circuit.steps]
    else:  # Shifted, so that the views are new and the MBON fires.
        spikes = np.roll(spikes[5 * circuit.steps : 7 * circuit.steps], 7, axis=1)
    placement = fit(circuit, load_profile())
    assert placement.chips == 1
    assert len(placement.cores) > len(circuit.populations)
    expected = Network(circuit).run(spikes, bin_steps=1)
    with closing(StockNetwork(placement.plain())) as split:
        np.testing.assert_array_equal(split.run(spikes, bin_steps=1), expected)
    assert expected.any()
