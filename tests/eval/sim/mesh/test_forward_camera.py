"""The forward camera, in a mesh and in a procedural world."""

import math

import numpy as np
import pytest

import kenyon
from eval.sim.mesh.scenes import Site
from eval.sim.render import Light
from eval.sim.ride import Conditions, Ride
from eval.sim.scenes import Scene
from eval.sim.sensors import EventCamera, FrameCamera, simulated_camera
from eval.sim.track import Track

WHITE_SKY = Light(dome=np.ones((1, 1)))
AHEAD = np.zeros(4)
TURNED_LEFT = np.array([0, 0, math.atan(0.5), 0])


@pytest.fixture
def post(glb):
    """Black, and 10 m to the east. At 90 degrees wide, it fills columns 45 to 50 and rows 35 to 40."""
    return glb.wall(half=0.6, factor=[0, 0, 0, 1]).world()


def test_on_a_turn_to_the_left_frames_move_right(post):
    camera = FrameCamera(post, WHITE_SKY, noise=0, forward_deg=90)
    for pose, column in ((AHEAD, 48), (TURNED_LEFT, 72)):
        frame = camera.capture(pose)
        assert frame.shape == (54, 96)
        np.testing.assert_allclose(np.argwhere(frame < 128).mean(axis=0) + 0.5, [37.8, column], atol=0.6)


def test_on_a_turn_to_the_left_events_move_right(post):
    camera = EventCamera(post, WHITE_SKY, simulated_camera("events", "forward:90"), noise_hz=0, hot_pixels=0)
    camera.restart(0, AHEAD)
    events = camera.advance(25_000, TURNED_LEFT)
    for on, column in ((True, 48), (False, 72)):
        fired = events[events["p"] == on]
        np.testing.assert_allclose([fired["y"].mean() + 0.5, fired["x"].mean() + 0.5], [37.8, column], atol=0.6)


@pytest.mark.parametrize("sensor", ["frames", "events"])
@pytest.mark.parametrize("in_a_mesh", [True, False])
def test_a_camera_that_points_left_is_told_to_turn_right(street, sensor, in_a_mesh):
    scene = Site.of(street, length_m=15).scene() if in_a_mesh else Scene.along(Track.winding(15, 1), 1)
    taught = scene.ride(sensor=sensor, camera="forward:90")
    memory = kenyon.Memory.untaught(taught, taught.camera, "matcher")
    memory.add(taught)
    for left_deg in (-8, 8):
        again = scene.ride(sensor=sensor, camera="forward:90")
        again.ride = Ride(scene.track, scene.lit(Conditions(seed=1)))
        again.ride.poses[:, 2] += math.radians(left_deg)
        assert np.median(memory.recall(again)["turn_deg"]) == pytest.approx(-left_deg, abs=3)


@pytest.mark.parametrize(
    ("sensor", "camera"), [("frames", "navdataset"), ("events", "panorama"), ("frames", "forward")]
)
def test_a_camera_that_cannot_be_simulated_is_refused(sensor, camera):
    with pytest.raises(kenyon.SettingError, match=f"simulated {sensor} need the camera .* not {camera}"):
        simulated_camera(sensor, camera)
