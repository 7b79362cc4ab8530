"""Feeds a stock graph a step at a time, behind the interface of `Network`. Needs no other part of Kenyon."""

from __future__ import annotations

from typing import Any

import numpy as np

from lava_models.base.errors import BackendError
from lava_models.runtime.runner import Runner

# isort: split
from lava.proc.graded.process import GradedVec

from lava_models.runtime import stock


class SteppedGraph:
    """A graph of `Circuit.plain()`, which either learns or recalls. Subclasses start it and reach it."""

    def __init__(self, circuit: dict[str, Any], learning: bool) -> None:
        if any(population["kind"] not in ("Lif", "Graded") for population in circuit["populations"]):
            raise BackendError("Izhikevich neurons have no stock process; use lava or direct.")
        if learning and any(p["rule"] and p["rule"]["kind"] != "TeacherGated" for p in circuit["projections"]):
            raise BackendError("stock processes can recall this circuit but not teach it. Learn on lava or direct.")
        if learning and not 2 <= circuit["steps"] <= stock.MAX_EPOCH_STEPS:
            raise BackendError(
                f"stock processes learn in views of 2 to {stock.MAX_EPOCH_STEPS} steps, "
                f"not {circuit['steps']}. Learn on another back end."
            )
        self.steps, self.graph = circuit["steps"], stock.build(circuit, learning)
        names = [] if learning else circuit["outputs"]
        self.outputs = [self.graph.populations[name].s_out for name in names]
        lags = {population["name"]: population.get("lag", 0) for population in circuit["populations"]}
        self._lags = [lags[name] for name in names]

    def run(self, spikes: np.ndarray, teacher: np.ndarray | None = None, bin_steps: int | None = None) -> np.ndarray:
        """As `Network.run`; while learning, the response is 0.

        Where partial sums delay an output, one blank view follows the spikes to fetch its end.
        """
        bin_steps, count = bin_steps or self.steps, len(spikes)
        parts = [np.zeros((count // bin_steps, port.shape[0]), np.int32) for port in self.outputs]
        blank, total = np.zeros_like(spikes[0]), count + self.steps * any(self._lags)
        self._advance(total)
        for step in range(total):
            self._send(0, spikes[step] if step < count else blank)
            for index, port in enumerate(self.graph.teachers if teacher is not None else (), 1):
                taught = teacher[step // self.steps]  # type: ignore[index]
                chosen = (np.arange(port.shape[0]) == taught) | (taught == stock.EVERYBODY)
                self._send(index, chosen & (step % self.steps == self.steps - 2))
            for index, (part, lag) in enumerate(zip(parts, self._lags, strict=True)):
                sent = self._receive(index)
                if 0 <= step - lag < count:
                    part[(step - lag) // bin_steps] += sent.astype(np.int32)
        self._wait()
        return np.hstack(parts) if parts else np.zeros((count // bin_steps, 1), np.int32)

    def weights(self) -> list[np.ndarray]:
        return [connection.weights.get().T.astype(np.int16).ravel() for connection in self.graph.plastic]

    def _advance(self, steps: int) -> None:
        raise NotImplementedError

    def _wait(self) -> None:
        raise NotImplementedError

    def _send(self, index: int, spikes: np.ndarray) -> None:
        """To the input, which is 0, or to a teacher."""
        raise NotImplementedError

    def _receive(self, index: int) -> np.ndarray:
        raise NotImplementedError


class StockNetwork(SteppedGraph):
    """In Lava's fixed-point simulator."""

    def __init__(self, circuit: dict[str, Any], learning: bool = False) -> None:
        super().__init__(circuit, learning)
        # Stands where the chip has its input adapter; it adds no delay.
        source = GradedVec(shape=(circuit["inputs"],), vth=0)
        source.s_out.connect(self.graph.inputs)
        self._entries = [source.a_in, *self.graph.teachers]
        self._runner = Runner(source, [*self._entries, *self.outputs], stepped=True)

    def close(self) -> None:
        self._runner.close()

    def _advance(self, steps: int) -> None:
        self._runner.advance(steps)

    def _wait(self) -> None:
        self._runner.wait()

    def _send(self, index: int, spikes: np.ndarray) -> None:
        self._runner.send(self._entries[index], spikes)

    def _receive(self, index: int) -> np.ndarray:
        return self._runner.receive(self.outputs[index])
