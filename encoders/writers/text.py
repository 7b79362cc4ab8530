"""Writes events as text, in the layout of the Delft data set."""

from __future__ import annotations

import re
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
    source = re.sub(r"[^\w.-]", "_", Path(recording.name).name)
    title = f"from_file: {source}, resolution: {width}x{height}, masked: {masked}, unwrapped: {recording.unwrapped}"
    with path.open("wb") as file:
        file.write(f"{title}\nt,x,y,p\n".encode())
        for chunk in recording.events():
            file.write(_lines(np.ascontiguousarray(chunk)).data)
    lost = []
    if len(recording.fixes()):
        lost.append("GNSS")
    if len(recording.imu()):
        lost.append("IMU")
    return lost + [f"frames ({stream})" for stream in recording.frame_streams]


@njit(cache=True)
def _lines(events: np.ndarray) -> np.ndarray:
    """`t,x,y,p` in ASCII, t in seconds. Fills the buffer from its end, since a number yields its last digit first."""
    text = np.empty(len(events) * LONGEST_LINE, np.uint8)
    at = len(text)
    for index in range(len(events) - 1, -1, -1):
        event = events[index]
        at = _prepend(text, at, np.int64(event.p), 0, ord("\n"))
        at = _prepend(text, at, np.int64(event.y), 0, ord(","))
        at = _prepend(text, at, np.int64(event.x), 0, ord(","))
        at = _prepend(text, at, event.t, 6, ord(","))
    return text[at:]


@njit(cache=True, inline="always")
def _prepend(text: np.ndarray, at: int, value: np.int64, decimals: int, ending: int) -> int:
    """Write value / 10**decimals and the character `ending` before `at`, and return where they begin."""
    at -= 1
    text[at] = ending
    rest = abs(value)
    digits = 0
    while rest or digits <= decimals:
        if decimals and digits == decimals:
            at -= 1
            text[at] = ord(".")
        at -= 1
        text[at] = ord("0") + rest % 10
        rest //= 10
        digits += 1
    if value < 0:
        at -= 1
        text[at] = ord("-")
    return at
