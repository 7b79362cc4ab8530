import numpy as np
import pytest

from eval.bench.peers import _scaled, against_stock_lava
from kenyon import INPUT, BackendError, Circuit, Lif, Population, Projection
from lava_models.processes.mushroom_body import PyMushroomBody
from lava_models.runtime.stock_network import StockNetwork

CIRCUIT = Circuit(1, 3, [Population("cell", 1, Lif(4095, 0, 5))], [Projection(INPUT, "cell", [[10]])], "cell")
SPIKES = np.array([[1], [1], [0]] * 2, np.uint8)


def test_the_same_output_gives_a_row():
    row = against_stock_lava(CIRCUIT, SPIKES)
    assert row["task"] == "the fused process against stock Lava"
    assert row["ratio"] == row["Kenyon"] / row["peer"]


@pytest.mark.parametrize(("side", "method"), [(StockNetwork, "run"), (PyMushroomBody, "_run_views")])
def test_a_fault_on_either_side_is_an_error(side, method, monkeypatch):
    sound = getattr(side, method)
    monkeypatch.setattr(side, method, lambda *arguments: sound(*arguments) + np.array([[0], [1]]))
    with pytest.raises(BackendError, match="differ in 1 of 2 outputs"):
        against_stock_lava(CIRCUIT, SPIKES)


def test_silence_proves_nothing():
    with pytest.raises(BackendError, match="silent"):
        against_stock_lava(CIRCUIT, np.zeros_like(SPIKES))


def test_sizes_grow_with_the_scale_from_a_floor():
    assert [_scaled(400, scale, least=2) for scale in (0.001, 0.5, 10)] == [2, 200, 4000]
