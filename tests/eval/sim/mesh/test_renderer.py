import math

import numpy as np
import pytest

from eval.sim.mesh.rays import DAYLIGHT
from eval.sim.mesh.renderer import from_above
from eval.sim.render import Light
from eval.sim.track import Track

BLACK = [0, 0, 0, 1]
WHITE = [1, 1, 1, 1]


def middle_of_the_dark(image):
    return np.argwhere(image < 0.5).mean(axis=0) + 0.5


@pytest.mark.parametrize(("heading_deg", "column"), [(0, 25), (90, 50), (180, 75)])
def test_north_is_along_minus_z_and_left_of_east(glb, heading_deg, column):
    glb.root(mesh=glb.mesh([[-2, 3, -10], [2, 3, -10], [2, 0, -10], [-2, 0, -10]], factor=BLACK))
    panorama = glb.seen((0, 0, math.radians(heading_deg), 0), forward_deg=None)
    assert middle_of_the_dark(panorama)[1] == pytest.approx(column)


def test_a_forward_camera_is_a_pinhole(glb):
    expected = np.ones((100, 100))
    expected[50:90, 55:95] = 0
    np.testing.assert_allclose(glb.wall(factor=BLACK).seen((0, 5, 0, 0)), expected, atol=1e-6)


def test_pitching_up_lowers_what_is_ahead(glb):
    image = glb.wall(half=1, factor=BLACK).seen(tilt_rad=(math.atan(0.2), 0))
    np.testing.assert_allclose(middle_of_the_dark(image), [80, 50], atol=0.5)


def test_the_sky_has_east_in_its_middle_and_north_to_the_left(glb):
    dome = np.ones((180, 360))
    dome[75:81, 84:96] = 0
    panorama = glb.floor().seen(light=Light(dome=dome), forward_deg=None)
    np.testing.assert_allclose(middle_of_the_dark(panorama[:70]), [50, 25], atol=0.5)


def test_the_side_that_faces_the_sun_is_brighter(glb):
    glb.wall(factor=WHITE)
    from_east, from_west = (glb.seen(light=Light(sun_deg=sun_deg))[70, 50] for sun_deg in (0, 180))
    assert from_east < DAYLIGHT < from_west


def test_a_texture_finer_than_the_rays_is_seen_as_its_mean(glb):
    image = glb.wall(texture=[[0, 255], [255, 0]], repeats=333).seen()
    np.testing.assert_allclose(image[55:85, 35:65] / DAYLIGHT, 0.5, atol=0.01)


def test_a_hole_shows_what_is_behind_it(glb):
    texture = np.full((32, 32, 4), 255)
    texture[:, :16, 3] = 0
    glb.wall(texture=texture, alphaMode="MASK").wall(x=20, half=8, factor=[0.2, 0.2, 0.2, 1])
    np.testing.assert_allclose(glb.seen()[70, [40, 60]] / DAYLIGHT, [0.2, 1], atol=0.01)


def test_a_track_that_crosses_itself_keeps_to_its_own_level(glb):
    glb.floor(factor=BLACK).floor(y=5, half=3, factor=WHITE)
    track = Track(np.array([[-20, 0, 0], [20, 0, 0], [20, 20, 5], [0, 20, 5], [0, -20, 5]]), smooth_m=1)
    under, over = track.pose(20.0), track.pose(track.length_m - 20)
    np.testing.assert_allclose([under[:2], over[:2]], 0, atol=0.5)
    assert glb.seen(under)[-1, 50] == 0
    assert glb.seen(over)[-1, 50] == pytest.approx(DAYLIGHT)


@pytest.mark.parametrize(("line_m", "ground_m"), [(-0.8, 0), (1.8, 0), (3, 3)])
def test_the_eye_is_above_solid_ground_near_the_line_or_else_above_the_line(glb, line_m, ground_m):
    grass = np.array([[[255, 255, 255, 255], [0, 0, 0, 0]]])
    glb.floor(half=1).floor(y=0.1, half=1, texture=grass, alphaMode="MASK").wall(half=1, factor=BLACK)
    row, _ = middle_of_the_dark(glb.seen((0, 0, 0, line_m)))
    assert row == pytest.approx(70 + ground_m / 0.2)


def test_a_map_has_a_row_for_each_northing(glb):
    glb.root(mesh=glb.mesh([[0, 0, -9], [9, 0, -9], [9, 0, 0], [0, 0, 0]], factor=BLACK))
    image = from_above(glb.world(), np.array([-5.0, 4, 15]), np.array([-5.0, 5]), 30, 0.01)
    np.testing.assert_allclose(image, [[1, 1, 1], [1, 0, 1]])
