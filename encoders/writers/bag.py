"""Writes a ROS 1 bag: `dvs_msgs/EventArray`, and standard messages for everything else."""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.rosbag1 import Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from encoders.events.array import coalesce
from encoders.recording import Recording
from encoders.ros.event_messages import pack_event_array
from encoders.ros.sensor_messages import IMAGE, IMU_MESSAGE, NAV_SAT_FIX, encoding_of
from lava_models.base.errors import RecordingError

EVENT_ARRAY = "dvs_msgs/msg/EventArray"
MESSAGE_EVENTS = 20_000
UNTIMED_FRAME_US = 100_000

Message = tuple[int, str, str, bytes]
"""Microseconds, topic, type and bytes."""


def event_types() -> Any:
    """ROS 1's standard types, and those of `dvs_msgs`."""
    store = get_typestore(Stores.ROS1_NOETIC)
    event = "uint16 x\nuint16 y\ntime ts\nbool polarity"
    array = "std_msgs/Header header\nuint32 height\nuint32 width\ndvs_msgs/Event[] events"
    store.register(get_types_from_msg(event, "dvs_msgs/msg/Event") | get_types_from_msg(array, EVENT_ARRAY))
    return store


def write(recording: Recording, path: Path, masked: bool) -> list[str]:
    store, fixes = event_types(), recording.fixes()
    streams = [_events(recording), _fixes(store, fixes), _imu(store, recording.imu())]
    streams += [_frames(store, recording, name) for name in recording.frame_streams]
    connections: dict[str, Any] = {}
    with Writer(path) as writer:
        for t_us, topic, kind, raw in heapq.merge(*streams, key=lambda message: message[0]):
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=store)
            writer.write(connections[topic], t_us * 1000, raw)
    return ["the heading and speed of GNSS fixes"] if np.isfinite(fixes["heading_deg"]).any() else []


def _events(recording: Recording) -> Iterator[Message]:
    """Messages are recorded at rising times, so that a stray event cannot reorder them."""
    sequence, t_us = 0, 0
    for chunk in coalesce(recording.events(), MESSAGE_EVENTS // 4):
        if not 0 <= chunk["t"].min() <= chunk["t"].max() < 2**32 * 10**6:
            raise RecordingError(f"{recording.name} has times before 0 or after 2106, which a bag cannot hold.")
        for first in range(0, len(chunk), MESSAGE_EVENTS):
            events = chunk[first : first + MESSAGE_EVENTS]
            sequence, t_us = sequence + 1, max(t_us + 1, int(np.median(events["t"][-9:])))
            yield t_us, "/dvs/events", EVENT_ARRAY, pack_event_array(events, recording.size or (0, 0), sequence)


def _message(store: Any, t_us: int, topic: str, kind: str, *fields: Any) -> Message:
    stamp = store.types["builtin_interfaces/msg/Time"](t_us // 10**6, t_us % 10**6 * 1000)
    header = store.types["std_msgs/msg/Header"](0, stamp, "")
    return t_us, topic, kind, bytes(store.serialize_ros1(store.types[kind](header, *fields), kind))


def _fixes(store: Any, fixes: np.ndarray) -> Iterator[Message]:
    status = store.types["sensor_msgs/msg/NavSatStatus"](0, 1)
    for t_us, lat, lon, _, _, accuracy_m in fixes.tolist():
        known = np.isfinite(accuracy_m)
        covariance = np.eye(3).ravel() * (accuracy_m**2 if known else 0)
        yield _message(store, t_us, "/gnss/fix", NAV_SAT_FIX, status, lat, lon, np.nan, covariance, int(known))


def _imu(store: Any, samples: np.ndarray) -> Iterator[Message]:
    vector, unknown = store.types["geometry_msgs/msg/Vector3"], np.zeros(9)
    no_orientation = store.types["geometry_msgs/msg/Quaternion"](0, 0, 0, 1), -np.eye(1, 9)[0]
    for t_us, *values in samples.tolist():
        rates = vector(*values[3:]), unknown, vector(*values[:3]), unknown
        yield _message(store, t_us, "/imu", IMU_MESSAGE, *no_orientation, *rates)


def _frames(store: Any, recording: Recording, stream: str) -> Iterator[Message]:
    for index, frame in enumerate(recording.frames(stream=stream)):
        image = np.ascontiguousarray(frame.image, np.uint8 if frame.image.dtype == bool else None)
        t_us = (index + 1) * UNTIMED_FRAME_US if frame.t_us is None else frame.t_us
        layout = encoding_of(image, "depth" in stream.lower()), 0, image[0].nbytes
        yield _message(store, t_us, f"/{stream}", IMAGE, *image.shape[:2], *layout, image.view(np.uint8).ravel())
