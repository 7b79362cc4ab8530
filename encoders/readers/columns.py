"""Tables of events: which column is which, and what unit the times are in."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from encoders.events.array import CHUNK_EVENTS, FIELD_NAMES, make_events, microseconds
from encoders.recording import ReadOptions
from lava_models.base.errors import RecordingError, SettingError

PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
SAMPLE_ROWS = 20_000
PLAUSIBLE_RATE_HZ = (1e3, 2e9)

_UNIT_WORDS = {
    "s": ("s", "sec", "secs", "second", "seconds"),
    "ms": ("ms", "msec", "millis", "milliseconds"),
    "us": ("us", "µs", "μs", "usec", "micros", "microseconds"),
    "ns": ("ns", "nsec", "nanos", "nanoseconds"),
}


def words(name: str) -> list[str]:
    """A column's name as lower-case words: "Time [us]" and "time_us" are both time, us."""
    return re.findall(r"[^\W_]+", name.lower())


def unit_in(name: str) -> str | None:
    """The unit of time that a column's name states."""
    return next((unit for unit, known in _UNIT_WORDS.items() if set(known) & set(words(name)[1:])), None)


def named_order(names: Sequence[str]) -> list[int] | None:
    """The columns of x, y, t and p, if the names give each exactly once."""
    found = [[k for k, name in enumerate(names) if (words(name) or [""])[0] in FIELD_NAMES[field]] for field in "xytp"]
    return [columns[0] for columns in found] if all(len(c) == 1 for c in found) else None


def column_order(sample: np.ndarray, options: ReadOptions, name: str) -> list[int]:
    """The columns of x, y, t and p in a table without names.

    Unless the user says, it must be one of the usual orders, and only one of them may fit.
    """
    if options.columns:
        names = options.columns.split(",") if "," in options.columns else list(options.columns)
        order = named_order(names)
        if order is None or len(names) != sample.shape[1]:
            raise SettingError(
                f"{name} has {sample.shape[1]} columns. Name each, with x, y, t and p among them, "
                f"not {options.columns!r}."
            )
        return order
    fitting = []
    for layout in ("txyp", "xytp", "xypt") if sample.shape[1] == 4 else ():
        x, y, t, p = (sample[:, layout.index(field)] for field in "xytp")
        pixels = all(np.mean((v == np.floor(v)) & (v < 2**15)) > 0.99 for v in (x, y))
        rising = len(t) < 2 or (np.mean(np.diff(t) >= 0) > 0.8 and not np.isin(t, (-1, 0, 1)).all())
        if pixels and (rising or np.any(t != np.floor(t))) and np.isin(p, (-1, 0, 1, 255)).mean() > 0.9:
            fitting.append([layout.index(field) for field in "xytp"])
    if len(fitting) != 1:
        raise RecordingError(f"{name} does not say what its columns are. Name them in order, as in --columns t,x,y,p.")
    return fitting[0]


def time_scale(times: np.ndarray, options: ReadOptions, name: str, stated: str | None, named: bool) -> int:
    """How many units of `times` make a second.

    Unless the user or the file says: Unix times show their unit by their size, fractions are
    seconds, and whole numbers in a `named` column are microseconds, if the event rate bears it out.
    """
    if unit := options.time_unit or stated:
        return PER_SECOND[unit]
    times = np.sort(times[np.isfinite(times)].astype(np.float64))
    fractional = bool(np.any(times != np.floor(times)))
    for per_second in PER_SECOND.values() if len(times) else ():
        if 1e9 < np.median(times) / per_second < 4e9 and (fractional or per_second > 1):
            return per_second
    per_second = 1 if fractional else 10**6
    doubtful = not (fractional or named)
    if len(times) >= 1000:
        rate_hz = 100 * per_second / max(float(np.median(np.diff(times[::100]))), 1e-12)
        doubtful |= rate_hz < PLAUSIBLE_RATE_HZ[0]
        doubtful |= not fractional and rate_hz > PLAUSIBLE_RATE_HZ[1] / 100
        doubtful |= not fractional and rate_hz < 2e4 and bool(np.all((times + 2) % 1000 <= 4))
    if doubtful:
        raise RecordingError(f"{name} does not say what unit its times are in. Give --time-unit s, ms, us or ns.")
    return per_second


class EventColumns:
    """Events in four columns that can be sliced, such as those of an HDF5 file."""

    def __init__(self, columns: Sequence[Any], per_second: int, name: str, offset_us: int = 0) -> None:
        if any(c.shape != columns[0].shape or c.ndim != 1 or c.dtype.kind not in "biuf" for c in columns):
            raise RecordingError(f"{name}: x, y, t and p must be lists of numbers of one length.")
        self.columns, self._per_second, self._name, self._offset_us = columns, per_second, name, offset_us

    def chunks(self) -> Iterator[tuple[float, np.ndarray]]:
        """Each chunk of events, after the share of the table that came before it."""
        count = len(self.columns[0])
        for first in range(0, count, CHUNK_EVENTS):
            x, y, t, p = (np.asarray(column[first : first + CHUNK_EVENTS]) for column in self.columns)
            t_us = microseconds(t, self._per_second, self._name) + self._offset_us
            yield first / count, make_events(x, y, t_us, p, self._name)


class TableColumn:
    """One column of an (n, k) table, read only when it is sliced."""

    ndim = 1

    def __init__(self, table: Any, index: int, last: dict[int, np.ndarray]) -> None:
        self._table, self._index, self._last = table, index, last
        self.shape, self.dtype = table.shape[:1], table.dtype

    def __len__(self) -> int:
        return len(self._table)

    def __getitem__(self, rows: slice) -> np.ndarray:
        if rows.start not in self._last:  # The four columns share one read of the rows.
            self._last.clear()
            self._last[rows.start] = np.asarray(self._table[rows])
        return self._last[rows.start][:, self._index]


def table_columns(table: Any, options: ReadOptions, name: str) -> EventColumns:
    """Events in an (n, 4) table whose columns have no names."""
    sample = np.asarray(table[:SAMPLE_ROWS], np.float64)
    order = column_order(sample, options, name)
    per_second = time_scale(sample[:, order[2]], options, name, None, named=False)
    last: dict[int, np.ndarray] = {}
    return EventColumns([TableColumn(table, k, last) for k in order], per_second, name)


def named_columns(source: Any, names: Sequence[str], options: ReadOptions, name: str) -> EventColumns | None:
    """Events in `source[...]` for those of `names` that are x, y, t and p, if there are such."""
    order = named_order(names)
    if order is None:
        return None
    columns = [source[names[k]] for k in order]
    if columns[2].ndim != 1 or columns[2].dtype.kind not in "iuf":
        raise RecordingError(f"{name}: the times must be a list of numbers.")
    sample = np.asarray(columns[2][:SAMPLE_ROWS])
    return EventColumns(columns, time_scale(sample, options, name, unit_in(names[order[2]]), True), name)
