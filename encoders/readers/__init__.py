"""Opens a recording by what it holds, whatever it is called."""

from __future__ import annotations

import importlib
import os
from pathlib import Path
from typing import Any

import numpy as np

from encoders.readers.arrays import from_array
from encoders.readers.part import Part
from encoders.recording import ReadOptions, Recording, reading
from lava_models.base.errors import RecordingError
from lava_models.base.settings import from_plain

Source = str | os.PathLike[str] | np.ndarray | Recording

# Each reader is imported when it is needed, as some of their libraries are slow to load.
_BAG = "bag", "BagRecording"
_BY_MAGIC = {
    b"#ROSBAG": _BAG,
    b"\x89MCAP": _BAG,
    b"SQLite format": _BAG,
    b"\x89HDF": ("hdf5", "Hdf5Recording"),
    b"#!AER-DAT": ("vendor", "AedatRecording"),
    b"\x93NUMPY": ("arrays", "from_numpy_file"),
    b"PK\x03\x04": ("arrays", "from_numpy_file"),
}
_VIDEO_SUFFIXES = {".mp4", ".mov", ".mkv", ".avi", ".webm", ".m4v", ".mts", ".h264", ".hevc", ".lrv"}


def open_recording(source: Source, **wishes: Any) -> Recording:
    """A path, an (n, height, width) array of frames, or an event array, as a `Recording`.

    The keywords are those of `ReadOptions`.
    """
    options = from_plain(ReadOptions, wishes, "reading a recording")
    if isinstance(source, Recording):
        recording = source
    elif isinstance(source, str | os.PathLike):
        path, (module, name) = _identify(Path(source))
        reader = getattr(importlib.import_module(f"{__name__}.{module}"), name)
        with reading(str(path), getattr(reader, "format", "a NumPy file")):
            recording = reader(path, options)
    else:
        with reading("the source", "an array"):
            recording = from_array(np.asarray(source), options)
    if options.size and recording.size not in (None, options.size):
        raise RecordingError(f"{recording.name} states its size as {recording.size}, not {options.size}.")
    recording.size = recording.size or options.size
    part = options.start_s, options.end_s, options.offset_s, options.frame_step
    return recording if part == (None, None, 0, 1) else Part(recording, options)


def _identify(path: Path) -> tuple[Path, tuple[str, str]]:
    path = path.parent if path.name == "metadata.yaml" and path.exists() else path
    if path.is_dir():
        bags = sorted(path.glob("*DVS.bag"))
        if len(bags) > 1:
            raise RecordingError(f"{path} holds several rides: {', '.join(b.name for b in bags)}. Name one.")
        if bags:
            return bags[0], _BAG
        ros2 = any(file.suffix in (".mcap", ".db3", ".zstd") for file in path.iterdir())
        return path, _BAG if ros2 else ("images", "ImageFolder")
    try:
        with path.open("rb") as file:
            head = file.read(4096)
    except OSError as error:
        raise RecordingError(f"{path}: {error.strerror}.") from None
    if not head:
        raise RecordingError(f"{path} is empty.")
    for magic, reader in _BY_MAGIC.items():
        if head.startswith(magic):
            return path, reader
    suffix = path.suffix.lower()
    if suffix == ".raw" or (head.startswith(b"% ") and b"% evt" in head.lower()):
        return path, ("vendor", "PropheseeRecording")
    if suffix in _VIDEO_SUFFIXES or head[4:8] == b"ftyp":
        return path, ("video", "VideoRecording")
    if suffix in importlib.import_module(f"{__name__}.images").SUFFIXES:
        return path, ("images", "ImageFolder")
    if suffix in (".txt", ".csv", ".tsv") or not (b"\0" in head or suffix in (".bag", ".h5", ".hdf5")):
        return path, ("text", "TextRecording")
    raise RecordingError(f"{path} is damaged, or is not a ROS bag, HDF5, AEDAT 4, Prophesee RAW, NumPy, text or video.")
