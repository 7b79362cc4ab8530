"""Scores that several protocols share."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np


def auc(positive: np.ndarray, negative: np.ndarray) -> float:
    """The chance that a positive scores above a negative; a tie counts half."""
    if not (len(positive) and len(negative)):
        return math.nan
    ordered = np.sort(negative)
    below = np.searchsorted(ordered, positive, "left") + np.searchsorted(ordered, positive, "right")
    return float(below.mean() / (2 * len(negative)))


def correlation(first: np.ndarray, second: np.ndarray) -> float:
    return float(np.corrcoef(first, second)[0, 1]) if np.ptp(first) and np.ptp(second) else math.nan


def share(flags: np.ndarray) -> float:
    return float(np.mean(flags)) if len(flags) else math.nan


def sequence_scores(similarity: np.ndarray, match: np.ndarray, length: int) -> tuple[np.ndarray, np.ndarray]:
    """LENS's protocol: similarity summed along diagonals of `length` views, and its ground truth."""
    if length == 1:
        return similarity, match
    queries, taught = (side - length + 1 for side in similarity.shape)
    summed = sum(similarity[k : k + queries, k : k + taught] for k in range(length))
    return np.asarray(summed), match[length - 2 : -1, length - 2 : -1]


def recall_at(similarity: np.ndarray, match: np.ndarray, count: int) -> float:
    """Among the queries that have a match, the share with one in their best `count` places."""
    best = np.argsort(-similarity, axis=1, kind="stable")[:, :count]
    return share(np.take_along_axis(match, best, axis=1).any(axis=1)[match.any(axis=1)])


def precision_recall(right: np.ndarray, score: np.ndarray, possible: int) -> tuple[np.ndarray, np.ndarray]:
    """As ever less certain answers are accepted. `possible` queries have a right answer."""
    hits = np.cumsum(right[np.argsort(-score, kind="stable")])
    return hits / np.arange(1, len(hits) + 1), hits / max(possible, 1)


def over_seeds(rows: Iterable[dict[str, Any]], keys: Sequence[str], spread: Sequence[str] = ()) -> list[dict[str, Any]]:
    """One row for each value of `keys`, with the mean of every other number, and the sd of `spread`."""
    groups: dict[tuple[Any, ...], list[dict[str, Any]]] = {}
    for row in rows:
        groups.setdefault(tuple(row[key] for key in keys), []).append(row)
    summary = []
    for group in groups.values():
        merged: dict[str, Any] = {}
        for name, first in group[0].items():
            if name in keys or isinstance(first, str):
                merged[name] = first
            elif name != "seed" and isinstance(first, int | float | np.number):
                values = np.array([row.get(name) for row in group], float)
                known = values[np.isfinite(values)]
                merged[name] = float(known.mean()) if len(known) else math.nan
                if name in spread:
                    merged[f"{name} sd"] = round(float(known.std(ddof=1)), 12) if len(known) > 1 else math.nan
        summary.append(merged)
    return summary


def nested(rows: Iterable[dict[str, Any]], keys: Sequence[str], value: str) -> dict[Any, Any]:
    """The `value` of each row that has it, in mappings by each of `keys` in turn."""
    tree: dict[Any, Any] = {}
    for row in rows:
        if value in row and row[value] == row[value]:
            branch = tree
            for key in keys[:-1]:
                branch = branch.setdefault(row[key], {})
            branch[row[keys[-1]]] = row[value]
    return tree
