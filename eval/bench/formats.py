"""Writes a simulated ride in each format that Kenyon reads, for timing and for tests."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from encoders.events.array import join
from encoders.writers import write_recording
from eval.bench.inputs import LongRide, frames

Writer = Callable[[int, Path], object]
MESSAGE_EVENTS = 20_000


def write_ros2(chunks: Iterable[np.ndarray], size: tuple[int, int], path: Path) -> None:
    """One `.mcap` or `.db3` file of `dvs_msgs/EventArray`, without the folder that goes around it."""
    from rosbags.rosbag2 import StoragePlugin
    from rosbags.rosbag2 import Writer as BagWriter
    from rosbags.typesys import Stores, get_types_from_msg, get_typestore

    store, kind, folder = get_typestore(Stores.LATEST), "dvs_msgs/msg/EventArray", path.with_suffix(".folder")
    store.register(
        get_types_from_msg("uint16 x\nuint16 y\nbuiltin_interfaces/Time ts\nbool polarity", "dvs_msgs/msg/Event")
    )
    store.register(
        get_types_from_msg("std_msgs/Header header\nuint32 height\nuint32 width\ndvs_msgs/Event[] events", kind)
    )
    record = np.dtype(
        {
            "names": ["x", "y", "sec", "nsec", "p"],
            "formats": ["<u2", "<u2", "<u4", "<u4", "u1"],
            "offsets": [0, 2, 6, 10, 14],
            "itemsize": 16,
        }
    )
    with BagWriter(
        folder, version=9, storage_plugin=StoragePlugin.MCAP if path.suffix == ".mcap" else StoragePlugin.SQLITE3
    ) as writer:
        connection = writer.add_connection("/events", kind, typestore=store)
        for index, events in enumerate(
            c[k : k + MESSAGE_EVENTS] for c in chunks for k in range(0, len(c), MESSAGE_EVENTS)
        ):
            packed = np.zeros(len(events), record)
            packed["x"], packed["y"], packed["p"] = events["x"], events["y"], events["p"]
            packed["sec"], packed["nsec"] = events["t"] // 10**6, events["t"] % 10**6 * 1000
            head = np.array([256, 0, 0, 1, 0, size[1], size[0], len(events)], "<u4").tobytes()
            writer.write(connection, index + 1, head + packed.tobytes()[:4] + packed.tobytes()[6:-1])
    next(folder.glob(f"*{path.suffix}")).replace(path)
    (folder / "metadata.yaml").unlink()
    folder.rmdir()


def write_with_faery(events: np.ndarray, size: tuple[int, int], path: Path) -> None:
    """AEDAT 4 without compression, or Prophesee's EVT 3."""
    import faery

    typed = np.empty(len(events), faery.EVENTS_DTYPE)
    typed["t"], typed["x"], typed["y"], typed["on"] = (
        events["t"] - events["t"][0],
        events["x"],
        events["y"],
        events["p"],
    )
    packets = np.array_split(typed, -(-len(typed) // MESSAGE_EVENTS))

    class Packets(faery.FiniteEventsStream):
        def dimensions(self) -> tuple[int, int]:
            return size

        def time_range(self) -> tuple[Any, Any]:
            return 0 * faery.us, (int(typed["t"][-1]) + 1) * faery.us

        def __iter__(self) -> Iterator[np.ndarray]:
            return iter(packets)

    Packets().to_file(path, **({"compression": None} if path.suffix == ".aedat4" else {"version": "evt3"}))


def write_video(images: Iterable[np.ndarray], path: Path, rate: int = 10, codec: str = "libx264") -> None:
    import av

    with av.open(str(path), "w") as container:
        track = container.add_stream(codec, rate, {"crf": "10", "x265-params": "log-level=none"})
        for index, image in enumerate(images):
            if not index:
                track.height, track.width = image.shape  # type: ignore[union-attr]
            container.mux(track.encode(av.VideoFrame.from_ndarray(image, "gray")))  # type: ignore[union-attr,arg-type]
        container.mux(track.encode())  # type: ignore[union-attr]


def _own(count: int, path: Path) -> None:
    write_recording(LongRide(count), path)


def _ros2(count: int, path: Path) -> None:
    write_ros2(LongRide(count).events(), (240, 180), path)


def _vendor(count: int, path: Path) -> None:
    write_with_faery(join(list(LongRide(count).events())), (240, 180), path)


WRITERS: dict[str, tuple[str, Writer]] = {
    "ROS 1 bag": (".bag", _own),
    "ROS 2 mcap": (".mcap", _ros2),
    "ROS 2 db3": (".db3", _ros2),
    "HDF5": (".h5", _own),
    "AEDAT 4": (".aedat4", _vendor),
    "Prophesee RAW": (".raw", _vendor),
    "NumPy": (".npy", lambda count, path: np.save(path, join(list(LongRide(count).events())))),
    "text": (".csv", _own),
    "H.264, 720 x 96": (
        ".mp4",
        lambda count, path: write_video((np.kron(f, np.ones((4, 4), np.uint8)) for f in frames(count)), path),
    ),
}
