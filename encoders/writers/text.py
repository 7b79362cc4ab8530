"""Writes events as text, in the layout of the Delft data set."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from numba import njit

from encoders.recording import Recording
from lava_models.base.errors import RecordingError

LONGEST_LINE = 48


def write(recording: Recording, path: Path, masked: bool) -> list[str]:
    if recording.sensor != "events":
        raise RecordingError(f"{recording.name} has no events, and text holds nothing else.")
    width, height = recording.size or (0, 0)
    source = "".join(c if c.isalnum() or c in "._-" else "_" for c in Path(recording.name).name)
    title = f"from_file: {source}, resolution: {width}x{height}, masked: {masked}, unwrapped: {recording.unwrapped}"
    with path.open("wb") as file:
        file.write(f"{title}\nt,x,y,p\n".encode())
        for chunk in recording.events():
            file.write(_lines(np.ascontiguousarray(chunk)).data)
    others = {"GNSS": len(recording.fixes()), "IMU": len(recording.imu())}
    return [name for name, count in others.items() if count] + [f"frames ({s})" for s in recording.frame_streams]


@njit(cache=True)
def _lines(events: np.ndarray) -> np.ndarray:
    """Fills the buffer from its end, since a number yields its last digit first."""
    text = np.empty(len(events) * LONGEST_LINE, np.uint8)
    at = len(text)
    for index in range(len(events) - 1, -1, -1):
        event = events[index]
        for column, value in enumerate((np.int64(event.p), np.int64(event.y), np.int64(event.x), event.t)):
            at, rest, digits = at - 1, abs(value), 0
            text[at] = ord(",") if column else ord("\n")
            while rest or digits < (7 if column == 3 else 1):
                if column == 3 and digits == 6:
                    at -= 1
                    text[at] = ord(".")
                at, digits = at - 1, digits + 1
                text[at], rest = ord("0") + rest % 10, rest // 10
            if value < 0:
                at -= 1
                text[at] = ord("-")
    return text[at:]
