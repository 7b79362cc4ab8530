"""The event array that every reader yields, and how other arrays become one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from lava_models.base.errors import RecordingError

EVENT = np.dtype([("x", "<i2"), ("y", "<i2"), ("t", "<i8"), ("p", "?")])
"""Pixel column and row, time in microseconds, and whether the pixel became brighter."""

CHUNK_EVENTS = 1 << 18
MAX_COORDINATE = 2**15 - 1
MAX_TIME_US = 2**62

FIELD_NAMES = {
    "x": ("x", "xs"),
    "y": ("y", "ys"),
    "t": ("t", "ts", "time", "timestamp", "timestamps", "stamp"),
    "p": ("p", "ps", "on", "pol", "polarity", "polarities"),
}


def make_events(x: np.ndarray, y: np.ndarray, t_us: np.ndarray, p: np.ndarray, name: str) -> np.ndarray:
    """Events from columns of any numeric type. Coordinates past 16 bits stay off every sensor."""
    events = np.empty(len(t_us), EVENT)
    events["x"] = _pixels(x, "x", name)
    events["y"] = _pixels(y, "y", name)
    events["t"] = t_us
    events["p"] = polarity(p, name)
    return events


def _pixels(values: np.ndarray, axis: str, name: str) -> np.ndarray:
    if values.dtype.kind == "f" and not np.all(values == np.floor(values)):
        raise RecordingError(f"{name} has {axis} coordinates that are not whole pixels.")
    if np.can_cast(values.dtype, np.int16):
        return values
    lowest = 0 if values.dtype.kind == "u" else -1
    return np.clip(values, lowest, MAX_COORDINATE)


def polarity(values: np.ndarray, name: str) -> np.ndarray:
    """True for ON, from 0/1, -1/1, or -1 stored unsigned."""
    if values.dtype.kind == "b":
        return values
    on = values == 1
    minus_one = np.iinfo(values.dtype).max if values.dtype.kind == "u" else -1
    known = on | (values == 0) | (values == minus_one)
    if values.itemsize > 1:
        known |= values == 255  # -1 as a byte, and then widened.
    if not known.all():
        raise RecordingError(
            f"{name} has the polarity {values[~known][0]}; it must be 0 or 1, or -1 or 1. "
            "Are the columns in another order?"
        )
    return on


def microseconds(times: np.ndarray, per_second: int, name: str) -> np.ndarray:
    """Whole microseconds from times that count `per_second` to the second."""
    limit = MAX_TIME_US / 1e6 * per_second
    if len(times) and not (-limit < float(times.min()) and float(times.max()) < limit):
        raise RecordingError(f"{name} has a time that is not a number, or is out of range.")
    if times.dtype.kind != "f":
        whole = times.astype(np.int64)
        if per_second > 10**6:
            return whole // (per_second // 10**6)
        return whole * (10**6 // per_second)
    # Scale the fraction apart: epoch seconds times a million would round in the last place.
    # It works in place, as fresh arrays would cost more than the arithmetic.
    seconds = np.divide(times, per_second, dtype=np.float64)
    np.floor(seconds, out=seconds)
    times_us = seconds.astype(np.int64)
    times_us *= 10**6
    rest = np.multiply(seconds, -per_second, out=seconds)
    rest += times
    rest *= 1e6 / per_second
    np.rint(rest, out=rest)
    return np.add(times_us, rest, out=times_us, dtype=np.int64, casting="unsafe")


def join(chunks: list[np.ndarray]) -> np.ndarray:
    """Concatenate events as bytes, which NumPy does many times faster than as records."""
    return np.concatenate([chunk.view(np.uint8) for chunk in chunks]).view(EVENT)


def coalesce(chunks: Iterable[np.ndarray], at_least: int = CHUNK_EVENTS // 4) -> Iterator[np.ndarray]:
    """The same events in chunks that are large enough to be worth a call."""
    held = []
    count = 0
    for chunk in chunks:
        held.append(chunk)
        count += len(chunk)
        if count >= at_least:
            yield join(held) if len(held) > 1 else chunk
            held = []
            count = 0
    if count:
        yield join(held)


def as_events(array: np.ndarray, name: str = "the event array") -> np.ndarray:
    """A structured array, such as Tonic's, as `EVENT`. Whole times are microseconds."""
    if array.dtype == EVENT:
        return np.ascontiguousarray(array).reshape(-1)
    columns = {}
    for column in array.dtype.names or ():
        for field, known in FIELD_NAMES.items():
            if column.lower() in known:
                columns[field] = array[column].reshape(-1)
    numeric = all(values.dtype.kind in "biuf" and len(values) == array.size for values in columns.values())
    if len(columns) < len(FIELD_NAMES) or not numeric:
        raise RecordingError(f"{name} needs the numeric fields x, y, t and p, not {array.dtype}.")
    times = columns["t"]
    if times.dtype.kind == "f" and np.any(times != np.floor(times)):
        raise RecordingError(f"{name} has fractional times; t must be whole microseconds.")
    return make_events(columns["x"], columns["y"], microseconds(times, 10**6, name), columns["p"], name)
