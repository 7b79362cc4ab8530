"""Events from raw `EventArray` and `EventPacket` messages, without an object per event."""

from __future__ import annotations

import re
import struct
from typing import Any

import numpy as np
from numba import njit

from encoders.events.array import EVENT, make_events
from encoders.ros.codecs import PacketDecoder

EVENT_ARRAY_MD5 = "5e8beee5a6c107e504c2e78903c224b8"
ROS1_EVENT = np.dtype([("x", "<u2"), ("y", "<u2"), ("sec", "<u4"), ("nsec", "<u4"), ("p", "u1")])
PACKET_TYPES = ("event_camera_msgs/msg/EventPacket", "event_array_msgs/msg/EventArray")

_USUAL_FIELDS = re.compile(
    r"uint32 height;? uint32 width;? \S+ events;? .*uint16 x;? uint16 y;? \S*time ts;? bool(ean)? polarity", re.I
)


def holds_events(connection: Any) -> bool:
    return connection.msgtype in PACKET_TYPES or connection.msgtype.endswith("/EventArray")


class _Cursor:
    """Reads a message's fields in turn, starting after its header. CDR aligns them; ROS 1 does not."""

    def __init__(self, raw: bytes, ros1: bool) -> None:
        if not (ros1 or raw[:2] == b"\0\1"):
            raise ValueError("a message is not little-endian CDR")
        self.raw, self._ros1, self.at = raw, ros1, 12
        self.block()

    def number(self, code: str) -> int:
        size = struct.calcsize(f"<{code}")
        self.at += size + (0 if self._ros1 else -(self.at - 4) % size)
        return struct.unpack_from(f"<{code}", self.raw, self.at - size)[0]

    def block(self) -> memoryview:
        """A string or a byte array."""
        length = self.number("I")
        self.at += length
        if self.at > len(self.raw):
            raise ValueError("a message is shorter than it declares")
        return memoryview(self.raw)[self.at - length : self.at]


class EventMessages:
    """Decodes the messages of one topic, in order. `size` is known after the first."""

    def __init__(self, connection: Any, ros1: bool) -> None:
        self._kind, self._ros1 = connection.msgtype, ros1
        self.size: tuple[int, int] | None = None
        self._packets = PacketDecoder() if self._kind in PACKET_TYPES else None
        self._store: Any = None
        definition = connection.msgdef.data
        fields = " ".join(re.sub(r"(#|//).*", "", definition).split())
        usual = connection.digest == EVENT_ARRAY_MD5 if ros1 else "IDL:" in definition or _USUAL_FIELDS.search(fields)
        if definition and not (self._packets or usual):
            self._store = _own_types(definition, self._kind)

    @property
    def on_sensor_clock(self) -> bool:
        """Whether times count from when the sensor was started, unlike all else in the bag."""
        return bool(self._packets and self._packets.encoding == "evt3")

    def decode(self, raw: bytes) -> np.ndarray:
        if self._store:
            return self._decode_slowly(raw)
        cursor = _Cursor(raw, self._ros1)
        height, width = cursor.number("I"), cursor.number("I")
        self.size = (width, height) if width and height else None
        if self._packets:
            cursor.number("Q")
            base_ns, encoding = cursor.number("Q"), bytes(cursor.block()).rstrip(b"\0").decode()
            if cursor.number("?"):
                raise ValueError("big-endian packets are not supported")
            return self._packets.decode(encoding, np.frombuffer(cursor.block(), np.uint8), base_ns)
        count, rest = cursor.number("I"), len(raw) - cursor.at
        if self._ros1 and rest == count * ROS1_EVENT.itemsize:
            return _unpack(np.frombuffer(raw, ROS1_EVENT, count, cursor.at))
        if not self._ros1 and 0 <= rest - max(16 * count - 3, 0) <= 3:
            return _unpack_cdr(raw, cursor.at, count)
        raise ValueError(f"a message declares {count} events in {rest} bytes")

    def _decode_slowly(self, raw: bytes) -> np.ndarray:
        """For another definition under the same name: by its field names."""
        message = (self._store.deserialize_ros1 if self._ros1 else self._store.deserialize_cdr)(raw, self._kind)
        width, height = getattr(message, "width", 0), getattr(message, "height", 0)
        self.size = (width, height) if width and height else None
        rows = [(e.x, e.y, e.ts.sec * 10**6 + e.ts.nanosec // 1000, e.polarity) for e in message.events]
        return make_events(*np.array(rows, np.int64).reshape(-1, 4).T, "the bag")  # type: ignore[call-arg]


def _own_types(definition: str, kind: str) -> Any:
    from rosbags.typesys import Stores, get_types_from_msg, get_typestore

    store = get_typestore(Stores.EMPTY)
    store.register(get_types_from_msg(definition, kind))
    return store


def _unpack_cdr(raw: bytes, at: int, count: int) -> np.ndarray:
    """CDR pads each event to 16 bytes, with x and y of all but the first two bytes early."""
    if not count:
        return np.empty(0, EVENT)
    offsets = {"names": ROS1_EVENT.names, "formats": ["<u2", "<u2", "<u4", "<u4", "u1"], "offsets": [0, 2, 6, 10, 14]}
    padded = np.frombuffer(bytes(raw[at - 2 : at - 3 + 16 * count]) + b"\0", np.dtype(offsets | {"itemsize": 16}))  # type: ignore[call-overload]
    events = _unpack(padded)
    events["x"][0], events["y"][0] = struct.unpack_from("<hh", raw, at)
    return events


@njit(cache=True, nogil=True)
def _unpack(raw: np.ndarray) -> np.ndarray:
    events = np.empty(len(raw), EVENT)
    for k in range(len(raw)):
        if 1 < raw[k].p < 255:
            raise ValueError("an event's polarity is neither 0 nor 1")
        events[k].x, events[k].y, events[k].p = raw[k].x, raw[k].y, raw[k].p == 1
        events[k].t = np.int64(raw[k].sec) * 10**6 + np.int64(raw[k].nsec // np.uint32(1000))
    return events


def pack_event_array(events: np.ndarray, size: tuple[int, int], sequence: int) -> bytes:
    """A ROS 1 `dvs_msgs/EventArray`, stamped with its last event."""
    packed = np.empty(len(events), ROS1_EVENT)
    packed["x"], packed["y"], packed["p"] = events["x"], events["y"], events["p"]
    seconds, microseconds = np.divmod(events["t"], 10**6)
    packed["sec"], packed["nsec"] = seconds, microseconds * 1000
    head = sequence, packed["sec"][-1], packed["nsec"][-1], 0, size[1], size[0], len(events)
    return struct.pack("<7I", *head) + packed.tobytes()
