"""Recall, assembled once: views -> encoder -> network -> readout -> readings."""

from __future__ import annotations

from contextlib import nullcontext

import numpy as np

from encoders.optics.views import ViewBatch
from kenyon.backends import Backend
from kenyon.backends.session import Responder, Stopwatch
from kenyon.contents import Contents
from kenyon.readings import READING
from kenyon.readout.base import Readout
from lava_models.base.errors import BackendError
from lava_models.kernels.counts import Counts


class Pipeline:
    """One ride through a memory. Use it in a `with` block, which stops the back end."""

    def __init__(self, session: Responder, readout: Readout, stopwatch: Stopwatch = nullcontext) -> None:
        self._session = session
        self._readout = readout
        self._stopwatch = stopwatch
        self._closed = False

    @classmethod
    def open(
        cls, contents: Contents, backend: Backend, *, route: str | None = None, scan: bool = True, live: bool = False
    ) -> Pipeline:
        """Without `scan`, views are shown straight ahead only, which serves `scores` and not `read`."""
        readout = backend.model.readout(contents, route)
        if scan and readout.selective:
            return cls(backend.open_selective(contents, live=live), readout)
        return cls(backend.open(contents, scan=scan, live=live), readout)

    def read(self, views: ViewBatch) -> np.ndarray:
        """The readings of the ride's next views."""
        self._check_open()
        parts = []
        first = 0
        for responses in self._session.respond(views.grids):
            span = slice(first, first + len(responses))
            with self._stopwatch("tracker"):
                parts.append(self._readout.readings(responses, views.times_s[span]))
            first = span.stop
        # Copying records is slow, and a live step has only one part.
        return parts[0] if len(parts) == 1 else np.concatenate([np.empty(0, READING), *parts])

    def scores(self, grids: np.ndarray) -> np.ndarray:
        """Each view's own familiarity, with no tracker: (views, taught views), or (views, 1)."""
        self._check_open()
        return np.array(
            [self._readout.scores(response) for batch in self._session.respond(grids) for response in batch]
        )

    def counts(self) -> Counts | None:
        """The operations so far, on the back ends that count them."""
        return self._session.counts()

    def close(self) -> None:
        self._closed = True
        self._session.close()

    def __enter__(self) -> Pipeline:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _check_open(self) -> None:
        if self._closed:
            raise BackendError("the back end has been closed; feed it inside its `with` block.")
