"""Opens a recording by what it holds, whatever it is called."""

from __future__ import annotations

import importlib
import os
from pathlib import Path

import numpy as np

from encoders.readers.arrays import ArrayRecording
from encoders.readers.recording import ReadOptions, Recording, reading
from lava_models.errors import RecordingError

Source = str | os.PathLike[str] | np.ndarray | Recording

_BY_MAGIC = {b"#ROSBAG": "bag.BagRecording", b"\x89HDF": "hdf5.Hdf5Recording"}


def open_recording(source: Source, options: ReadOptions | None = None) -> Recording:
    """A path, an (n, height, width) array of frames, or an event array, as a `Recording`."""
    options = options or ReadOptions()
    if isinstance(source, Recording):
        return source
    if not isinstance(source, str | os.PathLike):
        with reading("the source", "an array"):
            return ArrayRecording(np.asarray(source), options)
    path = Path(source)
    module, _, name = _reader_for(path).partition(".")
    reader = getattr(importlib.import_module(f"{__name__}.{module}"), name)
    with reading(str(path), reader.format):
        recording: Recording = reader(path, options)
    if options.size and recording.size not in (None, options.size):
        raise RecordingError(f"{path} states its size as {recording.size}, not {options.size}.")
    recording.size = recording.size or options.size
    return recording


def _reader_for(path: Path) -> str:
    if path.is_dir():
        return "images.ImageFolder"
    try:
        with path.open("rb") as file:
            head = file.read(16)
    except OSError as error:
        raise RecordingError(f"{path}: {error.strerror}.") from None
    if not head:
        raise RecordingError(f"{path} is empty.")
    for magic, reader in _BY_MAGIC.items():
        if head.startswith(magic):
            return reader
    raise RecordingError(f"{path} is not a ROS bag, an HDF5 file or a folder of images.")
