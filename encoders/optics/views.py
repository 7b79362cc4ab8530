"""Cuts frames or events into views: small, unwrapped grids of brightness or of event counts."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import Annotated, Literal, NamedTuple

import numpy as np

from encoders.events.array import as_events
from encoders.events.denoise import Denoising
from encoders.optics.camera import Camera
from encoders.optics.pooling import EventPooler, FramePooler
from encoders.optics.trace import traced_view
from encoders.optics.windows import EventWindows, Window
from lava_models.base.errors import RecordingError, SettingError
from lava_models.base.settings import Settings, check_range, limits, setting

Sensor = Literal["frames", "events"]
MAX_VIEW_SIDE = 1024
MAX_VIEW_SIZE = 2**22


@dataclass(frozen=True)
class ViewSettings(Settings):
    """How a recording becomes views of `slices` x `rows` x `columns`.

    `slices` are equal parts of a view in time, for models that need finer input. With a `trace`, a
    slow event camera sees as much as a fast one, and a stop changes nothing. `polarity` does that too,
    in its own way, and the view is then brightness, as that of a frame is.
    """

    sensor: Sensor
    columns: Annotated[int, setting("The cells across a view.", 1, MAX_VIEW_SIDE)]
    rows: Annotated[int, setting("The cells down a view.", 1, MAX_VIEW_SIDE)]
    view_ms: Annotated[float, setting("The length of a view of events or video.", 1, 60_000)] = 100.0
    slices: Annotated[int, limits(1, 4096)] = 1
    trace: Annotated[
        float, setting("Without polarity, a view of n events a cell keeps exp(-n / trace) of the last.", 0, 10_000)
    ] = 0.0
    polarity: Annotated[bool, setting("Rebuild brightness from ON and OFF events, instead of counting them.")] = False
    horizon_ms: Annotated[float, setting("How late an event may come and still be put in order.", 0, 60_000)] = 40.0
    denoising: Denoising = field(default_factory=Denoising)

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("the size of a view", self.slices * self.rows * self.columns, 1, MAX_VIEW_SIZE)
        if self.polarity and (self.sensor != "events" or self.slices > 1):
            raise SettingError("polarity is for events, and for models that take a view as a whole.")

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.slices, self.rows, self.columns

    @property
    def planes(self) -> int:
        """Events are counted apart by slice, or else as OFF and then ON."""
        return 2 if self.polarity else self.slices

    @property
    def trace_shape(self) -> tuple[int, int, int]:
        """Of what a view of events leaves to the next."""
        return (3, self.rows, self.columns) if self.polarity else self.shape

    @property
    def view_us(self) -> int:
        return round(1000 * self.view_ms)


class ViewBatch(NamedTuple):
    """Views as (n, slices, rows, columns) float32, and when each ended; NaN without a clock."""

    grids: np.ndarray
    times_s: np.ndarray

    @classmethod
    def of(cls, grids: list[np.ndarray], times_s: list[float], view_settings: ViewSettings) -> ViewBatch:
        return cls(np.array(grids, np.float32).reshape(-1, *view_settings.shape), np.array(times_s, float))


class FrameCutter:
    """Makes a view of each frame."""

    def __init__(self, camera: Camera, view_settings: ViewSettings, name: str) -> None:
        self.dropped: Counter[str] = Counter()
        self._view_settings = view_settings
        self._name = name
        self._pooler = FramePooler(camera, view_settings.columns, view_settings.rows, name)

    def feed(self, frame: np.ndarray, time_s: float | None = None) -> ViewBatch:
        frame = np.asarray(frame)
        if frame.dtype.names:
            raise RecordingError(f"{self._name} has events, but the route was taught with frames.")
        slices = [self._pooler.pool(frame)] * self._view_settings.slices
        return ViewBatch.of(slices, [np.nan if time_s is None else time_s], self._view_settings)

    def flush(self) -> ViewBatch:
        return ViewBatch.of([], [], self._view_settings)


class EventCutter:
    """Makes a view of each window of events."""

    def __init__(self, camera: Camera, view_settings: ViewSettings, name: str) -> None:
        self._view_settings = view_settings
        self._name = name
        pooler = EventPooler(camera, view_settings.columns, view_settings.rows)
        trace = np.zeros(view_settings.trace_shape, np.float32)
        grids: list[np.ndarray] = []

        def add_view(window: Window) -> None:
            grids.append(traced_view(window, pooler, view_settings, trace))

        shape = (view_settings.planes, pooler.bin_count)
        self._windows = EventWindows(view_settings, pooler.sensor_bins, shape, add_view, name)
        self._grids = grids
        self._collected = 0
        self.dropped = self._windows.dropped

    @property
    def origin_us(self) -> int | None:
        """When the first view began, on the events' own clock."""
        return self._windows.origin_us

    def feed(self, events: np.ndarray, time_s: float | None = None) -> ViewBatch:
        """`time_s`, on the events' own clock, says that every event before it has been given."""
        if not np.asarray(events).dtype.names:
            raise RecordingError(f"{self._name} has frames, but the route was taught with events.")
        self._windows.feed(as_events(events, self._name), None if time_s is None else round(time_s * 1e6))
        return self._collect()

    def flush(self) -> ViewBatch:
        """The remaining views, the last of them partial."""
        self._windows.flush()
        return self._collect()

    def _collect(self) -> ViewBatch:
        first = self._collected
        self._collected += len(self._grids)
        ends_s = [(view + 1) * self._view_settings.view_us / 1e6 for view in range(first, self._collected)]
        batch = ViewBatch.of(self._grids, ends_s, self._view_settings)
        self._grids.clear()
        return batch


Cutter = FrameCutter | EventCutter


def make_cutter(camera: Camera, view_settings: ViewSettings, name: str) -> Cutter:
    if view_settings.sensor == "events":
        return EventCutter(camera, view_settings, name)
    return FrameCutter(camera, view_settings, name)
