"""What the name of a table's column says: its quantity, and its unit of time."""

from __future__ import annotations

import re

PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
UNIX_TIMES_S = (1e9, 4e9)
"""From 2001 to 2096: narrow enough that a date's size shows its unit."""

_UNIT_WORDS = {
    "s": ("s", "sec", "secs", "second", "seconds"),
    "ms": ("ms", "msec", "millis", "milliseconds"),
    "us": ("us", "µs", "μs", "usec", "micros", "microseconds"),
    "ns": ("ns", "nsec", "nanos", "nanoseconds"),
}


def words(name: str) -> list[str]:
    """A column's name as lower-case words: "Time [us]" and "time_us" are both time, us."""
    return re.findall(r"[^\W_]+", name.lower())


def quantity_in(name: str) -> str:
    """The first word of a column's name."""
    return next(iter(words(name)), "")


def unit_in(name: str) -> str | None:
    """The unit of time that a column's name states."""
    qualifiers = set(words(name)[1:])
    return next((unit for unit, known in _UNIT_WORDS.items() if qualifiers.intersection(known)), None)


def unix_scale(time: float) -> int | None:
    """How many of its units make a second, if `time` is a date in some unit."""
    earliest_s, latest_s = UNIX_TIMES_S
    return next((scale for scale in PER_SECOND.values() if earliest_s < time / scale < latest_s), None)
