import gc
import itertools
import logging
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kenyon
from eval.sim.scenes import Scene
from eval.sim.track import Track
from kenyon.models import MODELS

SMALL = {
    "ardin": {"kc_count": 2000},
    "ardin-lif": {"kc_count": 2000},
    "zhu": {"kc_count": 1000},
    "infomax": {"units": 100},
}


@pytest.fixture(scope="module")
def elsewhere():
    return np.array([frame.image for frame in Scene.along(Track.winding(60, 9), 9).ride(sensor="frames").frames()])


@pytest.mark.parametrize("sensor", ["frames", "events"])
@pytest.mark.parametrize("model", MODELS)
def test_every_model_follows_as_it_recalls_after_a_round_trip(model, sensor, frames, events, tmp_path, same):
    ride, camera = (frames[:12], "panorama") if sensor == "frames" else (events, "navdataset")
    taught = kenyon.learn(ride, camera, model, settings=SMALL.get(model))
    taught.save(tmp_path / "route.h5")
    memory = kenyon.load(tmp_path / "route.h5")
    with memory.follow() as follower:
        live = [
            reading
            for part in (ride if sensor == "frames" else np.array_split(ride, 7))
            for reading in follower.feed(part)
        ]
        live += follower.flush()
    same(live, taught.recall(ride, "direct" if taught.backend == "lava" else None))
    assert np.isfinite([(reading.familiarity, reading.confidence, reading.turn_deg) for reading in live]).all()


@settings(max_examples=8)
@given(st.lists(st.integers(0, 70_000), max_size=30))
def test_results_do_not_depend_on_the_chunks(event_memory, events, same, cuts):
    buffer, live = np.empty_like(events), []
    with event_memory.follow("direct") as follower:
        for chunk in np.split(events, sorted(cuts)):
            buffer[: len(chunk)] = chunk  # As a driver reuses its buffer.
            live += follower.feed(buffer[: len(chunk)])
        live += follower.flush()
    same(live, event_memory.recall(events, "direct"))


def test_a_stated_time_completes_a_view_at_once(event_memory, events):
    end_us = events["t"][0] + 100_000
    with event_memory.follow("direct") as follower:
        assert follower.feed(events[events["t"] < end_us]) == []
        assert len(follower.feed(events[:0], time_s=(end_us + 100) / 1e6)) == 1


def test_views_that_are_already_cut_give_the_same_readings_and_scores(memory, second_frames, same):
    (batch,) = memory.views(second_frames[:20])
    readings = memory.recall_views(batch.grids, "direct")
    same(readings, memory.recall(second_frames[:20], "direct"))
    assert memory.counts.presentations == 20 * 15
    with memory.scorer("direct") as score:
        scores = score(batch.grids)
    assert scores.shape == (20, memory.contents.routes[0].views)
    assert np.all(scores.max(axis=1) <= readings["familiarity"])  # The scan includes straight ahead.
    assert memory.counts.presentations == 20


def test_a_follower_counts_its_views_and_says_when_it_is_closed(memory, frames):
    with memory.follow("direct") as follower:
        readings = follower.feed(frames[0]) + follower.feed(frames[1], time_s=0.25)
    assert [reading.view for reading in readings] == [0, 1]
    assert readings[1].time_s == 0.25
    with pytest.raises(kenyon.BackendError, match="`with` block"):
        follower.feed(frames[1])


def test_a_further_route_needs_the_same_camera_and_a_chosen_route_must_exist(frames):
    memory = kenyon.learn(frames[:5], "panorama", backend="direct")
    with pytest.raises(kenyon.SettingError, match="another camera"):
        memory.add(frames[:5], camera="panorama:180")
    memory.add(frames[:5], camera="panorama", backend="direct")
    with pytest.raises(kenyon.SettingError, match="no route 'home'; it has 'route1', 'route2'"):
        memory.recall(frames, route="home")


def test_readings_are_causal(memory, second_frames, same):
    same(memory.recall(second_frames[:30], "direct"), memory.recall(second_frames, "direct")[:30])


