"""Events from raw `EventArray` and `EventPacket` messages, without an object per event."""

from __future__ import annotations

import re
from typing import Any

import numpy as np

from encoders.events.array import make_events
from encoders.recording import damaged, reading, stated_size
from encoders.ros.bagfile import FORMAT, ROSBAGS_ERRORS, BagFile, Topic
from encoders.ros.codecs import PacketDecoder
from encoders.ros.errors import MessageError
from encoders.ros.event_arrays import CDR_LITTLE_ENDIAN, EVENT_ARRAY_MD5, unpack_events

PACKET_TYPES = ("event_camera_msgs/msg/EventPacket", "event_array_msgs/msg/EventArray")

_USUAL_FIELDS = re.compile(
    r"uint32 height;? uint32 width;? \S+ events;? .*uint16 x;? uint16 y;? \S*time ts;? bool(ean)? polarity", re.I
)
_FRAME_ID_AT = 12
"""After the stamp, and before it ROS 1's sequence number or CDR's mark of its byte order."""


def holds_events(kind: str) -> bool:
    return kind in PACKET_TYPES or kind.endswith("/EventArray")


class EventMessages:
    """Decodes the messages of one topic, in order. `size` is known after the first."""

    def __init__(self, bag: BagFile, topic: Topic) -> None:
        self._name = bag.name
        self._ros1 = bag.ros1
        self._kind = topic.kind
        self.size: tuple[int, int] | None = None
        self._packets = PacketDecoder() if topic.kind in PACKET_TYPES else None
        self._own_types: Any = None
        if not (self._packets or _has_usual_layout(topic, bag.ros1)):
            self._own_types = _types_of(topic, bag.name)

    @property
    def on_sensor_clock(self) -> bool:
        """Whether times count from when the sensor was started, unlike all else in the bag."""
        return self._packets is not None and self._packets.encoding == "evt3"

    def decode(self, raw: memoryview) -> np.ndarray:
        if self._own_types:
            return self._decode_by_names(raw)
        try:
            return self._decode_bytes(_Cursor(raw, self._ros1))
        except MessageError as error:
            raise damaged(self._name, FORMAT, error) from error

    def _decode_bytes(self, cursor: _Cursor) -> np.ndarray:
        height = cursor.number(4)
        width = cursor.number(4)
        self.size = stated_size(width, height)
        if self._packets is None:
            count = cursor.number(4)
            return unpack_events(cursor.rest(), count, self._ros1)
        cursor.number(8)  # The packet's sequence number.
        base_ns = cursor.number(8)
        encoding = str(cursor.block(), "ascii", "replace").rstrip("\0")
        if cursor.number(1):
            raise MessageError("big-endian packets are not supported")
        return self._packets.decode(encoding, np.frombuffer(cursor.block(), np.uint8), base_ns)

    def _decode_by_names(self, raw: memoryview) -> np.ndarray:
        """Slowly, for another definition under the same name. The bag decides which fields there are."""
        deserialise = self._own_types.deserialize_ros1 if self._ros1 else self._own_types.deserialize_cdr
        with reading(self._name, FORMAT, ROSBAGS_ERRORS):
            message = deserialise(raw, self._kind)
            width = int(getattr(message, "width", 0))
            height = int(getattr(message, "height", 0))
            rows = [(event.x, event.y, event.ts.sec, event.ts.nanosec, event.polarity) for event in message.events]
            x, y, sec, nanosec, polarity = np.array(rows, np.int64).reshape(len(rows), 5).T
        self.size = stated_size(width, height)
        return make_events(x, y, sec * 10**6 + nanosec // 1000, polarity, "the bag")


class _Cursor:
    """Reads a message's fields in turn, starting after its header. CDR aligns them; ROS 1 does not."""

    def __init__(self, raw: memoryview, ros1: bool) -> None:
        if not ros1 and raw[:2] != CDR_LITTLE_ENDIAN[:2]:
            raise MessageError("a message is not little-endian CDR")
        self._raw = raw
        self._ros1 = ros1
        self._at = _FRAME_ID_AT
        self.block()

    def number(self, size: int) -> int:
        """An unsigned integer of `size` bytes."""
        if not self._ros1:
            self._at += -(self._at - len(CDR_LITTLE_ENDIAN)) % size
        return int.from_bytes(self._take(size), "little")

    def block(self) -> memoryview:
        """A string or a byte array."""
        return self._take(self.number(4))

    def rest(self) -> memoryview:
        return self._raw[self._at :]

    def _take(self, length: int) -> memoryview:
        start = self._at
        self._at += length
        if self._at > len(self._raw):
            raise MessageError("a message is shorter than it declares")
        return self._raw[start : self._at]


def _has_usual_layout(topic: Topic, ros1: bool) -> bool:
    """Whether the messages are those of `dvs_msgs`, which is assumed where the bag does not say."""
    if not topic.definition:
        return True
    if ros1:
        return topic.digest == EVENT_ARRAY_MD5
    fields = " ".join(re.sub(r"(#|//).*", "", topic.definition).split())
    return "IDL:" in topic.definition or bool(_USUAL_FIELDS.search(fields))


def _types_of(topic: Topic, name: str) -> Any:
    from rosbags.typesys import Stores, get_types_from_msg, get_typestore

    store = get_typestore(Stores.EMPTY)
    with reading(name, FORMAT, ROSBAGS_ERRORS):
        store.register(get_types_from_msg(topic.definition, topic.kind))
    return store
