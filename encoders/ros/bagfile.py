"""A ROS 1 bag, or a ROS 2 bag as a file or a folder, as topics of raw messages."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from encoders.recording import reading
from lava_models.base.errors import RecordingError


class BagFile:
    """`connections` has one of rosbags' connections for each topic that has messages."""

    def __init__(self, path: Path) -> None:
        self.path, self.ros1 = path, False
        if path.is_file():
            with path.open("rb") as file:
                self.ros1 = file.read(7) == b"#ROSBAG"
        self.connections: dict[str, Any] = {}
        self.counts: dict[str, int] = {}
        with self._readers() as readers:
            for connection in (c for reader in readers for c in reader.connections if c.msgcount):
                self.connections.setdefault(connection.topic, connection)
                self.counts[connection.topic] = self.counts.get(connection.topic, 0) + connection.msgcount

    def messages(self, topic: str) -> Iterator[tuple[int, bytes]]:
        """Each message of a topic, after the nanosecond at which it was recorded."""
        with self._readers() as readers:
            for reader in readers:
                if connections := [c for c in reader.connections if c.topic == topic]:
                    for _, time_ns, raw in reader.messages(connections):
                        yield time_ns, raw

    def decoded(self, topic: str) -> Iterator[tuple[int, Any]]:
        """Each message of a standard type, after its stamp in microseconds, or else the bag's time."""
        store, kind = standard_types(self.ros1), self.connections[topic].msgtype
        with reading(str(self.path), "a ROS bag"):
            for time_ns, raw in self.messages(topic):
                message = (store.deserialize_ros1 if self.ros1 else store.deserialize_cdr)(raw, kind)
                stamp = message.header.stamp
                yield (stamp.sec * 10**9 + stamp.nanosec or time_ns) // 1000, message

    @contextmanager
    def _readers(self) -> Iterator[list[Any]]:
        with reading(str(self.path), "a ROS bag"), ExitStack() as stack:
            readers = self._open_ros1() if self.ros1 else self._open_ros2()
            yield [stack.enter_context(closing(reader)) for reader in readers]

    def _open_ros1(self) -> Iterator[Any]:
        from rosbags.rosbag1 import Reader, ReaderError

        reader = Reader(self.path)
        try:
            reader.open()
        except ReaderError as error:
            cause = (
                "has no index, so its recording was interrupted" if "not indexed" in str(error) else "is cut or damaged"
            )
            raise RecordingError(f"{self.path} {cause}. Repair a copy with `rosbag reindex`. ({error})") from error
        yield reader

    def _open_ros2(self) -> Iterator[Any]:
        from rosbags.rosbag2 import Reader, ReaderError
        from rosbags.rosbag2.storage_mcap import McapReader
        from rosbags.rosbag2.storage_sqlite3 import Sqlite3Reader

        from encoders.readers.images import natural_order

        files = [self.path]
        if self.path.is_dir():
            files = sorted([*self.path.glob("*.mcap"), *self.path.glob("*.db3")], key=natural_order)
        reader: Any
        if (self.path / "metadata.yaml").exists():
            try:
                (reader := Reader(self.path)).open()
            except ReaderError as error:  # Some recorders leave the kind of storage blank.
                if "Storage plugin" not in str(error):
                    raise
            else:
                yield reader
                return
        for file in files:
            with file.open("rb") as stream:
                reader = McapReader(file) if stream.read(5) == b"\x89MCAP" else Sqlite3Reader(file)
            reader.open()
            yield reader


@cache
def standard_types(ros1: bool) -> Any:
    from rosbags.typesys import Stores, get_typestore

    return get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.LATEST)
