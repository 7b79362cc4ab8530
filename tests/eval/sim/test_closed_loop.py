import math
from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import pytest

from eval.sim import closed_loop
from eval.sim.closed_loop import carried, standard_ride
from eval.sim.track import Track
from eval.sim.world import World

STRAIGHT = Track(np.array([[0, 0], [200, 0]]))


@pytest.fixture
def stand_in(monkeypatch):
    """A memory that is shown the true pose, and answers with the readings that a function of it gives."""
    eye = SimpleNamespace(place=lambda pose: None, look=lambda pose: [pose])
    monkeypatch.setattr(closed_loop, "open_eye", lambda *_: eye)

    def memory(feed):
        follower = SimpleNamespace(feed=feed, counts=lambda: None)
        contents = SimpleNamespace(view_settings=SimpleNamespace(sensor="frames"), camera=None)
        return SimpleNamespace(contents=contents, follow=lambda backend: nullcontext(follower))

    return memory


def says(turn_deg=0.0, place_m=0.0, on_route=True):
    return [SimpleNamespace(confidence=0.9, on_route=on_route, place=round(place_m / 0.5), turn_deg=turn_deg)]


def steers_well(pose):
    east_m, north_m, heading_rad = pose
    return says(-math.degrees(heading_rad + 0.5 * north_m), east_m)


def test_an_agent_that_steers_well_is_never_reset(stand_in):
    run = standard_ride(stand_in(steers_well), None, STRAIGHT)
    steps = run.steps
    assert run.resets == 0
    assert run.mean_error_m == pytest.approx(np.abs(steps["north_m"]).mean(), abs=0.05)
    assert steps["north_m"][0] == pytest.approx(0.5, abs=0.1)
    assert steps["along_m"][-1] == pytest.approx(STRAIGHT.length_m - 0.75, abs=0.3)
    np.testing.assert_allclose(steps["along_m"], steps["east_m"], atol=0.13)
    np.testing.assert_allclose(steps["place"][1:] * 0.5, steps["east_m"][:-1], atol=0.26)
    assert (steps["confidence"] == 0.9).all()


def test_each_step_turns_by_a_share_of_the_reading_with_bias_and_noise(stand_in):
    steps = standard_ride(stand_in(steers_well), None, STRAIGHT).steps
    unasked_rad = np.diff(steps["heading_rad"]) - 0.4 * np.radians(steps["turn_deg"][1:])
    assert unasked_rad.mean() == pytest.approx(0.005, abs=0.002)
    assert unasked_rad.std() == pytest.approx(0.02, rel=0.1)
    moves = np.diff(steps["east_m"] + 1j * steps["north_m"])
    np.testing.assert_allclose(np.angle(moves), steps["heading_rad"][1:], atol=1e-9)
    assert (np.abs(moves).min(), np.abs(moves).max()) == pytest.approx((0.4, 0.6), abs=0.01)


@pytest.mark.parametrize("side", [1, -1])
def test_an_agent_that_strays_is_put_back_a_step_on(stand_in, side):
    run = standard_ride(stand_in(lambda pose: says(turn_deg=5 * side)), None, STRAIGHT)
    steps = run.steps
    assert run.resets == pytest.approx(200 / 9, rel=0.25)
    np.testing.assert_array_equal(steps["reset"], side * steps["left_m"] > 2.5)
    resets = np.flatnonzero(steps["reset"][:-1])
    np.testing.assert_allclose(steps["north_m"][resets + 1], 0, atol=0.1)
    np.testing.assert_allclose(steps["east_m"][resets + 1] - steps["along_m"][resets], 0.5 + 0.5, atol=0.11)


def test_an_agent_that_turns_round_is_reset(stand_in):
    def turns_back_at_20_m(pose):
        return says(turn_deg=180 / 0.4) if 20 < pose[0] < 20.6 and abs(pose[2]) < 1 else keeps_its_way(pose)

    def keeps_its_way(pose):
        return steers_well(pose) if abs(pose[2]) < 1 else says()

    steps = standard_ride(stand_in(turns_back_at_20_m), None, STRAIGHT).steps
    first_reset = steps[steps["reset"]][0]
    assert abs(first_reset["left_m"]) < 1
    assert first_reset["along_m"] == pytest.approx(20.3 - 2.8, abs=0.6)


def test_a_step_without_a_reading_goes_straight_on(stand_in):
    readings = iter([says(turn_deg=20)])
    steps = standard_ride(stand_in(lambda pose: next(readings, [])), None, STRAIGHT).steps
    assert steps["heading_rad"][:5] == pytest.approx(math.radians(0.4 * 20), abs=0.06)


@pytest.mark.parametrize(
    ("error_m", "on_route", "views_needed"),
    [(0, True, 1), (3.5, True, 1), (4.5, True, np.inf), (-4.5, True, np.inf), (0, False, np.inf)],
)
def test_placed_again_means_near_enough_and_saying_so(stand_in, error_m, on_route, views_needed):
    memory = stand_in(lambda pose: says(place_m=pose[0] + error_m, on_route=on_route))
    assert carried(memory, None, STRAIGHT, carries=10).tolist() == [views_needed] * 10


def test_the_views_until_the_first_right_reading_are_counted(stand_in):
    poses = []

    def sure_from_the_seventh_view(pose):
        poses.append(pose)
        return says(place_m=pose[0], on_route=(len(poses) - 1) % 20 >= 6)

    assert carried(stand_in(sure_from_the_seventh_view), None, STRAIGHT, carries=10).tolist() == [7] * 10
    east_m = np.reshape(poses, (10, 20, 3))[..., 0]
    assert np.diff(east_m) == pytest.approx(0.5, abs=0.1)
    assert np.ptp(east_m[:, 0]) > 100


def test_a_memory_guides_in_its_own_world_and_not_in_another(memory, scene):
    elsewhere = World.along(scene.track, seed=9)
    assert standard_ride(memory, scene.world, scene.track, "direct").resets == 0
    assert standard_ride(memory, elsewhere, scene.track, "direct").placing.right == 0
    assert np.isfinite(carried(memory, scene.world, scene.track, "direct", carries=4)).mean() > 0.5
    assert np.isinf(carried(memory, elsewhere, scene.track, "direct", carries=4)).all()


@pytest.mark.parametrize(
    ("off_m", "on_route", "shares"), [(3, True, (1, 0)), (5, True, (0, 1)), (0, False, (0, 0)), (5, False, (0, 0))]
)
def test_a_view_on_route_is_right_within_4_m_and_otherwise_wrong(stand_in, off_m, on_route, shares):
    memory = stand_in(lambda pose: says(steers_well(pose)[0].turn_deg, pose[0] + off_m, on_route))
    run = standard_ride(memory, None, STRAIGHT)
    assert run.placing == (len(run.steps), *np.multiply(shares, len(run.steps)))
