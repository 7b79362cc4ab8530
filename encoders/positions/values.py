"""Numbers and times as position files spell them. What is neither raises `ValueError`."""

from __future__ import annotations

import math
import re
from datetime import datetime, timezone

import numpy as np

from encoders.readers.headers import PER_SECOND, unix_scale

_MISSING = {"", "na", "n/a", "#n/a", "null", "none", "-"}
_ISO_DATE = re.compile(r"(.*?)(\.\d+)?(Z|[-+]\d\d:\d\d)?", re.DOTALL)
"""Taken apart, as Python 3.10 reads neither a Z nor a fraction of other than three or six digits."""


def parse_number(text: str) -> float:
    """NaN for a value that is missing."""
    if text.lower() in _MISSING:
        return math.nan
    try:
        return float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        raise ValueError(f"{text[:40]!r} is not a number") from None


def parse_seconds(text: str, unit: str | None = None) -> float:
    """A number in `unit`, a Unix time of any unit, or an ISO date, which is UTC unless it says."""
    if ":" not in text:
        value = parse_number(text)
        per_second = PER_SECOND[unit] if unit else unix_scale(value)
        return value / (per_second or 1)
    parts = _ISO_DATE.fullmatch(text)
    assert parts
    whole, fraction, zone = parts.groups("")
    moment = datetime.fromisoformat(whole + zone.removeprefix("Z"))
    return moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp() + float(fraction or 0)


def known_times(times_s: list[float]) -> np.ndarray | None:
    """None if all are missing."""
    return np.array(times_s) if np.isfinite(times_s).any() else None
