"""What Kenyon says about each view, as an array and as CSV."""

from __future__ import annotations

import csv
import math
import os

import numpy as np

from kenyon.contents import MAX_NAME
from lava_models.base.files import replacing

READING = np.dtype(
    [
        ("view", "i8"),
        ("time_s", "f8"),
        ("familiarity", "f8"),
        ("confidence", "f8"),
        ("on_route", "?"),
        ("route", f"U{MAX_NAME}"),
        ("at_end", "?"),
        ("place", "i8"),
        ("taught_time_s", "f8"),
        ("distance_m", "f8"),
        ("turn_deg", "f8"),
    ]
)
"""An empty value is NaN, -1 for `place`, and "" for `route`."""


def write_csv(readings: np.ndarray, path: str | os.PathLike[str]) -> None:
    """Write readings with a header, leaving unknown values empty."""
    with replacing(path) as partial, partial.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(READING.names or ())
        writer.writerows(map(_cell, row) for row in readings.tolist())


def as_text(text: str) -> str:
    """Keep a spreadsheet from running a user's text as a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text


def _cell(value: float | str) -> str:
    if isinstance(value, str):
        return as_text(value)
    if isinstance(value, float):
        return "" if math.isnan(value) else repr(round(value, 6) + 0.0)
    return "" if value < 0 else str(int(value))
