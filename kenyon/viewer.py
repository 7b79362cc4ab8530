"""Streams a recording through a camera into views."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Callable, Iterator

import numpy as np

from encoders.camera import Camera
from encoders.denoise import OUTSIDE, REASONS
from encoders.ordering import BEFORE_CLOCK, LATE, STRAY
from encoders.readers.recording import Recording
from encoders.views import EventCutter, Viewing, Views, make_cutter
from lava_models.errors import RecordingError

Progress = Callable[[float], None]
"""Is told, now and then, what share of the work is done."""

GROUP_VIEWS = 256
log = logging.getLogger("kenyon")


def fit_camera(camera: Camera, recording: Recording) -> Camera:
    """The camera with the recording's size, or an error if they do not belong together."""
    if recording.sensor is None:
        raise RecordingError(f"{recording.name} has no events and no frames.")
    return camera.fitted(recording.size or camera.size or recording.likely_size(), recording.name)


class Viewer:
    """Iterate to get the views, in groups. Afterwards `origin_us` is when the recording began."""

    def __init__(
        self, recording: Recording, camera: Camera, viewing: Viewing, progress: Progress | None = None
    ) -> None:
        camera = fit_camera(camera, recording)
        if recording.sensor != viewing.sensor:
            raise RecordingError(
                f"{recording.name} has {recording.sensor}, but the route was taught with {viewing.sensor}."
            )
        self.recording, self._progress = recording, progress
        self._cutter = make_cutter(camera, viewing, recording.name)
        self.origin_us: int | None = None

    def __iter__(self) -> Iterator[Views]:
        group: list[Views] = []
        held = total = 0
        for views in self._cut():
            if len(views.grids):
                group.append(views)
                held, total = held + len(views.grids), total + len(views.grids)
            if self._progress:
                self._progress(self.recording.done)
            if held >= GROUP_VIEWS:
                yield Views(*map(np.concatenate, zip(*group, strict=True)))
                group, held = [], 0
        if not total:
            raise RecordingError(f"{self.recording.name} has no {self.recording.sensor}.")
        if group:
            yield Views(*map(np.concatenate, zip(*group, strict=True)))
        report_dropped(self._cutter.dropped, self.recording.name)

    def _cut(self) -> Iterator[Views]:
        cutter = self._cutter
        if isinstance(cutter, EventCutter):
            yield from map(cutter.feed, self.recording.events())
            yield cutter.flush()
            self.origin_us = cutter.origin_us
            return
        for image, t_us in self.recording.frames():
            self.origin_us = t_us if self.origin_us is None else self.origin_us
            yield cutter.feed(image, None if t_us is None else (t_us - (self.origin_us or 0)) / 1e6)


def report_dropped(dropped: Counter[str], name: str) -> None:
    """Log what was left out: as a warning if the recording was at fault."""
    if +dropped:
        faulty = any(dropped[reason] for reason in (LATE, STRAY, BEFORE_CLOCK, REASONS[OUTSIDE]))
        listing = ", ".join(f"{count:,} {reason}" for reason, count in (+dropped).most_common())
        log.log(logging.WARNING if faulty else logging.INFO, "%s: events left out: %s", name, listing)
