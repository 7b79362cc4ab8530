"""Frames or events that are already in memory."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from encoders.events import CHUNK_EVENTS, as_events, find_fields
from encoders.pooling import frame_size
from encoders.readers.recording import Frame, ReadOptions, Recording
from lava_models.errors import RecordingError

COMMON_SENSORS = ((128, 128), (240, 180), (304, 240), (320, 240), (346, 260), (640, 480), (1280, 720))


class ArrayRecording(Recording):
    """An (n, height, width) or (n, height, width, 3) array of frames, or a structured event array."""

    format = "an array"

    def __init__(self, array: np.ndarray, options: ReadOptions, name: str = "the array") -> None:
        super().__init__(name)
        if not array.size:
            raise RecordingError(f"{name} is empty.")
        if array.dtype.names:
            self._array, self.sensor, self.size = array.reshape(-1), "events", options.size
            as_events(self._array[:1], name)
        elif array.ndim in (3, 4):
            self._array, self.sensor, self.size = array, "frames", frame_size(array[0], name)
        else:
            raise RecordingError(
                f"{name} has the shape {array.shape}. Frames are (n, height, width), and events "
                "a structured array with the fields x, y, t and p."
            )

    def likely_size(self) -> tuple[int, int] | None:
        """The common sensor that the events nearly fill, or else their extent."""
        fields = find_fields(list(self._array.dtype.names or ()))
        width, height = (int(self._array[fields[axis]].max()) + 1 for axis in "xy")
        fits = (s for s in COMMON_SENSORS if 0.9 < width / s[0] <= 1 and 0.9 < height / s[1] <= 1)
        return next(fits, (width, height))

    def events(self) -> Iterator[np.ndarray]:
        for first in range(0, len(self._array) if self.sensor == "events" else 0, CHUNK_EVENTS):
            self.done = first / len(self._array)
            yield as_events(self._array[first : first + CHUNK_EVENTS], self.name)

    def frames(self) -> Iterator[Frame]:
        for index, image in enumerate(self._array if self.sensor == "frames" else ()):
            self.done = index / len(self._array)
            yield Frame(image)
