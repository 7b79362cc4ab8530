from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from kenyon import INPUT, AllToAll, BackendError, Circuit, Graded, Lif, Population, Projection
from lava_models.ardin import ardin_circuit, ardin_lif_circuit
from lava_models.kernels.network import Network
from lava_models.runtime.runner import Runner
from lava_models.runtime.stock_network import StockNetwork
from lava_models.zhu import zhu_circuit

# isort: split
from lava_models.runtime import stock


def second_lap(circuit, spikes, population):
    """What a population sends once the replay is under way."""
    graph = stock.build(circuit.plain())
    stock.replay(spikes).connect(graph.inputs)
    port = graph.populations[population].s_out
    with closing(Runner(port.process, [port])) as runner:
        sent = [runner.receive(port)[0] for _ in range(2 * len(spikes))]
    return sent[len(spikes) :]


def test_the_replay_for_profiling_feeds_the_circuit_its_true_input(memory, frames):
    circuit = memory.contents.network
    spikes = memory.contents.encoder.start(False).encode(next(iter(memory.views(frames[:2]))).grids)
    expected = Network(replace(circuit, outputs="active_front")).run(spikes, bin_steps=1)
    assert second_lap(circuit, spikes, "active_front") == expected[:, 0].tolist()


def test_the_replay_keeps_the_top_8_bits_of_graded_spikes():
    circuit = Circuit(1, 3, [Population("a", 1, Graded())], [Projection(INPUT, "a", AllToAll(2))], "a", True)
    assert second_lap(circuit, np.array([[1023], [7], [0]]), "a") == [0, 2 * 1020, 2 * 4]


def test_a_late_population_is_reset_and_read_a_step_later():
    """The bias alone fires it on a view's third step."""
    neuron = Lif(4095, 0, vth=2, bias_mant=64)
    circuit = Circuit(1, 4, [Population("a", 1, neuron)], [Projection(INPUT, "a", AllToAll(0))], "a")
    with closing(StockNetwork(circuit.plain(late={"a"}))) as network:
        for _ in range(2):
            assert network.run(np.zeros((8, 1)), bin_steps=1).ravel().tolist() == [0, 0, 1, 0, 0, 0, 1, 0]


@pytest.mark.parametrize(
    ("circuit", "message"),
    [
        (ardin_circuit(10, 10), "no stock process"),
        (zhu_circuit(10, 8, 20), "not teach it"),
        (replace(ardin_lif_circuit(10, 10), steps=1), "2 to 63 steps, not 1"),
        (replace(ardin_lif_circuit(10, 10), steps=64), "2 to 63 steps, not 64"),
    ],
)
def test_what_stock_processes_cannot_learn_is_refused(circuit, message):
    with pytest.raises(BackendError, match=message):
        StockNetwork(circuit.plain(), learning=True)
