import sys
import types
from contextlib import closing
from dataclasses import replace

import nir
import numpy as np
import pytest

import kenyon
from hw_configs.energy import dynamic_energy
from hw_configs.export import export
from hw_configs.host import HostMeter
from hw_configs.mapping import DoesNotFitError, fit
from hw_configs.profile import FOLDER, load_profile
from kenyon.loihi.planning import plan
from lava_models.kernels.network import Network
from lava_models.longrange import with_compartments
from lava_models.runtime import chip, stock
from lava_models.runtime.runner import Runner
from lava_models.runtime.stock_network import StockNetwork

# isort: split
from lava.proc.graded.process import GradedVec


def spikes_of(memory, ride, scan=False):
    return memory.contents.encoder.start(scan).encode(next(iter(memory.views(ride))).grids)


def test_the_estimator_is_within_30_percent_of_the_pilotnet_measurement():
    estimate = dynamic_energy(load_profile().costs, synaptic_ops=2.3e6, neuron_updates=158_509)
    assert estimate.mid == pytest.approx(68e-6, rel=0.3) and estimate.low < 68e-6 < estimate.high


def test_a_plan_adds_up(event_memory, events):
    facts = plan(event_memory, event_memory.views(events), cpu_watts=7)
    assert facts["dynamic_energy_j_per_view"] == pytest.approx(
        sum(layer["dynamic_energy_j"] for layer in facts["layers"].values())
    )
    assert facts["layers"]["kc_front"]["neuron_updates"] == 1024 * 8
    assert facts["static_energy_j_per_scan"] == pytest.approx(0.232 * 0.1)
    assert facts["views_per_km"] == pytest.approx(2000, rel=0.03)
    assert facts["host"]["watts"] == 7 and set(facts["host"]["cpu_s_per_scan"]) == {
        "reading and pooling",
        "encoder",
        "tracker",
    }


@pytest.mark.parametrize("model", ["longrange", "ardin-lif", "zhu"])
def test_full_size_models_fit_one_chip_and_split_without_change(model, events):
    memory = kenyon.learn(events, "navdataset", model, "direct")
    circuit, spikes = memory.contents.network.frozen(), spikes_of(memory, events)
    assert plan(memory, memory.views(events[:20_000]))["chips"] == 1
    if model == "longrange":  # 8.5 km of events takes about 3,600 compartments.
        circuit = with_compartments(circuit, 3600)
        circuit = circuit.with_learned(np.random.default_rng(0).random((2, 1024 * 3600)) < 0.12)
    placement = fit(circuit, load_profile())
    assert placement.chips == 1 and len(placement.cores) > len(circuit.populations)
    spikes = (
        np.roll(spikes[5 * circuit.steps : 7 * circuit.steps], 7, axis=1)
        if model != "longrange"
        else spikes[: 2 * circuit.steps]
    )
    expected = Network(circuit).run(spikes, bin_steps=1)
    with closing(StockNetwork(placement.plain())) as split:
        np.testing.assert_array_equal(split.run(spikes, bin_steps=1), expected)
    assert expected.any()


def test_what_does_not_fit_says_which_limit_and_what_would(memory, frames):
    assert "graded spikes" in plan(memory, memory.views(frames), "loihi1")["problem"]
    long = with_compartments(memory.contents.network, 100_000)
    with pytest.raises(DoesNotFitError, match=r"needs \d+ cores.*has 120.*2 chips"):
        fit(long, load_profile())
    assert fit(long, load_profile("kapoho-point")).chips == 2
    loud = [
        replace(p, weights=kenyon.AllToAll(255), weight_exp=5) if p.target.startswith("active") else p
        for p in memory.contents.network.projections
    ]
    contents = replace(memory.contents, network=replace(memory.contents.network, projections=loud))
    assert "16 bits" in plan(kenyon.Memory(contents), memory.views(frames[:2]))["problem"]


def test_an_own_profile_must_source_its_numbers(tmp_path):
    text = (FOLDER / "loihi1.toml").read_text()
    (tmp_path / "own.toml").write_text(text.replace("value = 128,", "value = 64,"))
    assert int(load_profile(tmp_path / "own.toml").limits.cores_per_chip) == 64
    (tmp_path / "own.toml").write_text(text.replace(', source = "One chip"', ""))
    with pytest.raises(kenyon.SettingError, match="chips needs source"):
        load_profile(tmp_path / "own.toml")


def test_rapl_is_used_where_it_can_be_read_even_as_it_wraps(tmp_path):
    (tmp_path / "energy_uj").write_text("9000000")
    (tmp_path / "max_energy_range_uj").write_text("10000000")
    meter = HostMeter(rapl=tmp_path)
    with meter.timing("work"):
        (tmp_path / "energy_uj").write_text("1000000")
    assert meter.basis == "measured with RAPL" and meter.watts * meter.seconds["work"] == pytest.approx(2)
    assert HostMeter(rapl=tmp_path / "absent").basis == "assumed"


def test_nir_reads_back_and_computes_the_same(memory, frames, tmp_path):
    export(memory.contents.network, tmp_path / "route.nir", "nir")
    nodes, spikes = nir.read(tmp_path / "route.nir").nodes, spikes_of(memory, frames[:1])
    active = nodes["input_to_1_kc_front"].weight @ spikes.sum(axis=0) > nodes["1_kc_front"].v_threshold
    overlaps = nodes["1_kc_front_to_2_mbon_front"].weight @ active
    np.testing.assert_array_equal(overlaps, Network(memory.contents.network).run(spikes)[0, : len(overlaps)])


@pytest.mark.parametrize(
    ("model", "kind", "message"), [("zhu", "netx", "chain of layers"), ("ardin", "nir", "no Izhikevich")]
)
def test_a_format_refuses_what_it_cannot_hold(frames, tmp_path, model, kind, message):
    circuit = kenyon.learn(frames[:2], "panorama", model, "direct", settings={"kc_count": 200}).contents.network
    with pytest.raises(kenyon.SettingError, match=message):
        export(circuit, tmp_path / "out", kind)
    assert not list(tmp_path.iterdir())


def test_the_replay_for_profiling_feeds_the_circuit_its_true_input(memory, frames):
    circuit, spikes = memory.contents.network, spikes_of(memory, frames[:2])
    graph = stock.build(circuit.plain())
    stock.replay(spikes).connect(graph.inputs)
    port = graph.populations["active_front"].s_out
    with closing(Runner(port.process, [port])) as runner:
        second_lap = [runner.receive(port)[0] for _ in range(2 * len(spikes))][len(spikes) :]
    assert second_lap == Network(replace(circuit, outputs="active_front")).run(spikes, bin_steps=1)[:, 0].tolist()


@pytest.fixture
def mock_extension(monkeypatch):
    """Adapters that only pass spikes on, in place of Intel's. Every process still runs on the CPU."""

    def adapter(shape, num_message_bits=0):
        relay = GradedVec(shape=shape, vth=0)
        return types.SimpleNamespace(inp=relay.a_in, out=relay.s_out)

    monkeypatch.setitem(
        sys.modules, "lava.proc.embedded_io.spike", types.SimpleNamespace(PyToNxAdapter=adapter, NxToPyAdapter=adapter)
    )
    monkeypatch.setattr(chip.loihi, "is_installed", lambda: True)
    monkeypatch.setattr("lava.magma.core.run_configs.CLoihiProcessModel", type("Absent", (), {}), raising=False)


def test_a_cpu_fallback_is_never_taken_for_hardware(mock_extension, memory, frames):
    with pytest.raises(kenyon.BackendError, match="would run it on the CPU"):
        memory.recall(frames[:1], "loihi")
