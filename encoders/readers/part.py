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


class Part(Recording):
    def __init__(self, whole: Recording, options: ReadOptions) -> None:
        super().__init__(whole.name)
        for name in ("format", "sensor", "size", "video", "unwrapped", "topics", "frame_streams", "unread"):
            setattr(self, name, getattr(whole, name))
        if whole.sensor == "events" and (options.offset_s or options.frame_step > 1):
            raise RecordingError(f"{whole.name} has events; an offset and a frame step are for frames.")
        self._whole, self._step = whole, options.frame_step
        self._offset_us = round(options.offset_s * 1e6)
        self.origin_us = start_us(whole)
        self._first_us, self._last_us = -MAX_TIME_US, MAX_TIME_US
        if self.origin_us is None:
            if options.start_s is not None or options.end_s is not None or options.offset_s:
                raise RecordingError(f"{whole.name} has no clock, so no start, end or offset applies.")
            return
        if options.start_s is not None:
            self._first_us = self.origin_us + round(options.start_s * 1e6)
        if options.end_s is not None:
            self._last_us = self.origin_us + round(options.end_s * 1e6)

    def likely_size(self) -> tuple[int, int] | None:
        return self._whole.likely_size()

    def events(self) -> Iterator[np.ndarray]:
        for chunk in self._whole.events():
            self.done = self._whole.done
            if len(chunk) > 100 and chunk["t"].min() > self._last_us + 10**6:
                return
            yield self._within(chunk)

    def frames(self, wanted: Wanted = every, stream: str = IMAGES) -> Iterator[Frame]:
        count = itertools.count()

        def chosen(t_us: int | None) -> bool:
            t_us = None if t_us is None else t_us + self._offset_us
            if t_us is not None and not self._first_us <= t_us < self._last_us:
                return t_us >= self._last_us  # The first frame past the end stops the reading.
            return next(count) % self._step == 0 and wanted(t_us)

        for frame in self._whole.frames(chosen, stream):
            self.done = self._whole.done
            if frame.t_us is not None:
                frame = frame._replace(t_us=frame.t_us + self._offset_us)
            if (frame.t_us or 0) >= self._last_us:
                return
            yield frame

    def fixes(self) -> np.ndarray:
        return self._within(self._whole.fixes(), margin_us=10**6)

    def imu(self) -> np.ndarray:
        return self._within(self._whole.imu())

    def _within(self, rows: np.ndarray, margin_us: int = 0) -> np.ndarray:
        inside = (rows["t"] >= self._first_us - margin_us) & (rows["t"] < self._last_us + margin_us)
        return rows if inside.all() else rows[inside]


def start_us(recording: Recording) -> int | None:
    """When a recording begins, leaving aside events that were stamped before its clock was set."""
    if recording.sensor != "events":
        return next((frame.t_us for frame in recording.frames()), None)
    orderer, chunks, count = Orderer(10**6, Counter(), recording.name), [], 0
    for chunk in recording.events():
        chunks += orderer.push(chunk)
        count += len(chunk)
        if count > START_SAMPLE:
            break
    chunks += orderer.flush()
    if not chunks:
        return None
    times = join(chunks)["t"]
    return int(times[np.flatnonzero(np.diff(times, prepend=-MAX_TIME_US) > MAX_GAP_US)[-1]])