@pytest.mark.parametrize("left_deg", [-30, -10, 14, 34])
def test_the_turn_undoes_a_rotation(memory, frames, left_deg):
    readings = memory.recall(np.roll(frames, left_deg // 2, axis=2), "direct")
    assert np.median(readings["turn_deg"]) == pytest.approx(-left_deg, abs=2)


def test_a_forward_camera_steers_only_if_its_field_of_view_is_known(frames):
    ahead, turned_left = frames[..., 60:120], frames[..., 55:115]
    assert np.isnan(kenyon.learn(ahead, "forward", backend="direct").recall(ahead, "direct")["turn_deg"]).all()
    readings = kenyon.learn(ahead, "forward:120", backend="direct").recall(turned_left, "direct")
    assert np.median(readings["turn_deg"]) == pytest.approx(-10, abs=2.5)


def test_opponent_memories_steer_without_a_scan(frames):
    memory = kenyon.learn(frames, "panorama", "opponent", "direct")
    turns = [np.median(memory.recall(np.roll(frames, shift, axis=2), "direct")["turn_deg"]) for shift in (-5, 0, 5)]
    assert turns == pytest.approx([10, 0, -10], abs=3)
    assert memory.counts.presentations == len(frames)


def test_the_end_is_signalled_and_another_place_is_not_the_route(memory, frames, elsewhere):
    readings = memory.recall(np.concatenate([frames, elsewhere]), "direct")
    on_it, after = readings[: len(frames)], readings[len(frames) + 10 :]
    assert on_it["on_route"][3:].all() and after["on_route"].mean() <= 0.05  # Both have terraces of like houses.
    assert not on_it["at_end"][:-10].any() and on_it["at_end"][-1]


@pytest.mark.parametrize("sensor", ["frames", "events"])
def test_one_terrace_is_not_taken_for_another(sensor):
    taught, alike = (Scene.along(Track.winding(60, seed), seed).ride(sensor=sensor) for seed in (1, 5))
    memory = kenyon.learn(taught, taught.camera, backend="direct")
    assert memory.recall(alike, "direct")["on_route"].mean() <= 0.05


@pytest.mark.parametrize("model", ["ardin", "ardin-lif"])
def test_ardins_models_learn_sparse_events(model, events, bag):
    memory = kenyon.learn(events, "navdataset", model, "direct", settings={"scan_deg": 0})
    familiarity = memory.recall(bag, "direct")["familiarity"]
    assert familiarity[:14].min() > familiarity[30:].max()


def test_a_stop_costs_no_memory_and_keeps_the_place(memory, frames):
    stopped = np.concatenate([frames[:50], np.repeat(frames[50:51], 400, axis=0), frames[50:]])
    taught = kenyon.learn(stopped, "panorama", backend="direct")
    assert len(taught.contents.routes[0].starts) <= len(memory.contents.routes[0].starts) + 1
    assert abs(taught.recall(frames, "direct")["place"][80] - 480) <= 3
    during = memory.recall(stopped, "direct")[50:450]
    assert during["on_route"].all() and np.abs(during["place"] - 50).max() <= 6


def test_routes_are_added_without_harm_and_can_be_chosen(frames, elsewhere, tmp_path, same):
    memory = kenyon.learn(frames, "panorama", backend="direct", name="out")
    alone = memory.recall(frames, "direct")
    memory.add(elsewhere, "=back", backend="direct")
    memory.save(tmp_path / "both.h5")
    memory = kenyon.load(tmp_path / "both.h5")
    same(memory.recall(frames, "direct", route="out"), alone)
    only_back = memory.recall(elsewhere, "direct", route="=back")
    assert np.median(np.abs(only_back["place"] - only_back["view"])) <= 1
    readings = memory.recall(np.concatenate([frames, elsewhere]), "direct")
    assert [name for name, _ in itertools.groupby(readings["route"][readings["on_route"]])] == ["out", "=back"]
    kenyon.write_csv(readings, tmp_path / "readings.csv")
    assert ",'=back," in (tmp_path / "readings.csv").read_text()
    with pytest.raises(kenyon.SettingError, match="already has"):
        memory.add(frames, "out")


def test_positions_give_metres(event_memory, bag, frames, tmp_path):
    readings = event_memory.recall(bag, "direct")
    assert np.median(np.abs(readings["distance_m"] - 0.5 * readings["view"])) < 0.6
    (tmp_path / "short.csv").write_text("x_m,y_m\n0,0\n1,0\n")
    with pytest.raises(kenyon.RecordingError, match="2 positions for the 121 views"):
        kenyon.learn(frames, "panorama", backend="direct", positions=tmp_path / "short.csv")


def test_an_own_circuit_runs_on_every_back_end(frames, second_frames, same):
    populations = [kenyon.Population("kc", 400, kenyon.Lif(4095, 0, 20)), kenyon.Population("mbon", 1, kenyon.Graded())]
    projections = [
        kenyon.Projection(kenyon.INPUT, "kc", kenyon.RandomWiring(10, (2,))),
        kenyon.Projection("kc", "mbon", kenyon.AllToAll(1), rule=kenyon.TeacherGated(-1)),
    ]
    memory = kenyon.learn(
        frames[:3], "panorama", kenyon.Circuit(360, 8, populations, projections, "mbon"), settings={"scan_deg": 10}
    )
    ride = np.concatenate([frames[:3], frames[-3:]])
    direct = memory.recall(ride, "direct")
    assert direct["familiarity"][:3].min() == 0 > direct["familiarity"][3:].max()
    for backend in ("lava", "stock", "reference"):
        same(memory.recall(ride, backend), direct)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"camera": "sideways"}, "not forward"),
        ({"camera": "navdataset"}, "180 x 24 pixels, but the camera has 240 x 180"),
        ({"seed": -1}, "seed must be"),
        ({"name": "a\nb"}, "printable"),
        ({"backend": "gpu"}, "no back end 'gpu'"),
        ({"model": "bee"}, "no model 'bee'"),
        ({"model": "ardin", "backend": "stock"}, "does not run on stock"),
        ({"backend": "loihi"}, "hardware extension"),
        ({"model": "zhu", "backend": "stock", "settings": {"kc_count": 100}}, "not teach it"),
        ({"settings": {"kc_cuont": 5}}, "no setting 'kc_cuont'"),
        ({"settings": {"kc_count": 10**9}}, "kc_count must be from"),
        ({"settings": {"kc_count": "many"}}, "whole number"),
        ({"model": "infomax", "settings": {"learning_rate": 500}}, "diverged"),
    ],
)
def test_mistakes_are_named(frames, arguments, message):
    with pytest.raises(kenyon.KenyonError, match=message):
        kenyon.learn(frames[:10], **{"camera": "panorama", **arguments})


