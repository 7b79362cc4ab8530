"""Views have a pixel for each degree: row r looks 41.5 - r degrees up, and column c 179.5 - c degrees left."""

import math

import numpy as np
import pytest

from eval.sim.render import Light, Renderer
from eval.sim.render.sky import sky_radiance
from eval.sim.render.surfaces import make_texture
from eval.sim.things import Solid, Wall

UP_DEG = 41.5 - np.arange(60)
LEFT_DEG = 179.5 - np.arange(360)
OVERCAST = Light(sunshine=0.0)
ABOVE_HORIZON = 41
WALL_AHEAD = Wall(10, -10, 0, 20, high_m=11.2, albedo=0.5, grain_m=0, window_m=4)


@pytest.fixture
def view(world_of, plain):
    def render(solids=(), walls=(), pose=(0.0, 0.0, 0.0), tilt_deg=(0.0, 0.0), light=OVERCAST):
        return Renderer(world_of(solids, walls), light, 360, 60).render(np.array(pose), np.radians(tilt_deg))

    return render


def post(east_m, north_m, radius_m=0.5, albedo=0.1):
    return Solid(east_m, north_m, radius_m, low_m=0, high_m=5, albedo=albedo)


def covered(pixels):
    return pixels < 0.99


def test_an_empty_world_is_sky_above_and_ground_below(view):
    image = view(light=Light(sunshine=0.0, brightness=0.5))
    np.testing.assert_allclose(image[UP_DEG > 0], 0.5)
    np.testing.assert_allclose(image[UP_DEG < 0], 0.5 * 0.3)


@pytest.mark.parametrize(
    ("place_m", "pose", "left_deg"),
    [
        ((10, 0), (0.0, 0.0, 0.0), 0),
        ((0, 10), (0.0, 0.0, 0.0), 90),
        ((0, -10), (0.0, 0.0, 0.0), -90),
        ((10, 0), (0.0, 0.0, math.radians(30)), -30),
        ((300, 210), (300.0, 200.0, math.radians(45)), 45),
    ],
)
def test_ahead_is_in_the_middle_and_left_is_on_the_left(view, place_m, pose, left_deg):
    seen = covered(view([post(*place_m)], pose=pose)[ABOVE_HORIZON])
    half_width_deg = math.degrees(math.asin(0.5 / 10))
    np.testing.assert_array_equal(seen, np.abs(LEFT_DEG - left_deg) < half_width_deg)


def test_what_is_behind_shows_at_both_edges(view):
    assert np.flatnonzero(covered(view([post(-10, 0)])[ABOVE_HORIZON])).tolist() == [0, 1, 2, 357, 358, 359]


def test_a_post_reaches_from_the_ground_to_its_height(view):
    column = view([post(10, 0, radius_m=0.1)])[:, 180]
    top_deg = math.degrees(math.atan((5 - 1.2) / 10))
    foot_deg = math.degrees(math.atan(-1.2 / 10))
    np.testing.assert_array_equal(column < 0.2, (foot_deg < UP_DEG) & (top_deg > UP_DEG))


def test_a_crown_is_round(view):
    ball = Solid(20, 0, 3, low_m=2, high_m=8, albedo=0.1, roundness=1)
    round_area = covered(view([ball])[UP_DEG > 0]).sum()
    square_area = covered(view([ball._replace(roundness=0)])[UP_DEG > 0]).sum()
    assert round_area / square_area == pytest.approx(math.pi / 4, rel=0.1)


def test_a_wall_is_seen_in_perspective(view):
    wall = Wall(10, -5, 0, 15, high_m=6.2, albedo=0.5, grain_m=0, window_m=4)
    top_deg = np.degrees(np.arctan(5 / 10 * np.cos(np.radians(LEFT_DEG))))
    between_ends = (math.degrees(math.atan(-5 / 10)) < LEFT_DEG) & (LEFT_DEG < 45)
    expected = between_ends & (UP_DEG[:, None] < top_deg)
    np.testing.assert_array_equal(covered(view(walls=[wall]))[UP_DEG > 0], expected[UP_DEG > 0])


def test_windows_are_darker_and_repeat_along_a_wall_and_with_each_storey(view):
    image = view(walls=[WALL_AHEAD])

    def at(north_m, high_m):
        left_deg = math.degrees(math.atan2(north_m, 10))
        up_deg = math.degrees(math.atan2(high_m - 1.2, math.hypot(10, north_m)))
        return image[np.abs(UP_DEG - up_deg).argmin(), np.abs(LEFT_DEG - left_deg).argmin()]

    assert [at(0, 1.5), at(4, 1.5), at(0, 4.5)] == pytest.approx([0.5 * 0.3] * 3, abs=0.01)
    assert [at(2, 1.5), at(0, 3), at(-2, 4.5)] == pytest.approx([0.5] * 3, abs=0.01)


