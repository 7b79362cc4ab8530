"""An encoder and a network, running on a back end."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Protocol

import numpy as np

from kenyon.contents import Contents, Matrix
from kenyon.readout.base import Response
from lava_models.circuit import Circuit
from lava_models.kernels.counts import Counts
from lava_models.kernels.network import Network

BATCH_BYTES = 2 << 20
"""A batch's spikes and responses should stay in the CPU's cache."""

MAX_BATCH = 256
RESPONSE_BYTES = 4

Stopwatch = Callable[[str], AbstractContextManager[object]]
"""Times a stage of the pipeline, by its name."""

Batch = tuple[np.ndarray, np.ndarray | None]
"""Views, and the neuron to teach for each, or None in recall."""


class RunningNetwork(Protocol):
    """The fused kernel, a graph of stock processes, or a float reference."""

    def run(self, inputs: np.ndarray, teacher: np.ndarray | None = None, /) -> np.ndarray:
        """A row of outputs for each view and heading. With a `teacher`, it learns."""

    def weights(self) -> list[np.ndarray]:
        """Those that learn, as they are now."""


class RunningGraph(RunningNetwork, Protocol):
    def close(self) -> None: ...


class Responder(Protocol):
    """What recall needs of a back end: a `Session`, or one that works out only what is asked for."""

    def respond(self, grids: np.ndarray) -> Iterator[np.ndarray | Sequence[Response]]:
        """A response to each view, a batch at a time. Read each batch before taking the next."""

    def counts(self) -> Counts | None: ...

    def close(self) -> None: ...


class Session(ABC):
    """Shows views to a network, in order. With `scan`, each view is shown at every heading."""

    def __init__(self, contents: Contents, scan: bool) -> None:
        self.contents = contents
        encoder = contents.encoder
        self.headings = len(encoder.shifts) if scan else 1
        heading_bytes = encoder.steps * encoder.inputs + RESPONSE_BYTES * contents.network.output_size
        self.batch = int(np.clip(BATCH_BYTES // (self.headings * heading_bytes), 1, MAX_BATCH))

    def respond(self, grids: np.ndarray) -> Iterator[np.ndarray]:
        """The (views, headings, outputs) responses, a batch at a time."""
        for response in self._run(self._batches(grids)):
            yield response.reshape(-1, self.headings, response.shape[-1])

    def teach(self, grids: np.ndarray, teacher: np.ndarray) -> None:
        """Learn each view, with the neuron that `teacher` names for it."""
        for _ in self._run(self._batches(grids, teacher)):
            pass

    @abstractmethod
    def learned(self) -> Circuit | Matrix:
        """The network with all that it has learned."""

    def counts(self) -> Counts | None:
        """The operations so far, on the back ends that count them."""
        return None

    def close(self) -> None:  # noqa: B027
        """Stop whatever runs outside this process."""

    @abstractmethod
    def _run(self, batches: Iterator[Batch]) -> Iterator[np.ndarray]:
        """For each batch, a row of outputs for each view and heading."""

    def _batches(self, grids: np.ndarray, teacher: np.ndarray | None = None) -> Iterator[Batch]:
        for first in range(0, len(grids), self.batch):
            span = slice(first, first + self.batch)
            yield grids[span], None if teacher is None else teacher[span]


class HostSession(Session):
    """The encoder runs in this process, and `network` is called with what `encode` makes of the views."""

    def __init__(
        self,
        contents: Contents,
        scan: bool,
        encode: Callable[[np.ndarray], np.ndarray],
        network: RunningNetwork,
        stopwatch: Stopwatch = nullcontext,
    ) -> None:
        super().__init__(contents, scan)
        self._encode = encode
        self._network = network
        self._stopwatch = stopwatch

    def exchanges(self, grids: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Recall, and yield what goes into the network and what comes out, a batch at a time."""
        return (self._exchange(*batch) for batch in self._batches(grids))

    def learned(self) -> Circuit | Matrix:
        return self.contents.network.with_learned(self._network.weights())

    def _run(self, batches: Iterator[Batch]) -> Iterator[np.ndarray]:
        for batch in batches:
            _, response = self._exchange(*batch)
            yield response

    def _exchange(self, grids: np.ndarray, teacher: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        with self._stopwatch("encoder"):
            inputs = self._encode(grids)
        with self._stopwatch("network"):
            return inputs, self._network.run(inputs, teacher)


class KernelSession(HostSession):
    """The `direct` back end: the fused kernel, which counts its operations."""

    def __init__(self, contents: Contents, circuit: Circuit, scan: bool, stopwatch: Stopwatch = nullcontext) -> None:
        self._kernel = Network(circuit)
        super().__init__(contents, scan, contents.encoder.start(scan).encode, self._kernel, stopwatch)

    def counts(self) -> Counts:
        return self._kernel.counts


class GraphSession(HostSession):
    """The `stock` and `loihi` back ends: a graph of Lava's own processes."""

    def __init__(self, contents: Contents, scan: bool, start_graph: Callable[[], RunningGraph]) -> None:
        encoder = contents.encoder.start(scan)  # First, as it may fail, and nothing would stop the graph.
        self._graph = start_graph()
        super().__init__(contents, scan, encoder.encode, self._graph)

    def close(self) -> None:
        self._graph.close()
