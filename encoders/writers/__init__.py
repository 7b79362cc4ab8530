"""Writes a recording in the format that its file's name asks for."""

from __future__ import annotations

import importlib
from pathlib import Path

from encoders.recording import Progress, Recording
from lava_models.base.errors import SettingError
from lava_models.base.files import replacing

_MODULES = {".bag": "bag", ".h5": "hdf5", ".hdf5": "hdf5", ".txt": "text", ".csv": "text"}


def write_recording(
    recording: Recording, path: Path, masked: bool = False, progress: Progress | None = None
) -> list[str]:
    """Returns what the recording has that the file does not."""
    suffix = path.suffix.lower()
    if suffix not in _MODULES:
        raise SettingError(f"{path}: the name must end in one of {', '.join(_MODULES)}.")
    writer = importlib.import_module(f"{__name__}.{_MODULES[suffix]}")  # Some of their libraries are slow to load.
    with replacing(path) as partial, recording.watched(progress):
        return [*writer.write(recording, partial, masked), *recording.unread]
