"""The `lava` back end: the encoder and the circuit as two connected Lava processes."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator

import numpy as np

from encoders.processes.spike_encoder import BatchSpikeEncoder, PyBatchSpikeEncoder
from kenyon.backends.session import Batch, Session
from kenyon.contents import Contents
from lava_models.circuit import Circuit
from lava_models.kernels.counts import Counts
from lava_models.kernels.network import Network, weight_type
from lava_models.processes.mushroom_body import (
    LEARN,
    RECALL,
    REPORT,
    BatchMushroomBody,
    PyBatchMushroomBody,
    padded,
)
from lava_models.runtime.runner import PIPE_DEPTH, Runner


class LavaSession(Session):
    """One Lava step carries a batch of views, or a single view if the session is `live`."""

    def __init__(self, contents: Contents, circuit: Circuit, *, scan: bool, learning: bool, live: bool) -> None:
        super().__init__(contents, scan)
        self._circuit = circuit
        self.batch = 1 if live else self.batch
        # Load the compiled kernels before the fork, so that no child has to.
        spikes = contents.encoder.start(scan).encode(np.zeros((1, *contents.view_settings.shape), np.float32))
        Network(circuit).run(spikes[: circuit.steps])
        encoder = self._encoder = BatchSpikeEncoder(contents.encoder, contents.view_settings, self.batch, scan)
        body = self._body = BatchMushroomBody(circuit, self.batch * self.headings)
        encoder.s_out.connect(body.s_in)
        ports = [encoder.count_in, encoder.views_in, body.order_in, body.s_out, body.counts_out, body.weights_out]
        self._runner = Runner(encoder, ports, {encoder: PyBatchSpikeEncoder, body: PyBatchMushroomBody})
        self._waiting: deque[int] = deque()

    def learned(self) -> Circuit:
        weights: list[np.ndarray] = np.split(
            self._report()[1].astype(weight_type(self._circuit)), np.cumsum(self._body.weight_counts)
        )
        return self._circuit.with_learned(weights)

    def counts(self) -> Counts:
        return Counts.from_vector(self._circuit, self._report()[0])

    def close(self) -> None:
        self._runner.close()

    def _run(self, batches: Iterator[Batch]) -> Iterator[np.ndarray]:
        """Keeps the next batch under way while the caller works on this one."""
        self._drain()
        for batch, lessons in batches:
            self._send(RECALL if lessons is None else LEARN, batch, lessons)
            self._waiting.append(len(batch) * self.headings)
            if len(self._waiting) == PIPE_DEPTH:
                yield self._receive()
        while self._waiting:
            yield self._receive()

    def _send(self, task: int, grids: np.ndarray, lessons: np.ndarray | None = None) -> None:
        order = np.concatenate([[task, len(grids) * self.headings], [] if lessons is None else lessons])
        self._runner.send(self._encoder.views_in, padded(grids, self.batch))
        self._runner.send(self._encoder.count_in, np.array([len(grids)]))
        self._runner.send(self._body.order_in, padded(order, self._body.order_in.shape[0]))

    def _receive(self) -> np.ndarray:
        return self._runner.receive(self._body.s_out)[: self._waiting.popleft()]

    def _drain(self) -> None:
        """Discard the responses of a call that was abandoned."""
        while self._waiting:
            self._receive()

    def _report(self) -> tuple[np.ndarray, np.ndarray]:
        self._drain()
        self._send(REPORT, np.zeros((0, *self.contents.view_settings.shape), np.float32))
        return self._runner.receive(self._body.counts_out), self._runner.receive(self._body.weights_out)
