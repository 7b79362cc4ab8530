import json

import numpy as np
import pytest

import kenyon
from encoders.recording import Recording
from encoders.writers import write_recording
from eval.bench.formats import write_video
from eval.demo.report import demo_report
from eval.demo.run import run_demo
from eval.harness import evaluate
from eval.metrics import auc
from eval.sim.scenes import Scene
from eval.sim.track import Track


class Nearest:
    """A user's own model."""

    def __init__(self, seed):
        self.views = np.empty((0, 18 * 72))

    def learn(self, views):
        self.views = np.concatenate([self.views, views.reshape(len(views), -1)])

    def familiarity(self, views):
        return np.corrcoef(views.reshape(len(views), -1), self.views)[: len(views), len(views) :]


def test_auc_counts_ties_as_half():
    assert auc(np.array([2, 1]), np.array([1, 0])) == 0.875


def test_the_demo(tmp_path):
    demo = run_demo(tmp_path)
    figures = demo.figures()
    assert demo.backend == "lava" and demo.scene.track.length_m >= 300
    assert (
        figures["placed"] >= 0.9
        and figures["right_turn"] >= 0.9
        and figures["false_alarms"] <= 0.02
        and figures["parity"] >= 0.95
    )
    demo_report(demo, tmp_path).write(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert page.count('src="data:') == page.count("src=") == 4 and "estimate" in page


def test_places_on_the_public_sets(data, tmp_path):
    headline = evaluate("places", tmp_path, data=data, seeds=1, models=["longrange"])["headline"]
    ours = {name: {s: v["longrange"] for s, v in by_set.items()} for name, by_set in headline.items()}
    assert ours["tracked_recall"]["brisbane"] >= 0.90 and ours["tracked_recall"]["nordland"] >= 0.92
    assert ours["recall_at_1"]["brisbane"]["4"] >= 0.70 and ours["recall_at_1"]["brisbane"]["10"] >= 0.85
    assert ours["median_error_m"]["sussex"] <= 0.25 and ours["rotation_error_deg"]["sussex"] <= 3
    for name in ("brisbane", "nordland"):
        assert ours["on_off_auc"][name] >= 0.92 and ours["on_route_taught"][name] >= 0.8
        assert ours["on_route_untaught"][name] <= 0.05 and ours["on_route_other_recording"][name] <= 0.02
    assert list(headline["recall_at_1"]["brisbane"]["normalised SAD"].values())[2:4] == pytest.approx(
        [0.78, 0.90], abs=0.01
    )


def test_places_takes_own_rides_and_an_own_model(frames, tmp_path):
    np.save(tmp_path / "truth.npy", np.eye(len(frames)))
    own = {"teach": frames, "repeat": frames, "camera": "panorama", "ground_truth": tmp_path / "truth.npy", "seeds": 2}
    results = evaluate("places", tmp_path, models={"=mine": Nearest}, **own)
    assert results["headline"]["recall_at_1"]["own"]["=mine"]["1"] == 1
    assert (
        results["seeds"] == [0, 1]
        and "numpy" in results["versions"]
        and results == json.loads((tmp_path / "results.json").read_text())
    )
    assert ",'=mine," in (tmp_path / "sequences.csv").read_text() and (tmp_path / "places.svg").exists()
    with pytest.raises(kenyon.RecordingError, match="has the shape"):
        evaluate("places", tmp_path, **own | {"repeat": frames[:50]})


def test_travel_the_other_way_counts_as_untaught(frames, tmp_path):
    for name, way in (("out", 1), ("back", -1)):
        np.savetxt(
            tmp_path / f"{name}.csv",
            np.column_stack([np.arange(len(frames))[::way] / 2, np.zeros(len(frames))]),
            delimiter=",",
            header="x_m,y_m",
            comments="",
        )
    with pytest.raises(kenyon.RecordingError, match="no view"):
        evaluate(
            "places",
            tmp_path,
            teach=frames,
            repeat=frames,
            camera="panorama",
            teach_positions=tmp_path / "out.csv",
            repeat_positions=tmp_path / "back.csv",
        )


def test_seville_and_the_recorded_run(data, tmp_path):
    headline = evaluate("seville", tmp_path, data=data, seeds=1, routes=2, models=["longrange", "ardin"])["headline"]
    errors, (matlab, ours) = headline["errors_per_route"], headline["recorded_run"].values()
    assert errors["longrange"] <= 1 and errors["ardin"] <= 3.5 and errors["random"] >= 8
    for name in ("active PNs", "active KCs", "depleted weights"):
        assert ours[name] == pytest.approx(matlab[name], rel=0.1)
    assert ours["response after / before"] < 0.15 and headline["renderer_correlation"] > 0.9


def test_capacity_on_a_folder_in_the_delft_form(cli, tmp_path):
    """An event bag, a GNSS bag and a forward video with its own clock, and another ride to splice in."""
    for name, seed in (("ride", 5), ("other", 1)):
        scene = Scene.along(Track.winding(55, seed), seed)
        events, gnss = scene.ride(), Recording("gnss")
        gnss.fixes, events.fixes = events.fixes, Recording("none").fixes
        write_recording(events, tmp_path / name / "DVS.bag")
        write_recording(gnss, tmp_path / name / "GPS.bag")
        write_video(
            [frame.image[:, 60:120].copy() for frame in scene.ride(sensor="frames").frames()][10:],
            tmp_path / name / "GOPRO.mp4",
        )
    cli(
        "eval",
        "capacity",
        "--teach",
        "ride",
        "--video",
        "ride/GOPRO.mp4",
        "--offset",
        1,
        "--start",
        2,
        "--other",
        "other",
        "--other-video",
        "other/GOPRO.mp4",
        "--camera",
        "navdataset",
        "--seeds",
        1,
        "--out",
        "out",
    )
    found = json.loads((tmp_path / "out/results.json").read_text())["headline"]["auc"]
    assert len(found["replayed"]) == 5 and all(by_length["8"] >= 0.8 for by_length in found["replayed"].values())
    assert found["backwards"]["zhu"]["8"] > 0.7


def test_parity(tmp_path):
    headline = evaluate("parity", tmp_path, length_m=40, seeds=1, settings={"kc_count": 5000, "scan_deg": 4})[
        "headline"
    ]
    for model, least in (("ardin", 0.98), ("ardin-lif", 0.95), ("zhu", 0.85), ("longrange", 0.95)):
        assert headline["correlation"][model] >= least, model


def test_inputs(tmp_path):
    headline = evaluate("inputs", tmp_path, length_m=60, seeds=1, models=["perfect", Nearest])["headline"]
    assert (
        0.8 < headline["spectrum_slope"]["simulated frames"] < 1.6 and abs(headline["spectrum_slope"]["random"]) < 0.1
    )
    assert (
        headline["heading_error_deg"]["taught views"]["perfect"]["50"]
        < headline["heading_error_deg"]["taught views"]["perfect"]["1"]
    )


def test_follow(tmp_path):
    headline = evaluate("follow", tmp_path, length_m=150, routes=1, models=["longrange"])["headline"]
    for sensor in ("frames", "events"):
        assert (
            headline["resets_per_km"][sensor]["longrange"] == 0 and headline["mean_error_m"][sensor]["longrange"] < 0.5
        )
    assert (tmp_path / "ride.gif").stat().st_size > 10_000


def test_energy_never_leaves_out_static_and_host(tmp_path):
    results = evaluate("energy", tmp_path, length_m=30, seeds=1, models=["longrange", "perfect", Nearest], cpu_watts=5)
    (chip,) = (row for row in results["models"] if "estimate" in row["runs on"])
    assert chip["total mJ per scan"] == pytest.approx(
        chip["static mJ"] + chip["host mJ"] + chip["headings"] * chip["dynamic uJ per heading"] / 1000
    )
    assert chip["host mJ"] > 0 and len(results["models"]) == 5


def test_corridor(tmp_path):
    headline = evaluate("corridor", tmp_path)["headline"]
    settled = headline["settled_heading_deg"]
    assert (
        settled["paper"] <= 5
        and settled["normalised_unseen"] <= 1
        and headline["skew_symmetric_share"]["hebbian"] >= 0.9
    )
    assert (
        headline["settled_from_30_deg"] <= 1 and headline["settled_offset_m"] <= 0.005 and not headline["walls_touched"]
    )
    assert (
        headline["fixed_against_float_deg"] <= 1
        and headline["multiplications"]["banded"] * 10 <= headline["multiplications"]["full_matrix"]
    )
    assert headline["equation_3_correlation"] > 0.99 and headline["servo_error_left"] < 0.05
