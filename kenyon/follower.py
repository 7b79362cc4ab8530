"""Follows a route live: frames or events in, readings out."""

from __future__ import annotations

import numpy as np

from encoders.optics.views import ViewBatch, make_cutter
from encoders.view_stream import report_dropped
from kenyon.backends import Backend
from kenyon.contents import Contents
from kenyon.pipeline import Pipeline
from kenyon.readings import READING
from lava_models.kernels.counts import Counts

_INPUT_NAME = "the input"


class Reading(np.record):
    """One row of `READING`, with its columns as attributes."""

    @property
    def view(self) -> int:  # type: ignore[override]
        """The column, which NumPy's method of this name would hide."""
        return self["view"]


_RECORD = np.dtype((Reading, READING))


class Follower:
    """Use it in a `with` block, which stops the back end. `Memory.follow` makes one."""

    def __init__(self, contents: Contents, backend: Backend, route: str | None = None) -> None:
        self.backend = backend.name
        self._cutter = make_cutter(contents.camera, contents.view_settings, _INPUT_NAME)
        self._pipeline = Pipeline.open(contents, backend, route=route, live=True)

    def feed(self, data: np.ndarray, time_s: float | None = None) -> list[Reading]:
        """The readings of the views that a frame, or a chunk of events, completes.

        With a frame, `time_s` is its time. With events, it is a time on their own clock before
        which all events have now been given; the views up to it then need not wait for late ones.
        """
        return self._read(self._cutter.feed(data, time_s))

    def flush(self) -> list[Reading]:
        """The readings of the events that are still held, at the end of a ride."""
        readings = self._read(self._cutter.flush())
        report_dropped(self._cutter.dropped, _INPUT_NAME)
        return readings

    def counts(self) -> Counts | None:
        """The operations so far, on the back ends that count them."""
        return self._pipeline.counts()

    def close(self) -> None:
        self._pipeline.close()

    def __enter__(self) -> Follower:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _read(self, views: ViewBatch) -> list[Reading]:
        return list(self._pipeline.read(views).view(_RECORD))
