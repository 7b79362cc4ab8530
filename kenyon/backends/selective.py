"""Recall that works out only the outputs that a readout asks for."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial
from typing import NamedTuple

import numpy as np

from encoders.spiking.rates import RateCoded
from kenyon.backends.session import Stopwatch
from kenyon.contents import Contents
from lava_models.circuit import Circuit
from lava_models.kernels.counts import Counts
from lava_models.kernels.packed import PackedNetwork
from lava_models.kernels.strobed import strobed_lobes

BATCH_VIEWS = 32
"""Enough to spread the cost of a call, and few enough that their features stay in the CPU's cache."""

FETCHING = "fetching"
"""The stopwatch's name for the network's work on what is asked for, which happens within the readout's time."""


class Asked(NamedTuple):
    """A `LazyResponse`."""

    shape: tuple[int, int]
    outputs: Callable[[np.ndarray], np.ndarray]


def packed_network(contents: Contents) -> PackedNetwork | None:
    """None unless the circuit is strobed, and the encoder sends the rate code that it needs."""
    encoder = contents.encoder
    circuit = contents.network
    if not (isinstance(encoder, RateCoded) and encoder.strobe and isinstance(circuit, Circuit)):
        return None
    if (encoder.steps, encoder.inputs) != (circuit.steps, circuit.inputs):
        return None
    lobes = strobed_lobes(circuit)
    return PackedNetwork(circuit, lobes) if lobes else None


class PackedSession:
    """The `direct` back end for a `packed_network`. Each view is shown at every heading."""

    def __init__(self, contents: Contents, network: PackedNetwork, stopwatch: Stopwatch = nullcontext) -> None:
        assert isinstance(contents.encoder, RateCoded)
        self._encoder = contents.encoder.start(scan=True)
        self._network = network
        self._stopwatch = stopwatch
        self._shape = (self._encoder.headings, network.circuit.output_size)

    def respond(self, grids: np.ndarray) -> Iterator[list[Asked]]:
        for first in range(0, len(grids), BATCH_VIEWS):
            with self._stopwatch("encoder"):
                counts = self._encoder.spike_counts(grids[first : first + BATCH_VIEWS])
            with self._stopwatch("network"):
                codes = self._network.codes(counts)
            scans = codes.reshape(-1, self._encoder.headings, *codes.shape[1:])
            yield [Asked(self._shape, partial(self._outputs, scan)) for scan in scans]

    def counts(self) -> Counts:
        return self._network.counts

    def close(self) -> None:
        """Nothing runs outside this process."""

    def _outputs(self, codes: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        with self._stopwatch(FETCHING):
            return self._network.outputs(codes, chosen)
