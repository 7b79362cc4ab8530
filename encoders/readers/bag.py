"""ROS 1 bags of `dvs_msgs/EventArray`, read as NumPy views of the raw messages."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numba import njit
from rosbags.rosbag1 import Reader

from encoders.events import EVENT
from encoders.readers.recording import ReadOptions, Recording, reading
from lava_models.errors import RecordingError

ROS1_EVENT = np.dtype([("x", "<u2"), ("y", "<u2"), ("sec", "<u4"), ("nsec", "<u4"), ("p", "u1")])


class BagRecording(Recording):
    format = "a ROS bag"
    sensor = "events"

    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(str(path))
        with Reader(path) as reader:
            self._topic = next(c.topic for c in reader.connections if c.digest == "5e8beee5a6c107e504c2e78903c224b8")
        raw = next(self._messages())
        self.size = struct.unpack_from("<II", raw, 16 + struct.unpack_from("<I", raw, 12)[0])[::-1]

    def _messages(self) -> Iterator[bytes]:
        with reading(self.name, self.format), Reader(self.name) as reader:
            for _, _, raw in reader.messages([c for c in reader.connections if c.topic == self._topic]):
                yield raw

    def events(self) -> Iterator[np.ndarray]:
        for raw in self._messages():
            yield _convert(np.frombuffer(raw, ROS1_EVENT, offset=28 + struct.unpack_from("<I", raw, 12)[0]))


@njit(cache=True)
def _convert(raw: np.ndarray) -> np.ndarray:
    events = np.empty(len(raw), EVENT)
    for k in range(len(raw)):
        events[k].x, events[k].y, events[k].p = raw[k].x, raw[k].y, raw[k].p
        events[k].t = np.int64(raw[k].sec) * 10**6 + raw[k].nsec // 1000
    return events
