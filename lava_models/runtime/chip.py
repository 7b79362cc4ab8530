"""A stock graph on Loihi 2. Nothing here has run on a chip; docs/loihi.md lists the untried calls."""

from __future__ import annotations

import importlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from lava_models.base.errors import BackendError
from lava_models.runtime.stock_network import SteppedGraph

# isort: split
from lava.magma.core.model.py.model import AbstractPyProcessModel
from lava.magma.core.run_conditions import RunSteps
from lava.magma.core.run_configs import Loihi2HwCfg
from lava.proc.io.extractor import Extractor
from lava.proc.io.injector import Injector
from lava.utils import loihi

from lava_models.runtime import stock

PROFILED_STEPS = 200_000
"""The power sensors are slow, so a measurement needs a long run."""


def require_hardware() -> None:
    if not loihi.is_installed():
        raise BackendError(
            "the back end loihi needs Intel's hardware extension for Lava, which is not installed here. "
            "`stock` simulates the same graph, and `kenyon loihi pack` makes a job for a machine that has it."
        )


def _start(graph: stock.Graph, callbacks: Sequence[Any] = ()) -> Any:
    """Compile for the chip. Lava falls back to the CPU without a word, so look at what it chose."""
    processes = [*graph.populations.values(), *graph.connections]
    executable = processes[0].compile(Loihi2HwCfg(callback_fxs=list(callbacks)))
    if on_cpu := sorted({type(p).__name__ for p in processes if _runs_on_cpu(p)}):
        raise BackendError(f"Lava has no hardware model for {', '.join(on_cpu)}, and would run it on the CPU.")
    processes[0].create_runtime(executable=executable)
    return processes[0]


def _runs_on_cpu(process: Any) -> bool:
    return process.model_class is not None and issubclass(process.model_class, AbstractPyProcessModel)


class ChipNetwork(SteppedGraph):
    """Spikes pass between host and chip at every step, which takes far longer than the step."""

    def __init__(self, circuit: dict[str, Any], learning: bool = False) -> None:
        require_hardware()
        super().__init__(circuit, learning)
        adapters = importlib.import_module("lava.proc.embedded_io.spike")
        graded = {p["name"] for p in circuit["populations"] if p["kind"] == "Graded"}
        self._injectors, self._extractors = [], []
        for index, ports in enumerate([self.graph.inputs, *([port] for port in self.graph.teachers)]):
            bits = {"num_message_bits": 16} if circuit["graded_input"] and not index else {}
            injector, adapter = Injector(shape=ports[0].shape), adapters.PyToNxAdapter(shape=ports[0].shape, **bits)
            injector.out_port.connect(adapter.inp)
            adapter.out.connect(ports)
            self._injectors.append(injector)
        for name, port in zip(circuit["outputs"], self.outputs, strict=False):
            bits = {"num_message_bits": 24} if name in graded else {}
            adapter, extractor = adapters.NxToPyAdapter(shape=port.shape, **bits), Extractor(shape=port.shape)
            port.connect(adapter.inp)
            adapter.out.connect(extractor.in_port)
            self._extractors.append(extractor)
        self._process = _start(self.graph)

    def close(self) -> None:
        self._process.stop()

    def _advance(self, steps: int) -> None:
        self._process.run(RunSteps(steps, blocking=False))

    def _wait(self) -> None:
        self._process.wait()

    def _send(self, index: int, spikes: np.ndarray) -> None:
        self._injectors[index].send(spikes)

    def _receive(self, index: int) -> np.ndarray:
        return self._extractors[index].receive()


def measure(circuit: dict[str, Any], spikes: np.ndarray, steps: int = PROFILED_STEPS) -> dict[str, float]:
    """Power and time on the chip, while it replays `spikes` to itself with no traffic to the host."""
    require_hardware()
    profilers = importlib.import_module("lava.utils.loihi2_profiler")
    graph = stock.build(circuit)
    stock.replay(spikes).connect(graph.inputs)
    power, timing = profilers.Loihi2Power(num_steps=steps), profilers.Loihi2ExecutionTime()
    process = _start(graph, [power, timing])
    try:
        process.run(RunSteps(steps))
    finally:
        process.stop()
    step_s, static_w = float(timing.avg_time_per_step) * 1e-6, float(np.mean(power.static_total_power))
    dynamic_w = float(np.mean(power.total_power)) - static_w
    return {"step_s": step_s, "static_w": static_w, "dynamic_energy_j_per_view": dynamic_w * step_s * circuit["steps"]}
