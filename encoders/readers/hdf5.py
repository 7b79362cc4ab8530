"""Events in HDF5: the Delft layout, event_utils, DSEC, MVSEC, or any group of x, y, t and p."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np

from encoders.events.array import microseconds
from encoders.readers.columns import EventColumns, named_columns, named_order, table_columns
from encoders.recording import (
    FIX,
    IMAGES,
    IMU,
    Frame,
    ReadOptions,
    Recording,
    Wanted,
    every,
    reading,
)
from lava_models.base.errors import RecordingError

DELFT_GPS = {"lat": "lat", "lon": "lon", "heading_deg": "heading", "speed_m_s": "gSpeed", "accuracy_m": "hAcc"}
MVSEC_SIZE = (346, 260)
MAX_COMPRESSION = 5000
MAX_DEPTH = 3


class Hdf5Recording(Recording):
    format = "HDF5"

    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(str(path))
        self._options = options
        with self._open() as file:
            if "kenyon_format" in file.attrs:
                raise RecordingError(f"{path} is a memory file, not a recording.")
            tables = list(_event_tables(file))
            self.frame_streams = [name for name, node in file.items() if _holds_frames(node)]
            self.topics = dict.fromkeys(tables, "events") | dict.fromkeys(self.frame_streams, "frames")
            known = {table.split("/")[0] for table in tables} | {*self.frame_streams, "gps", "imu"}
            self.unread = [name for name in file if name not in known and tables != ["/"]]
            topic = options.topic and options.topic.strip("/")
            if topic and topic not in self.topics:
                raise RecordingError(f"{path} has no {topic}; it has {', '.join(self.topics)}.")
            if not topic and len(tables) > 1:
                raise RecordingError(
                    f"{path} has events from several cameras: {', '.join(tables)}. Choose one with --topic."
                )
            self._table = topic or next(iter(tables), IMAGES)
            if self._table in tables:
                self.sensor, self.size = "events", _size(file, file[self._table])
                self.unwrapped = str(file[self._table].attrs.get("unwrapped")) in ("True", "1")
                self._columns(file)
            elif self._table in self.frame_streams:
                self.sensor, self.video = "frames", True
                self.size = next(iter(file[self._table].values())).shape[1::-1]
            elif "gps" not in file:
                raise RecordingError(f"{path} has no events: no group of x, y, t and p, and no table `events`.")

    def events(self) -> Iterator[np.ndarray]:
        if self.sensor == "events":
            with self._open() as file:
                for self.done, chunk in self._columns(file).chunks():  # noqa: B020
                    yield chunk

    def frames(self, wanted: Wanted = every, stream: str = IMAGES) -> Iterator[Frame]:
        stream = self._table if stream == IMAGES and self.sensor == "frames" else stream
        if stream in self.frame_streams:
            with self._open() as file:
                for index, (_, image) in enumerate(sorted(file[stream].items())):
                    self.done = index / len(file[stream])
                    t_us = int(microseconds(np.array([image.attrs["timestamp"]], float), 1, self.name)[0])
                    if wanted(t_us):
                        yield Frame(self._checked(image)[()], t_us)

    def fixes(self) -> np.ndarray:
        return self._rows("gps", FIX, DELFT_GPS)

    def imu(self) -> np.ndarray:
        return self._rows("imu", IMU, {name: name for name in (IMU.names or ())[1:]})

    @contextmanager
    def _open(self) -> Iterator[h5py.File]:
        with reading(self.name, self.format), h5py.File(self.name, rdcc_nbytes=16 << 20) as file:
            yield file

    def _columns(self, file: h5py.File) -> EventColumns:
        node, options = file[self._table], self._options
        if isinstance(node, h5py.Dataset) and not node.dtype.names:
            return table_columns(self._checked(node), options, self.name)
        if isinstance(node, h5py.Dataset):
            source = {name: _Field(self._checked(node), name) for name in node.dtype.names}
        else:
            source = {k: self._checked(v) for k, v in node.items() if isinstance(v, h5py.Dataset)}
        if "t_offset" in file:  # DSEC.
            offset_us = int(np.ravel(file["t_offset"][()])[0])
            return EventColumns([source[name] for name in "xytp"], 10**6, self.name, offset_us)
        if "ts" in source and source["ts"].dtype.kind == "f" and self.size:  # Delft and event_utils.
            options = replace(options, time_unit=options.time_unit or "s")
        columns = named_columns(source, list(source), options, self.name)
        assert columns
        return columns

    def _checked(self, dataset: h5py.Dataset) -> h5py.Dataset:
        """Refuse a length that the file cannot hold, and load the filter that the data may need."""
        if dataset.nbytes > (1 << 26) + MAX_COMPRESSION * Path(self.name).stat().st_size:
            raise RecordingError(f"{self.name}: {dataset.name} declares far more data than the file holds.")
        creation = dataset.id.get_create_plist()
        if any(not h5py.h5z.filter_avail(creation.get_filter(k)[0]) for k in range(creation.get_nfilters())):
            import hdf5plugin  # noqa: F401
        return dataset

    def _rows(self, group: str, dtype: np.dtype, names: dict[str, str]) -> np.ndarray:
        with self._open() as file:
            if f"{group}/rosTime" not in file:
                return np.empty(0, dtype)
            t_us = microseconds(self._checked(file[group]["rosTime"])[()], 1, self.name)
            rows = np.empty(len(t_us), dtype)
            rows["t"] = t_us
            for field, name in names.items():
                rows[field] = self._checked(file[group][name])[()] if name in file[group] else np.nan
            return rows


class _Field:
    """One field of a compound dataset, as a column."""

    def __init__(self, dataset: h5py.Dataset, name: str) -> None:
        self._view = dataset.fields(name)
        self.shape, self.ndim, self.dtype = dataset.shape, dataset.ndim, dataset.dtype[name]

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: slice) -> np.ndarray:
        return self._view[rows]


def _event_tables(group: h5py.Group, depth: int = 0) -> Iterator[str]:
    if len(group) < 64 and named_order([k for k, v in group.items() if isinstance(v, h5py.Dataset)]):
        yield group.name.strip("/") or "/"
    elif len(group) < 64:
        for name, node in group.items():
            if isinstance(node, h5py.Group) and depth < MAX_DEPTH:
                yield from _event_tables(node, depth + 1)
            elif isinstance(node, h5py.Dataset) and (
                named_order(node.dtype.names or ()) or (name == "events" and node.ndim == 2)
            ):
                yield node.name.strip("/")


def _holds_frames(node: h5py.HLObject) -> bool:
    first = node[next(iter(node))] if isinstance(node, h5py.Group) and len(node) else None
    return isinstance(first, h5py.Dataset) and first.ndim in (2, 3) and "timestamp" in first.attrs


def _size(file: h5py.File, table: h5py.HLObject) -> tuple[int, int] | None:
    if "resolution" in table.attrs:
        width, height = table.attrs["resolution"]
    elif "sensor_resolution" in file.attrs:
        height, width = file.attrs["sensor_resolution"][:2]
    elif "t_offset" in file and "ms_to_idx" in file:
        return 640, 480
    else:
        return MVSEC_SIZE if table.name.startswith("/davis/") else None
    return (int(width), int(height)) if width and height else None
