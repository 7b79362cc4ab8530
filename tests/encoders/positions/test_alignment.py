from types import SimpleNamespace

import numpy as np
import pytest

import kenyon
from encoders.positions.alignment import distances_mm, path_length_m, points_of_views, rows_of_views
from encoders.positions.track import Positions
from encoders.recording import Recording

UNIX_S = 1_700_000_000


def ride(times_s, origin_s=None, files=()):
    """A stream of views that has been read."""
    origin_us = None if origin_s is None else origin_s * 10**6
    return SimpleNamespace(
        times_s=np.array(times_s, float), origin_us=origin_us, files=list(files), recording=Recording("ride")
    )


def eastwards(east_m, **columns):
    return Positions("log", np.column_stack([east_m, np.zeros(len(east_m))]), False, **columns)


def test_views_are_matched_by_file_name_in_any_order():
    log = eastwards([0, 1, 4, 9], files=["z", "a", "b", "d"])
    assert rows_of_views(log, ride([0] * 4, files="abcd")).tolist() == [1, 2, 2.5, 3]
    assert distances_mm(log, ride([0] * 4, files="abcd")).tolist() == [0, 3000, 5500, 8000]
    assert distances_mm(log, ride([0] * 3, files="dba")).tolist() == [0, 5000, 8000]


@pytest.mark.parametrize(("log_s", "origin_s"), [(UNIX_S - 2, UNIX_S), (5, 7), (UNIX_S, 7), (0, UNIX_S)])
def test_views_are_matched_by_time_and_unlike_clocks_start_together(log_s, origin_s):
    log = eastwards([0, 99, 40], times_s=log_s + np.array([0, np.nan, 4]))
    ahead = 1 if origin_s - log_s == 2 else 0
    assert rows_of_views(log, ride([0.5, 2], origin_s)).tolist() == [ahead + 0.25, ahead + 1]


def test_a_view_between_two_rows_lies_between_their_points():
    log = Positions("log", np.array([[0.0, 8], [4, 0]]), False, np.array([0.0, 4]))
    assert points_of_views(log, ride([1, 4], 0)).tolist() == [[1, 6], [4, 0]]


def test_without_names_or_times_each_view_has_a_row():
    assert distances_mm(eastwards([5, np.nan, 7.004, 7.126]), ride([0] * 4)).tolist() == [0, 1000, 2000, 2130]


@pytest.mark.parametrize(
    ("columns", "views", "message"),
    [
        ({"files": ["a", "x", "y"]}, ride([0] * 3, files="abc"), "lists 1 of the 3 images"),
        ({"times_s": np.array([0.0, 2, 1])}, ride([0], 0), "not in order of time"),
        ({"times_s": np.array([0.0, 1, 2])}, ride([2, 4, 5], 0), "covers 0 to 2 s, but ride 2 to 5 s"),
        ({}, ride([0, 1]), "3 positions for the 2 views"),
    ],
)
def test_positions_of_another_ride_are_refused(columns, views, message):
    with pytest.raises(kenyon.RecordingError, match=message):
        rows_of_views(eastwards([0, 1, 2], **columns), views)


def test_gnss_that_wanders_at_a_stop_adds_no_distance():
    north_m = np.array([0, 1.5, 0, 1.5, 0, 1.5, 0, 10])
    degrees = np.column_stack([north_m / 110_574.3, np.zeros(8)])
    assert distances_mm(Positions("log", degrees, True), ride([0] * 8)).tolist() == [0, *[1500] * 6, 10_000]
    assert distances_mm(eastwards(north_m), ride([0] * 8))[-1] == 19_000


def test_a_path_is_measured_around_its_corners():
    assert path_length_m(np.array([[1.0, 1], [4, 5], [4, 6], [4, 0]]), 2).tolist() == [0, 5, 6, 10]


def test_two_rides_share_an_origin_and_a_unit():
    first = Positions("a", np.array([[np.nan, np.nan], [0, 0], [1, 1]]), True)
    second = Positions("b", np.array([[0, 0.001], [0, 0.002]]), True)
    np.testing.assert_allclose(second.metres(first), [[111.32, 0], [222.64, 0]], atol=0.01)
    with pytest.raises(kenyon.RecordingError, match="both be in degrees"):
        second.metres(eastwards([0, 1]))
