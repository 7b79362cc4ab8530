"""What a recording holds, what is wrong with it, and a picture of it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numba import njit

from encoders.cleaning import Cleaned
from encoders.events.ordering import MAX_GAP_US
from encoders.events.record import new_record
from encoders.optics.camera import MAX_SENSOR_SIDE, Camera
from encoders.optics.pooling import grey
from encoders.recording import Progress, Recording
from lava_models.base.errors import RecordingError

PICTURE_FRAMES = 64
"""After each so many frames, the picture takes them one further apart."""

_TOTAL_NAMES = ("events", "on", "t_first_us", "t_last_us", "max_x", "max_y", "sum_x", "sum_y", "backward_steps")
_TOTALS = np.dtype([(name, "i8") for name in _TOTAL_NAMES])

Facts = dict[str, Any]


def survey(recording: Recording, progress: Progress | None = None) -> tuple[Facts, np.ndarray | None]:
    """The facts, as plain data; and the events in each pixel, or the mean of some frames."""
    facts: Facts = {
        "path": recording.name,
        "format": recording.format,
        "topics": recording.topics,
        "sensor": recording.sensor,
        "size": recording.size,
    }
    picture = None
    with recording.watched(progress):
        if recording.sensor == "events":
            picture = _survey_events(recording, facts)
        elif recording.sensor == "frames":
            picture = _survey_frames(recording, facts)
    fixes = recording.fixes()
    facts["frame_streams"] = recording.frame_streams
    facts["gnss_fixes"] = len(fixes)
    facts["imu_samples"] = len(recording.imu())
    if len(fixes):
        facts["first_fix"] = _plain_fix(fixes[0])
        facts["last_fix"] = _plain_fix(fixes[-1])
    return facts, picture


def _plain_fix(fix: np.void) -> Facts:
    return {"t_us": int(fix["t"]), "lat": float(fix["lat"]), "lon": float(fix["lon"])}


class _Counted(Recording):
    """Passes a recording's events on, once, and counts them as they are in the file."""

    def __init__(self, raw: Recording) -> None:
        super().__init__(raw.name)
        self._chunks = raw.events()
        self._totals = new_record(_TOTALS)

    def events(self) -> Iterator[np.ndarray]:
        for chunk in self._chunks:
            _add_up(np.ascontiguousarray(chunk), self._totals)
            yield chunk

    def totals(self) -> dict[str, int]:
        """Of the whole recording: what has not been read yet is read now."""
        for _ in self.events():
            pass
        return {name: self._totals[name].item() for name in _TOTAL_NAMES}


def _survey_events(recording: Recording, facts: Facts) -> np.ndarray:
    width, height = recording.size or _extent(recording)
    counted = _Counted(recording)
    cleaned = Cleaned(counted, Camera("forward", size=(width, height)), mask=False, denoise=True, unwrap=False)
    picture = np.zeros((height, width), np.float32)
    kept_us = []
    try:
        for events in cleaned.events():
            _paint(events, picture)
            if len(events):
                kept_us += events["t"][[0, -1]].tolist()
    except RecordingError as error:
        if error.__cause__:  # The file is damaged, so its events cannot even be counted.
            raise
        facts["refused"] = str(error)
    totals = counted.totals()
    if not totals["events"]:
        raise RecordingError(f"{recording.name} has no events.")
    duration_s = _duration_us(totals["t_last_us"] - totals["t_first_us"], kept_us) / 1e6
    facts |= {name: totals[name] for name in ("events", "on", "t_first_us", "t_last_us")}
    facts["duration_s"] = duration_s
    facts["rate_hz"] = round(totals["events"] / duration_s, 1) if duration_s > 0 else None
    facts |= {name: totals[name] for name in ("max_x", "max_y", "sum_x", "sum_y", "backward_steps")}
    facts["hot_pixels"] = len(cleaned.denoiser.hot_pixels)
    facts["left_out"] = {reason: count for reason, count in cleaned.dropped.most_common() if count}
    return picture


def _duration_us(in_file_us: int, kept_us: list[int]) -> int:
    """From the file's first event to its last; or that of the kept events, if either has a stray time."""
    if not kept_us:
        return in_file_us
    kept_span_us = kept_us[-1] - kept_us[0]
    return in_file_us if 0 <= in_file_us < kept_span_us + MAX_GAP_US else kept_span_us


def _extent(recording: Recording) -> tuple[int, int]:
    totals = _Counted(recording).totals()
    return min(totals["max_x"] + 1, MAX_SENSOR_SIDE), min(totals["max_y"] + 1, MAX_SENSOR_SIDE)


def _survey_frames(recording: Recording, facts: Facts) -> np.ndarray:
    times_us: list[int | None] = []

    def wanted(t_us: int | None) -> bool:
        """Count every frame, and decode ever fewer of them."""
        index = len(times_us)
        times_us.append(t_us)
        return index % (1 + len(times_us) // PICTURE_FRAMES) == 0

    total = np.zeros(1, np.float32)
    decoded = 0
    for frame in recording.frames(wanted):
        total = total + grey(frame.image)
        decoded += 1
    if not decoded:
        raise RecordingError(f"{recording.name} has no frames.")
    facts["frames"] = len(times_us)
    first_us = times_us[0]
    last_us = times_us[-1]
    if first_us is not None and last_us is not None and last_us > first_us:
        facts["duration_s"] = (last_us - first_us) / 1e6
        facts["rate_hz"] = round((len(times_us) - 1) / facts["duration_s"], 2)
    return total / decoded


@njit(cache=True)
def _add_up(events: np.ndarray, totals_record: np.ndarray) -> None:
    totals = totals_record[0]
    if len(events) and not totals.events:
        totals.t_first_us = events[0].t
        totals.t_last_us = events[0].t
    totals.events += len(events)
    for event in events:
        totals.on += event.p
        totals.backward_steps += event.t < totals.t_last_us
        totals.t_last_us = event.t
        totals.max_x = max(totals.max_x, event.x)
        totals.max_y = max(totals.max_y, event.y)
        totals.sum_x += event.x
        totals.sum_y += event.y


@njit(cache=True)
def _paint(events: np.ndarray, picture: np.ndarray) -> None:
    for event in events:
        picture[event.y, event.x] += 1
