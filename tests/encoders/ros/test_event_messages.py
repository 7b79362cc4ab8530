"""Our bytes against those of rosbags, which goes through a message field by field."""

import struct
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kenyon
from encoders.events.array import EVENT
from encoders.ros.bagfile import Topic
from encoders.ros.event_arrays import EVENT_ARRAY, event_types, pack_cdr_event_array, pack_event_array
from encoders.ros.event_messages import EventMessages

ROWS = st.lists(
    st.tuples(st.integers(0, 2000), st.integers(0, 2000), st.integers(0, 2 * 10**15), st.booleans()), max_size=4
)


@pytest.fixture(scope="module", params=[True, False], ids=["ROS 1", "ROS 2"])
def ros(request):
    return SimpleNamespace(name="ride.bag", ros1=request.param, store=event_types(request.param))


def serialised(ros, rows, frame=""):
    types = ros.store.types

    def stamp(t_us):
        return types["builtin_interfaces/msg/Time"](t_us // 10**6, t_us % 10**6 * 1000)

    events = [types["dvs_msgs/msg/Event"](x, y, stamp(t_us), on) for x, y, t_us, on in rows]
    sequence = {"seq": 9} if ros.ros1 else {}
    header = types["std_msgs/msg/Header"](stamp=events[-1].ts if events else stamp(0), frame_id=frame, **sequence)
    serialise = ros.store.serialize_ros1 if ros.ros1 else ros.store.serialize_cdr
    return bytes(serialise(types[EVENT_ARRAY](header, 180, 240, events), EVENT_ARRAY))


def decoder(ros, kind=EVENT_ARRAY):
    return EventMessages(ros, Topic(kind, "", "", 1))


@given(rows=ROWS, frame=st.text("abc", max_size=5))
def test_an_event_array_is_read(ros, rows, frame):
    messages = decoder(ros)
    assert messages.decode(memoryview(serialised(ros, rows, frame))).tolist() == rows
    assert messages.size == (240, 180)


@given(rows=ROWS.filter(len))
def test_an_event_array_is_written(ros, rows):
    events = np.array(rows, EVENT)
    packed = pack_event_array(events, (240, 180), 9) if ros.ros1 else pack_cdr_event_array(events, (240, 180))
    assert packed == serialised(ros, rows)


def test_a_message_that_is_cut_anywhere_or_too_long_is_refused(ros):
    whole = serialised(ros, [(1, 2, 3, True), (4, 5, 6, False)])
    for raw in [whole + bytes(4), *(whole[:length] for length in range(len(whole)))]:
        with pytest.raises(kenyon.RecordingError, match="cut or damaged"):
            decoder(ros).decode(memoryview(raw))


def test_the_fields_of_a_cdr_packet_are_aligned():
    header = struct.pack("<4B3I2s2x", 0, 1, 0, 0, 0, 0, 2, b"a")
    fields = struct.pack("<2I2QI5s?2x", 480, 640, 1, 9000, 5, b"mono", False)
    raw = header + fields + struct.pack("<3I", 8, 2000, 6 << 16 | 5)
    messages = decoder(SimpleNamespace(name="ride", ros1=False), "event_camera_msgs/msg/EventPacket")
    assert messages.decode(memoryview(raw)).tolist() == [(5, 6, 11, False)]
    assert (messages.size, messages.on_sensor_clock) == ((640, 480), False)
