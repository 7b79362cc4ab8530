"""Opens a recording by what it holds, whatever it is called."""

from __future__ import annotations

import importlib
import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from encoders.readers.arrays import from_array
from encoders.readers.part import Part
from encoders.recording import ReadOptions, Recording, reading
from lava_models.base.errors import RecordingError
from lava_models.base.settings import from_plain

Source = str | os.PathLike[str] | np.ndarray | Recording


class _Reader(NamedTuple):
    """Where a reader is. It is imported when it is needed, as some of their libraries are slow to load."""

    module: str
    name: str

    def open(self, path: Path, options: ReadOptions) -> Recording:
        return getattr(importlib.import_module(f"{__name__}.{self.module}"), self.name)(path, options)


_AEDAT = _Reader("vendor", "AedatRecording")
_BAG = _Reader("bag", "BagRecording")
_HDF5 = _Reader("hdf5", "Hdf5Recording")
_IMAGES = _Reader("images", "ImageFolder")
_NUMPY = _Reader("arrays", "from_numpy_file")
_PROPHESEE = _Reader("vendor", "PropheseeRecording")
_TEXT = _Reader("text", "TextRecording")
_VIDEO = _Reader("video", "VideoRecording")

_BY_MAGIC = {
    b"#ROSBAG": _BAG,
    b"\x89MCAP": _BAG,
    b"SQLite format": _BAG,
    b"\x89HDF": _HDF5,
    b"#!AER-DAT": _AEDAT,
    b"\x93NUMPY": _NUMPY,
    b"PK\x03\x04": _NUMPY,
}
_HEAD_BYTES = 4096
_BINARY_SUFFIXES = {".bag", ".h5", ".hdf5"}
_ROS2_SUFFIXES = {".mcap", ".db3", ".zstd"}
_TEXT_SUFFIXES = {".txt", ".csv", ".tsv"}
_VIDEO_SUFFIXES = {".mp4", ".mov", ".mkv", ".avi", ".webm", ".m4v", ".mts", ".h264", ".hevc", ".lrv"}


def open_recording(source: Source, **wishes: Any) -> Recording:
    """A path, an (n, height, width) array of frames, or an event array, as a `Recording`.

    The keywords are those of `ReadOptions`.
    """
    options = from_plain(ReadOptions, wishes, "reading a recording")
    recording = _open_whole(source, options)
    if options.size and recording.size not in (None, options.size):
        raise RecordingError(f"{recording.name} states its size as {recording.size}, not {options.size}.")
    recording.size = recording.size or options.size
    return Part(recording, options) if options.is_timed or options.frame_step > 1 else recording


def _open_whole(source: Source, options: ReadOptions) -> Recording:
    if isinstance(source, Recording):
        return source
    if not isinstance(source, str | os.PathLike):
        with reading("the source", "an array", (ValueError, TypeError)):
            array = np.asarray(source)
        return from_array(array, options)
    path = Path(source)
    try:
        path, reader = _identify(path)
    except OSError as error:
        raise RecordingError(f"{path}: {error.strerror}.") from None
    return reader.open(path, options)


def _identify(path: Path) -> tuple[Path, _Reader]:
    """The file or folder that holds the recording, and its reader."""
    if path.name == "metadata.yaml" and path.exists():
        path = path.parent
    if not path.is_dir():
        return path, _reader_of_file(path)
    rides = sorted(path.glob("*DVS.bag"))  # The Delft data set has a bag for each sensor.
    if len(rides) > 1:
        raise RecordingError(f"{path} holds several rides: {', '.join(ride.name for ride in rides)}. Name one.")
    if rides:
        return rides[0], _BAG
    ros2 = any(file.suffix in _ROS2_SUFFIXES for file in path.iterdir())
    return path, _BAG if ros2 else _IMAGES


def _reader_of_file(path: Path) -> _Reader:
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if not head:
        raise RecordingError(f"{path} is empty.")
    for magic, reader in _BY_MAGIC.items():
        if head.startswith(magic):
            return reader
    suffix = path.suffix.lower()
    if suffix == ".raw" or (head.startswith(b"% ") and b"% evt" in head.lower()):
        return _PROPHESEE
    if suffix in _VIDEO_SUFFIXES or head[4:8] == b"ftyp":
        return _VIDEO
    from encoders.readers import images

    if suffix in images.SUFFIXES:
        return _IMAGES
    binary = b"\0" in head or suffix in _BINARY_SUFFIXES
    if suffix in _TEXT_SUFFIXES or not binary:
        return _TEXT
    raise RecordingError(f"{path} is damaged, or is not a ROS bag, HDF5, AEDAT 4, Prophesee RAW, NumPy, text or video.")
