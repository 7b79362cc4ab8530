"""Feeds a stock graph a step at a time, behind the interface of `Network`. Jobs carry a copy of this module."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np

from lava_models.base.errors import BackendError
from lava_models.base.plain import EVERYBODY, PlainCircuit
from lava_models.runtime.runner import Runner

# isort: split
from lava.proc.graded.process import GradedVec

from lava_models.runtime import stock


class Output(NamedTuple):
    """The port of an output population, whose spikes come `lag` steps late."""

    port: Any
    lag: int
    graded: bool


class SteppedGraph(ABC):
    """A stock graph, which either learns or recalls. Subclasses start it and reach it."""

    def __init__(self, circuit: PlainCircuit, learning: bool) -> None:
        _check_stock(circuit, learning)
        self.steps = circuit["steps"]
        self.graph = stock.build(circuit, learning)
        self.outputs = [] if learning else _outputs(circuit, self.graph)

    def run(self, spikes: np.ndarray, teacher: np.ndarray | None = None, bin_steps: int | None = None) -> np.ndarray:
        """As `Network.run`; while learning, the response is 0.

        Where partial sums delay an output, one blank view follows the spikes to fetch its end.
        """
        bin_steps = bin_steps or self.steps
        bins = len(spikes) // bin_steps
        responses = [np.zeros((bins, output.port.shape[0]), np.int32) for output in self.outputs]
        blank = np.zeros_like(spikes[0])
        blank_steps = self.steps if any(output.lag for output in self.outputs) else 0
        self._advance(len(spikes) + blank_steps)
        for step in range(len(spikes) + blank_steps):
            self._send_input(spikes[step] if step < len(spikes) else blank)
            if teacher is not None:
                self._teach(teacher, step)
            for index, output in enumerate(self.outputs):
                sent = self._receive(index)
                due_step = step - output.lag
                if 0 <= due_step < len(spikes):
                    responses[index][due_step // bin_steps] += sent.astype(np.int32)
        self._wait()
        return np.hstack(responses) if responses else np.zeros((bins, 1), np.int32)

    def weights(self) -> list[np.ndarray]:
        return [connection.weights.get().T.astype(np.int16).ravel() for connection in self.graph.plastic]

    def _teach(self, teacher: np.ndarray, step: int) -> None:
        """A teacher fires on a view's last step but one, so that its neurons fire on the last."""
        view, step_in_view = divmod(step, self.steps)
        for index, port in enumerate(self.graph.teachers):
            chosen = (np.arange(port.shape[0]) == teacher[view]) | (teacher[view] == EVERYBODY)
            self._send_teacher(index, chosen & (step_in_view == self.steps - 2))

    @abstractmethod
    def close(self) -> None:
        """Stop the graph."""

    @abstractmethod
    def _advance(self, steps: int) -> None:
        """Let the graph run on, without waiting for it."""

    @abstractmethod
    def _wait(self) -> None:
        """Until those steps are done."""

    @abstractmethod
    def _send_input(self, spikes: np.ndarray) -> None: ...

    @abstractmethod
    def _send_teacher(self, index: int, spikes: np.ndarray) -> None: ...

    @abstractmethod
    def _receive(self, index: int) -> np.ndarray:
        """One step of one of the `outputs`."""


class StockNetwork(SteppedGraph):
    """In Lava's fixed-point simulator."""

    def __init__(self, circuit: PlainCircuit, learning: bool = False) -> None:
        super().__init__(circuit, learning)
        # Stands where the chip has its input adapter; it adds no delay.
        source = GradedVec(shape=(circuit["inputs"],), vth=0)
        source.s_out.connect(self.graph.inputs)
        self._entry = source.a_in
        ports = [self._entry, *self.graph.teachers, *(output.port for output in self.outputs)]
        self._runner = Runner(source, ports, stepped=True)

    def close(self) -> None:
        self._runner.close()

    def _advance(self, steps: int) -> None:
        self._runner.advance(steps)

    def _wait(self) -> None:
        self._runner.wait()

    def _send_input(self, spikes: np.ndarray) -> None:
        self._runner.send(self._entry, spikes)

    def _send_teacher(self, index: int, spikes: np.ndarray) -> None:
        self._runner.send(self.graph.teachers[index], spikes)

    def _receive(self, index: int) -> np.ndarray:
        return self._runner.receive(self.outputs[index].port)


def _check_stock(circuit: PlainCircuit, learning: bool) -> None:
    """Refuse what stock processes cannot do."""
    if any(population["kind"] not in ("Lif", "Graded") for population in circuit["populations"]):
        raise BackendError("Izhikevich neurons have no stock process; use lava or direct.")
    if not learning:
        return
    rules = [projection["rule"] for projection in circuit["projections"]]
    if any(rule and rule["kind"] != "TeacherGated" for rule in rules):
        raise BackendError("stock processes can recall this circuit but not teach it. Learn on lava or direct.")
    if not 2 <= circuit["steps"] <= stock.MAX_EPOCH_STEPS:
        raise BackendError(
            f"stock processes learn in views of 2 to {stock.MAX_EPOCH_STEPS} steps, not {circuit['steps']}. "
            "Learn on another back end."
        )


def _outputs(circuit: PlainCircuit, graph: stock.Graph) -> list[Output]:
    populations = {population["name"]: population for population in circuit["populations"]}
    return [
        Output(graph.populations[name].s_out, populations[name]["lag"], populations[name]["kind"] == "Graded")
        for name in circuit["outputs"]
    ]
