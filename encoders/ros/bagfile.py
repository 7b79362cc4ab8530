"""A ROS 1 bag, or a ROS 2 bag as a file or a folder, as topics of raw messages."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from encoders.recording import COMMON_ERRORS, damaged, reading
from lava_models.base.errors import RecordingError

FORMAT = "a ROS bag"
ROSBAGS_ERRORS = (*COMMON_ERRORS, AssertionError, AttributeError)
"""rosbags checks little of what it reads, so damage can fail anywhere inside it."""


class Topic(NamedTuple):
    """`kind` is the type of its messages, and `digest` the hash of their `definition`, which may be empty."""

    kind: str
    definition: str
    digest: str
    messages: int


class BagFile:
    """`topics` has those that have messages, by name."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.name = str(path)
        with reading(self.name, FORMAT, (OSError,)):
            self.ros1 = path.is_file() and _starts_with(path, b"#ROSBAG")
        with self._readers() as readers:
            connections = [connection for reader in readers for connection in reader.connections]
        self.topics: dict[str, Topic] = {}
        for connection in connections:
            if connection.msgcount:
                self._add(connection)

    def messages(self, topic: str) -> Iterator[tuple[int, memoryview]]:
        """Each message of a topic, after the nanosecond at which it was recorded."""
        with self._readers() as readers:
            for reader in readers:
                if connections := [connection for connection in reader.connections if connection.topic == topic]:
                    for _, time_ns, raw in reader.messages(connections):
                        yield int(time_ns), memoryview(raw)  # A damaged database can hold any type here.

    def decoded(self, topic: str) -> Iterator[tuple[int, Any]]:
        """Each message of a standard type, after its stamp in microseconds, or else the bag's time."""
        for recorded_ns, message in self._deserialised(topic):
            stamp = message.header.stamp
            stamp_ns = stamp.sec * 10**9 + stamp.nanosec
            yield (stamp_ns or recorded_ns) // 1000, message

    def _deserialised(self, topic: str) -> Iterator[tuple[int, Any]]:
        store = standard_types(self.ros1)
        deserialise = store.deserialize_ros1 if self.ros1 else store.deserialize_cdr
        kind = self.topics[topic].kind
        with reading(self.name, FORMAT, ROSBAGS_ERRORS):
            for recorded_ns, raw in self.messages(topic):
                yield recorded_ns, deserialise(raw, kind)

    def _add(self, connection: Any) -> None:
        """A topic has a connection for each node that published it, and for each file of a split bag."""
        texts = (connection.topic, connection.msgtype, connection.msgdef.data)
        if not (all(isinstance(text, str) for text in texts) and isinstance(connection.msgcount, int)):
            raise damaged(self.name, FORMAT, "a topic has no name, type or count")
        new = Topic(connection.msgtype, connection.msgdef.data, connection.digest, 0)
        topic = self.topics.get(connection.topic, new)
        self.topics[connection.topic] = topic._replace(messages=topic.messages + connection.msgcount)

    @contextmanager
    def _readers(self) -> Iterator[list[Any]]:
        """rosbags' readers, open. The block counts as the library's."""
        with reading(self.name, FORMAT, ROSBAGS_ERRORS), ExitStack() as stack:
            readers = [_open_ros1(self.path)] if self.ros1 else _open_ros2(self.path)
            yield [stack.enter_context(closing(reader)) for reader in readers]


def _starts_with(path: Path, magic: bytes) -> bool:
    with path.open("rb") as file:
        return file.read(len(magic)) == magic


def _open_ros1(path: Path) -> Any:
    from rosbags.rosbag1 import Reader, ReaderError

    reader = Reader(path)
    try:
        reader.open()
    except ReaderError as error:
        unindexed = "not indexed" in str(error)
        fault = "has no index, so its recording was interrupted" if unindexed else "is cut or damaged"
        raise RecordingError(f"{path} {fault}. Repair a copy with `rosbag reindex`. ({error})") from error
    return reader


def _open_ros2(path: Path) -> Iterator[Any]:
    """One reader for a folder whose metadata is of use, or else one for each file."""
    from rosbags.rosbag2 import Reader, ReaderError
    from rosbags.rosbag2.storage_mcap import McapReader
    from rosbags.rosbag2.storage_sqlite3 import Sqlite3Reader

    if (path / "metadata.yaml").exists():
        try:
            whole = Reader(path)
            whole.open()
        except ReaderError as error:
            if "Storage plugin" not in str(error):  # Some recorders leave the kind of storage blank.
                raise
        else:
            yield whole
            return
    for file in _storage_files(path):
        reader = McapReader(file) if _starts_with(file, b"\x89MCAP") else Sqlite3Reader(file)
        reader.open()
        yield reader


def _storage_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    from natsort import natsorted

    return natsorted([*path.glob("*.mcap"), *path.glob("*.db3")], key=str)


@cache
def standard_types(ros1: bool) -> Any:
    from rosbags.typesys import Stores, get_typestore

    return get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.LATEST)
