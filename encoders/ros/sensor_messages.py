"""Images, GNSS fixes and IMU samples from their ROS messages."""

from __future__ import annotations

import io
import math
import re
import struct
from typing import Any

import numpy as np

from encoders.recording import FIX, IMU
from encoders.ros.bagfile import BagFile
from lava_models.base.errors import RecordingError

IMAGE, COMPRESSED_IMAGE = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
NAV_SAT_FIX, IMU_MESSAGE = "sensor_msgs/msg/NavSatFix", "sensor_msgs/msg/Imu"

# NavPVT is u-blox's 92-byte record in both versions of ROS, whatever its fields are called:
# fix type, longitude, latitude, horizontal accuracy, ground speed and heading.
_NAV_PVT = struct.Struct("<20xB3xii8xI16xii24x")
_CHANNELS = {"mono": 1, "rgb": 3, "bgr": 3, "rgba": 4, "bgra": 4}


def holds_fixes(kind: str) -> bool:
    return kind == NAV_SAT_FIX or kind.endswith("/NavPVT")


def read_fixes(bag: BagFile, topic: str) -> np.ndarray:
    """The fixes of a topic, without those made before the receiver knew where it was."""
    rows = []
    if bag.connections[topic].msgtype == NAV_SAT_FIX:
        for t_us, fix in bag.decoded(topic):
            accuracy_m = math.sqrt(abs(fix.position_covariance[0])) if fix.position_covariance_type else math.nan
            if fix.status.status >= 0 and math.isfinite(fix.latitude + fix.longitude):
                rows.append((t_us, fix.latitude, fix.longitude, math.nan, math.nan, accuracy_m))
        return np.array(rows, FIX)
    for time_ns, raw in bag.messages(topic):
        if len(raw) < _NAV_PVT.size:
            raise RecordingError(f"{bag.path}: a message of {topic} is too short for a NavPVT.")
        kind, lon, lat, accuracy_mm, speed_mm_s, heading = _NAV_PVT.unpack(raw[-_NAV_PVT.size :])
        if 2 <= kind <= 4:
            rows.append((time_ns // 1000, lat / 1e7, lon / 1e7, heading / 1e5, speed_mm_s / 1e3, accuracy_mm / 1e3))
    return np.array(rows, FIX)


def read_imu(bag: BagFile, topic: str) -> np.ndarray:
    samples = ((t_us, m.linear_acceleration, m.angular_velocity) for t_us, m in bag.decoded(topic))
    return np.fromiter(((t_us, a.x, a.y, a.z, w.x, w.y, w.z) for t_us, a, w in samples), IMU)


def image_of(message: Any, name: str) -> np.ndarray:
    """(height, width) or (height, width, 3) in RGB order, at the depth that was recorded."""
    if hasattr(message, "format"):
        from encoders.readers.images import read_image

        return read_image(io.BytesIO(message.data.tobytes()), name)
    named = re.fullmatch(r"(mono|rgba?|bgra?|bayer_\w{4})(8|16)", message.encoding)
    typed = re.fullmatch(r"(8|16|32|64)([USF])C([134])", message.encoding)
    if named:
        code, channels = f"u{int(named[2]) // 8}", _CHANNELS.get(named[1], 1)
    elif typed:
        code, channels = f"{'uif'['USF'.index(typed[2])]}{int(typed[1]) // 8}", int(typed[3])
    else:
        raise RecordingError(f"{name} has frames encoded as {message.encoding!r}, which Kenyon cannot read.")
    dtype = np.dtype((">" if message.is_bigendian else "<") + code)
    rows = message.data.reshape(message.height, message.step)[:, : message.width * channels * dtype.itemsize]
    image = np.ascontiguousarray(rows).view(dtype).reshape(message.height, message.width, channels).astype(code)
    if channels == 1:
        return image[..., 0]
    return image[..., 2::-1] if message.encoding.startswith("bgr") else image[..., :3]


def encoding_of(image: np.ndarray, depth: bool) -> str:
    """The ROS name for an image's layout."""
    channels, bits = 1 if image.ndim == 2 else image.shape[2], 8 * image.itemsize
    if image.dtype.kind == "u" and bits <= 16 and not depth:
        return {1: "mono", 3: "rgb", 4: "rgba"}[channels] + str(bits)
    return f"{bits}{'USF'['uif'.index(image.dtype.kind)]}C{channels}"
