"""What every reader offers."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple

import numpy as np

from lava_models.base.errors import KenyonError, RecordingError, SettingError
from lava_models.base.settings import Settings, limits

FIX = np.dtype([("t", "<i8")] + [(name, "<f8") for name in ("lat", "lon", "heading_deg", "speed_m_s", "accuracy_m")])
"""A GNSS fix, at `t` microseconds on the recording's clock. NaN stands for unknown."""

IMU = np.dtype([("t", "<i8")] + [(f"{kind}_{axis}", "<f8") for kind in "aw" for axis in "xyz"])
"""Acceleration in m/s^2 and rotation in rad/s."""

IMAGES = "images"
"""The stream of frames that Kenyon can learn from. Others, such as `depth`, are only carried."""

Wanted = Callable[[int | None], bool]
"""Is asked once about each frame, by its time, so that the others need not be decoded."""

Progress = Callable[[float], None]
"""Is told, now and then, what share of the work is done."""

Errors = tuple[type[Exception], ...]

COMMON_ERRORS: Errors = (
    OSError,
    EOFError,
    ValueError,
    TypeError,
    LookupError,
    RuntimeError,
    SyntaxError,
    OverflowError,
    MemoryError,
)
"""The built-in errors that NumPy, SciPy, h5py and PyAV raise, between them, for damaged files."""

MAX_SHIFT_S = 10**7


@dataclass(frozen=True)
class ReadOptions(Settings):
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
    start_s: Annotated[float, limits(-MAX_SHIFT_S, MAX_SHIFT_S)] | None = None
    end_s: Annotated[float, limits(-MAX_SHIFT_S, MAX_SHIFT_S)] | None = None
    offset_s: Annotated[float, limits(-MAX_SHIFT_S, MAX_SHIFT_S)] = 0.0
    frame_step: Annotated[int, limits(1, 10**9)] = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.end_s is not None and self.end_s <= (self.start_s or 0):
            raise SettingError("the end must come after the start.")

    @property
    def is_timed(self) -> bool:
        """Whether the recording needs a clock for these options to apply."""
        return self.start_s is not None or self.end_s is not None or self.offset_s != 0


class Frame(NamedTuple):
    """A grey or colour image, with its time in microseconds and its file's name, if it has them."""

    image: np.ndarray
    t_us: int | None = None
    file: str | None = None


def every(t_us: int | None) -> bool:
    return True


def stated_size(width: int, height: int) -> tuple[int, int] | None:
    """Files give 0 for a size that they do not know."""
    return (width, height) if width and height else None


class Recording:
    """An opened recording. Each stream is read afresh, a chunk at a time, when it is asked for.

    `sensor` is what Kenyon learns from, `size` its (width, height) if that is known, and `done` the
    share of it that has been read. `video` marks frames that come at their own rate, not one per
    view. `origin_us` is the recording's start, where that is not its first event or frame. `unread`
    names what the file holds besides.
    """

    format = ""
    sensor: Literal["events", "frames"] | None = None
    size: tuple[int, int] | None = None
    video = False
    unwrapped = False
    origin_us: int | None = None
    _done = 0.0
    _progress: Progress | None = None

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
    def watched(self, progress: Progress | None) -> Iterator[None]:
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


def first_frame_size(recording: Recording) -> tuple[int, int]:
    """The (width, height) of a recording whose file states none apart from its frames."""
    first = next(recording.frames(), None)
    if first is None:
        raise RecordingError(f"{recording.name} has no frames.")
    height, width = first.image.shape[:2]
    return width, height


def damaged(name: str, what: str, cause: object) -> RecordingError:
    """The error for a file that does not keep to its format, which `what` names."""
    detail = " ".join(str(cause).split())[:200] or type(cause).__name__
    return RecordingError(f"{name} cannot be read as {what}; is it cut or damaged? ({detail})")


@contextmanager
def reading(name: str, what: str, errors: Errors = COMMON_ERRORS) -> Iterator[None]:
    """Report what a library makes of a damaged file as one line. `what` names the format.

    `errors` are the built-in errors that this library raises for one. Classes of its own always count,
    as those of its decompressors and parsers change from one version to the next.

    A bug can raise the same built-in errors, so the block should hold the library's calls and no more.
    """
    try:
        yield
    except BaseException as error:
        if isinstance(error, KenyonError) or not (isinstance(error, errors) or _is_of_a_library(error)):
            raise
        raise damaged(name, what, error) from error


def _is_of_a_library(error: BaseException) -> bool:
    if isinstance(error, Exception):
        return type(error).__module__ != "builtins"
    return type(error).__name__ == "PanicException"  # Of a library in Rust; it cannot be imported.
