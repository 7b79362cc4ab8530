"""Images, GNSS fixes and IMU samples from their ROS messages."""

from __future__ import annotations

import math
import re
import struct
from collections.abc import Iterator
from typing import Any

import numpy as np

from encoders.recording import FIX, IMU, damaged
from encoders.ros.bagfile import FORMAT, BagFile
from lava_models.base.errors import RecordingError

IMAGE = "sensor_msgs/msg/Image"
COMPRESSED_IMAGE = "sensor_msgs/msg/CompressedImage"
NAV_SAT_FIX = "sensor_msgs/msg/NavSatFix"
IMU_MESSAGE = "sensor_msgs/msg/Imu"

_NAV_PVT = struct.Struct("<20xB3xii8xI16xii24x")
"""u-blox's 92-byte record, which both versions of ROS carry as it is, whatever they call its fields."""

_NAV_PVT_FIXED = (2, 3, 4)
"""The types of fix that have a position from satellites: 2D, 3D, and with dead reckoning."""

_CHANNELS = {"mono": 1, "rgb": 3, "bgr": 3, "rgba": 4, "bgra": 4}
_COLOURS = {1: "mono", 3: "rgb", 4: "rgba"}
_KINDS = {"U": "u", "S": "i", "F": "f"}
_LETTERS = {kind: letter for letter, kind in _KINDS.items()}


def holds_images(kind: str) -> bool:
    return kind in (IMAGE, COMPRESSED_IMAGE)


def holds_fixes(kind: str) -> bool:
    return kind == NAV_SAT_FIX or kind.endswith("/NavPVT")


def holds_imu(kind: str) -> bool:
    return kind == IMU_MESSAGE


def read_fixes(bag: BagFile, topic: str) -> np.ndarray:
    """The fixes of a topic, without those made before the receiver knew where it was."""
    read = _nav_sat_fixes if bag.topics[topic].kind == NAV_SAT_FIX else _nav_pvt_fixes
    return np.fromiter(read(bag, topic), FIX)


def _nav_sat_fixes(bag: BagFile, topic: str) -> Iterator[tuple[float, ...]]:
    for t_us, fix in bag.decoded(topic):
        if fix.status.status >= 0 and math.isfinite(fix.latitude + fix.longitude):
            accuracy_m = math.sqrt(abs(fix.position_covariance[0])) if fix.position_covariance_type else math.nan
            yield t_us, fix.latitude, fix.longitude, math.nan, math.nan, accuracy_m


def _nav_pvt_fixes(bag: BagFile, topic: str) -> Iterator[tuple[float, ...]]:
    for time_ns, raw in bag.messages(topic):
        if len(raw) < _NAV_PVT.size:
            raise RecordingError(f"{bag.name}: a message of {topic} is too short for a NavPVT.")
        fix_type, lon, lat, accuracy_mm, speed_mm_s, heading = _NAV_PVT.unpack(raw[-_NAV_PVT.size :])
        if fix_type in _NAV_PVT_FIXED:
            yield time_ns // 1000, lat / 1e7, lon / 1e7, heading / 1e5, speed_mm_s / 1e3, accuracy_mm / 1e3


def read_imu(bag: BagFile, topic: str) -> np.ndarray:
    return np.fromiter((_imu_row(t_us, message) for t_us, message in bag.decoded(topic)), IMU)


def _imu_row(t_us: int, message: Any) -> tuple[float, ...]:
    acceleration = message.linear_acceleration
    rotation = message.angular_velocity
    return t_us, acceleration.x, acceleration.y, acceleration.z, rotation.x, rotation.y, rotation.z


def image_of(message: Any, name: str) -> np.ndarray:
    """An `Image` as (height, width), or (height, width, 3) in RGB order, at the depth that was recorded."""
    dtype, channels = _pixel_layout(message.encoding, name)
    row_bytes = message.width * channels * dtype.itemsize
    if len(message.data) != message.height * message.step or message.step < row_bytes:
        raise damaged(name, FORMAT, "an image does not have the size that it declares")
    rows = np.ascontiguousarray(message.data.reshape(message.height, message.step)[:, :row_bytes])
    stored = rows.view(dtype.newbyteorder(">" if message.is_bigendian else "<"))
    image = stored.reshape(message.height, message.width, channels).astype(dtype)
    if channels == 1:
        return image[..., 0]
    return image[..., 2::-1] if message.encoding.startswith("bgr") else image[..., :3]


def _pixel_layout(encoding: str, name: str) -> tuple[np.dtype, int]:
    """The type and the number of a pixel's channels, from a name such as bgr8 or 32FC1."""
    if named := re.fullmatch(r"(mono|rgba?|bgra?|bayer_\w{4})(8|16)", encoding):
        colours, bits = named.groups()
        return np.dtype(f"uint{bits}"), _CHANNELS.get(colours, 1)
    if typed := re.fullmatch(r"(8|16|32|64)([US]|(?<!8)F)C([134])", encoding):
        bits, letter, channels = typed.groups()
        return np.dtype(f"{_KINDS[letter]}{int(bits) // 8}"), int(channels)
    raise RecordingError(f"{name} has frames encoded as {encoding!r}, which Kenyon cannot read.")


def encoding_of(image: np.ndarray, depth: bool) -> str:
    """The ROS name for an image's layout."""
    channels = 1 if image.ndim == 2 else image.shape[2]
    bits = 8 * image.itemsize
    if image.dtype.kind == "u" and bits <= 16 and not depth:
        return f"{_COLOURS[channels]}{bits}"
    return f"{bits}{_LETTERS[image.dtype.kind]}C{channels}"
