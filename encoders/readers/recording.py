"""What every reader offers."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from lava_models.errors import KenyonError, RecordingError

FIX = np.dtype([("t", "<i8"), *((name, "<f8") for name in ("lat", "lon", "heading_deg", "speed_m_s", "accuracy_m"))])
"""A GNSS fix, at `t` microseconds on the recording's clock. NaN stands for unknown."""


@dataclass(frozen=True)
class ReadOptions:
    """What a file may not say for itself.

    topic: which of several cameras.
    size: (width, height) of the sensor.
    """

    topic: str | None = None
    size: tuple[int, int] | None = None


class Frame(NamedTuple):
    """A grey or colour image, with its time in microseconds if the recording has a clock."""

    image: np.ndarray
    t_us: int | None = None


class Recording:
    """An opened recording. Each stream is read afresh, a chunk at a time, when it is asked for.

    `sensor` is the stream that Kenyon learns from, `size` its (width, height) if that is known,
    and `done` the share of it that has been read.
    """

    format = ""
    sensor: Literal["events", "frames"] | None = None
    size: tuple[int, int] | None = None
    done = 0.0

    def __init__(self, name: str) -> None:
        self.name = name
        self.topics: dict[str, str] = {}

    def likely_size(self) -> tuple[int, int] | None:
        """A size to use when neither the recording nor the camera states one."""
        return None

    def events(self) -> Iterator[np.ndarray]:
        return iter(())

    def frames(self) -> Iterator[Frame]:
        return iter(())

    def fixes(self) -> np.ndarray:
        return np.empty(0, FIX)


@contextmanager
def reading(name: str, what: str) -> Iterator[None]:
    """Report whatever a library makes of a damaged file as one line. `what` names the format."""
    try:
        yield
    except KenyonError:
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise RecordingError(f"{name} cannot be read as {what}; is it cut or damaged? ({cause})") from error
