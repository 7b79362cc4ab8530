import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from eval.metrics import auc, auc_of, correlation, precision_recall, recall_at, sequence_scores, share

SCORES = st.lists(st.integers(0, 5), min_size=1, max_size=8)


def test_auc_counts_ties_as_half():
    assert auc(np.array([2, 1]), np.array([1, 0])) == 0.875
    assert auc_of(np.array([1, 2, 0, 1]), np.array([True, True, False, False])) == 0.875


@given(SCORES, SCORES)
def test_auc_is_the_share_of_pairs_that_are_in_order(positive, negative):
    wins = [(high > low) + (high == low) / 2 for high in positive for low in negative]
    assert auc(np.array(positive), np.array(negative)) == pytest.approx(np.mean(wins))


def test_a_score_with_nothing_to_go_on_is_nan():
    assert math.isnan(auc(np.array([]), np.array([1])))
    assert math.isnan(auc(np.array([1]), np.array([])))
    assert math.isnan(share(np.array([])))
    assert math.isnan(correlation(np.array([1, 1, 1]), np.array([1, 2, 3])))


def test_correlation_and_share():
    assert correlation(np.array([1, 2, 3]), np.array([3, 1, 2])) == pytest.approx(-0.5)
    assert share(np.array([True, False, False, False])) == 0.25


def test_precision_falls_with_each_wrong_answer():
    curve = precision_recall(np.array([True, False, True, False]), np.array([0.2, 0.8, 0.9, 0.1]), possible=5)
    np.testing.assert_allclose(curve.precision, [1, 1 / 2, 2 / 3, 2 / 4])
    np.testing.assert_allclose(curve.recall, [0.2, 0.2, 0.4, 0.4])


def test_recall_counts_only_queries_that_have_a_match():
    similarity = np.array([[3, 2, 1], [3, 2, 1], [3, 2, 1], [3, 2, 1]])
    match = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 0, 0]], bool)
    assert [recall_at(similarity, match, count) for count in (1, 2, 3)] == [1 / 3, 2 / 3, 1]


def test_a_sequence_sums_a_diagonal_and_has_the_truth_of_its_last_view_but_one():
    similarity = np.arange(20).reshape(4, 5)
    summed, match = sequence_scores(similarity, 100 + similarity, 3)
    assert summed.tolist() == [[0 + 6 + 12, 21, 24], [5 + 11 + 17, 36, 39]]
    assert match.tolist() == [[106, 107, 108], [111, 112, 113]]
    assert sequence_scores(similarity, similarity, 1)[0] is similarity


@given(arrays(float, (4, 6), elements=st.sampled_from([-1, 0, 2, np.nan])), arrays(bool, (4, 6)), st.integers(1, 7))
def test_recall_is_that_of_a_stable_sort_whatever_the_ties(similarity, match, count):
    match[0, 3] = True
    best = np.argsort(-similarity, axis=1, kind="stable")[:, :count]
    found = np.take_along_axis(match, best, axis=1).any(axis=1)
    assert recall_at(similarity, match, count) == found[match.any(axis=1)].mean()
