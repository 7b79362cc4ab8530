"""What a recording holds, what is wrong with it, and a picture of it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numba import njit

from encoders.cleaning import Cleaned
from encoders.optics.camera import MAX_SENSOR_SIDE, Camera
from encoders.optics.pooling import grey
from encoders.recording import Recording
from lava_models.base.errors import RecordingError

PICTURE_FRAMES = 64


def survey(
    recording: Recording, progress: Callable[[float], None] | None = None
) -> tuple[dict[str, Any], np.ndarray | None]:
    """The facts, as plain data; and the events in each pixel, or the mean of some frames."""
    facts: dict[str, Any] = {"path": recording.name, "format": recording.format, "topics": recording.topics}
    facts |= {"sensor": recording.sensor, "size": recording.size}
    picture = None
    if recording.sensor:
        with recording.watched(progress):
            picture = (_survey_events if recording.sensor == "events" else _survey_frames)(recording, facts)
    fixes = recording.fixes()
    facts |= {"frame_streams": recording.frame_streams, "gnss_fixes": len(fixes), "imu_samples": len(recording.imu())}
    if len(fixes):
        ends = [{"t_us": int(f["t"]), "lat": float(f["lat"]), "lon": float(f["lon"])} for f in fixes[[0, -1]]]
        facts |= {"first_fix": ends[0], "last_fix": ends[1]}
    return facts, picture


class _Counted(Recording):
    """Passes a recording's events on, and counts them as they are in the file."""

    def __init__(self, raw: Recording) -> None:
        super().__init__(raw.name)
        self._chunks = raw.events()
        self.totals = np.zeros(9, np.int64)

    def events(self) -> Iterator[np.ndarray]:
        for chunk in self._chunks:
            _total(np.ascontiguousarray(chunk), self.totals)
            yield chunk


def _survey_events(recording: Recording, facts: dict[str, Any]) -> np.ndarray:
    size = recording.size or _extent(recording)
    counted = _Counted(recording)
    cleaned = Cleaned(counted, Camera("forward", size=size), mask=False, denoise=True, unwrap=False)
    picture, span_us = np.zeros(size[::-1], np.float32), []
    try:
        for events in cleaned.events():
            _paint(events, picture)
            span_us += [int(events["t"][k]) for k in (0, -1) if len(events)]
    except RecordingError as error:
        if error.__cause__:
            raise
        facts["refused"] = str(error)
        for _ in counted.events():
            pass
    count, on, first, last, sum_x, sum_y, max_x, max_y, backward = counted.totals.tolist()
    if not count:
        raise RecordingError(f"{recording.name} has no events.")
    duration_s = (last - first) / 1e6
    if span_us and not 0 <= duration_s < (span_us[-1] - span_us[0]) / 1e6 + 600:  # A stray time at one end.
        duration_s = (span_us[-1] - span_us[0]) / 1e6
    facts |= {
        "events": count,
        "on": on,
        "t_first_us": first,
        "t_last_us": last,
        "duration_s": duration_s,
        "rate_hz": round(count / duration_s, 1) if duration_s > 0 else None,
        "max_x": max_x,
        "max_y": max_y,
        "sum_x": sum_x,
        "sum_y": sum_y,
        "backward_steps": backward,
        "hot_pixels": len(cleaned.denoiser.hot_pixels),
        "left_out": dict((+cleaned.dropped).most_common()),
    }
    return picture


def _extent(recording: Recording) -> tuple[int, int]:
    totals = np.zeros(9, np.int64)
    for chunk in recording.events():
        _total(np.ascontiguousarray(chunk), totals)
    width, height = np.minimum(totals[6:8] + 1, MAX_SENSOR_SIDE).tolist()
    return width, height


def _survey_frames(recording: Recording, facts: dict[str, Any]) -> np.ndarray:
    times: list[int | None] = []

    def wanted(t_us: int | None) -> bool:
        """Count every frame, and decode ever fewer of them."""
        times.append(t_us)
        return (len(times) - 1) % (1 + len(times) // PICTURE_FRAMES) == 0

    total, count = np.zeros(1, np.float32), 0
    for frame in recording.frames(wanted):
        total, count = total + grey(frame.image), count + 1
    if not count:
        raise RecordingError(f"{recording.name} has no frames.")
    facts["frames"] = len(times)
    if times[0] is not None and times[-1] is not None and times[-1] > times[0]:
        duration_s = (times[-1] - times[0]) / 1e6
        facts |= {"duration_s": duration_s, "rate_hz": round((len(times) - 1) / duration_s, 2)}
    return total / count


@njit(cache=True)
def _total(events: np.ndarray, totals: np.ndarray) -> None:
    count, on, first, last, sum_x, sum_y, max_x, max_y, backward = totals
    for event in events:
        first = first if count else event.t
        backward += count > 0 and event.t < last
        count, on, last, sum_x, sum_y = count + 1, on + event.p, event.t, sum_x + event.x, sum_y + event.y
        max_x, max_y = max(max_x, event.x), max(max_y, event.y)
    for k, value in enumerate((count, on, first, last, sum_x, sum_y, max_x, max_y, backward)):
        totals[k] = value


@njit(cache=True)
def _paint(events: np.ndarray, picture: np.ndarray) -> None:
    for event in events:
        picture[event.y, event.x] += 1
