"""Writes HDF5 in the layout of the Delft data set."""

from __future__ import annotations

from pathlib import Path

import h5py
import numpy as np

from encoders.events.array import coalesce
from encoders.readers.hdf5 import DELFT_GPS, DELFT_IMU
from encoders.recording import Recording
from encoders.writers.frames import timed_frames

STORAGE_CHUNK_EVENTS = 1 << 15
_COLUMNS = {"xs": np.int16, "ys": np.int16, "ts": np.float64, "ps": np.bool_}


def write(recording: Recording, path: Path, masked: bool) -> list[str]:
    with h5py.File(path, "w") as file:
        if recording.sensor == "events":
            _write_events(file.create_group("events"), recording, masked)
        _write_rows(file, "gps", recording.fixes(), DELFT_GPS)
        _write_rows(file, "imu", recording.imu(), DELFT_IMU)
        for stream in recording.frame_streams:
            for index, (t_us, image) in enumerate(timed_frames(recording, stream)):
                dataset = file.create_dataset(f"{stream}/image{index:09d}", data=image)
                dataset.attrs["timestamp"] = t_us / 1e6
    return []


def _write_events(group: h5py.Group, recording: Recording, masked: bool) -> None:
    group.attrs.update(resolution=recording.size or (0, 0), masked=masked, unwrapped=recording.unwrapped)
    columns = {
        name: group.create_dataset(name, (0,), dtype, maxshape=(None,), chunks=(STORAGE_CHUNK_EVENTS,))
        for name, dtype in _COLUMNS.items()
    }
    for chunk in coalesce(recording.events()):
        _append(columns["xs"], chunk["x"])
        _append(columns["ys"], chunk["y"])
        _append(columns["ts"], chunk["t"] / 1e6)
        _append(columns["ps"], chunk["p"])


def _append(column: h5py.Dataset, values: np.ndarray) -> None:
    column.resize((len(column) + len(values),))
    column[-len(values) :] = values


def _write_rows(file: h5py.File, group: str, rows: np.ndarray, names: dict[str, str]) -> None:
    if len(rows):
        file[f"{group}/rosTime"] = rows["t"] / 1e6
        for field, name in names.items():
            file[f"{group}/{name}"] = rows[field]