def test_without_lava_the_default_is_direct_but_lava_by_name_fails(memory, frames, monkeypatch, caplog):
    monkeypatch.setattr("kenyon.backends.lava_installed", lambda: False)
    memory.recall(frames[:2])
    assert memory.backend == "direct" and "Lava is not installed" in caplog.text
    with pytest.raises(kenyon.BackendError, match="needs Lava"):
        memory.recall(frames[:2], "lava")


@pytest.mark.slow
def test_brisbane_on_three_back_ends(data, tmp_path):
    memory = kenyon.learn(data / "brisbane/sunset2", "forward")
    memory.save(tmp_path / "route.h5")
    assert (tmp_path / "route.h5").stat().st_size <= 60_000
    for backend in ("lava", "direct", "stock"):
        kenyon.write_csv(memory.recall(data / "brisbane/sunset1", backend), tmp_path / backend)
    assert (tmp_path / "lava").read_bytes() == (tmp_path / "direct").read_bytes() == (tmp_path / "stock").read_bytes()


@pytest.mark.parametrize(
    "example", sorted((Path(__file__).parents[2] / "examples").glob("*.py")), ids=lambda path: path.name
)
def test_the_examples_run(example):
    done = subprocess.run([sys.executable, example], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("ok:"), done.stdout


@pytest.mark.slow
def test_200_cycles_through_lava_leak_nothing(frames):
    def cycles(count):
        for _ in range(count):
            kenyon.learn(frames[:20], "panorama", backend="lava").recall(frames[:20], "lava")
        gc.collect()
        me = psutil.Process()
        return (
            me.num_fds(),
            me.num_threads(),
            len(logging.root.handlers),
            len(me.children(recursive=True)),
            sorted(os.listdir("/dev/shm")),
            me.memory_info().rss,
        )

    *before, rss_before = cycles(10)
    *after, rss_after = cycles(200)
    assert after == before
    assert rss_after - rss_before < 20e6
