"""Events in HDF5, in the layout of the Delft data set."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import h5py
import numpy as np

from encoders.events import CHUNK_EVENTS, make_events, microseconds
from encoders.readers.recording import ReadOptions, Recording, reading
from lava_models.errors import RecordingError

_COLUMNS = ("events/xs", "events/ys", "events/ts", "events/ps")


class Hdf5Recording(Recording):
    format = "HDF5"
    sensor = "events"

    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(str(path))
        with h5py.File(path) as file:
            if not all(name in file for name in _COLUMNS):
                raise RecordingError(f"{path} lacks one of {', '.join(_COLUMNS)}.")
            if "resolution" in file["events"].attrs:
                width, height = file["events"].attrs["resolution"]
                self.size = int(width), int(height)

    def events(self) -> Iterator[np.ndarray]:
        with reading(self.name, self.format), h5py.File(self.name) as file:
            columns = [file[name] for name in _COLUMNS]
            for first in range(0, len(columns[0]), CHUNK_EVENTS):
                self.done = first / len(columns[0])
                x, y, t, p = (column[first : first + CHUNK_EVENTS] for column in columns)
                yield make_events(x, y, microseconds(t, 1, self.name), p, self.name)
