"""The `lava` back end: a `SpikeEncoder` and a `MushroomBody`, which take a batch of views in each Lava step."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator

import numpy as np

from encoders.processes.spike_encoder import PySpikeEncoder, SpikeEncoder
from kenyon.backends.session import Batch, Session
from kenyon.contents import Contents
from lava_models.circuit import Circuit
from lava_models.kernels.counts import Counts
from lava_models.kernels.network import Network
from lava_models.processes.mushroom_body import MushroomBody, PyMushroomBody
from lava_models.processes.ports import padded, with_port_type
from lava_models.runtime.runner import PIPE_DEPTH, Runner


class LavaSession(Session):
    """If the session is `live`, a batch is a single view."""

    def __init__(self, contents: Contents, circuit: Circuit, *, scan: bool, learning: bool, live: bool) -> None:
        super().__init__(contents, scan)
        if live:
            self.batch = 1
        self._learning = learning
        self._waiting: deque[int] = deque()
        _load_kernels(contents, circuit, scan)
        encoder = SpikeEncoder(contents.encoder, contents.view_settings, contents.camera, batch=self.batch, scan=scan)
        body = MushroomBody(circuit, learning=learning, batch=self.batch * self.headings)
        encoder.s_out.connect(body.s_in)
        self._encoder = encoder
        self._body = body

        ports = [encoder.views_in, body.s_out]
        if self.batch > 1:
            ports += [encoder.padding_in, body.padding_in]
        if learning:
            ports.append(body.teacher_in)
        # Spikes are most of the traffic, and need no int32 between these two.
        models = {
            encoder: with_port_type(PySpikeEncoder, "s_out", circuit.input_type),
            body: with_port_type(PyMushroomBody, "s_in", circuit.input_type),
        }
        self._runner = Runner(encoder, ports, models)

    def learned(self) -> Circuit:
        self._drain()
        return self._body.learned()

    def counts(self) -> Counts:
        self._drain()
        return self._body.operations()

    def close(self) -> None:
        self._runner.close()
        for variable in (*self._encoder.vars, *self._body.vars):
            variable.release()

    def _run(self, batches: Iterator[Batch]) -> Iterator[np.ndarray]:
        """Keeps the next batch under way while the caller works on this one."""
        self._drain()
        for grids, teacher in batches:
            self._send(grids, teacher)
            if len(self._waiting) == PIPE_DEPTH:
                yield self._receive()
        while self._waiting:
            yield self._receive()

    def _send(self, grids: np.ndarray, teacher: np.ndarray | None) -> None:
        if self._learning != (teacher is not None):
            raise ValueError("a session on Lava either learns or recalls")
        self._runner.send(self._encoder.views_in, padded(grids, self.batch))
        if self.batch > 1:
            padding = np.array([self.batch - len(grids)])
            self._runner.send(self._encoder.padding_in, padding)
            self._runner.send(self._body.padding_in, padding * self.headings)
        if teacher is not None:
            self._runner.send(self._body.teacher_in, padded(teacher, self.batch * self.headings))
        self._waiting.append(len(grids) * self.headings)

    def _receive(self) -> np.ndarray:
        return self._runner.receive(self._body.s_out)[: self._waiting.popleft()]

    def _drain(self) -> None:
        """Discard the responses of a call that was abandoned."""
        while self._waiting:
            self._receive()


def _load_kernels(contents: Contents, circuit: Circuit, scan: bool) -> None:
    """Before the fork, so that no child has to."""
    blank = np.zeros((1, *contents.view_settings.shape), np.float32)
    spikes = contents.encoder.start(scan).encode(blank)
    Network(circuit).run(spikes[: circuit.steps])
