import numpy as np
import pytest

import kenyon
from encoders.readers.columns import column_order, named_order, time_scale
from encoders.recording import ReadOptions

STEPS = np.arange(2000)


def test_names_give_the_order_only_if_each_occurs_once():
    assert named_order(["Polarity", "note", "time [us]", "y_px", "X"]) == (4, 3, 2, 0)
    assert named_order(["x", "y", "t", "time", "p"]) is None
    assert named_order(["x", "y", "t"]) is None


@pytest.mark.parametrize("letters", ["txyp", "xytp", "xypt"])
def test_each_usual_order_is_recognised(letters):
    columns = {"x": [9, 3, 7, 2], "y": [5, 8, 4, 6], "t": [10, 20, 30, 40], "p": [0, 1, 1, 1]}
    sample = np.column_stack([columns[letter] for letter in letters])
    assert column_order(sample, ReadOptions(), "test") == tuple(map(letters.index, "xytp"))


@pytest.mark.parametrize(
    ("times", "named", "per_second"),
    [
        (1.7e9 + STEPS / 1e4, False, 1),
        (1.7e12 + STEPS // 10, False, 10**3),
        (1.7e15 + STEPS, False, 10**6),
        (1.7e18 + STEPS * 1e4, False, 10**9),
        (STEPS / 1e8, False, 1),
        (STEPS * 7, True, 10**6),
        (1.7e9 + STEPS * 7, True, 10**6),
        (STEPS // 40 * 1000, True, 10**6),
    ],
)
def test_the_unit_of_time_shows_in_the_times(times, named, per_second):
    assert time_scale(times, ReadOptions(), "test", None, named) == per_second


@pytest.mark.parametrize(
    ("times", "named"),
    [(STEPS * 7, False), (STEPS * 1111, True), (STEPS // 25, True), (STEPS // 10 * 1000, True), (STEPS / 7, True)],
    ids=["unnamed", "too slow", "too fast", "at thousands", "fractions too slow"],
)
def test_a_doubtful_unit_is_asked_for(times, named):
    with pytest.raises(kenyon.RecordingError, match="--time-unit"):
        time_scale(times, ReadOptions(), "test", None, named)
    assert time_scale(times, ReadOptions(time_unit="ms"), "test", "ns", named) == 1000
