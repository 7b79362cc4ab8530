"""Events in HDF5: the Delft layout, event_utils, DSEC, MVSEC, or any group of x, y, t and p."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from encoders.events.array import microseconds
from encoders.readers.columns import EventColumns, named_columns, named_order, table_columns
from encoders.readers.hdf5_file import FORMAT, Dataset, Group, Node, open_hdf5
from encoders.recording import FIX, IMAGES, IMU, Frame, ReadOptions, Recording, Wanted, damaged, every, stated_size
from lava_models.base.errors import RecordingError

DELFT_GPS = {"lat": "lat", "lon": "lon", "heading_deg": "heading", "speed_m_s": "gSpeed", "accuracy_m": "hAcc"}
DELFT_IMU = {field: field for field in ("a_x", "a_y", "a_z", "w_x", "w_y", "w_z")}
"""The dataset that holds each field of `FIX`, and of `IMU`."""

DSEC_SIZE = (640, 480)
MVSEC_SIZE = (346, 260)

MAX_DEPTH = 3
MAX_MEMBERS = 63
"""The search for events skips larger groups, which hold a dataset for each frame."""


class Hdf5Recording(Recording):
    format = FORMAT

    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(str(path))
        self._options = options
        with open_hdf5(self.name) as root:
            if root.attribute("kenyon_format") is not None:
                raise RecordingError(f"{path} is a memory file, not a recording.")
            tables = dict(_event_tables(root))
            first_frames = _first_frames(root)
            self.frame_streams = list(first_frames)
            self.topics = dict.fromkeys(tables, "events") | dict.fromkeys(first_frames, "frames")
            if "/" not in tables:
                known = {table.split("/")[0] for table in tables} | {*first_frames, "gps", "imu"}
                self.unread = [name for name in root.names() if name not in known]
            self._topic = self._choose(list(tables))
            if self._topic in tables:
                table = tables[self._topic]
                self.sensor = "events"
                self.size = _sensor_size(root, table)
                self.unwrapped = str(table.attribute("unwrapped")) in ("True", "1")
                self._columns(root)  # Columns that cannot be used are refused now, and not in the middle of the work.
            elif self._topic in first_frames:
                self.sensor = "frames"
                self.video = True
                height, width = first_frames[self._topic].shape[:2]
                self.size = (width, height)
            elif "gps" not in root:
                raise RecordingError(f"{path} has no events: no group of x, y, t and p, and no table `events`.")

    def events(self) -> Iterator[np.ndarray]:
        if self.sensor == "events":
            with open_hdf5(self.name) as root:
                yield from self._columns(root).chunks(self)

    def frames(self, wanted: Wanted = every, stream: str = IMAGES) -> Iterator[Frame]:
        if stream == IMAGES and self.sensor == "frames":
            stream = self._topic
        if stream not in self.frame_streams:
            return
        with open_hdf5(self.name) as root:
            group = root.child(stream)
            assert isinstance(group, Group)
            names = sorted(group.names())
            for index, name in enumerate(names):
                self.done = index / len(names)
                image = group.numeric(name)
                stamp_s = image.numbers("timestamp", 1)
                if stamp_s is None:
                    raise damaged(self.name, FORMAT, f"{image.path} has no timestamp")
                t_us = microseconds(np.array(stamp_s), 1, self.name).item()
                if wanted(t_us):
                    yield Frame(image[()], t_us)

    def fixes(self) -> np.ndarray:
        return self._rows("gps", FIX, DELFT_GPS)

    def imu(self) -> np.ndarray:
        return self._rows("imu", IMU, DELFT_IMU)

    def _choose(self, tables: list[str]) -> str:
        if wish := (self._options.topic or "").strip("/"):
            if wish not in self.topics:
                raise RecordingError(f"{self.name} has no {wish}; it has {', '.join(self.topics)}.")
            return wish
        if len(tables) > 1:
            raise RecordingError(
                f"{self.name} has events from several cameras: {', '.join(tables)}. Choose one with --topic."
            )
        return next(iter(tables), IMAGES)

    def _columns(self, root: Group) -> EventColumns:
        table = root.child(self._topic)
        assert table is not None
        options = self._options
        if isinstance(table, Dataset) and not table.dtype.names:
            return table_columns(table, options, self.name)
        columns = table.fields() if isinstance(table, Dataset) else table.datasets()
        if "t_offset" in root:
            return self._dsec_columns(columns, root.numeric("t_offset")[()])
        if "ts" in columns and columns["ts"].dtype.kind == "f" and self.size:  # Delft and event_utils.
            options = replace(options, time_unit=options.time_unit or "s")
        events = named_columns(columns, options, self.name)
        assert events
        return events

    def _dsec_columns(self, columns: dict[str, Dataset], offsets_us: np.ndarray) -> EventColumns:
        if not (offsets_us.size and columns.keys() >= set("xytp")):
            raise damaged(self.name, FORMAT, "t_offset needs a value, and the columns x, y, t and p")
        offset_us = microseconds(offsets_us.ravel()[:1], 10**6, self.name).item()
        return EventColumns([columns[field] for field in "xytp"], 10**6, self.name, offset_us)

    def _rows(self, group: str, dtype: np.dtype, datasets: dict[str, str]) -> np.ndarray:
        """A row for each time of the group. A field whose dataset is missing is NaN."""
        with open_hdf5(self.name) as root:
            if f"{group}/rosTime" not in root:
                return np.empty(0, dtype)
            times_s = root.numeric(f"{group}/rosTime")[()].ravel()
            rows = np.empty(len(times_s), dtype)
            rows["t"] = microseconds(times_s, 1, self.name)
            for field, dataset in datasets.items():
                path = f"{group}/{dataset}"
                values = root.numeric(path)[()].ravel() if path in root else np.array([np.nan])
                if len(values) not in (1, len(rows)):
                    raise damaged(self.name, FORMAT, f"{path} has {len(values)} values for {len(rows)} times")
                rows[field] = values
            return rows


def _event_tables(group: Group, depth: int = 0) -> Iterator[tuple[str, Node]]:
    """Each group or dataset that holds events, after its name as a topic."""
    if len(group) > MAX_MEMBERS:
        return
    if named_order(list(group.datasets())):
        yield group.path.strip("/") or "/", group
        return
    for name, child in group.children().items():
        if isinstance(child, Group) and depth < MAX_DEPTH:
            yield from _event_tables(child, depth + 1)
        elif isinstance(child, Dataset):
            plain = name == "events" and len(child.shape) == 2 and not child.dtype.names
            if plain or named_order(child.dtype.names or ()):
                yield child.path.strip("/"), child


def _first_frames(root: Group) -> dict[str, Dataset]:
    """The first image of each group of images with time stamps."""
    frames = {}
    for name, group in root.children().items():
        first = group.first() if isinstance(group, Group) else None
        if isinstance(first, Dataset) and len(first.shape) in (2, 3) and first.attribute("timestamp") is not None:
            frames[name] = first
    return frames


def _sensor_size(root: Group, table: Node) -> tuple[int, int] | None:
    if delft := table.numbers("resolution", 2):
        width, height = delft
    elif event_utils := root.numbers("sensor_resolution", 2):
        height, width = event_utils
    elif "t_offset" in root and "ms_to_idx" in root:
        return DSEC_SIZE
    else:
        return MVSEC_SIZE if table.path.startswith("/davis/") else None
    return stated_size(int(width), int(height))
