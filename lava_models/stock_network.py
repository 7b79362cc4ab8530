"""The stock graph in Lava's fixed-point simulator, behind the interface of `Network`."""

from __future__ import annotations

from typing import Any

import numpy as np

from lava_models.circuit import EVERYBODY, Circuit
from lava_models.errors import BackendError
from lava_models.rules import Stdp
from lava_models.runner import Runner

# isort: split
from lava.proc.graded.process import GradedVec

from lava_models import stock


class StockNetwork:
    """Feeds the graph a step at a time. A graph either learns or recalls, so say which."""

    def __init__(self, circuit: Circuit, learning: bool = False) -> None:
        if not circuit.integer:
            raise BackendError("Izhikevich neurons have no stock process; use lava or direct.")
        if learning and any(isinstance(projection.rule, Stdp) for projection in circuit.projections):
            raise BackendError("stock processes can recall this circuit but not teach it. Learn on lava or direct.")
        if learning and not 2 <= circuit.steps <= stock.MAX_EPOCH_STEPS:
            raise BackendError(
                f"stock processes learn in views of 2 to {stock.MAX_EPOCH_STEPS} steps, "
                f"not {circuit.steps}. Learn on another back end."
            )
        self.circuit = circuit
        self._graph = stock.build(circuit.plain(), learning)
        # Stands where the chip has its input adapter; it adds no delay.
        source = GradedVec(shape=(circuit.inputs,), vth=0)
        source.s_out.connect(self._graph.inputs)
        self._input = source.a_in
        outputs = [] if learning else circuit.outputs
        self._outputs = [self._graph.populations[name].s_out for name in outputs]
        ports = [self._input, *self._graph.teachers, *self._outputs]
        self._runner = Runner(source, ports, stepped=True)

    def run(
        self, spikes: np.ndarray, teacher: np.ndarray | None = None, bin_steps: int | None = None
    ) -> np.ndarray:
        """As `Network.run`; while learning, the response is 0."""
        bin_steps = bin_steps or self.circuit.steps
        response = np.zeros((len(spikes) // bin_steps, self.circuit.output_size), np.int32)
        self._runner.advance(len(spikes))
        for step, row in enumerate(spikes):
            self._runner.send(self._input, row)
            if teacher is not None:
                self._teach(teacher, step)
            if self._outputs:
                sent = [self._runner.receive(port) for port in self._outputs]
                response[step // bin_steps] += np.concatenate(sent)
        self._runner.wait()
        return response

    def weights(self) -> list[np.ndarray]:
        return [c.weights.get().T.astype(np.int16).ravel() for c in self._graph.plastic]

    def close(self) -> None:
        self._runner.close()

    def _teach(self, teacher: np.ndarray, step: int) -> None:
        view, phase = divmod(step, self.circuit.steps)
        port: Any
        for port in self._graph.teachers:
            taught = (np.arange(port.shape[0]) == teacher[view]) | (teacher[view] == EVERYBODY)
            self._runner.send(port, taught & (phase == self.circuit.steps - 2))
