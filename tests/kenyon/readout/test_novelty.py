from dataclasses import replace

import numpy as np
import pytest

import kenyon
from kenyon.contents import Levels, Route
from kenyon.readout.novelty import NearestViewReadout, NoveltyReadout

SMALL = {"ardin": {"kc_count": 4000}, "ardin-lif": {"kc_count": 4000}}


@pytest.fixture(scope="module")
def contents(frames):
    """With five headings, 4 degrees apart."""
    blank = kenyon.Memory.untaught(frames, "panorama", "perfect", settings={"scan_deg": 8}).contents
    return replace(blank, routes=(Route("only", 5),), levels=Levels(familiar=-2, unfamiliar=-8, spread=3))


def test_confidence_follows_the_likelihood_ratio_of_the_levels(contents):
    """A familiar view is worth 6 x 3 / 9 = 2 in log odds, less the doubt of 0.5."""
    readout = NoveltyReadout(contents)
    verdicts = [readout.read(np.full((5, 1), novelty)) for novelty in (2, 3.5, 50)]
    log_odds = np.array([1.5, 0.7 * 1.5 + 0.5, 0.7 * 1.55 - 2.5])
    assert [verdict.confidence for verdict in verdicts] == pytest.approx(1 / (1 + np.exp(-log_odds)))
    assert [verdict.on_route for verdict in verdicts] == [True, True, False]
    assert [verdict.familiarity for verdict in verdicts] == [-2, -3.5, -50]
    assert (verdicts[0].route, verdicts[0].place) == ("only", -1)


@pytest.mark.parametrize(("novelty", "turn_deg"), [([9, 9, 3, 1, 3], 4), ([0, 0, 0, 5, 9], -4)])
def test_the_turn_is_to_the_least_novel_heading_or_the_middle_of_several(contents, novelty, turn_deg):
    assert NoveltyReadout(contents).read(np.array(novelty)[:, None]).turn_deg == pytest.approx(turn_deg)


def test_mixed_routes_have_no_name_and_cannot_be_chosen(contents):
    two = replace(contents, routes=(Route("a", 2), Route("b", 3)))
    assert NoveltyReadout(two).read(np.ones((5, 1))).route == ""
    with pytest.raises(kenyon.SettingError, match="mixes its routes"):
        NoveltyReadout(two, "a")


@pytest.mark.parametrize(("nearest", "where"), [(2, ("a", 2, True)), (4, ("b", 1, False)), (7, ("b", 4, True))])
def test_the_nearest_view_gives_the_route_and_the_place(contents, nearest, where):
    later = Route("b", 5, times_us=np.arange(5) * 250_000, distances_mm=np.arange(5) * 1500)
    response = np.full((5, 8), 9.0)
    response[1, nearest] = 1
    verdict = NearestViewReadout(replace(contents, routes=(Route("a", 3), later))).read(response)
    assert (verdict.route, verdict.place, verdict.at_end) == where
    if verdict.route == "b":
        assert (verdict.taught_time_s, verdict.distance_m) == (0.25 * verdict.place, 1.5 * verdict.place)


@pytest.mark.parametrize("model", ["ardin", "ardin-lif", "perfect"])
def test_the_published_models_say_on_route_for_taught_views_and_not_for_others(model, frames):
    settings = {"scan_deg": 0} | SMALL.get(model, {})
    memory = kenyon.learn(frames[:10], "panorama", model, settings=settings)
    on_route = memory.recall(np.concatenate([frames[:10], frames[-10:, ::-1]]))["on_route"]
    assert on_route[2:10].all()
    assert not on_route[14:].any()


@pytest.mark.parametrize(("weight", "change"), [(0, 1), (1, -1)])
def test_an_own_circuit_finds_taught_views_familiar_whichever_way_it_learns(frames, weight, change):
    populations = [kenyon.Population("kc", 400, kenyon.Lif(4095, 0, 20)), kenyon.Population("mbon", 1, kenyon.Graded())]
    projections = [
        kenyon.Projection(kenyon.INPUT, "kc", kenyon.RandomWiring(10, (2,))),
        kenyon.Projection("kc", "mbon", kenyon.AllToAll(weight), rule=kenyon.TeacherGated(change)),
    ]
    memory = kenyon.learn(frames[:2], "panorama", kenyon.Circuit(360, 8, populations, projections, "mbon"), "direct")
    familiarity = memory.recall(frames[[0, 1, -1]], "direct")["familiarity"]
    assert familiarity[:2].min() > familiarity[2]
