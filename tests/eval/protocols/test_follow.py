from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

import kenyon
from eval.harness import evaluate
from eval.options.protocols import FollowOptions
from eval.parallel import unwatched
from eval.protocols import follow
from eval.protocols.follow import Carried, Ride, totals
from eval.sim import closed_loop


def ride(km, left_m, resets, seed=0, carried=None, sensor="frames"):
    steps = np.zeros(10, closed_loop.STEP)
    steps["left_m"] = left_m
    steps["reset"][:resets] = True
    return Ride("model", sensor, 0, seed, km, 30, closed_loop.Run(steps, None), carried)


def test_follow(tmp_path):
    results = evaluate("follow", tmp_path, length_m=150, routes=1, models=["longrange"], carries=5)
    headline = results["headline"]
    for sensor in ("frames", "events"):
        assert headline["resets_per_km"][sensor]["longrange"] == 0
        assert headline["mean_error_m"][sensor]["longrange"] < 0.5
        assert headline["placed_again"][sensor]["longrange"] >= 0.8
        assert 20 < headline["kb_per_km"][sensor]["longrange"] < 200
    assert [row["km"] for row in results["rides"]] == pytest.approx([0.15, 0.15], abs=0.002)
    assert (tmp_path / "ride.gif").stat().st_size > 10_000


def test_placed_again_is_the_share_of_trials_that_found_the_place(registered, tmp_path, monkeypatch):
    monkeypatch.setattr(closed_loop, "carried", lambda *arguments: np.array([2, np.inf, 4, 8]))
    results = evaluate("follow", tmp_path, length_m=10, routes=1, sensor="frames", models=[registered, "perfect"])
    assert results["headline"]["placed_again"] == {"frames": {registered: 0.75}}
    assert [row.get("median views to place") for row in results["rides"]] == [6, None]


def test_totals_are_per_km_and_weighted_by_length():
    rides = [
        ride(1, 0.1, 1, carried=Carried(np.array([1, 3]))),
        ride(1, 9, 9, sensor="events"),
        ride(3, -0.5, 5, seed=1, carried=Carried(np.array([4, 4, 4, np.inf]))),
    ]
    on_frames, on_events = totals(rides)
    assert (on_frames.km, on_frames.resets, on_frames.resets_per_km, on_frames.kb_per_km) == (2, 6, 1.5, 15)
    assert on_frames.mean_error_m == pytest.approx((0.1 + 3 * 0.5) / 4)
    assert on_frames.error_sd_m == pytest.approx(0.4 / 2**0.5)
    assert (on_frames.placed_share, on_frames.median_views_to_place) == (0.875, 3)
    assert (on_events.resets, on_events.placed_share) == (9, None)


def test_the_usual_models_ride_the_shortest_track_on_their_own_sensors(tmp_path, monkeypatch):
    def note(options, tracks, outing):
        return Ride(outing.candidate.name, outing.sensor, outing.track, 0, 1, 1, ride(1, 0, 0).run)

    lines = [
        f"<trk><trkseg><trkpt lat='52' lon='4'/><trkpt lat='{lat}' lon='4'/></trkseg></trk>"
        for lat in (52.0004, 52.0002)
    ]
    (tmp_path / "two.gpx").write_text(f"<gpx version='1.1'>{''.join(lines)}</gpx>")
    monkeypatch.setattr(follow, "_ride", note)
    rides = follow.run(FollowOptions(track=tmp_path / "two.gpx"), unwatched).rides
    assert {one.model for one in rides if one.track == 0} == {"longrange"}
    assert {one.model for one in rides if one.sensor == "events"} == {"longrange", "opponent", "zhu"}
    assert {one.model for one in rides if one.sensor == "frames"} == {"longrange", *follow.BESIDE} - {"zhu"}


def test_an_own_model_cannot_steer(nearest, tmp_path):
    with pytest.raises(kenyon.SettingError, match="needs a model that gives turn_deg"):
        evaluate("follow", tmp_path, models=[nearest])


def test_operations_are_per_step_of_the_agent():
    uncounted = ride(1, 0, 0)
    counts = SimpleNamespace(synaptic_ops={("input", "kc"): 300, ("kc", "mbon"): 50})
    assert replace(uncounted, run=closed_loop.Run(uncounted.run.steps, counts)).synaptic_ops_per_step == 35
    assert uncounted.synaptic_ops_per_step is None
