"""Streams a recording through a camera into views."""

from __future__ import annotations

import logging
import math
from collections import Counter
from collections.abc import Iterator

import numpy as np

from encoders.events.denoise import OUTSIDE, REASONS
from encoders.events.ordering import BEFORE_CLOCK, LATE, STRAY
from encoders.optics.camera import Camera
from encoders.optics.views import EventCutter, ViewBatch, ViewSettings, make_cutter
from encoders.recording import Progress, Recording, every
from lava_models.base.errors import RecordingError

GROUP_VIEWS = 256
"""Views are passed on in groups of at least this many, so that each call has enough to do."""

MAX_STEP_BACK_US = 10**6
"""A video frame that is stamped up to this much too early is skipped. More is a clock's reset."""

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
        self.recording = recording
        self._progress = progress
        self._cutter = make_cutter(camera, view_settings, recording.name)
        self._view_us = round(1000 * view_settings.view_ms)
        self._due_us = -math.inf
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
                group = []
                held = 0
        if group:
            yield self._joined(group)
        if not len(self.times_s):
            raise RecordingError(f"{self.recording.name} has no {self.recording.sensor} to read.")
        report_dropped(self._cutter.dropped, self.recording.name)

    def _joined(self, group: list[ViewBatch]) -> ViewBatch:
        grids = np.concatenate([views.grids for views in group])
        times_s = np.concatenate([views.times_s for views in group])
        if isinstance(self._cutter, EventCutter) and self._cutter.origin_us is not None:
            # The cutter counts from its first event, which in a part is not the recording's start.
            if self.recording.origin_us is None:
                self.origin_us = self._cutter.origin_us
            else:
                times_s += (self._cutter.origin_us - self.recording.origin_us) / 1e6
        self.times_s = np.concatenate([self.times_s, times_s])
        return ViewBatch(grids, times_s)

    def _cut(self) -> Iterator[ViewBatch]:
        cutter = self._cutter
        if isinstance(cutter, EventCutter):
            yield from map(cutter.feed, self.recording.events())
            yield cutter.flush()
            return
        for frame in self.recording.frames(self._is_due if self.recording.video else every):
            if frame.file:
                self.files.append(frame.file)
            yield cutter.feed(frame.image, self._since_origin_s(frame.t_us))

    def _since_origin_s(self, t_us: int | None) -> float | None:
        if t_us is None:
            return None
        if self.origin_us is None:
            self.origin_us = t_us
        return (t_us - self.origin_us) / 1e6

    def _is_due(self, t_us: int | None) -> bool:
        """A video gives one frame per view. A frame may come a tenth of a view early.

        One that is half a view late sets the beat anew.
        """
        assert t_us is not None
        late_us = t_us - self._due_us
        if late_us < -self._view_us - MAX_STEP_BACK_US:
            raise RecordingError(f"{self.recording.name}: the frames' clock jumps back. Split the recording there.")
        if late_us < -self._view_us / 10:
            return False
        if late_us >= self._view_us / 2:
            self._due_us = t_us
        self._due_us += self._view_us
        return True


def report_dropped(dropped: Counter[str], name: str) -> None:
    """Log what was left out: as a warning if the recording was at fault."""
    listing = ", ".join(f"{count:,} {reason}" for reason, count in dropped.most_common() if count)
    if listing:
        faulty = any(dropped[reason] for reason in (LATE, STRAY, BEFORE_CLOCK, REASONS[OUTSIDE]))
        log.log(logging.WARNING if faulty else logging.INFO, "%s: events left out: %s", name, listing)
