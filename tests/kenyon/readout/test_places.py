import numpy as np
import pytest

import kenyon
from eval.sim.render import Light
from eval.sim.sensors import FrameCamera
from kenyon.readout.places import OverlapReadout, best_of_scan


def test_each_lobe_gives_its_best_heading_and_the_lobes_are_averaged():
    similarity = np.array([[[0.1, 0.9], [0.5, 0.0]], [[0.3, 0.2], [0.1, -0.1]]], np.float32)
    assert best_of_scan(similarity) == pytest.approx([0.4, 0.45])


def test_overlaps_become_pearsons_correlation(frames):
    contents = kenyon.learn(frames[:30], "panorama:120", backend="direct").contents
    (learned,) = (projection.learned for projection in contents.circuit.projections if projection.rule)
    synapses = learned.reshape(1024, -1)
    code = synapses[:, 1] ^ (np.random.default_rng(0).random(1024) < 0.05)
    scores = OverlapReadout(contents).scores(np.append(code @ synapses, code.sum())[None])
    assert scores[contents.routes[0].starts] == pytest.approx(np.corrcoef(code, synapses.T)[0, 1:], abs=1e-5)


def test_a_reading_has_the_time_and_distance_of_its_taught_view(event_memory, events):
    readings = event_memory.recall(events, "direct")
    assert readings["taught_time_s"] == pytest.approx(0.1 * (readings["place"] + 1))
    assert readings["distance_m"] == pytest.approx(0.5 * readings["place"], abs=0.1)
    assert readings["place"][-1] == pytest.approx(14, abs=2)


@pytest.mark.parametrize("left_m", [-1.0, 1.0])
def test_a_robot_beside_the_route_is_turned_back_towards_it(memory, scene, left_m):
    camera = FrameCamera(scene.world, Light())
    beside = np.array([camera.capture(pose) for pose in scene.track.pose(np.arange(0, 30, 0.5), left_m)])
    assert -left_m * np.median(memory.recall(beside, "direct")["turn_deg"]) > 2


@pytest.mark.parametrize("model", ["longrange", "matcher"])
def test_some_compartments_score_as_they_do_among_all(frames, model):
    memory = kenyon.learn(frames[:30], "panorama", model, "reference")
    memory.add(frames[30:60], "second", backend="reference")
    response = memory.responses(next(iter(memory.views(frames[40:41]))).grids, "reference")
    first, second = (len(route.starts) for route in memory.contents.routes)
    everywhere = memory.model.readout(memory.contents)._similarity(response, np.arange(first + second))
    chosen = np.array([0, second - 1])
    some = memory.model.readout(memory.contents, "second")._similarity(response, chosen)
    assert some.dtype == np.float32
    np.testing.assert_array_equal(some, everywhere[..., first + chosen])


def test_on_a_long_route_the_turn_is_found_within_the_window():
    views = np.random.default_rng(0).random((500, 24, 180))
    memory = kenyon.learn(views, "panorama", backend="direct")
    readings = memory.recall(np.roll(views[400:420], 9, axis=2), "direct")
    assert readings["place"].tolist() == list(range(400, 420))
    assert readings["turn_deg"] == pytest.approx(-18, abs=2)


def test_a_strange_scene_gets_no_wild_turns():
    views = np.random.default_rng(0).random((400, 24, 180))
    readings = kenyon.learn(views[:100], "panorama", backend="direct").recall(views[100:], "direct")
    assert not readings["on_route"].any()
    assert np.percentile(abs(readings["turn_deg"]), 98) < 26
