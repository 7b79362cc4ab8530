"""Writes a ROS 1 bag: `dvs_msgs/EventArray`, and standard messages for everything else."""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from rosbags.rosbag1 import Writer

from encoders.events.array import coalesce
from encoders.recording import Recording
from encoders.ros.event_arrays import EVENT_ARRAY, event_types, pack_event_array
from encoders.ros.sensor_messages import IMAGE, IMU_MESSAGE, NAV_SAT_FIX, encoding_of
from encoders.writers.frames import timed_frames
from lava_models.base.errors import RecordingError

MESSAGE_EVENTS = 20_000
STAMP_EVENTS = 9
"""A message is recorded at the median time of this many last events, which one stray time cannot move."""

END_OF_TIME_US = 2**32 * 10**6
_NO_COVARIANCE = np.zeros(9)
_NO_ESTIMATE = np.array([-1.0, 0, 0, 0, 0, 0, 0, 0, 0])
"""The covariance by which ROS marks a quantity that was not measured."""


class _Message(NamedTuple):
    t_us: int
    topic: str
    kind: str
    raw: bytes


def write(recording: Recording, path: Path, masked: bool) -> list[str]:
    store = event_types()
    fixes = recording.fixes()
    streams = [_events(recording), _fixes(store, fixes), _imu(store, recording.imu())]
    streams += [_frames(store, recording, name) for name in recording.frame_streams]
    connections: dict[str, Any] = {}
    with Writer(path) as writer:
        for message in heapq.merge(*streams, key=lambda message: message.t_us):
            if message.topic not in connections:
                connections[message.topic] = writer.add_connection(message.topic, message.kind, typestore=store)
            writer.write(connections[message.topic], message.t_us * 1000, message.raw)
    return ["the heading and speed of GNSS fixes"] if np.isfinite(fixes["heading_deg"]).any() else []


def _events(recording: Recording) -> Iterator[_Message]:
    """Messages are recorded at rising times, so that a stray event cannot reorder them."""
    size = recording.size or (0, 0)
    sequence = 0
    t_us = 0
    for chunk in coalesce(recording.events(), MESSAGE_EVENTS // 4):
        if chunk["t"].min() < 0 or chunk["t"].max() >= END_OF_TIME_US:
            raise RecordingError(f"{recording.name} has times before 0 or after 2106, which a bag cannot hold.")
        for first in range(0, len(chunk), MESSAGE_EVENTS):
            events = chunk[first : first + MESSAGE_EVENTS]
            sequence += 1
            t_us = max(t_us + 1, int(np.median(events["t"][-STAMP_EVENTS:])))
            yield _Message(t_us, "/dvs/events", EVENT_ARRAY, pack_event_array(events, size, sequence))


def _stamped(store: Any, t_us: int, topic: str, kind: str, **fields: Any) -> _Message:
    seconds, microseconds = divmod(t_us, 10**6)
    stamp = store.types["builtin_interfaces/msg/Time"](sec=seconds, nanosec=microseconds * 1000)
    header = store.types["std_msgs/msg/Header"](seq=0, stamp=stamp, frame_id="")
    message = store.types[kind](header=header, **fields)
    return _Message(t_us, topic, kind, bytes(store.serialize_ros1(message, kind)))


def _fixes(store: Any, fixes: np.ndarray) -> Iterator[_Message]:
    status = store.types["sensor_msgs/msg/NavSatStatus"](status=0, service=1)  # A plain fix, by GPS.
    for t_us, lat, lon, accuracy_m in fixes[["t", "lat", "lon", "accuracy_m"]].tolist():
        known = np.isfinite(accuracy_m)
        yield _stamped(
            store,
            t_us,
            "/gnss/fix",
            NAV_SAT_FIX,
            status=status,
            latitude=lat,
            longitude=lon,
            altitude=np.nan,
            position_covariance=np.eye(3).ravel() * accuracy_m**2 if known else _NO_COVARIANCE,
            position_covariance_type=int(known),
        )


def _imu(store: Any, samples: np.ndarray) -> Iterator[_Message]:
    vector = store.types["geometry_msgs/msg/Vector3"]
    upright = store.types["geometry_msgs/msg/Quaternion"](x=0, y=0, z=0, w=1)
    for t_us, a_x, a_y, a_z, w_x, w_y, w_z in samples.tolist():
        yield _stamped(
            store,
            t_us,
            "/imu",
            IMU_MESSAGE,
            orientation=upright,
            orientation_covariance=_NO_ESTIMATE,
            angular_velocity=vector(w_x, w_y, w_z),
            angular_velocity_covariance=_NO_COVARIANCE,
            linear_acceleration=vector(a_x, a_y, a_z),
            linear_acceleration_covariance=_NO_COVARIANCE,
        )


def _frames(store: Any, recording: Recording, stream: str) -> Iterator[_Message]:
    for t_us, image in timed_frames(recording, stream):
        image = np.ascontiguousarray(image, np.uint8 if image.dtype == bool else None)
        height, width = image.shape[:2]
        yield _stamped(
            store,
            t_us,
            f"/{stream}",
            IMAGE,
            height=height,
            width=width,
            encoding=encoding_of(image, depth="depth" in stream.lower()),
            is_bigendian=0,
            step=image[0].nbytes,
            data=image.view(np.uint8).ravel(),
        )
