"""What every reader offers."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from lava_models.base.errors import KenyonError, RecordingError, SettingError
from lava_models.base.settings import check_range

FIX = np.dtype([("t", "<i8")] + [(name, "<f8") for name in ("lat", "lon", "heading_deg", "speed_m_s", "accuracy_m")])
"""A GNSS fix, at `t` microseconds on the recording's clock. NaN stands for unknown."""

IMU = np.dtype([("t", "<i8")] + [(f"{kind}_{axis}", "<f8") for kind in "aw" for axis in "xyz"])
"""Acceleration in m/s^2 and rotation in rad/s."""

IMAGES = "images"
"""The stream of frames that Kenyon can learn from. Others, such as `depth`, are only carried."""

Wanted = Callable[[int | None], bool]
"""Is asked once about each frame, by its time, so that the others need not be decoded."""


@dataclass(frozen=True)
class ReadOptions:
    """What a file may not say for itself, and which part of it to read.

    topic: which of several cameras, or the frames beside the events.
    size: (width, height) of the sensor.
    columns: the order of a table's columns, such as "x,y,t,p".
    time_unit: of a table's times.
    start_s, end_s: the part to read, in seconds from the recording's start.
    offset_s: added to the times of frames, to put them on another sensor's clock.
    frame_step: read only every so-manyth frame.
    """

    topic: str | None = None
    size: tuple[int, int] | None = None
    columns: str | None = None
    time_unit: Literal["s", "ms", "us", "ns"] | None = None
    start_s: float | None = None
    end_s: float | None = None
    offset_s: float = 0.0
    frame_step: int = 1

    def __post_init__(self) -> None:
        check_range("frame_step", self.frame_step, 1, 10**9)
        for name in ("start_s", "end_s", "offset_s"):
            check_range(name, getattr(self, name) or 0, -(10**7), 10**7)
        if self.end_s is not None and self.end_s <= (self.start_s or 0):
            raise SettingError("the end must come after the start.")


class Frame(NamedTuple):
    """A grey or colour image, with its time in microseconds and its file's name, if it has them."""

    image: np.ndarray
    t_us: int | None = None
    file: str | None = None


def every(t_us: int | None) -> bool:
    return True


class Recording:
    """An opened recording. Each stream is read afresh, a chunk at a time, when it is asked for.

    `sensor` is what Kenyon learns from, `size` its (width, height) if that is known, and `done` the
    share of it that has been read. `video` marks frames that come at their own rate, not one per
    view. `origin_us` is the recording's start, where that is not its first event or frame.
    """

    format = ""
    sensor: Literal["events", "frames"] | None = None
    size: tuple[int, int] | None = None
    video = False
    unwrapped = False
    origin_us: int | None = None
    _done = 0.0
    _progress: Callable[[float], None] | None = None

    def __init__(self, name: str) -> None:
        self.name = name
        self.topics: dict[str, str] = {}
        self.frame_streams: list[str] = []
        self.unread: list[str] = []

    @property
    def done(self) -> float:
        return self._done

    @done.setter
    def done(self, share: float) -> None:
        self._done = share
        if self._progress:
            self._progress(share)

    @contextmanager
    def watched(self, progress: Callable[[float], None] | None) -> Iterator[None]:
        """Within the block, tell `progress` whenever `done` changes."""
        self._progress = progress
        try:
            yield
        finally:
            self._progress = None

    def likely_size(self) -> tuple[int, int] | None:
        """A size to use when neither the recording nor the camera states one."""
        return None

    def events(self) -> Iterator[np.ndarray]:
        return iter(())

    def frames(self, wanted: Wanted = every, stream: str = IMAGES) -> Iterator[Frame]:
        return iter(())

    def fixes(self) -> np.ndarray:
        return np.empty(0, FIX)

    def imu(self) -> np.ndarray:
        return np.empty(0, IMU)


@contextmanager
def reading(name: str, what: str) -> Iterator[None]:
    """Report whatever a library makes of a damaged file as one line. `what` names the format."""
    try:
        yield
    except KenyonError:
        raise
    except BaseException as error:
        # A panic in a Rust library is not an Exception.
        if not (isinstance(error, Exception) or type(error).__name__ == "PanicException"):
            raise
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise RecordingError(f"{name} cannot be read as {what}; is it cut or damaged? ({cause})") from error
