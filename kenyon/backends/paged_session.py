"""The `lava` back end for a packed network: outputs come from its process a page at a time, as they are asked for."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from functools import partial

import numpy as np
from numba import njit

from encoders.processes.spike_encoder import PySpikeEncoder, SpikeEncoder
from encoders.spiking.rates import RateCoded
from kenyon.backends.selective import BATCH_VIEWS, Asked
from kenyon.contents import Contents
from lava_models.base.errors import BackendError
from lava_models.kernels.counts import Counts
from lava_models.kernels.packed import PackedNetwork
from lava_models.processes.paged_body import NO_OUTPUT, PagedMushroomBody, PyPagedMushroomBody
from lava_models.processes.ports import padded, with_port_type
from lava_models.runtime.runner import PIPE_DEPTH, Runner

PAGE = 1024
"""The outputs in one answer about a whole batch: room for what a tracker that knows its place asks for."""

LIVE_PAGE = 4096
"""An answer about one view is small, and a message costs more than its bytes do."""

READ_AHEAD = 32
"""A tracker moves forward, so later views of the batch will want about this many of the next MBONs."""


class PagedSession:
    """Each view is shown at every heading. If the session is `live`, a batch is a single view.

    A page is fetched for the whole batch, and kept. A response can be read only until its batch ends.
    """

    def __init__(self, contents: Contents, network: PackedNetwork, *, live: bool) -> None:
        rates = contents.encoder
        assert isinstance(rates, RateCoded)
        output_count = network.circuit.output_size
        self._batch = 1 if live else BATCH_VIEWS
        self._headings = len(rates.shifts)
        self._page = min(LIVE_PAGE if live else PAGE, output_count)
        self._fetched = np.empty((self._batch * self._headings, output_count), np.uint16)
        self._is_fetched = np.zeros(output_count, bool)
        self._in_batch = False
        self._batches_ended = 0
        self._awaited: deque[np.ndarray] = deque()
        _load_kernels(rates, contents, network)

        encoder = SpikeEncoder(
            rates, contents.view_settings, contents.camera, batch=self._batch, scan=True, counts=True
        )
        body = PagedMushroomBody(network, batch=len(self._fetched), page=self._page)
        encoder.s_out.connect(body.s_in)
        self._encoder = encoder
        self._body = body
        ports = [encoder.views_in, body.request_in, body.s_out]
        if not live:
            ports += [encoder.padding_in, body.padding_in]
        models = {
            encoder: with_port_type(PySpikeEncoder, "s_out", rates.count_type),
            body: with_port_type(PyPagedMushroomBody, "s_in", rates.count_type),
        }
        self._runner = Runner(encoder, ports, models)

    def respond(self, grids: np.ndarray) -> Iterator[list[Asked]]:
        shape = (self._headings, len(self._is_fetched))
        for first in range(0, len(grids), self._batch):
            batch = grids[first : first + self._batch]
            self._begin_batch(batch)
            yield [Asked(shape, partial(self._outputs, self._batches_ended, view)) for view in range(len(batch))]
        self._end_batch()

    def counts(self) -> Counts:
        self._end_batch()
        return self._body.operations()

    def close(self) -> None:
        self._runner.close()
        for variable in (*self._encoder.vars, *self._body.vars):
            variable.release()

    def _begin_batch(self, grids: np.ndarray) -> None:
        self._end_batch()
        self._runner.send(self._encoder.views_in, padded(grids, self._batch))
        if self._batch > 1:
            padding = np.array([self._batch - len(grids)])
            self._runner.send(self._encoder.padding_in, padding)
            self._runner.send(self._body.padding_in, padding * self._headings)
        self._is_fetched[:] = False
        self._in_batch = True

    def _end_batch(self) -> None:
        if not self._in_batch:
            return
        self._receive_all()  # Of a call that was interrupted.
        if not self._is_fetched.any():
            self._fetch(np.array([0]))  # Only an answer shows that the batch has been counted.
        self._request(np.empty(0, np.int64))
        self._in_batch = False
        self._batches_ended += 1

    def _outputs(self, batch_number: int, view: int, chosen: np.ndarray) -> np.ndarray:
        if batch_number != self._batches_ended:
            raise BackendError("a response was read too late: on lava, it lasts only as long as its batch.")
        missing = chosen[~self._is_fetched[chosen]]
        if len(missing):
            self._fetch(self._with_likely(missing))
        return self._fetched[view * self._headings : (view + 1) * self._headings].take(chosen, axis=1)

    def _with_likely(self, missing: np.ndarray) -> np.ndarray:
        """With the outputs that may be asked for next, if all fit a page."""
        if len(self._is_fetched) == self._page:
            return np.arange(self._page)
        if self._batch == 1 or len(missing) >= self._page:
            return missing
        wanted = np.zeros(len(self._is_fetched) + READ_AHEAD, bool)
        wanted[missing[:, None] + np.arange(READ_AHEAD)] = True
        likely = np.flatnonzero(wanted[:-READ_AHEAD] & ~self._is_fetched)
        return likely if len(likely) <= self._page else missing

    def _fetch(self, outputs: np.ndarray) -> None:
        """Keeps the next page under way while this one is stored."""
        for first in range(0, len(outputs), self._page):
            if len(self._awaited) == PIPE_DEPTH:
                self._receive()
            page = outputs[first : first + self._page]
            self._request(page)
            self._awaited.append(page)
        self._receive_all()

    def _receive_all(self) -> None:
        while self._awaited:
            self._receive()

    def _receive(self) -> None:
        answer = self._runner.receive(self._body.s_out)
        page = self._awaited.popleft()
        _store(answer, page, self._fetched)
        self._is_fetched[page] = True

    def _request(self, outputs: np.ndarray) -> None:
        request = np.full(self._page, NO_OUTPUT)
        request[: len(outputs)] = outputs
        self._runner.send(self._body.request_in, request)


@njit(cache=True, nogil=True)
def _store(answer: np.ndarray, page: np.ndarray, fetched: np.ndarray) -> None:
    for row in range(len(fetched)):
        for k in range(len(page)):
            fetched[row, np.uint64(page[k])] = answer[row, k]


def _load_kernels(rates: RateCoded, contents: Contents, network: PackedNetwork) -> None:
    """Before the fork, so that no child has to."""
    blank = np.zeros((1, *contents.view_settings.shape), np.float32)
    no_counts = rates.start(scan=True).spike_counts(blank)[:0]
    network.outputs(network.codes(no_counts), np.empty(0, np.int64))
