"""Frames from a video, through PyAV."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np

from encoders.recording import IMAGES, Frame, ReadOptions, Recording, Wanted, damaged, every, first_frame_size, reading
from lava_models.base.errors import RecordingError

PYAV_ERRORS = (OSError, ValueError, MemoryError)
ASSUMED_RATE_HZ = 25


class _Listing(NamedTuple):
    """What a video's header says. `frames` and `duration_s` are 0 where it does not."""

    frames: int
    duration_s: float
    rate_hz: float

    def is_more_than(self, decoded: int) -> bool:
        """A whole file may list a few frames that it does not show, so both count and length must fall short."""
        return decoded < self.frames - 2 and decoded / self.rate_hz < 0.98 * self.duration_s - 0.1


class VideoRecording(Recording):
    format = "a video"
    sensor = "frames"
    video = True

    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(str(path))
        self.frame_streams = [IMAGES]
        self.size = first_frame_size(self)

    def frames(self, wanted: Wanted = every, stream: str = IMAGES) -> Iterator[Frame]:
        """Grey frames, the right way up, timed from the first."""
        with ExitStack() as stack:
            with self._reading():
                # Given an open file, FFmpeg cannot take the name, or a playlist in it, for a URL.
                file = stack.enter_context(open(self.name, "rb"))
                container: Any = stack.enter_context(av.open(file, options={"protocol_whitelist": "none"}))
            track = next(iter(container.streams.video), None)
            if track is None or track.codec_context is None:  # Decoding without a codec would crash PyAV.
                raise damaged(self.name, self.format, "it has no video track of a known codec")
            track.thread_type = "AUTO"
            duration_s = float((track.duration or 0) * (track.time_base or 0))
            listing = _Listing(track.frames, duration_s, float(track.guessed_rate or ASSUMED_RATE_HZ))
            yield from self._timed(self._decoded(container, track), listing, wanted)

    def _timed(self, frames: Iterator[av.VideoFrame], listing: _Listing, wanted: Wanted) -> Iterator[Frame]:
        first_s = None
        count = 0
        for frame in frames:
            time_s = count / listing.rate_hz if frame.time is None else frame.time
            if first_s is None:
                first_s = time_s
            count += 1
            self.done = count / (listing.frames or math.inf)
            t_us = round((time_s - first_s) * 1e6)
            if wanted(t_us):
                with self._reading():
                    image = frame.to_ndarray(format="gray")
                yield Frame(np.rot90(image, round(frame.rotation / 90)), t_us)
        if listing.is_more_than(count):
            raise RecordingError(f"{self.name} is cut: it lists {listing.frames} frames, but holds {count}.")

    def _decoded(self, container: Any, track: Any) -> Iterator[av.VideoFrame]:
        with self._reading():
            yield from container.decode(track)

    def _reading(self) -> AbstractContextManager[None]:
        return reading(self.name, self.format, PYAV_ERRORS)
