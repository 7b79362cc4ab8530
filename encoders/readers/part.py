"""A part of a recording: a span of time, or every so-manyth frame."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterator

import numpy as np

from encoders.events.array import MAX_TIME_US, join
from encoders.events.ordering import MAX_GAP_US, Orderer
from encoders.recording import IMAGES, Frame, ReadOptions, Recording, Wanted, every
from lava_models.base.errors import RecordingError

START_SAMPLE = 100_000
"""The start is looked for among this many first events."""

DISORDER_US = 10**6
"""How far out of order events may be, where the start is looked for and where reading stops."""

FEW_EVENTS = 100
"""A chunk of no more events may be all stray times, so it cannot show that the end has passed."""

FIX_MARGIN_US = 10**6
"""Fixes just outside the part are kept, so that its first and last views lie between two."""


class Part(Recording):
    """Times count from the start of the whole, which is `origin_us`."""

    def __init__(self, whole: Recording, options: ReadOptions) -> None:
        super().__init__(whole.name)
        for name in ("format", "sensor", "size", "video", "unwrapped", "topics", "frame_streams", "unread"):
            setattr(self, name, getattr(whole, name))
        if whole.sensor == "events" and (options.offset_s or options.frame_step > 1):
            raise RecordingError(f"{whole.name} has events; an offset and a frame step are for frames.")
        self._whole = whole
        self._step = options.frame_step
        self._offset_us = round(options.offset_s * 1e6)
        self._start_us = -MAX_TIME_US
        self._end_us = MAX_TIME_US
        self.origin_us = _origin_us(whole)
        if self.origin_us is None:
            if options.is_timed:
                raise RecordingError(f"{whole.name} has no clock, so no start, end or offset applies.")
            return
        if options.start_s is not None:
            self._start_us = self.origin_us + round(options.start_s * 1e6)
        if options.end_s is not None:
            self._end_us = self.origin_us + round(options.end_s * 1e6)

    def likely_size(self) -> tuple[int, int] | None:
        return self._whole.likely_size()

    def events(self) -> Iterator[np.ndarray]:
        for chunk in self._whole.events():
            self.done = self._whole.done
            if len(chunk) > FEW_EVENTS and chunk["t"].min() > self._end_us + DISORDER_US:
                return
            yield self._within(chunk)

    def frames(self, wanted: Wanted = every, stream: str = IMAGES) -> Iterator[Frame]:
        index = itertools.count()

        def chosen(t_us: int | None) -> bool:
            if t_us is not None:
                t_us += self._offset_us
                if t_us < self._start_us:
                    return False
                if t_us >= self._end_us:
                    return True  # The first frame past the end stops the reading.
            return next(index) % self._step == 0 and wanted(t_us)

        for frame in self._whole.frames(chosen, stream):
            self.done = self._whole.done
            if frame.t_us is not None:
                t_us = frame.t_us + self._offset_us
                if t_us >= self._end_us:
                    return
                frame = frame._replace(t_us=t_us)
            yield frame

    def fixes(self) -> np.ndarray:
        return self._within(self._whole.fixes(), FIX_MARGIN_US)

    def imu(self) -> np.ndarray:
        return self._within(self._whole.imu())

    def _within(self, rows: np.ndarray, margin_us: int = 0) -> np.ndarray:
        inside = (rows["t"] >= self._start_us - margin_us) & (rows["t"] < self._end_us + margin_us)
        return rows if inside.all() else rows[inside]


def _origin_us(recording: Recording) -> int | None:
    """When a recording begins, leaving aside events that were stamped before its clock was set."""
    if recording.sensor != "events":
        return next((frame.t_us for frame in recording.frames()), None)
    orderer = Orderer(DISORDER_US, Counter(), recording.name)
    ordered = []
    count = 0
    for chunk in recording.events():
        ordered += orderer.push(chunk)
        count += len(chunk)
        if count > START_SAMPLE:
            break
    ordered += orderer.flush()
    if not ordered:
        return None
    times_us = join(ordered)["t"]
    after_gaps = np.flatnonzero(np.diff(times_us, prepend=-MAX_TIME_US) > MAX_GAP_US)
    return int(times_us[after_gaps[-1]])
