"""Frames from a video, through PyAV."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np

from encoders.recording import IMAGES, Frame, ReadOptions, Recording, Wanted, every, reading
from lava_models.base.errors import RecordingError


class VideoRecording(Recording):
    format = "a video"
    sensor = "frames"
    video = True

    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(str(path))
        self.frame_streams = [IMAGES]
        first = next(self.frames(), None)
        if first is None:
            raise RecordingError(f"{path} has no frames.")
        self.size = first.image.shape[1], first.image.shape[0]

    def frames(self, wanted: Wanted = every, stream: str = IMAGES) -> Iterator[Frame]:
        """Grey frames, the right way up, timed from the first."""
        # Given an open file, FFmpeg cannot take the name, or a playlist in it, for a URL.
        with (
            reading(self.name, self.format),
            open(self.name, "rb") as file,
            av.open(file, options={"protocol_whitelist": "none"}) as container,
        ):
            track = container.streams.video[0]
            track.thread_type = "AUTO"
            rate, first_s, count = float(track.guessed_rate or 25), None, 0
            for count, frame in enumerate(container.decode(track), 1):  # type: ignore[union-attr]
                time_s = (count - 1) / rate if frame.time is None else frame.time
                first_s = time_s if first_s is None else first_s
                self.done, t_us = count / (track.frames or np.inf), round((time_s - first_s) * 1e6)
                if wanted(t_us):
                    yield Frame(np.rot90(frame.to_ndarray(format="gray"), round(frame.rotation / 90)), t_us)
            listed_s = float((track.duration or 0) * (track.time_base or 0))
            if count < track.frames - 2 and count / rate < 0.98 * listed_s - 0.1:
                raise RecordingError(f"{self.name} is cut: it lists {track.frames} frames, but holds {count}.")
