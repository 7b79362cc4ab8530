"""Cuts frames or events into views: small, unwrapped grids of brightness or of event counts."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import Annotated, Literal, NamedTuple

import numpy as np
from numba import njit

from encoders.events.array import as_events
from encoders.events.denoise import BACKGROUND, KEPT, Denoiser, Denoising
from encoders.events.ordering import BEFORE_CLOCK, MAX_GAP_US, Orderer
from encoders.optics.camera import Camera
from encoders.optics.pooling import FramePooler, event_cells
from lava_models.base.errors import RecordingError
from lava_models.base.settings import Settings, check_range, limits, setting

Sensor = Literal["frames", "events"]


@dataclass(frozen=True)
class ViewSettings(Settings):
    """How a recording becomes views of `slices` x `rows` x `columns`.

    `slices` are equal parts of a view in time, for models that need finer input. With a `trace`, a
    slow event camera sees as much as a fast one, and a stop changes nothing.
    """

    sensor: Sensor
    columns: Annotated[int, setting("The cells across a view.", 1, 1024)]
    rows: Annotated[int, setting("The cells down a view.", 1, 1024)]
    view_ms: Annotated[float, setting("The length of a view of events or video.", 1, 60_000)] = 100.0
    slices: Annotated[int, limits(1, 4096)] = 1
    trace: Annotated[
        float, setting("A view of n events a cell keeps exp(-n / trace) of the one before; 0 keeps nothing.", 0, 10_000)
    ] = 0.0
    horizon_ms: Annotated[float, setting("How late an event may come and still be put in order.", 0, 60_000)] = 40.0
    denoising: Denoising = field(default_factory=Denoising)

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("the size of a view", self.slices * self.rows * self.columns, 1, 2**22)

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.slices, self.rows, self.columns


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
        self._view_settings, self._pooler = (
            view_settings,
            FramePooler(camera, view_settings.columns, view_settings.rows, name),
        )
        self._name = name
        self.dropped: Counter[str] = Counter()

    def feed(self, frame: np.ndarray, time_s: float | None = None) -> ViewBatch:
        frame = np.asarray(frame)
        if frame.dtype.names:
            raise RecordingError(f"{self._name} has events, but the route was taught with frames.")
        grids = [self._pooler.pool(frame)] * self._view_settings.slices
        return ViewBatch.of(grids, [np.nan if time_s is None else time_s], self._view_settings)

    def flush(self) -> ViewBatch:
        return ViewBatch.of([], [], self._view_settings)


class EventCutter:
    """Orders, denoises, unwraps and counts events, in windows that begin with the first event."""

    def __init__(self, camera: Camera, view_settings: ViewSettings, name: str) -> None:
        self._view_settings, self._name = view_settings, name
        self._view_us = round(1000 * view_settings.view_ms)
        self._cells, self._spread = event_cells(camera, view_settings.columns, view_settings.rows)
        self._pixels = np.count_nonzero(self._cells >= 0)
        self.dropped: Counter[str] = Counter()
        self._orderer = Orderer(round(1000 * view_settings.horizon_ms), self.dropped, name)
        self.denoiser = Denoiser(view_settings.denoising, self._cells >= 0, self.dropped, name)
        self.origin_us: int | None = None
        self._index = 0
        self._counts = np.zeros((view_settings.slices, self._spread.shape[1]), np.float32)
        self._tally = np.zeros(BACKGROUND + 1, np.int64)
        self._trace = np.zeros(view_settings.shape, np.float32)
        self._done: tuple[list[np.ndarray], list[float]] = [], []

    def feed(self, events: np.ndarray, time_s: float | None = None) -> ViewBatch:
        """`time_s`, on the events' own clock, says that every event before it has been given."""
        if not np.asarray(events).dtype.names:
            raise RecordingError(f"{self._name} has frames, but the route was taught with events.")
        until_us = None if time_s is None else round(time_s * 1e6)
        self._count(self._orderer.push(as_events(events, self._name), until_us))
        return self._collect(self._orderer.released_us if until_us is None else until_us)

    def flush(self) -> ViewBatch:
        """The remaining views, the last of them partial."""
        self._count(self._orderer.flush())
        if self._tally.any():
            self._close()
        return self._collect(None)

    @property
    def _end_us(self) -> int:
        assert self.origin_us is not None
        return self.origin_us + (self._index + 1) * self._view_us

    def _count(self, chunks: list[np.ndarray]) -> None:
        for events in chunks:
            verdicts, first = self.denoiser.judge(events), 0
            while first < len(events):
                self._advance(int(events["t"][first]))
                first = _accumulate(
                    events,
                    verdicts,
                    first,
                    self._end_us - self._view_us,
                    self._view_us,
                    self._cells,
                    self._counts,
                    self._tally,
                )

    def _advance(self, now_us: int) -> None:
        """Close the views that ended by `now_us`."""
        if self.origin_us is None:
            self.origin_us = now_us
        elif now_us - self._end_us > MAX_GAP_US:  # The orderer has seen the clock being set.
            self.dropped[BEFORE_CLOCK] += int(self._tally.sum())
            self._counts[:], self._tally[:] = 0, 0
            self.origin_us = now_us - self._index * self._view_us
        while now_us >= self._end_us:
            self._close()

    def _close(self) -> None:
        view_settings = self._view_settings
        grid = (self._spread @ self._counts.T).T.reshape(view_settings.shape)
        if view_settings.trace:
            # The background filter lets through noise that happens to have a neighbour.
            kept, noise = self._tally[KEPT], self._tally[BACKGROUND]
            leaked = 8 * noise**2 / self._pixels * view_settings.denoising.background_ms / view_settings.view_ms
            real = max(1 - 2 * leaked / max(kept, 1), 0.0) if kept < noise else 1.0
            fade = np.exp(-real * kept / (view_settings.trace * grid.size))
            grid = self._trace = (fade * self._trace + real * grid).astype(np.float32)
        self._index += 1
        self._done[0].append(grid)
        self._done[1].append(self._index * self._view_us / 1e6)
        self._counts[:], self._tally[:] = 0, 0

    def _collect(self, now_us: int | None) -> ViewBatch:
        if now_us is not None and self.origin_us is not None and now_us - self._end_us <= MAX_GAP_US:
            self._advance(now_us)
        done, self._done = self._done, ([], [])
        return ViewBatch.of(*done, self._view_settings)


Cutter = FrameCutter | EventCutter


def make_cutter(camera: Camera, view_settings: ViewSettings, name: str) -> Cutter:
    return (EventCutter if view_settings.sensor == "events" else FrameCutter)(camera, view_settings, name)


@njit(cache=True, nogil=True)
def _accumulate(
    events: np.ndarray,
    verdicts: np.ndarray,
    first: int,
    start_us: int,
    view_us: int,
    cells: np.ndarray,
    counts: np.ndarray,
    tally: np.ndarray,
) -> int:
    """Count events from `first` to the end of the view, and return where that is."""
    slices, kept, index = len(counts), 0, np.uint64(first)
    while index < len(events) and events[index].t < start_us + view_us:
        event = events[index]
        if verdicts[index] == KEPT:
            part = max(event.t - start_us, 0) * slices // view_us if slices > 1 else 0
            counts[np.uint64(part), np.uint64(cells[np.uint64(event.y), np.uint64(event.x)])] += 1
            kept += 1
        else:
            tally[verdicts[index]] += 1
        index += np.uint64(1)
    tally[KEPT] += kept
    return np.int64(index)  # type: ignore[return-value]
