import struct
from types import SimpleNamespace

import numpy as np
import pytest
from rosbags.rosbag1 import Writer

import kenyon
from encoders.ros.bagfile import BagFile
from encoders.ros.event_arrays import event_types
from encoders.ros.sensor_messages import encoding_of, image_of, read_fixes


def image_message(encoding, width, row, big_endian=False):
    return SimpleNamespace(
        encoding=encoding,
        height=1,
        width=width,
        step=len(row),
        is_bigendian=big_endian,
        data=np.frombuffer(row, np.uint8),
    )


@pytest.mark.parametrize(
    ("message", "pixels"),
    [
        (image_message("mono8", 2, b"\1\2\7"), [1, 2]),
        (image_message("mono16", 1, b"\1\2"), [513]),
        (image_message("16UC1", 1, b"\1\2", big_endian=True), [258]),
        (image_message("8SC1", 1, b"\xff"), [-1]),
        (image_message("32FC1", 1, struct.pack("<f", 1.5)), [1.5]),
        (image_message("rgba8", 1, b"\1\2\3\4"), [[1, 2, 3]]),
        (image_message("bgra8", 1, b"\1\2\3\4"), [[3, 2, 1]]),
    ],
)
def test_pixels(message, pixels):
    assert image_of(message, "ride").tolist() == [pixels]


@pytest.mark.parametrize(
    ("encoding", "message"), [("yuv422", "encoded as"), ("8FC1", "encoded as"), ("rgb8", "damaged")]
)
def test_an_image_that_cannot_be_read(encoding, message):
    with pytest.raises(kenyon.RecordingError, match=message):
        image_of(image_message(encoding, 1, b"\0\0"), "ride")


def test_encodings():
    assert encoding_of(np.zeros((1, 1, 3), np.uint8), depth=False) == "rgb8"
    assert encoding_of(np.zeros((1, 1), np.uint16), depth=False) == "mono16"
    assert encoding_of(np.zeros((1, 1), np.uint16), depth=True) == "16UC1"


def fixes_in(path, kind, raws, **definition):
    """The messages are recorded at 1 s, 2 s, and so on."""
    with Writer(path) as writer:
        connection = writer.add_connection("/fix", kind, **definition)
        for second, raw in enumerate(raws, 1):
            writer.write(connection, second * 10**9, raw)
    return read_fixes(BagFile(path), "/fix").tolist()


def test_nav_pvt_has_the_units_of_u_blox_and_the_time_of_the_bag(tmp_path):
    def record(fix_type):
        raw = bytearray(92)
        for offset, value in {
            20: fix_type,
            24: -45_000_000,
            28: 520_000_000,
            40: 1500,
            60: 2500,
            64: 9_000_000,
        }.items():
            struct.pack_into("<i", raw, offset, value)
        return bytes(raw)

    fixes = fixes_in(tmp_path / "a.bag", "ublox_msgs/msg/NavPVT", map(record, [0, 3, 5]), msgdef="x", md5sum="0" * 32)
    assert fixes == [(2_000_000, 52, -4.5, 90, 2.5, 1.5)]


def test_nav_sat_fix_has_its_stamp_or_else_the_time_of_the_bag(tmp_path):
    def message(stamp_s, status, covariance_type):
        return struct.pack("<4IbH12dB", 0, stamp_s, 0, 0, status, 1, 52, 4, 0, 9, *[0] * 8, covariance_type)

    raws = [message(7, -1, 1), message(8, 0, 1), message(0, 0, 0)]
    fixes = fixes_in(tmp_path / "a.bag", "sensor_msgs/msg/NavSatFix", raws, typestore=event_types())
    np.testing.assert_equal(fixes, [(8_000_000, 52, 4, np.nan, np.nan, 3), (3_000_000, 52, 4, np.nan, np.nan, np.nan)])
