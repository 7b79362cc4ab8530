"""A stock graph on Loihi 2. Nothing here has run on a chip; docs/loihi.md lists the untried calls.

The graph is started through Lava's public calls, not by the `Runner`, so nothing here notices a process
that fails or hangs. In a job, the time limit ends such a run.
"""

from __future__ import annotations

import importlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from lava_models.base.errors import BackendError
from lava_models.base.plain import PlainCircuit
from lava_models.runtime.stock_network import Output, SteppedGraph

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

GRADED_INPUT_BITS = 16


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
    on_cpu = sorted({type(process).__name__ for process in processes if _runs_on_cpu(process)})
    if on_cpu:
        raise BackendError(f"Lava has no hardware model for {', '.join(on_cpu)}, and would run it on the CPU.")
    processes[0].create_runtime(executable=executable)
    return processes[0]


def _runs_on_cpu(process: Any) -> bool:
    return process.model_class is not None and issubclass(process.model_class, AbstractPyProcessModel)


def _adapter(kind: str, shape: tuple[int, ...], message_bits: int) -> Any:
    """Adapters come with the hardware extension. One for plain spikes is given no number of bits."""
    adapter = getattr(importlib.import_module("lava.proc.embedded_io.spike"), kind)
    return adapter(shape=shape, num_message_bits=message_bits) if message_bits else adapter(shape=shape)


def _injector(ports: list[Any], message_bits: int = 0) -> Any:
    """Carries the host's spikes to these ports on the chip."""
    injector = Injector(shape=ports[0].shape)
    adapter = _adapter("PyToNxAdapter", ports[0].shape, message_bits)
    injector.out_port.connect(adapter.inp)
    adapter.out.connect(ports)
    return injector


def _extractor(output: Output) -> Any:
    """Carries an output's spikes to the host."""
    adapter = _adapter("NxToPyAdapter", output.port.shape, stock.GRADED_BITS if output.graded else 0)
    extractor = Extractor(shape=output.port.shape)
    output.port.connect(adapter.inp)
    adapter.out.connect(extractor.in_port)
    return extractor


class ChipNetwork(SteppedGraph):
    """Spikes pass between host and chip at every step, which takes far longer than the step."""

    def __init__(self, circuit: PlainCircuit, learning: bool = False) -> None:
        require_hardware()
        super().__init__(circuit, learning)
        self._input = _injector(self.graph.inputs, GRADED_INPUT_BITS if circuit["graded_input"] else 0)
        self._teachers = [_injector([port]) for port in self.graph.teachers]
        self._extractors = [_extractor(output) for output in self.outputs]
        self._process = _start(self.graph)

    def close(self) -> None:
        self._process.stop()

    def _advance(self, steps: int) -> None:
        self._process.run(RunSteps(steps, blocking=False))

    def _wait(self) -> None:
        self._process.wait()

    def _send_input(self, spikes: np.ndarray) -> None:
        self._input.send(spikes)

    def _send_teacher(self, index: int, spikes: np.ndarray) -> None:
        self._teachers[index].send(spikes)

    def _receive(self, index: int) -> np.ndarray:
        return self._extractors[index].receive()


def measure(circuit: PlainCircuit, spikes: np.ndarray, steps: int = PROFILED_STEPS) -> dict[str, float]:
    """Power and time on the chip, while it replays `spikes` to itself with no traffic to the host."""
    require_hardware()
    profilers = importlib.import_module("lava.utils.loihi2_profiler")
    graph = stock.build(circuit)
    stock.replay(spikes).connect(graph.inputs)
    power = profilers.Loihi2Power(num_steps=steps)
    timing = profilers.Loihi2ExecutionTime()
    process = _start(graph, [power, timing])
    try:
        process.run(RunSteps(steps))
    finally:
        process.stop()
    step_s = float(timing.avg_time_per_step) * 1e-6
    static_w = float(np.mean(power.static_total_power))
    dynamic_w = float(np.mean(power.total_power)) - static_w
    return {"step_s": step_s, "static_w": static_w, "dynamic_energy_j_per_view": dynamic_w * step_s * circuit["steps"]}
