"""An encoder and a network, running on a back end."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from kenyon.contents import Contents, Matrix
from lava_models.circuit import Circuit
from lava_models.counts import Counts
from lava_models.network import Network

BATCH_BYTES = 2 << 20
MAX_BATCH = 256


def batch_size(contents: Contents, headings: int) -> int:
    """How many views to handle at once, so that their spikes and responses stay in cache."""
    encoder, network = contents.encoder, contents.network
    outputs = network.output_size if isinstance(network, Circuit) else len(network.values)
    view_bytes = headings * (encoder.steps * encoder.inputs + 4 * outputs)
    return int(np.clip(BATCH_BYTES // view_bytes, 1, MAX_BATCH))


class Session:
    """Shows views to a network, in order. With `scan`, each view is shown at every heading."""

    def __init__(self, contents: Contents, scan: bool) -> None:
        self.contents = contents
        self.headings = len(contents.encoder.shifts) if scan else 1
        self.batch = batch_size(contents, self.headings)

    def respond(self, grids: np.ndarray) -> Iterator[np.ndarray]:
        """For each view, the (headings, outputs) response."""
        for response in self._run(grids, None):
            yield from response.reshape(-1, self.headings, response.shape[-1])

    def teach(self, grids: np.ndarray, teacher: np.ndarray) -> None:
        """Learn each view, with the neuron that `teacher` names for it."""
        for _ in self._run(grids, teacher):
            pass

    def learned(self) -> Circuit | Matrix:
        """The network with all that it has learned."""
        raise NotImplementedError

    def counts(self) -> Counts | None:
        """The operations so far, on the back ends that count them."""
        return None

    def close(self) -> None:
        """Stop whatever runs outside this process."""

    def _run(self, grids: np.ndarray, teacher: np.ndarray | None) -> Iterator[np.ndarray]:
        raise NotImplementedError

    def _batches(self, grids: np.ndarray, teacher: np.ndarray | None) -> Iterator[tuple[np.ndarray, np.ndarray | None]]:
        for first in range(0, len(grids), self.batch):
            span = slice(first, first + self.batch)
            yield grids[span], None if teacher is None else teacher[span]


class HostSession(Session):
    """The encoder runs here, and `network` is called with what `encode` makes of the views."""

    def __init__(
        self, contents: Contents, scan: bool, encode: Callable[[np.ndarray], np.ndarray], network: Any
    ) -> None:
        super().__init__(contents, scan)
        self._encode, self._network = encode, network

    def learned(self) -> Circuit | Matrix:
        blank, weights = self.contents.network, self._network.weights()
        return blank.with_learned(weights) if isinstance(blank, Circuit) else Matrix(weights[0], blank.rate)

    def counts(self) -> Counts | None:
        return self._network.counts if isinstance(self._network, Network) else None

    def close(self) -> None:
        if hasattr(self._network, "close"):
            self._network.close()

    def _run(self, grids: np.ndarray, teacher: np.ndarray | None) -> Iterator[np.ndarray]:
        for batch, lessons in self._batches(grids, teacher):
            yield self._network.run(self._encode(batch), lessons)
