"""Tables of events: which column is which, and what unit the times are in."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from encoders.events.array import CHUNK_EVENTS, FIELD_NAMES, MAX_COORDINATE, make_events, microseconds
from encoders.readers.headers import PER_SECOND, quantity_in, unit_in, unix_scale
from encoders.recording import ReadOptions, Recording
from lava_models.base.errors import RecordingError, SettingError

SAMPLE_ROWS = 20_000
"""The order of the columns and the unit of time are judged by this many first rows."""

USUAL_ORDERS = ("txyp", "xytp", "xypt")
RATE_EVENTS = 100
"""The event rate is measured over runs of this many, as single events often share a time."""

MIN_RATE_HZ = 1e3
MAX_RATE_HZ = 2e7
"""Rates beyond these suggest another unit of time than the one assumed."""

COARSE_RATE_HZ = 2e4
"""Below this rate, whole times that all lie at multiples of 1,000 may be nanoseconds."""


class Order(NamedTuple):
    """The index of each field's column."""

    x: int
    y: int
    t: int
    p: int


def named_order(names: Sequence[str]) -> Order | None:
    """The columns of x, y, t and p, if the names give each exactly once."""
    quantities = [quantity_in(name) for name in names]
    found = {}
    for field, known in FIELD_NAMES.items():
        columns = [index for index, quantity in enumerate(quantities) if quantity in known]
        if len(columns) != 1:
            return None
        found[field] = columns[0]
    return Order(**found)


def column_order(sample: np.ndarray, options: ReadOptions, name: str) -> Order:
    """The columns of x, y, t and p in a table without names.

    Unless the user says, it must be one of the usual orders, and only one of them may fit.
    """
    width = sample.shape[1]
    if options.columns:
        names = options.columns.split(",") if "," in options.columns else list(options.columns)
        given = named_order(names)
        if given is None or len(names) != width:
            raise SettingError(
                f"{name} has {width} columns. Name each, with x, y, t and p among them, not {options.columns!r}."
            )
        return given
    usual = [named_order(letters) for letters in USUAL_ORDERS if len(letters) == width]
    fitting = [order for order in usual if order and _fits(sample, order)]
    if len(fitting) != 1:
        raise RecordingError(f"{name} does not say what its columns are. Name them in order, as in --columns t,x,y,p.")
    return fitting[0]


def _fits(sample: np.ndarray, order: Order) -> bool:
    """Each test lets a few rows fail, as real recordings have faulty events."""
    pixels = _are_pixels(sample[:, order.x]) and _are_pixels(sample[:, order.y])
    polarities = np.isin(sample[:, order.p], (-1, 0, 1, 255)).mean() > 0.9
    return bool(pixels and polarities and _are_times(sample[:, order.t]))


def _are_pixels(values: np.ndarray) -> bool:
    return bool(np.mean((values == np.floor(values)) & (values <= MAX_COORDINATE)) > 0.99)


def _are_times(values: np.ndarray) -> bool:
    if len(values) < 2 or _has_fractions(values):
        return True
    rising = np.mean(np.diff(values) >= 0) > 0.8
    return bool(rising and not np.isin(values, (-1, 0, 1)).all())


def _has_fractions(values: np.ndarray) -> bool:
    return bool(np.any(values != np.floor(values)))


def time_scale(times: np.ndarray, options: ReadOptions, name: str, stated: str | None, named: bool) -> int:
    """How many units of `times` make a second.

    Unless the user or the file says: Unix times show their unit by their size, fractions are
    seconds, and whole numbers in a `named` column are microseconds, if the event rate bears it out.
    """
    if unit := options.time_unit or stated:
        return PER_SECOND[unit]
    times = np.sort(times[np.isfinite(times)].astype(np.float64))
    fractional = _has_fractions(times)
    unix = unix_scale(float(np.median(times))) if len(times) else None
    if unix and (fractional or unix > 1):  # No camera stamps its events in whole seconds.
        return unix
    per_second = 1 if fractional else 10**6
    if not (fractional or named) or _has_doubtful_rate(times, per_second):
        raise RecordingError(f"{name} does not say what unit its times are in. Give --time-unit s, ms, us or ns.")
    return per_second


