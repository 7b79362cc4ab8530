"""`dvs_msgs/EventArray`: its definition, and its events as bytes in ROS 1 and in ROS 2's CDR."""

from __future__ import annotations

import struct
from typing import Any

import numpy as np
from numba import njit

from encoders.events.array import EVENT
from encoders.ros.errors import MessageError

EVENT_ARRAY = "dvs_msgs/msg/EventArray"
EVENT_ARRAY_MD5 = "5e8beee5a6c107e504c2e78903c224b8"

ROS1_EVENT = np.dtype([("x", "<u2"), ("y", "<u2"), ("sec", "<u4"), ("nsec", "<u4"), ("p", "u1")])
CDR_EVENT = np.dtype(
    {
        "names": ["x", "y", "sec", "nsec", "p"],
        "formats": ["<u2", "<u2", "<u4", "<u4", "u1"],
        "offsets": [0, 2, 6, 10, 14],
        "itemsize": 16,
    }
)
"""CDR aligns each field to its size. The first event differs: it has no padding between y and sec."""

CDR_LITTLE_ENDIAN = b"\0\1\0\0"
_ADDRESS_BYTES = 4
_PADDING = 2


def event_types(ros1: bool = True) -> Any:
    """A new rosbags store with the standard types, and those of `dvs_msgs`."""
    from rosbags.typesys import Stores, get_types_from_msg, get_typestore

    event = "uint16 x\nuint16 y\nbuiltin_interfaces/Time ts\nbool polarity"
    array = "std_msgs/Header header\nuint32 height\nuint32 width\ndvs_msgs/Event[] events"
    store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.LATEST)
    store.register(get_types_from_msg(event, "dvs_msgs/msg/Event") | get_types_from_msg(array, EVENT_ARRAY))
    return store


def pack_event_array(events: np.ndarray, size: tuple[int, int], sequence: int) -> bytes:
    """A ROS 1 message of one event or more, stamped with the last, and without a frame's name."""
    packed = _packed(events, ROS1_EVENT)
    width, height = size
    header = struct.pack("<4I", sequence, packed["sec"][-1], packed["nsec"][-1], 0)
    return header + struct.pack("<3I", height, width, len(events)) + packed.tobytes()


def pack_cdr_event_array(events: np.ndarray, size: tuple[int, int]) -> bytes:
    """The same as a ROS 2 message."""
    packed = _packed(events, CDR_EVENT)
    width, height = size
    header = CDR_LITTLE_ENDIAN + struct.pack("<3I4x", packed["sec"][-1], packed["nsec"][-1], 1)
    padded = packed.tobytes()
    body = padded[:_ADDRESS_BYTES] + padded[_ADDRESS_BYTES + _PADDING : -1]
    return header + struct.pack("<3I", height, width, len(events)) + body


def _packed(events: np.ndarray, layout: np.dtype) -> np.ndarray:
    seconds, microseconds = np.divmod(events["t"], 10**6)
    packed = np.zeros(len(events), layout)
    packed["x"] = events["x"]
    packed["y"] = events["y"]
    packed["sec"] = seconds
    packed["nsec"] = microseconds * 1000
    packed["p"] = events["p"]
    return packed


def unpack_events(body: memoryview, count: int, ros1: bool) -> np.ndarray:
    """The events in what follows a message's `count` of them."""
    if ros1:
        if len(body) == count * ROS1_EVENT.itemsize:
            return _unpack(np.frombuffer(body, ROS1_EVENT))
    else:
        length = count * CDR_EVENT.itemsize - _PADDING - 1 if count else 0
        if 0 <= len(body) - length <= 3:  # A message may be padded to a multiple of four bytes.
            return _unpack_cdr(body[:length])
    raise MessageError(f"a message declares {count} events in {len(body)} bytes")


def _unpack_cdr(body: memoryview) -> np.ndarray:
    if not body:
        return np.empty(0, EVENT)
    padded = b"".join([body[:_ADDRESS_BYTES], bytes(_PADDING), body[_ADDRESS_BYTES:], bytes(1)])
    return _unpack(np.frombuffer(padded, CDR_EVENT))


@njit(cache=True, nogil=True)
def _unpack(packed: np.ndarray) -> np.ndarray:
    events = np.empty(len(packed), EVENT)
    for index in range(len(packed)):
        source = packed[index]
        if 1 < source.p < 255:
            raise MessageError("an event's polarity is neither 0 nor 1")
        event = events[index]
        event.x = source.x
        event.y = source.y
        event.t = np.int64(source.sec) * 10**6 + np.int64(source.nsec // np.uint32(1000))
        event.p = source.p == 1
    return events
