"""Writes HDF5 in the layout of the Delft data set."""

from __future__ import annotations

from pathlib import Path

import h5py
import numpy as np

from encoders.events.array import coalesce
from encoders.readers.hdf5 import DELFT_GPS
from encoders.recording import Recording
from encoders.writers.bag import UNTIMED_FRAME_US

_COLUMNS = {"xs": np.int16, "ys": np.int16, "ts": np.float64, "ps": np.bool_}


def write(recording: Recording, path: Path, masked: bool) -> list[str]:
    with h5py.File(path, "w") as file:
        if recording.sensor == "events":
            _events(file.create_group("events"), recording, masked)
        fixes, imu = recording.fixes(), recording.imu()
        for group, rows, names in (("gps", fixes, DELFT_GPS), ("imu", imu, {})):
            if len(rows):
                file[f"{group}/rosTime"] = rows["t"] / 1e6
                for field in (rows.dtype.names or ())[1:]:
                    file[f"{group}/{names.get(field, field)}"] = rows[field]
        for stream in recording.frame_streams:
            for index, frame in enumerate(recording.frames(stream=stream)):
                image = file.create_dataset(f"{stream}/image{index:09d}", data=frame.image)
                t_us = (index + 1) * UNTIMED_FRAME_US if frame.t_us is None else frame.t_us
                image.attrs["timestamp"] = t_us / 1e6
    return []


def _events(group: h5py.Group, recording: Recording, masked: bool) -> None:
    group.attrs.update(resolution=recording.size or (0, 0), masked=masked, unwrapped=recording.unwrapped)
    columns = [
        group.create_dataset(name, (0,), kind, maxshape=(None,), chunks=(1 << 15,)) for name, kind in _COLUMNS.items()
    ]
    for chunk in coalesce(recording.events()):
        for column, values in zip(columns, (chunk["x"], chunk["y"], chunk["t"] / 1e6, chunk["p"]), strict=True):
            column.resize((len(column) + len(chunk),))
            column[-len(chunk) :] = values
