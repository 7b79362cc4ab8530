"""Tables as lists of rows, each by its columns' headings, and their means over the seeds."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

Row = dict[str, Any]


def measured(row: Row) -> Row:
    """Without the columns that are None, which do not apply to this row."""
    return {heading: value for heading, value in row.items() if value is not None}


def column(rows: Iterable[Row], heading: str) -> list[Any]:
    return [row[heading] for row in rows]


def distinct(rows: Iterable[Row], heading: str) -> list[Any]:
    """The values of a column, in the order in which they first appear."""
    return list(dict.fromkeys(column(rows, heading)))


def where(rows: Iterable[Row], **values: Any) -> list[Row]:
    return [row for row in rows if all(row[heading] == value for heading, value in values.items())]


def over_seeds(rows: Iterable[Row], keys: Sequence[str], spread: Sequence[str] = ()) -> list[Row]:
    """One row for each value of `keys`, with the mean of every other number, and the sd of `spread`."""
    groups: dict[tuple[Any, ...], list[Row]] = {}
    for row in rows:
        groups.setdefault(tuple(row[key] for key in keys), []).append(row)
    return [_mean_row(group, keys, spread) for group in groups.values()]


def nested(rows: Iterable[Row], keys: Sequence[str], heading: str) -> dict[Any, Any]:
    """The number under `heading` in each row that has one, in mappings by each of `keys` in turn."""
    tree: dict[Any, Any] = {}
    for row in rows:
        if math.isnan(row.get(heading, math.nan)):
            continue
        branch = tree
        for key in keys[:-1]:
            branch = branch.setdefault(row[key], {})
        branch[row[keys[-1]]] = row[heading]
    return tree


def _mean_row(group: list[Row], keys: Sequence[str], spread: Sequence[str]) -> Row:
    merged: Row = {}
    for heading, first in group[0].items():
        if heading in keys or isinstance(first, str):
            merged[heading] = first
        elif heading != "seed" and isinstance(first, int | float | np.number):
            values = np.array([row.get(heading) for row in group], float)
            known = values[np.isfinite(values)]
            merged[heading] = float(known.mean()) if len(known) else math.nan
            if heading in spread:
                # Rounded, so that equal values have no spread.
                merged[f"{heading} sd"] = round(float(known.std(ddof=1)), 12) if len(known) > 1 else math.nan
    return merged