def test_the_nearest_thing_hides_the_others(view):
    assert view([post(5, 0), post(15, 0, albedo=0.8)], [WALL_AHEAD])[ABOVE_HORIZON, 180] == pytest.approx(0.1, abs=0.01)
    np.testing.assert_array_equal(view([post(15, 0)], [WALL_AHEAD]), view(walls=[WALL_AHEAD]))


def test_things_fade_into_the_sky_with_the_square_of_their_range(view):
    assert view([post(80.5, 0, radius_m=1.2)])[ABOVE_HORIZON, 180] == pytest.approx(0.75 * 0.1 + 0.25, abs=0.002)
    np.testing.assert_array_equal(view([post(165, 0, radius_m=3)]), view())


def test_things_come_into_sight_as_the_camera_moves(world_of, plain):
    renderer = Renderer(world_of([post(300, 0)]), OVERCAST, 360, 60)
    assert not covered(renderer.render(np.zeros(3))[ABOVE_HORIZON]).any()
    assert covered(renderer.render(np.array([290.0, 0, 0]))[ABOVE_HORIZON]).sum() == 6


@pytest.mark.parametrize(("tilt_deg", "lowered_by"), [((5, 0), [5, 0, -5, 0]), ((0, 3), [0, 3, 0, -3])])
def test_tilt_moves_the_horizon(view, tilt_deg, lowered_by):
    sky_rows = (~covered(view(tilt_deg=tilt_deg))).sum(axis=0)
    ahead_left_behind_right = [180, 90, 0, 270]
    assert (sky_rows[ahead_left_behind_right] - 42).tolist() == lowered_by


@pytest.mark.parametrize(("sun_deg", "factor"), [(180, 1.4), (0, 0.6), (90, 1.0)])
def test_a_wall_is_lit_from_the_side_of_the_sun(view, sun_deg, factor):
    drawn_backwards = WALL_AHEAD._replace(north_m=10, run_north_m=-20)
    for wall in (WALL_AHEAD, drawn_backwards):
        image = view(walls=[wall], light=Light(sun_deg, sunshine=0.5))
        assert image[ABOVE_HORIZON, 168] == pytest.approx(0.5 * factor, abs=0.01)


def test_a_solid_is_lit_from_the_side_of_the_sun(view):
    row = view([post(10, 0, radius_m=2, albedo=0.2)], light=Light(sun_deg=90, sunshine=0.5))[ABOVE_HORIZON]
    north_m = 9.1 * math.tan(math.radians(5.5))
    assert row[174] - row[185] == pytest.approx(2 * 0.2 * 0.8 * 0.5 * north_m / 2, rel=0.03)


def test_the_sky_is_brightest_towards_the_sun(view):
    sky = view(pose=(0.0, 0.0, math.radians(20)), light=Light(sun_deg=80, sunshine=1.0))[0]
    np.testing.assert_allclose(sky, np.exp(0.3 * np.cos(np.radians(LEFT_DEG - 60))), rtol=1e-4)


def test_a_photograph_of_the_sky_runs_clockwise_from_the_zenith_down():
    picture = np.array([[1.0, 2.0], [3.0, 6.0]])
    sky = sky_radiance(Light(sky=picture), elevation_deg=np.array([80, 10, -10]))
    np.testing.assert_allclose(sky[[0, -1]], np.array([[2, 6, 6], [1, 3, 3]]) / 3.5, rtol=1e-6)


def test_clouds_follow_their_seed():
    first, again, other = (sky_radiance(Light(sunshine=0, cloud_seed=seed), UP_DEG[:42]) for seed in (0, 0, 1))
    np.testing.assert_array_equal(first, again)
    assert np.abs(first - other).max() > 0.1
    assert np.log(first).std() == pytest.approx(0.12, rel=0.2)


def test_grain_lies_still_on_the_ground_and_blurs_with_range(world_of):
    renderer = Renderer(world_of(), OVERCAST, 360, 60)
    ground = renderer.render(np.zeros(3))[UP_DEG < 0]
    turned = renderer.render(np.array([0, 0, math.radians(10)]))[UP_DEG < 0]
    np.testing.assert_allclose(turned, np.roll(ground, 10, axis=1), atol=1e-5)
    assert ground[-1].std() > 0.03
    assert ground[0].std() < 0.003


def test_each_level_of_the_texture_is_smoother_than_the_last():
    spread = make_texture(0).std(axis=(0, 1))
    assert spread[0] == pytest.approx(1, abs=0.1)
    assert (np.diff(spread) < 0).all()
