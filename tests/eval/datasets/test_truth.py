import numpy as np
import pytest

import kenyon
from encoders.positions.files import Positions
from encoders.readers import open_recording
from eval.datasets.footage import Footage
from eval.datasets.pair import Pair
from eval.datasets.truth import Points, Truth, directions


def eastwards(east_m, north_m=0.0):
    return np.column_stack([east_m, np.full(len(east_m), north_m)])


def footage(views, points_m=None):
    positions = None if points_m is None else Positions("positions", points_m, geographic=False)
    return Footage(open_recording(np.zeros((views, 4, 8), np.uint8)), "panorama", positions)


def test_the_nearest_view_is_the_middle_match():
    match = np.array([[1, 1, 1, 0], [0, 0, 1, 1], [0, 0, 0, 0]], bool)
    assert Truth(match).nearest.tolist() == [1, 2, -1]
    assert Truth(match).on_first(2).tolist() == [True, False, False]


def test_the_tested_views_straddle_the_end_of_what_was_taught():
    truth = Truth(np.eye(100, dtype=bool))
    views = np.arange(100)
    assert views[truth.around_end_of(50, 4)].tolist() == [47, 48, 49, 50]
    assert views[truth.around_end_of(50, 4, stride=3)].tolist() == [43, 46, 49, 52]
    assert views[truth.around_end_of(1, 4)].tolist() == [0, 1, 2, 3]


def test_views_match_within_the_tolerance_and_only_going_the_same_way():
    taught = eastwards([0, 4, 8, 12])
    truth = Points(taught, eastwards([4, 9, 30], north_m=3)).truth(5)
    assert truth.match.astype(int).tolist() == [[1, 1, 1, 0], [0, 0, 1, 1], [0, 0, 0, 0]]
    assert truth.apart_m[0].tolist() == pytest.approx([5, 3, 5, 73**0.5])
    assert not Points(taught, taught[::-1]).truth(5).match.any()


def test_a_stop_and_a_gap_in_the_positions_have_a_direction():
    north_m = np.array([0, 1, 2, 2, 2, np.nan, 3, 4])
    found = directions(np.column_stack([np.zeros(8), north_m]), 1.0)
    assert found.tolist() == [[0, 1], [0, 2], [0, 2], [0, 2], [0, 2], [0, 2], [0, 2], [0, 1]]


@pytest.mark.parametrize(
    ("spacing_m", "geographic", "tolerance_m"), [(1, False, 3), (0.1, False, 0.5), (1, True, 10), (5, True, 15)]
)
def test_the_usual_tolerance(spacing_m, geographic, tolerance_m):
    points = Points(eastwards(spacing_m * np.arange(5)), eastwards([0, 100]))
    assert points.usual_tolerance_m(geographic) == pytest.approx(tolerance_m)


def test_a_matrix_outranks_positions_which_still_give_distances():
    teach = footage(3, eastwards([0, 1, 2]))
    repeat = footage(2, eastwards([0, 2]))
    view_settings = teach.plain_view_settings()
    by_positions = Pair("own", teach, repeat, tolerance_m=0.5).truth(view_settings)
    assert by_positions.match.astype(int).tolist() == [[1, 0, 0], [0, 0, 1]]
    by_matrix = Pair("own", teach, repeat, ~by_positions.match).truth(view_settings)
    assert by_matrix.match.astype(int).tolist() == [[0, 1, 1], [1, 1, 0]]
    assert by_matrix.apart_m.tolist() == [[0, 1, 2], [2, 1, 0]]
    with pytest.raises(kenyon.SettingError, match="give --ground-truth"):
        Pair("own", teach, footage(2)).truth(view_settings)
