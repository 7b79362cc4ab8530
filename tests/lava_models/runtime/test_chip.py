"""The host's side of a run on a chip. Every process here runs on the CPU."""

import sys
from contextlib import closing
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest

from kenyon import INPUT, AllToAll, BackendError, Circuit, Graded, Lif, Population, Projection, TeacherGated
from lava_models.processes.mushroom_body import PyMushroomBody
from lava_models.runtime import chip
from lava_models.runtime.runner import Runner

# isort: split
from lava.proc.graded.process import GradedVec

CIRCUIT = Circuit(
    2,
    4,
    [Population("cells", 2, Lif(4095, 0, 5)), Population("out", 2, Graded())],
    [Projection(INPUT, "cells", 2 * np.eye(2)), Projection("cells", "out", AllToAll(3), rule=TeacherGated(4))],
    ["out", "cells"],
    graded_input=True,
)
SPIKES = np.array([[3, 2], [0, 0], [0, 0], [0, 0]])
"""Fires the first cell alone."""


@pytest.fixture
def message_bits(monkeypatch):
    """Puts adapters that only pass spikes on in place of Intel's, and lists the bits that each was given."""
    given = []

    def adapter(shape, num_message_bits=None):
        given.append(num_message_bits)
        relay = GradedVec(shape=shape, vth=0)
        return SimpleNamespace(inp=relay.a_in, out=relay.s_out)

    adapters = SimpleNamespace(PyToNxAdapter=adapter, NxToPyAdapter=adapter)
    monkeypatch.setitem(sys.modules, "lava.proc.embedded_io.spike", adapters)
    monkeypatch.setattr(chip.loihi, "is_installed", lambda: True)
    monkeypatch.setattr("lava.magma.core.run_configs.CLoihiProcessModel", type("Absent", (), {}), raising=False)
    return given


class Simulator:
    """Stands for the started graph, and for its pipes to the host, through the runner, which cannot hang."""

    def __init__(self):
        self.ports = []

    def injector(self, shape):
        relay = GradedVec(shape=shape, vth=0)
        self.ports.append(relay.a_in)
        return SimpleNamespace(out_port=relay.s_out, send=lambda spikes: self.runner.send(relay.a_in, spikes))

    def extractor(self, shape):
        relay = GradedVec(shape=shape, vth=0)
        self.ports.append(relay.s_out)
        return SimpleNamespace(in_port=relay.a_in, receive=lambda: self.runner.receive(relay.s_out))

    def start(self, graph):
        runner = self.runner = Runner(graph.connections[0], self.ports, stepped=True)
        return SimpleNamespace(run=lambda until: runner.advance(until.num_steps), wait=runner.wait, stop=runner.close)


@pytest.fixture
def simulator(monkeypatch):
    simulator = Simulator()
    monkeypatch.setattr(chip, "Injector", simulator.injector)
    monkeypatch.setattr(chip, "Extractor", simulator.extractor)
    monkeypatch.setattr(chip, "_start", simulator.start)


def test_recall_passes_through_an_adapter_for_each_port(message_bits, simulator):
    with closing(chip.ChipNetwork(CIRCUIT.plain())) as network:
        assert network.run(SPIKES).tolist() == [[3, 3, 1, 0]]
    assert message_bits == [16, 24, None]


def test_the_teacher_has_an_adapter_of_its_own(message_bits, simulator):
    with closing(chip.ChipNetwork(CIRCUIT.plain(), learning=True)) as network:
        network.run(SPIKES, np.array([1]))
        assert network.weights()[0].tolist() == [3, 3 + 4, 3, 3]
    assert message_bits == [16, None]


def test_a_cpu_fallback_is_never_taken_for_hardware(message_bits, memory, frames):
    with pytest.raises(BackendError, match="would run it on the CPU"):
        memory.recall(frames[:1], "loihi")


def test_a_measurement_is_the_power_above_static_for_the_time_of_a_view(message_bits, monkeypatch):
    profilers = SimpleNamespace(
        Loihi2Power=lambda num_steps: SimpleNamespace(total_power=[0.6, 0.8], static_total_power=[0.1, 0.3]),
        Loihi2ExecutionTime=lambda: SimpleNamespace(avg_time_per_step=3),
    )
    monkeypatch.setitem(sys.modules, "lava.utils.loihi2_profiler", profilers)
    process = Mock()
    monkeypatch.setattr(chip, "_start", lambda graph, callbacks: process)
    measured = chip.measure(CIRCUIT.plain(), SPIKES)
    assert measured == pytest.approx({"step_s": 3e-6, "static_w": 0.2, "dynamic_energy_j_per_view": 0.5 * 3e-6 * 4})
    process.stop.assert_called_once()


def test_only_a_python_model_counts_as_running_on_the_cpu():
    chosen = [PyMushroomBody, type("HardwareModel", (), {}), None]
    assert [chip._runs_on_cpu(SimpleNamespace(model_class=model)) for model in chosen] == [True, False, False]
