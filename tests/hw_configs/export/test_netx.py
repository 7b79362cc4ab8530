"""The file's contents. tests/dl runs such a file in lava-dl's own loader."""

import h5py
import numpy as np
import pytest

from hw_configs.export import export
from kenyon import INPUT, AllToAll, Circuit, Graded, Lif, Population, Projection, SettingError
from lava_models.zhu import zhu_circuit

NEURON = Lif(9, 20, 30)


def two_lobes(first=NEURON, second=NEURON, weights=((1, 2),), weight_exp=0, outputs=("y", "x"), graded_input=False):
    populations = [Population("a", 1, first), Population("b", 1, second)]
    populations += [Population("x", 1, Graded()), Population("y", 2, Graded())]
    projections = [
        Projection(INPUT, "a", weights, weight_exp),
        Projection(INPUT, "b", [[3, 4]]),
        Projection("a", "x", AllToAll(5)),
        Projection("b", "y", AllToAll(6)),
    ]
    return Circuit(2, 8, populations, projections, outputs, graded_input)


def contents(group):
    return {name: np.asarray(item).tolist() for name, item in group.items() if isinstance(item, h5py.Dataset)}


def test_populations_stand_side_by_side_in_layers(tmp_path):
    circuit = two_lobes(first=Lif(9, 20, 30, bias_mant=-24, bias_exp=3), weight_exp=2, graded_input=True)
    advice = export(circuit, tmp_path / "out.net", "netx")
    assert "reset_interval=8" in advice
    assert "running sum" in advice
    with h5py.File(tmp_path / "out.net") as file:
        assert dict(file.attrs) == {"steps_per_view": 8, "input_message_bits": 16}
        assert contents(file["layer/0"])["weight"] == [[4, 8], [3, 4]]
        assert contents(file["layer/0"])["bias"] == [-24 * 8 / 64, 0]
        assert contents(file["layer/0/neuron"]) == {
            "type": b"CUBA",
            "iDecay": 10,
            "vDecay": 20,
            "vThMant": 30,
            "refDelay": 1,
            "gradedSpike": False,
        }
        assert contents(file["layer/1"]) == {
            "type": b"dense",
            "shape": [3],
            "inFeatures": 2,
            "outFeatures": 3,
            "weight": [[0, 6], [0, 6], [5, 0]],
        }
        assert contents(file["layer/1/neuron"]) == {"type": b"SDNN", "sigma_output": True}


def test_plain_spikes_in_and_out(tmp_path):
    circuit = Circuit(1, 4, [Population("a", 1, NEURON)], [Projection(INPUT, "a", AllToAll(255))], "a")
    assert "running sum" not in export(circuit, tmp_path / "out.net", "netx")
    with h5py.File(tmp_path / "out.net") as file:
        assert file.attrs["input_message_bits"] == 0


@pytest.mark.parametrize(
    ("circuit", "message"),
    [
        (zhu_circuit(kc_count=200), "chain of layers"),
        (two_lobes(outputs="x"), "not this circuit's output"),
        (two_lobes(second=Lif(9, 20, 31)), "a, b differ"),
        (two_lobes(Graded(), Graded()), "except as its last layer"),
        (two_lobes(first=Lif(9, 20, 30, bias_mant=32)), "multiples of 64"),
        (two_lobes(weights=[[128, 0]], weight_exp=1), "more than netx's 8 bits"),
        (two_lobes(weights=[[-128, 0]]), "more than netx's 8 bits"),
    ],
)
def test_what_netx_cannot_hold_is_refused(tmp_path, circuit, message):
    with pytest.raises(SettingError, match=message):
        export(circuit, tmp_path / "out", "netx")
    assert not list(tmp_path.iterdir())


def test_another_format_is_refused(tmp_path):
    with pytest.raises(SettingError, match="netx or nir, not 'onnx'"):
        export(two_lobes(), tmp_path / "out", "onnx")


def test_weights_of_both_signs_reach_254(tmp_path):
    def signed(weights, weight_exp):
        return Circuit(2, 4, [Population("a", 1, NEURON)], [Projection(INPUT, "a", weights, weight_exp)], "a")

    export(signed([[-254, 2]], 0), tmp_path / "out", "netx")
    with pytest.raises(SettingError, match="more than netx's 8 bits"):
        export(signed([[-128, 2]], 1), tmp_path / "out", "netx")