def _has_doubtful_rate(times: np.ndarray, per_second: int) -> bool:
    if len(times) < 10 * RATE_EVENTS:
        return False
    run = float(np.median(np.diff(times[::RATE_EVENTS])))
    rate_hz = RATE_EVENTS * per_second / max(run, 1e-12)
    if rate_hz < MIN_RATE_HZ:
        return True
    if per_second == 1:
        return False
    at_thousands = bool(np.all((times + 2) % 1000 <= 4))  # To within 2, for times that were once floats.
    return rate_hz > MAX_RATE_HZ or (rate_hz < COARSE_RATE_HZ and at_thousands)


class EventColumns:
    """Events in the columns x, y, t and p. Each can be sliced, and has a `shape` and a `dtype`."""

    def __init__(self, columns: Sequence[Any], per_second: int, name: str, offset_us: int = 0) -> None:
        self.x, self.y, self._t, self._p = columns
        for column in columns:
            if len(column.shape) != 1 or column.shape != self.x.shape or column.dtype.kind not in "biuf":
                raise _not_numbers(name)
        self._per_second = per_second
        self._name = name
        self._offset_us = offset_us

    def chunks(self, recording: Recording) -> Iterator[np.ndarray]:
        """The events, a chunk at a time. `recording` is told how much is done."""
        (count,) = self.x.shape
        for first in range(0, count, CHUNK_EVENTS):
            recording.done = first / count
            rows = slice(first, first + CHUNK_EVENTS)
            t_us = microseconds(self._t[rows], self._per_second, self._name)
            t_us += self._offset_us
            yield make_events(self.x[rows], self.y[rows], t_us, self._p[rows], self._name)


def _not_numbers(name: str) -> RecordingError:
    return RecordingError(f"{name}: x, y, t and p must be lists of numbers of one length.")


class _SharedRows:
    """An (n, k) table that keeps the rows last asked for, so that its columns share one read."""

    def __init__(self, table: Any) -> None:
        self.table = table
        self._rows: slice | None = None
        self._values = np.empty(0)

    def __getitem__(self, rows: slice) -> np.ndarray:
        if rows != self._rows:
            self._values = self.table[rows]
            self._rows = rows
        return self._values


class _TableColumn:
    """One column of a table, read only when it is sliced."""

    def __init__(self, shared: _SharedRows, index: int) -> None:
        self._shared = shared
        self._index = index
        self.shape = shared.table.shape[:1]
        self.dtype = shared.table.dtype

    def __getitem__(self, rows: slice) -> np.ndarray:
        return self._shared[rows][:, self._index]


def table_columns(table: Any, options: ReadOptions, name: str) -> EventColumns:
    """Events in an (n, 4) table whose columns have no names."""
    if table.dtype.kind not in "biuf":
        raise _not_numbers(name)
    sample = np.asarray(table[:SAMPLE_ROWS], np.float64)
    order = column_order(sample, options, name)
    per_second = time_scale(sample[:, order.t], options, name, stated=None, named=False)
    shared = _SharedRows(table)
    return EventColumns([_TableColumn(shared, index) for index in order], per_second, name)


def named_columns(columns: Mapping[str, Any], options: ReadOptions, name: str) -> EventColumns | None:
    """Events in those of `columns` that are x, y, t and p by their names, if there are such."""
    names = list(columns)
    order = named_order(names)
    if order is None:
        return None
    times = columns[names[order.t]]
    if len(times.shape) != 1 or times.dtype.kind not in "iuf":
        raise RecordingError(f"{name}: the times must be a list of numbers.")
    per_second = time_scale(times[:SAMPLE_ROWS], options, name, stated=unit_in(names[order.t]), named=True)
    return EventColumns([columns[names[index]] for index in order], per_second, name)
