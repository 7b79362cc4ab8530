import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eval.sim.track import Track
from lava_models.base.errors import SettingError

DIAGONAL = Track(np.array([[1, 2], [31, 42]]))
"""50 m along (0.6, 0.8), so its left is (-0.8, 0.6)."""


def test_a_straight_track_keeps_its_start_length_and_heading():
    assert DIAGONAL.points_m[0] == pytest.approx([1, 2])
    assert DIAGONAL.length_m == pytest.approx(50, abs=0.51)
    assert DIAGONAL.heading_rad == pytest.approx(math.atan2(4, 3))


def test_a_pose_beside_the_track():
    assert DIAGONAL.pose(10, left_m=5) == pytest.approx([1 + 6 - 4, 2 + 8 + 3, math.atan2(4, 3)])


@given(st.integers(0, 190), st.floats(-3, 3))
def test_locate_undoes_pose(point, left_m):
    along_m = point / 4
    assert DIAGONAL.locate(DIAGONAL.pose(along_m, left_m)[:2], along_m + 1) == pytest.approx(
        (along_m, left_m), abs=1e-6
    )


def test_locate_looks_only_near_the_known_place():
    point_m = DIAGONAL.pose(30)[:2]
    assert DIAGONAL.locate(point_m, near_m=10)[0] == 15
    assert DIAGONAL.locate(point_m, near_m=40, reach_m=2)[0] == 38


def test_a_corner_is_rounded_by_a_gaussian():
    track = Track(np.array([[0, 0], [40, 0], [40, 40]]), smooth_m=4)
    cut_m = np.hypot(*(track.points_m - (40, 0)).T).min()
    assert cut_m == pytest.approx(4 / math.sqrt(math.pi), abs=0.02)
    assert track.heading_rad[[0, -1]] == pytest.approx([0, math.pi / 2], abs=1e-6)


def test_the_heading_does_not_jump_round_a_loop():
    angle = np.linspace(0, 2 * math.pi, 200)
    track = Track(50 * np.column_stack([np.cos(angle), np.sin(angle)]))
    assert track.heading_rad[-1] - track.heading_rad[0] == pytest.approx(2 * math.pi, abs=0.2)


@pytest.mark.parametrize("seed", range(4))
def test_a_winding_track_has_its_length_and_never_doubles_back(seed):
    track = Track.winding(900, seed)
    assert track.length_m == pytest.approx(900, abs=0.25)
    assert np.ptp(track.heading_rad) > 0.7
    assert np.abs(track.heading_rad).max() < 1.41


def test_cut_keeps_the_start():
    assert DIAGONAL.cut(20).points_m[-1] == pytest.approx([1 + 12, 2 + 16], abs=0.21)


def test_lengths_out_of_range_are_refused():
    for length_m in (1, 251_000):
        with pytest.raises(SettingError, match="2 m to 250 km"):
            Track(np.array([[0, 0], [length_m, 0]]))
    with pytest.raises(SettingError, match="from 10 to 100,000"):
        Track.winding(9)
