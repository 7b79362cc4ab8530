"""Frames or events in NumPy arrays, in memory or in `.npy` and `.npz` files."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from encoders.events.array import CHUNK_EVENTS, EVENT
from encoders.optics.pooling import frame_size
from encoders.readers.columns import EventColumns, named_columns, table_columns
from encoders.recording import IMAGES, Frame, ReadOptions, Recording, Wanted, every
from lava_models.base.errors import RecordingError

COMMON_SENSORS = ((128, 128), (240, 180), (304, 240), (320, 240), (346, 260), (640, 480), (1280, 720))


class FrameArray(Recording):
    format = "an array"
    sensor = "frames"

    def __init__(self, array: np.ndarray, name: str) -> None:
        super().__init__(name)
        self._array, self.size, self.frame_streams = array, frame_size(array[0], name), [IMAGES]

    def frames(self, wanted: Wanted = every, stream: str = IMAGES) -> Iterator[Frame]:
        for index, image in enumerate(self._array):
            self.done = index / len(self._array)
            if wanted(None):
                yield Frame(image)


class EventArray(Recording):
    format = "an array"
    sensor = "events"

    def __init__(self, columns: EventColumns, name: str, native: np.ndarray | None = None) -> None:
        super().__init__(name)
        self._columns, self._native = columns, native

    def likely_size(self) -> tuple[int, int] | None:
        """The common sensor that the events nearly fill, or else their extent."""
        width, height = (int(np.max(column[0:])) + 1 for column in self._columns.columns[:2])
        fits = (s for s in COMMON_SENSORS if 0.9 < width / s[0] <= 1 and 0.9 < height / s[1] <= 1)
        return next(fits, (width, height))

    def events(self) -> Iterator[np.ndarray]:
        if self._native is None:
            for self.done, chunk in self._columns.chunks():  # noqa: B020
                yield chunk
            return
        for first in range(0, len(self._native), CHUNK_EVENTS):
            self.done = first / len(self._native)
            yield np.ascontiguousarray(self._native[first : first + CHUNK_EVENTS])


def from_array(array: np.ndarray, options: ReadOptions, name: str = "the array") -> Recording:
    """Frames as (n, height, width[, 3]), or events as a structured array or an (n, 4) table."""
    if not array.size:
        raise RecordingError(f"{name} is empty.")
    if array.dtype.names:
        array = array.reshape(-1)
        if not options.time_unit and "t" in array.dtype.names and array.dtype["t"].kind in "iu":
            options = replace(options, time_unit="us")  # As Tonic has it.
        if columns := named_columns(array, list(array.dtype.names or ()), options, name):
            native = array.dtype == EVENT and options.time_unit == "us"
            return EventArray(columns, name, array if native else None)
    elif array.ndim in (3, 4):
        return FrameArray(array, name)
    elif array.ndim == 2 and (array.shape[1] == 4 or options.columns):
        return EventArray(table_columns(array, options, name), name)
    raise RecordingError(
        f"{name} is {array.dtype} of shape {array.shape}. Frames are (n, height, width), and events "
        "a structured array with the fields x, y, t and p."
    )


def from_numpy_file(path: Path, options: ReadOptions) -> Recording:
    """A `.npy` file is mapped, not loaded. A `.npz` file holds one such array, or x, y, t and p."""
    stored = np.load(path, mmap_mode="r", allow_pickle=False)
    if isinstance(stored, np.ndarray):
        return from_array(np.asarray(stored), options, str(path))
    with stored:
        if columns := named_columns(stored, stored.files, options, str(path)):
            return EventArray(columns, str(path))
        if len(stored.files) != 1 and "events" not in stored.files:
            raise RecordingError(f"{path} holds {', '.join(stored.files)}; it needs x, y, t and p, or events.")
        return from_array(stored["events" if len(stored.files) > 1 else stored.files[0]], options, str(path))
