"""Streams a recording through a camera into views."""

from __future__ import annotations

import logging
import math
from collections import Counter
from collections.abc import Callable, Iterator

import numpy as np

from encoders.events.denoise import OUTSIDE, REASONS
from encoders.events.ordering import BEFORE_CLOCK, LATE, STRAY
from encoders.optics.camera import Camera
from encoders.optics.views import EventCutter, ViewBatch, ViewSettings, make_cutter
from encoders.recording import Recording, every
from lava_models.base.errors import RecordingError

Progress = Callable[[float], None]
"""Is told, now and then, what share of the work is done."""

GROUP_VIEWS = 256
log = logging.getLogger("kenyon")


def fit_camera(camera: Camera, recording: Recording) -> Camera:
    """The camera with the recording's size, or an error if they do not belong together."""
    if recording.sensor is None:
        raise RecordingError(f"{recording.name} has no events and no frames.")
    if recording.unwrapped and camera.mirror:
        raise RecordingError(f"{recording.name} is already unwrapped. Its camera is `panorama`.")
    return camera.fitted(recording.size or camera.size or recording.likely_size(), recording.name)


class ViewStream:
    """Iterate to get the views, in groups.

    Afterwards `times_s` has the time of each, `origin_us` is when the recording began on its own
    clock, and `files` names each view's image, if it had one.
    """

    def __init__(
        self, recording: Recording, camera: Camera, view_settings: ViewSettings, progress: Progress | None = None
    ) -> None:
        camera = fit_camera(camera, recording)
        if recording.sensor != view_settings.sensor:
            raise RecordingError(
                f"{recording.name} has {recording.sensor}, but the route was taught with {view_settings.sensor}."
            )
        self.recording, self._progress = recording, progress
        self._cutter = make_cutter(camera, view_settings, recording.name)
        self._view_us, self._due_us = round(1000 * view_settings.view_ms), -math.inf
        self.origin_us = recording.origin_us
        self.times_s = np.empty(0)
        self.files: list[str] = []

    def __iter__(self) -> Iterator[ViewBatch]:
        with self.recording.watched(self._progress):
            yield from self._groups()

    def _groups(self) -> Iterator[ViewBatch]:
        group: list[ViewBatch] = []
        held = 0
        for views in self._cut():
            if len(views.grids):
                group.append(views)
                held += len(views.grids)
            if held >= GROUP_VIEWS:
                yield self._joined(group)
                group, held = [], 0
        if group:
            yield self._joined(group)
        if not len(self.times_s):
            raise RecordingError(f"{self.recording.name} has no {self.recording.sensor} to read.")
        report_dropped(self._cutter.dropped, self.recording.name)

    def _joined(self, group: list[ViewBatch]) -> ViewBatch:
        views = ViewBatch(*map(np.concatenate, zip(*group, strict=True)))
        if isinstance(self._cutter, EventCutter) and self._cutter.origin_us is not None:
            if self.recording.origin_us is None:
                self.origin_us = self._cutter.origin_us
            views.times_s[:] += (self._cutter.origin_us - (self.origin_us or 0)) / 1e6
        self.times_s = np.concatenate([self.times_s, views.times_s])
        return views

    def _cut(self) -> Iterator[ViewBatch]:
        cutter = self._cutter
        if isinstance(cutter, EventCutter):
            yield from map(cutter.feed, self.recording.events())
            yield cutter.flush()
            return
        for image, t_us, file in self.recording.frames(self._is_due if self.recording.video else every):
            self.origin_us = t_us if self.origin_us is None else self.origin_us
            self.files += [file] if file else []
            yield cutter.feed(image, None if t_us is None else (t_us - (self.origin_us or 0)) / 1e6)

    def _is_due(self, t_us: int | None) -> bool:
        """A video gives one frame per view; a frame may come a tenth of a view early."""
        assert t_us is not None
        if t_us < self._due_us - self._view_us / 10:
            if t_us < self._due_us - 10**6 - self._view_us:
                raise RecordingError(f"{self.recording.name}: the frames' clock jumps back. Split the recording there.")
            return False
        self._due_us = (self._due_us if t_us < self._due_us + self._view_us / 2 else t_us) + self._view_us
        return True


def report_dropped(dropped: Counter[str], name: str) -> None:
    """Log what was left out: as a warning if the recording was at fault."""
    if +dropped:
        faulty = any(dropped[reason] for reason in (LATE, STRAY, BEFORE_CLOCK, REASONS[OUTSIDE]))
        listing = ", ".join(f"{count:,} {reason}" for reason, count in (+dropped).most_common())
        log.log(logging.WARNING if faulty else logging.INFO, "%s: events left out: %s", name, listing)
