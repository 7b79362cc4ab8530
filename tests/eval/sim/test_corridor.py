import math
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from encoders.flow.estimators import Normalised
from eval.sim import corridor_control
from eval.sim.corridor import Corridor, moved, photo_texture, random_texture
from eval.sim.corridor_control import centring_controller, fixed_point, heading_controller
from lava_models.base.errors import SettingError

RAY_RAD = (np.arange(300) + 0.5) * 2 * np.pi / 300


def wave(along_m):
    return 0.5 + 0.4 * np.sin(2 * np.pi * 3 * along_m)


WAVY = Corridor(wave((np.arange(1000) + 0.5) / 1000))


def test_each_ray_sees_the_wall_where_it_meets_it():
    bearing = RAY_RAD + 0.2
    wall_m = np.where(np.sin(bearing) > 0, 0.05, -0.05)
    expected = wave(0.97 + (wall_m - 0.02) / np.tan(bearing))
    sideways = np.abs(np.sin(bearing)) > 0.7
    np.testing.assert_allclose(WAVY.views(np.array([0.97, 0.02, 0.2]))[sideways], expected[sideways], atol=0.005)


def test_a_move_is_in_the_frame_of_the_robot():
    assert moved(np.array([1, 2, math.pi / 2]), np.array([3, 4, 5]), 0.1) == pytest.approx(
        [0.5, 2.4, math.pi / 2 + 0.3]
    )


@pytest.mark.parametrize("velocity", [(1, 0, 0), (0, 0.1, 0), (0, 0, 0.1)])
def test_the_camera_obeys_equation_3(velocity):
    rendered, predicted = WAVY.equation_3(np.array([0.3, 0.02, 0.1]), np.array(velocity))
    sideways = np.abs(np.sin(RAY_RAD + 0.1)) > 0.7
    np.testing.assert_allclose(rendered[sideways], predicted[sideways], atol=0.03 * np.abs(rendered[sideways]).max())


def test_a_flight_lasts_four_seconds_unless_it_touches_a_wall():
    seen = []

    def straight_on(before, view):
        seen.append((before, view))
        return np.array([0, 0.1, 0]), 7.0

    flight = WAVY.fly(np.array([0.2, 0, 0]), straight_on)
    assert flight.shape == (800, 4)
    assert flight[-1] == pytest.approx([0.2 + 799 * 0.0005, 0, 0, 7])
    np.testing.assert_allclose(seen[0], WAVY.views(np.array([[0.1995, 0, 0], [0.2, 0, 0]])), atol=1e-9)
    np.testing.assert_array_equal(seen[1][0], seen[0][1])
    assert len(WAVY.fly(np.array([0.2, -0.0451, -math.pi / 2]), straight_on)) == 10


def test_babbling_is_labelled_with_what_the_robot_did():
    cruising = WAVY.babble(0, 300)
    assert (cruising.velocity[:, 1:] == (0.1, 0)).all()
    assert np.abs(cruising.heading_rad).max() == pytest.approx(math.radians(15), rel=0.03)
    assert np.abs(cruising.left_m).max() == pytest.approx(0.015, rel=0.03)
    hovering = WAVY.babble(0, 300, cruising=False)
    assert np.abs(hovering.velocity).max(axis=0) == pytest.approx([1, 0.1, 0.1], rel=0.03)
    assert np.abs(hovering.heading_rad).max() == pytest.approx(math.radians(5), rel=0.03)
    left = 75
    slope = (hovering.before[:, left + 1] - hovering.before[:, left - 1]) / (RAY_RAD[2] - RAY_RAD[0])
    rotation, forward, _ = hovering.velocity.T
    predicted = slope * (rotation - forward / (0.05 - hovering.left_m)) * hovering.dt_s
    change = (hovering.after - hovering.before)[:, left]
    assert change @ predicted / (predicted @ predicted) == pytest.approx(1, abs=0.05)


def test_a_random_texture_has_a_1_over_f_spectrum():
    texture = random_texture(0)
    amplitude = np.abs(np.fft.rfft(texture))
    assert (texture.mean(), texture.std()) == pytest.approx((0.5, 0.15), abs=0.002)
    assert amplitude[[2, 16, 64]] / amplitude[8] == pytest.approx([1, 1 / 2, 1 / 8], rel=0.05)


def test_a_photograph_gives_its_middle_row_unless_that_is_blank(tmp_path):
    picture = np.array([[250] * 3, [50, 100, 200], [250] * 3], np.uint8)
    Image.fromarray(picture).save(tmp_path / "wall.png")
    assert photo_texture(tmp_path / "wall.png") == pytest.approx([0.25, 0.5, 1], rel=1e-4)
    Image.fromarray(np.roll(picture, 1, axis=0)).save(tmp_path / "blank.png")
    with pytest.raises(SettingError, match="is blank"):
        photo_texture(tmp_path / "blank.png")


def test_the_papers_controller_turns_against_the_heading():
    velocity, heading = heading_controller(SimpleNamespace(estimate=lambda before, view: 0.2))(None, None)
    assert (*velocity, heading) == pytest.approx((-1, 0.1, 0, 0.2))


def test_the_centring_controller_eases_into_a_turn_back_to_the_middle():
    rotations_told = []

    def estimate(before, view, rotation):
        rotations_told.append(rotation)
        return 0.1, 0.02

    control = centring_controller(estimate)
    wanted = -5 * (0.1 + 15 * 0.02)
    assert [control(None, None)[0][0] for _ in range(2)] == pytest.approx([wanted / 8, wanted * 15 / 64])
    assert rotations_told == pytest.approx([0, wanted / 8])


def test_fixed_point_agrees_with_floats_from_the_start_of_each_flight(monkeypatch):
    monkeypatch.setattr(corridor_control, "lava_installed", lambda: False)
    corridor = Corridor(random_texture(0))
    estimator = Normalised.learn(corridor.babble(0, 1000))
    with fixed_point(estimator) as (estimate, where):
        assert "direct" in where
        for start in ([0.3, 0.01, 0.1], [0.7, -0.01, -0.2]):
            before = corridor.views(np.array(start))
            view = corridor.views(moved(np.array(start), np.array([0.5, 0.1, 0]), 0.005))
            assert estimate(before, view, 0.5) == pytest.approx(estimator.estimate(before, view, 0.5), rel=0.15)
