from dataclasses import replace

import numpy as np
import pytest

from eval.sim.ride import Conditions, Ride, wander
from eval.sim.track import Track

STEADY = Conditions(shake_deg=0)
KILOMETRE = Track(np.array([[0, 0], [1000, 0]]))


def speeds_m_s(ride):
    return np.hypot(*np.diff(ride.poses[:, :2], axis=0).T) / np.diff(ride.time_s)


def test_a_steady_ride(eastward):
    ride = Ride(eastward, replace(STEADY, speed_m_s=4, offset_m=0.7, tilt_deg=(2, -1)))
    np.testing.assert_allclose(np.diff(ride.time_s), 0.025)
    np.testing.assert_allclose(ride.poses - (0, 0.7, 0), np.outer(ride.time_s, (4, 0, 0)), atol=1e-9)
    np.testing.assert_allclose(np.degrees(ride.tilts_rad) - (2, -1), 0, atol=1e-9)
    assert ride.at(ride.along_m, np.array([1.01])) == pytest.approx(4.04)
    assert len(ride.time_s) % 4 == 1
    assert ride.along_m[-1] == pytest.approx(eastward.length_m, abs=0.41)


def test_a_weaving_camera_looks_where_it_goes(eastward):
    ride = Ride(eastward, replace(STEADY, weave_m=0.6))
    assert (ride.left_m.min(), ride.left_m.max()) == pytest.approx((-0.6, 0.6), abs=0.01)
    east, north = np.gradient(ride.poses[:, :2], axis=0).T
    np.testing.assert_allclose(ride.poses[:, 2], np.arctan2(north, east), atol=0.01)
    np.testing.assert_allclose(np.radians(ride.heading_error_deg), ride.poses[:, 2], atol=1e-9)


def test_a_detour_goes_out_to_the_left_and_back_at_the_same_speed():
    ride = Ride(KILOMETRE, replace(STEADY, detour=(0.5, 0.7, 30)))
    left_m = np.interp([0, 499, 550, 600, 650, 701, 990], ride.along_m, ride.left_m)
    assert left_m == pytest.approx([0, 0, 15, 30, 15, 0, 0], abs=0.2)
    np.testing.assert_allclose(speeds_m_s(ride), 5, rtol=1e-3)


def test_speed_wanders_within_the_pace():
    speeds = speeds_m_s(Ride(KILOMETRE, replace(STEADY, pace=(0.5, 2))))
    assert 2.5 < speeds.min() < 3
    assert 8.5 < speeds.max() < 10


def test_the_camera_is_still_during_each_stop():
    ride = Ride(KILOMETRE, Conditions(stops_per_km=3, drift_deg=3))
    still = speeds_m_s(ride) == 0
    assert np.count_nonzero(np.diff(still.astype(int)) == 1) == 3
    assert 3 * 2 < ride.time_s[-1] - 200 < 3 * 6
    assert not np.diff(ride.tilts_rad, axis=0)[still].any()
    assert not np.diff(ride.poses, axis=0)[still].any()


def test_shake_and_drift_have_their_sizes():
    shaken = Ride(KILOMETRE, Conditions(shake_deg=2))
    assert np.degrees(shaken.tilts_rad).std(axis=0) == pytest.approx([2, 2], rel=0.1)
    assert shaken.heading_error_deg.std() == pytest.approx(2, rel=0.1)
    drifting = Ride(Track(np.array([[0, 0], [10_000, 0]])), replace(STEADY, speed_m_s=50, drift_deg=3))
    assert drifting.heading_error_deg.std() == pytest.approx(3, rel=0.15)
    assert not drifting.tilts_rad.any()


def test_wander_has_unit_spread_and_a_gaussian_autocorrelation():
    noise = wander(np.random.default_rng(0), 100_000, over=5)
    assert noise.std() == pytest.approx(1, abs=0.03)
    assert np.mean(noise[10:] * noise[:-10]) == pytest.approx(np.exp(-1), abs=0.04)
