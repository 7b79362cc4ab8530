import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.spatial.distance import cdist

from eval.sim.landscape import Landscape
from eval.sim.maps import draw_map
from eval.sim.scenes import Scene
from eval.sim.things import SOLID, WALL, Solid, Wall
from eval.sim.track import Track
from eval.sim.world import World

STRAIGHT = Track(np.array([[0, 0], [900, 0]]))


def places_m(things):
    return np.column_stack([things["east_m"], things["north_m"]])


def filled(character, length_m=300):
    landscape = Landscape(STRAIGHT, np.random.default_rng(0))
    character(landscape, 100, 100 + length_m)
    return np.array(landscape.solids, SOLID), np.array(landscape.walls, WALL)


def test_a_world_has_every_character_and_goes_on_past_both_ends():
    world = World.along(STRAIGHT, seed=1)
    starts_m, characters = zip(*world.stretches, strict=True)
    assert sorted(characters[:5]) == ["avenue", "built-up", "open", "terrace", "wooded"]
    assert starts_m[0] == -60
    assert 70 <= np.diff(starts_m).min() <= np.diff(starts_m).max() <= 220
    east_m = np.concatenate([world.solids["east_m"], world.walls["east_m"]])
    assert east_m.min() < -40 and east_m.max() > 940


def test_the_seed_picks_the_world(eastward):
    first, again, other = (World.along(eastward, seed).solids.tobytes() for seed in (1, 1, 2))
    assert first == again != other


def test_the_track_and_other_points_are_kept_clear():
    side_road_m = np.column_stack([np.arange(0, 900, 0.5), np.full(1800, 12)])
    world = World.along(STRAIGHT, 1, keep_clear_m=side_road_m)
    ridden_m = np.vstack([STRAIGHT.points_m[::2], side_road_m])
    uprights = world.solids[world.solids["roundness"] == 0]
    assert cdist(places_m(uprights), ridden_m).min() >= 3.5
    assert cdist(places_m(world.walls), ridden_m).min() >= 3.5


def test_a_terrace_is_one_house_over_and_over_on_both_sides():
    _, walls = filled(Landscape.terrace)
    assert len(np.unique(walls[["high_m", "albedo", "grain_m", "window_m"]])) == 1
    houses = walls.reshape(-1, 2, 4)  # Along the track, right and left, walls.
    front_m = houses["run_east_m"][0, 0, 0]
    set_back_m = houses["north_m"][0, 1, 0]
    assert 8 <= front_m <= 12 and 7 <= set_back_m <= 11
    assert houses["east_m"][0, 0] == pytest.approx(100 + front_m / 2 * np.array([-1, 1, 1, -1]))
    assert houses["north_m"][0, 0] == pytest.approx(-set_back_m - np.array([0, 0, 9, 9]))
    assert houses["run_north_m"][0, 1] == pytest.approx([0, 9, 0, -9])
    np.testing.assert_allclose(np.diff(houses["east_m"], axis=0), front_m + 3, rtol=1e-4)


def test_houses_in_a_built_up_stretch_all_differ_and_do_not_overlap():
    _, walls = filled(Landscape.built_up)
    fronts = walls[::4]
    assert len(np.unique(fronts["high_m"])) == len(fronts) > 20
    left = fronts[fronts["north_m"] > 0]
    assert (np.diff(left["east_m"]) > left["run_east_m"][:-1]).all()


def test_an_avenue_is_evenly_spaced_pairs_of_trees_of_much_the_same_height():
    solids, _ = filled(Landscape.avenue)
    trunks = solids[solids["roundness"] == 0][:40].reshape(20, 2)
    np.testing.assert_allclose(trunks["north_m"][:, 0], -trunks["north_m"][:, 1])
    assert np.ptp(np.diff(trunks["east_m"], axis=0)) < 1e-3
    assert 1 < trunks["high_m"].max() / trunks["high_m"].min() < 1.05 / 0.95


def test_a_wood_has_trees_with_trunks_and_bushes_without():
    solids, walls = filled(Landscape.wooded, 600)
    trunks = solids[solids["roundness"] == 0]
    crowns = solids[solids["low_m"] > 0]
    bushes = solids[solids["low_m"] < 0]
    assert len(walls) == 0
    assert len(trunks) == pytest.approx(600 * 0.7 * (1 - 3.5 / 40), rel=0.15)
    assert len(bushes) == pytest.approx(2 * 600 * 0.15 * (1 - 3.5 / 15), rel=0.3)
    np.testing.assert_allclose(crowns["low_m"], 0.3 * 2 * np.repeat(trunks["high_m"], 2), rtol=1e-5)
    assert bushes["high_m"].max() < 3.5


def test_open_ground_has_a_post_every_35_m():
    solids, _ = filled(Landscape.open, 350)
    posts = solids[solids["grain_m"] == 0]
    assert len(posts) == 10
    assert (np.abs(np.abs(posts["north_m"]) - 5.5) <= 1.5).all()


def test_the_map_shows_things_where_they_stand(eastward, world_of):
    world = world_of([Solid(3, 8, 2, 0, 5, 0.1)], [Wall(1, 5, 10, 2, 4, 0.5, 0, 3)])
    axes = Figure().subplots()
    draw_map(axes, Scene(eastward, world), margin_m=10)
    trees, walls = axes.collections
    assert trees.get_offsets().tolist() == [[3, 8]]
    assert walls.get_segments()[0].tolist() == [[1, 5], [11, 7]]
    assert axes.axis() == pytest.approx((-10, 50, -10, 10), abs=0.3)
