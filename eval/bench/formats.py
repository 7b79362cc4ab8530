"""Writes a simulated ride in each format that Kenyon reads, for timing and for tests."""

from __future__ import annotations

import math
import shutil
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from encoders.events.array import join
from encoders.ros.event_arrays import pack_cdr_event_array
from encoders.writers import write_recording
from eval.bench.inputs import EVENT_SIZE, LongRide, frames

MESSAGE_EVENTS = 20_000
EVENT_ARRAY = "dvs_msgs/msg/EventArray"
DEFINITIONS = {
    "dvs_msgs/msg/Event": "uint16 x\nuint16 y\nbuiltin_interfaces/Time ts\nbool polarity",
    EVENT_ARRAY: "std_msgs/Header header\nuint32 height\nuint32 width\ndvs_msgs/Event[] events",
}
VIDEO_ENLARGEMENT = 4


def write_ros2(chunks: Iterable[np.ndarray], size: tuple[int, int], path: Path) -> None:
    """One `.mcap` or `.db3` file of `dvs_msgs/EventArray`, without the folder that goes around it."""
    from rosbags.rosbag2 import StoragePlugin, Writer
    from rosbags.typesys import Stores, get_types_from_msg, get_typestore

    store = get_typestore(Stores.LATEST)
    for name, definition in DEFINITIONS.items():
        store.register(get_types_from_msg(definition, name))
    folder = path.with_suffix(".folder")
    storage = StoragePlugin.MCAP if path.suffix == ".mcap" else StoragePlugin.SQLITE3
    with Writer(folder, version=9, storage_plugin=storage) as writer:
        connection = writer.add_connection("/events", EVENT_ARRAY, typestore=store)
        for stamp_ns, events in enumerate(_messages(chunks), 1):
            writer.write(connection, stamp_ns, pack_cdr_event_array(events, size))
    next(folder.glob(f"*{path.suffix}")).replace(path)
    shutil.rmtree(folder)


def _messages(chunks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    for chunk in chunks:
        for first in range(0, len(chunk), MESSAGE_EVENTS):
            yield chunk[first : first + MESSAGE_EVENTS]


def write_with_faery(events: np.ndarray, size: tuple[int, int], path: Path) -> None:
    """AEDAT 4 without compression, or Prophesee's EVT 3. Times count from the first event."""
    import faery

    typed = np.empty(len(events), faery.EVENTS_DTYPE)
    typed["t"] = events["t"] - events["t"][0]
    typed["x"] = events["x"]
    typed["y"] = events["y"]
    typed["on"] = events["p"]
    packets = np.array_split(typed, math.ceil(len(typed) / MESSAGE_EVENTS))

    class Packets(faery.FiniteEventsStream):
        def dimensions(self) -> tuple[int, int]:
            return size

        def time_range(self) -> tuple[Any, Any]:
            return 0 * faery.us, (int(typed["t"][-1]) + 1) * faery.us

        def __iter__(self) -> Iterator[np.ndarray]:
            return iter(packets)

    if path.suffix == ".aedat4":
        Packets().to_file(path, compression=None)
    else:
        Packets().to_file(path, version="evt3")


def write_video(images: Iterable[np.ndarray], path: Path, rate: int = 10, codec: str = "libx264") -> None:
    """Grey images as a video that loses little."""
    import av

    with av.open(str(path), "w") as container:
        stream: Any = container.add_stream(codec, rate, {"crf": "10", "x265-params": "log-level=none"})
        for index, image in enumerate(images):
            if index == 0:
                stream.height, stream.width = image.shape
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "gray")))
        container.mux(stream.encode())


def _ride_by_kenyon(count: int, path: Path) -> None:
    write_recording(LongRide(count), path)


def _ride_by_rosbags(count: int, path: Path) -> None:
    write_ros2(LongRide(count).events(), EVENT_SIZE, path)


def _ride_by_faery(count: int, path: Path) -> None:
    write_with_faery(join(list(LongRide(count).events())), EVENT_SIZE, path)


def _ride_by_numpy(count: int, path: Path) -> None:
    np.save(path, join(list(LongRide(count).events())))


def _ride_as_video(count: int, path: Path) -> None:
    block = np.ones((VIDEO_ENLARGEMENT, VIDEO_ENLARGEMENT), np.uint8)
    write_video((np.kron(frame, block) for frame in frames(count)), path)


class Format(NamedTuple):
    """`write` writes so many of `unit` to a path. `needs` is an optional package that it imports."""

    suffix: str
    write: Callable[[int, Path], None]
    unit: str = "events"
    usual_count: int = 1_000_000
    needs: str | None = None


FORMATS = {
    "ROS 1 bag": Format(".bag", _ride_by_kenyon),
    "ROS 2 mcap": Format(".mcap", _ride_by_rosbags),
    "ROS 2 db3": Format(".db3", _ride_by_rosbags),
    "HDF5": Format(".h5", _ride_by_kenyon),
    "AEDAT 4": Format(".aedat4", _ride_by_faery, needs="faery"),
    "Prophesee RAW": Format(".raw", _ride_by_faery, needs="faery"),
    "NumPy": Format(".npy", _ride_by_numpy),
    "text": Format(".csv", _ride_by_kenyon),
    "H.264, 720 x 96": Format(".mp4", _ride_as_video, unit="frames", usual_count=100),
}
