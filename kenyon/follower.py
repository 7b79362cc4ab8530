"""Follows a route live: frames or events in, readings out."""

from __future__ import annotations

import numpy as np

from encoders.views import Views, make_cutter
from kenyon.backends import open_session
from kenyon.contents import Contents
from kenyon.interpreters import make_interpreter
from kenyon.readings import READING
from kenyon.viewer import report_dropped
from lava_models.errors import BackendError

_RECORD = np.dtype((np.record, READING))


class Follower:
    """Use it in a `with` block, which stops the back end. `Memory.follow` makes one."""

    def __init__(self, contents: Contents, backend: str, route: str | None = None, live: bool = True) -> None:
        self.backend = backend
        self._interpreter = make_interpreter(contents, route)
        self._cutter = make_cutter(contents.camera, contents.viewing, "the input")
        self.session = open_session(contents, backend, scan=True, live=live)
        self._views, self._closed = 0, False

    def feed(self, data: np.ndarray, time_s: float | None = None) -> list[np.record]:
        """The readings of the views that a frame, or a chunk of events, completes.

        With a frame, `time_s` is its time. With events, it is a time on their own clock before
        which all events have now been given; the views up to it then need not wait for late ones.
        """
        return list(self.read(self._cutter.feed(data, time_s)).view(_RECORD))

    def flush(self) -> list[np.record]:
        """The readings of the events that are still held, at the end of a ride."""
        readings = self.read(self._cutter.flush())
        report_dropped(self._cutter.dropped, "the input")
        return list(readings.view(_RECORD))

    def read(self, views: Views) -> np.ndarray:
        """The readings of views that have already been cut."""
        if self._closed:
            raise BackendError("this follower is closed; feed it inside its `with` block.")
        readings = np.empty(len(views.grids), READING)
        for k, response in enumerate(self.session.respond(views.grids)):
            readings[k] = self._views, views.times_s[k], *self._interpreter.read(response)
            self._views += 1
        return readings

    def close(self) -> None:
        self._closed = True
        self.session.close()

    def __enter__(self) -> Follower:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
