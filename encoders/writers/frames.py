"""Frames for the formats that need a time for each."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from encoders.recording import Recording

UNTIMED_FRAME_US = 100_000
"""Frames without a clock are written this far apart: one for each view of the default length."""


def timed_frames(recording: Recording, stream: str) -> Iterator[tuple[int, np.ndarray]]:
    """Each image of a stream, after its time in microseconds."""
    for number, frame in enumerate(recording.frames(stream=stream), 1):
        t_us = number * UNTIMED_FRAME_US if frame.t_us is None else frame.t_us
        yield t_us, frame.image
