"""Scores that several protocols share. One that has nothing to go on is NaN."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np


class Curve(NamedTuple):
    precision: np.ndarray
    recall: np.ndarray


def auc(positive: np.ndarray, negative: np.ndarray) -> float:
    """The chance that a positive scores above a negative; a tie counts half."""
    if not (len(positive) and len(negative)):
        return math.nan
    ordered = np.sort(negative)
    twice_below = np.searchsorted(ordered, positive, "left") + np.searchsorted(ordered, positive, "right")
    return float(twice_below.mean() / (2 * len(negative)))


def auc_of(scores: np.ndarray, positive: np.ndarray) -> float:
    """As `auc`, where `positive` marks some of the `scores`, and all the others are negative."""
    return auc(scores[positive], scores[~positive])


def correlation(first: np.ndarray, second: np.ndarray) -> float:
    return float(np.corrcoef(first, second)[0, 1]) if np.ptp(first) and np.ptp(second) else math.nan


def share(flags: np.ndarray) -> float:
    return float(np.mean(flags)) if len(flags) else math.nan


def sequence_scores(similarity: np.ndarray, match: np.ndarray, length: int) -> tuple[np.ndarray, np.ndarray]:
    """LENS's protocol: similarity summed along diagonals of `length` views, and its ground truth.

    The truth of a sequence is that of its last view but one.
    """
    if length == 1:
        return similarity, match
    queries = similarity.shape[0] - length + 1
    taught = similarity.shape[1] - length + 1
    summed = sum(similarity[step : step + queries, step : step + taught] for step in range(length))
    return np.asarray(summed), match[length - 2 : -1, length - 2 : -1]


def recall_at(similarity: np.ndarray, match: np.ndarray, count: int) -> float:
    """Among the queries that have a match, the share with one in their best `count` places.

    Of equal places the earlier is the better, and NaN is the worst. Counting those ahead spares a sort.
    """
    scores = np.fmax(similarity, -np.inf)
    best_match = scores.max(axis=1, keepdims=True, where=match, initial=-np.inf)
    tied = scores == best_match
    earlier = np.arange(scores.shape[1]) < (tied & match).argmax(axis=1)[:, None]
    ahead = np.count_nonzero((scores > best_match) | (tied & earlier), axis=1)
    return share(ahead[match.any(axis=1)] < count)


def precision_recall(right: np.ndarray, score: np.ndarray, possible: int) -> Curve:
    """As ever less certain answers are accepted. `possible` queries have a right answer."""
    hits = np.cumsum(right[np.argsort(-score, kind="stable")])
    accepted = np.arange(1, len(hits) + 1)
    return Curve(precision=hits / accepted, recall=hits / max(possible, 1))
