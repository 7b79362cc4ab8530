import nir
import numpy as np
import pytest
from scipy import sparse

from hw_configs.export import export
from kenyon import INPUT, AllToAll, Circuit, Graded, Lif, Population, Projection, SettingError
from lava_models.ardin import ardin_circuit
from lava_models.kernels.network import Network


@pytest.fixture
def graph(tmp_path):
    populations = [
        Population("leaky", 2, Lif(du=1023, dv=512, vth=30, bias_mant=np.array([8, -16]), bias_exp=2)),
        Population("no/leak", 1, Lif(du=2047, dv=0, vth=40, bias_mant=16)),
        Population("sum", 1, Graded()),
    ]
    projections = [
        Projection(INPUT, "leaky", [[1, 2, 3], [4, 5, 6]]),
        Projection(INPUT, "leaky", sparse.csr_matrix([[0, -1, 0], [0, 0, 0]]), weight_exp=3),
        Projection("leaky", "no/leak", AllToAll(7)),
        Projection("no/leak", "sum", AllToAll(1)),
    ]
    assert "every 6 steps" in export(Circuit(3, 6, populations, projections, "sum"), tmp_path / "out.nir", "nir")
    return nir.read(tmp_path / "out.nir")


def fields(node, *names):
    return [getattr(node, name).tolist() for name in names]


def test_a_leaky_neuron(graph):
    node = graph.nodes["1_leaky"]
    assert fields(node, "tau_syn", "w_in") == [[4, 4], [4, 4]]
    assert fields(node, "tau_mem", "r") == [[8, 8], [8, 8]]
    assert node.v_leak.tolist() == [8 * 32 / 64, 8 * -64 / 64]
    assert node.v_threshold.tolist() == [30, 30]


def test_a_neuron_without_leak(graph):
    assert fields(graph.nodes["2_no_leak_current"], "tau", "r", "v_leak") == [[2], [2], [16 / 64]]
    assert fields(graph.nodes["2_no_leak"], "r", "v_threshold") == [[1], [40]]


def test_weights_are_scaled_and_added_up(graph):
    assert graph.nodes["input_to_1_leaky"].weight.tolist() == [[1, 2 - 8, 3], [4, 5, 6]]
    assert graph.nodes["3_sum"].scale.tolist() == [1]


def test_the_edges_and_the_metadata(graph):
    path = ["input", "input_to_1_leaky", "1_leaky", "1_leaky_to_2_no_leak", "2_no_leak_current", "2_no_leak"]
    path += ["2_no_leak_to_3_sum", "3_sum", "3_sum_output"]
    assert dict(graph.edges) == dict(zip(path, path[1:], strict=False))
    assert graph.metadata == {"dt": 1, "reset_every_steps": 6, "synaptic_delay_steps": 1}


def test_a_memory_reads_back_and_computes_the_same(memory, frames, tmp_path):
    circuit = memory.contents.network
    export(circuit, tmp_path / "route.nir", "nir")
    nodes = nir.read(tmp_path / "route.nir").nodes
    spikes = memory.contents.encoder.start(False).encode(next(iter(memory.views(frames[:1]))).grids)
    active = nodes["input_to_1_kc_front"].weight @ spikes.sum(axis=0) > nodes["1_kc_front"].v_threshold
    overlaps = nodes["1_kc_front_to_2_mbon_front"].weight @ active
    np.testing.assert_array_equal(overlaps, Network(circuit).run(spikes)[0, : len(overlaps)])
    assert 0 < active.mean() < 0.5


def test_izhikevich_neurons_are_refused(tmp_path):
    with pytest.raises(SettingError, match="no Izhikevich"):
        export(ardin_circuit(kc_count=200), tmp_path / "out", "nir")
    assert not list(tmp_path.iterdir())


def test_a_circuit_too_large_to_store_densely_is_refused(tmp_path):
    size = 15_000
    circuit = Circuit(size, 1, [Population("a", size, Graded())], [Projection(INPUT, "a", sparse.eye(size))], "a")
    with pytest.raises(SettingError, match="stored densely"):
        export(circuit, tmp_path / "out", "nir")
