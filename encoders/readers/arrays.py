"""Frames or events in NumPy arrays, in memory or in `.npy` and `.npz` files."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from encoders.events.array import CHUNK_EVENTS, EVENT
from encoders.optics.pooling import frame_size
from encoders.readers.columns import EventColumns, named_columns, named_order, table_columns
from encoders.recording import IMAGES, Frame, ReadOptions, Recording, Wanted, every, reading
from lava_models.base.errors import RecordingError

COMMON_SENSORS = ((128, 128), (240, 180), (304, 240), (320, 240), (346, 260), (640, 480), (1280, 720))
LEAST_FILL = 0.9
"""Events that reach this share of a common sensor's width and height are taken to be of that sensor."""

NUMPY_FORMAT = "a NumPy file"


class FrameArray(Recording):
    format = "an array"
    sensor = "frames"

    def __init__(self, array: np.ndarray, name: str) -> None:
        super().__init__(name)
        self._array = array
        self.size = frame_size(array[0], name)
        self.frame_streams = [IMAGES]

    def frames(self, wanted: Wanted = every, stream: str = IMAGES) -> Iterator[Frame]:
        for index, image in enumerate(self._array):
            self.done = index / len(self._array)
            if wanted(None):
                yield Frame(image)


class EventArray(Recording):
    """`native` is the same events as `columns`, where they need no converting."""

    format = "an array"
    sensor = "events"

    def __init__(self, columns: EventColumns, name: str, native: np.ndarray | None = None) -> None:
        super().__init__(name)
        self._columns = columns
        self._native = native

    def likely_size(self) -> tuple[int, int] | None:
        """The common sensor that the events nearly fill, or else their extent."""
        width = _extent(self._columns.x[:])
        height = _extent(self._columns.y[:])
        for sensor_width, sensor_height in COMMON_SENSORS:
            if LEAST_FILL < width / sensor_width <= 1 and LEAST_FILL < height / sensor_height <= 1:
                return sensor_width, sensor_height
        return width, height

    def events(self) -> Iterator[np.ndarray]:
        if self._native is None:
            yield from self._columns.chunks(self)
            return
        for first in range(0, len(self._native), CHUNK_EVENTS):
            self.done = first / len(self._native)
            yield np.ascontiguousarray(self._native[first : first + CHUNK_EVENTS])


def _extent(coordinates: np.ndarray) -> int:
    return int(np.nan_to_num(coordinates.max(initial=0))) + 1


def from_array(array: np.ndarray, options: ReadOptions, name: str = "the array") -> Recording:
    """Frames as (n, height, width[, 3]), or events as a structured array or an (n, 4) table."""
    if not array.size:
        raise RecordingError(f"{name} is empty.")
    if fields := array.dtype.names:
        array = array.reshape(-1)
        if not options.time_unit and "t" in fields and array.dtype["t"].kind in "iu":
            options = replace(options, time_unit="us")  # As Tonic has it.
        if columns := named_columns({field: array[field] for field in fields}, options, name):
            native = array.dtype == EVENT and options.time_unit == "us"
            return EventArray(columns, name, array if native else None)
    elif array.ndim in (3, 4):
        return FrameArray(array, name)
    elif array.ndim == 2 and (array.shape[1] == 4 or options.columns):
        return EventArray(table_columns(array, options, name), name)
    raise RecordingError(
        f"{name} is {array.dtype} of shape {array.shape}. "
        "Frames are (n, height, width), and events a structured array with the fields x, y, t and p."
    )


def from_numpy_file(path: Path, options: ReadOptions) -> Recording:
    """A `.npy` file is mapped, not loaded. A `.npz` file holds one such array, or x, y, t and p."""
    name = str(path)
    with reading(name, NUMPY_FORMAT):
        stored = np.load(path, mmap_mode="r", allow_pickle=False)
    if isinstance(stored, np.ndarray):
        return from_array(np.asarray(stored), options, name)
    with stored:
        members = _members_to_read(stored.files, name)
        with reading(name, NUMPY_FORMAT):
            arrays = {member: np.asarray(stored[member]) for member in members}
    if columns := named_columns(arrays, options, name):
        return EventArray(columns, name)
    return from_array(arrays[members[0]], options, name)


def _members_to_read(members: list[str], name: str) -> list[str]:
    if order := named_order(members):
        return [members[index] for index in order]
    if len(members) == 1:
        return members
    if "events" in members:
        return ["events"]
    raise RecordingError(f"{name} holds {', '.join(members)}; it needs x, y, t and p, or events.")
