import io
import struct

import numpy as np
import pytest
from PIL import Image
from rosbags.rosbag1 import Writer

import kenyon
from encoders.readers import open_recording
from encoders.recording import FIX, Recording
from encoders.ros.event_arrays import EVENT_ARRAY, event_types, pack_event_array
from encoders.writers import write_recording

SIZE = (240, 180)


@pytest.mark.parametrize("compression", [None, "LZ4", "BZ2"])
def test_compression_late_bag_time_and_messages_of_0_or_1_events(
    compression, tmp_path, events, event_memory, clean, same, bag_of, messages
):
    empty = struct.pack("<7I", 0, 0, 0, 0, 180, 240, 0)
    raws = [empty, pack_event_array(events[:1], SIZE, 0), empty, *messages(events[1:])]
    path = bag_of(tmp_path / "ride.bag", {"data": raws}, compression, delay_ns=20_000_000)
    same(event_memory.recall(path, "direct"), clean)


def test_a_size_of_zero_comes_from_the_camera_or_is_asked_for(tmp_path, events, bag_of, messages):
    path = bag_of(tmp_path / "ride.bag", {"/events": messages(events, (0, 0))})
    assert kenyon.learn(path, "navdataset", backend="direct").contents.camera.size == SIZE
    assert kenyon.learn(path, "forward", backend="direct", size=SIZE).contents.camera.size == SIZE
    with pytest.raises(kenyon.RecordingError, match="--size"):
        kenyon.learn(path, "forward")


def test_another_definition_under_the_same_name_is_not_misread(tmp_path, events, read):
    definition = (
        "uint32 height\nuint32 width\nEvent[] events\n"
        + "=" * 80
        + "\nMSG: dvs_msgs/Event\ntime ts\nuint16 y\nuint16 x\nbool polarity"
    )
    rows = b"".join(struct.pack("<IIHH?", t // 10**6, t % 10**6 * 1000, y, x, p) for x, y, t, p in events[:50].tolist())
    with Writer(tmp_path / "other.bag") as writer:
        connection = writer.add_connection("/events", EVENT_ARRAY, msgdef=definition, md5sum="0" * 32)
        writer.write(connection, 1, struct.pack("<III", 180, 240, 50) + rows)
    np.testing.assert_array_equal(read(tmp_path / "other.bag"), events[:50])


def test_gnss_in_a_second_bag_beside_the_events(tmp_path, events, saved):
    class Gnss(Recording):
        def fixes(self):
            return np.array(
                [(events["t"][0] + k * 10**6, 52 + k * 1e-4, 4.0, np.nan, np.nan, 1) for k in range(3)], FIX
            )

    saved(events, tmp_path / "0_DVS.bag")
    write_recording(Gnss("gnss"), tmp_path / "0_GPS.bag")
    memory = kenyon.learn(tmp_path, "navdataset", backend="direct", positions="gnss")
    assert memory.contents.routes[0].distances_mm[10] == pytest.approx(11_130, abs=30)


def test_the_files_of_a_split_bag_go_in_the_order_of_their_numbers(tmp_path, few, saved, read):
    saved(few[:10], tmp_path / "ride_2.mcap")
    saved(few[10:], tmp_path / "ride_10.mcap")
    np.testing.assert_array_equal(read(tmp_path), few)


def test_frames_are_put_on_the_clock_of_evt3_events(tmp_path):
    """The one event is at 4,101 us on the sensor's clock, and 7 s on the bag's. The image is 1 ms later."""
    store = event_types()
    words = struct.pack("<4H", 0x8001, 0x6005, 0x0002, 0x2003)
    packet = struct.pack("<6I2QI4s?I", 0, 0, 0, 0, 180, 240, 0, 0, 4, b"evt3", False, len(words)) + words
    picture = io.BytesIO()
    Image.fromarray(np.uint8([[1, 2, 3]])).save(picture, "PNG")
    image = struct.pack("<5I3sI", 0, 7, 10**6, 0, 3, b"png", picture.tell()) + picture.getvalue()
    with Writer(tmp_path / "ride.bag") as writer:
        events = writer.add_connection("/events", "event_camera_msgs/msg/EventPacket", msgdef="x", md5sum="0" * 32)
        writer.write(events, 7 * 10**9, packet)
        writer.write(writer.add_connection("/image", "sensor_msgs/msg/CompressedImage", typestore=store), 1, image)
        writer.write(writer.add_connection("/note", "std_msgs/msg/Empty", typestore=store), 1, b"")
    recording = open_recording(tmp_path / "ride.bag")
    (frame,) = recording.frames()
    assert (frame.t_us, frame.image.tolist()) == (5101, [[1, 2, 3]])
    assert (recording.size, recording.unread) == (SIZE, ["/note"])


def test_depth_is_never_the_main_stream_unless_it_is_asked_for(tmp_path, few, made):
    path = tmp_path / "ride.bag"
    write_recording(made(few, depth=np.ones((1, 2, 3), np.uint16), grey=np.zeros((1, 4, 5), np.uint8)), path)
    assert next(open_recording(path).frames()).image.shape == (4, 5)
    assert open_recording(path, topic="depth").size == (3, 2)
    with pytest.raises(kenyon.RecordingError, match="no camera at left; it has /dvs/events"):
        open_recording(path, topic="left")
