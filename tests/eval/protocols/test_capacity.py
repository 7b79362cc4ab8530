import json

import numpy as np
import pytest

import kenyon
from encoders.readers import open_recording
from encoders.recording import Recording
from encoders.writers import write_recording
from eval.bench.formats import write_video
from eval.candidates import Candidate
from eval.datasets.footage import Footage
from eval.datasets.materials import Material, own_materials
from eval.datasets.pair import Pair
from eval.options.protocols import CapacityOptions
from eval.protocols.capacity import CapacityResults, Stretch, Trial, measure, splice, there_and_back
from eval.sim.scenes import Scene
from eval.sim.track import Track


def trial(familiarity, taught_s=8, ride="replayed"):
    return Trial("model", 0, taught_s, ride, 100, np.array(familiarity), np.array([True, True, False, False]))


def numbered(first, views):
    """Footage whose every pixel is the number of its view."""
    frames = np.arange(first, first + views, dtype=np.float32)[:, None, None] * np.ones((18, 72), np.float32)
    return Footage(open_recording(frames), "panorama")


def test_capacity_on_a_folder_in_the_delft_form(cli, tmp_path):
    """An event bag, a GNSS bag and a forward video with its own clock, and another ride to splice in."""
    for name, seed in (("ride", 5), ("other", 1)):
        scene = Scene.along(Track.winding(55, seed), seed)
        events = scene.ride()
        gnss = Recording("gnss")
        gnss.fixes = events.fixes
        events.fixes = Recording("none").fixes
        write_recording(events, tmp_path / name / "DVS.bag")
        write_recording(gnss, tmp_path / name / "GPS.bag")
        forward = [frame.image[:, 60:120].copy() for frame in scene.ride(sensor="frames").frames()]
        write_video(forward[10:], tmp_path / name / "GOPRO.mp4")
    ride = "--teach ride --video ride/GOPRO.mp4 --offset 1 --start 2 --camera navdataset"
    cli(*f"eval capacity {ride} --other other --other-video other/GOPRO.mp4 --seeds 1 --out out".split())
    found = json.loads((tmp_path / "out/results.json").read_text())["headline"]["auc"]
    assert len(found["replayed"]) == 5
    assert all(by_length["8"] >= 0.8 for by_length in found["replayed"].values())
    assert found["backwards"]["zhu"]["8"] > 0.7


def test_p_is_the_share_of_the_response_that_tells_the_routes_apart():
    assert trial([0, -1, -3, -4]).p == (7 - 1) / 8
    assert trial([1, 0.75, 0.5, 0.25]).p == (1.25 - 0.25) / 1.5
    assert trial([0.5, 0.5, 0.25, 0.25]).novelty.tolist() == [0.5, 0.5, 0.75, 0.75]


def test_a_model_is_spent_when_the_replay_first_fails():
    good = [4, 3, 2, 1]
    borderline = [4, 2, 3, 1]
    bad = [1, 2, 3, 4]
    trials = [trial(borderline, 8), trial(bad, 8, "second ride"), trial(good, 16), trial(bad, 16), trial(bad, 24)]
    assert CapacityResults(trials, [0]).spent_after_s("model") == 16
    assert CapacityResults(trials[:3], [0]).spent_after_s("model") is None


def test_each_stretch_is_followed_by_one_of_about_its_event_rate():
    route = Stretch(np.array([1, 2, 3, 4]), np.array([10, 10, 100, 100]))
    pool = [Stretch(np.array([rate, rate]), np.array([rate, rate])) for rate in (120, 1000, 5, 11)]
    quiz = splice(route, pool)
    assert quiz.grids.tolist() == [1, 2, 11, 11, 3, 4, 120, 120]
    assert quiz.familiar.tolist() == [True, True, False, False] * 2
    assert quiz.rate_mismatch == pytest.approx((0.1 + 0.2) / 2)


def test_backwards_reverses_the_views_and_their_slices():
    quiz = there_and_back(np.array([[1, 2], [3, 4]]))
    assert quiz.grids.tolist() == [[1, 2], [3, 4], [4, 3], [2, 1]]
    assert quiz.familiar.tolist() == [True, True, False, False]


def test_ever_more_is_taught_and_the_last_third_stands_in_for_other_routes():
    lessons = []

    class Numbers:
        def __init__(self, seed):
            pass

        def learn(self, views):
            lessons.append((round(views.min()), round(views.max())))

        def familiarity(self, views):
            return -views.mean(axis=(1, 2)).round()

    ride = numbered(0, 270)
    pair = Pair("own", ride, numbered(1000, 135), np.eye(270, dtype=bool)[::2])
    trials = measure(Candidate("numbers", Numbers), Material(ride, [], pair), 0)
    assert lessons == [(0, 79), (80, 159)]
    assert [one.taught_s for one in trials] == [8, 8, 16, 16]
    replayed, second = trials[:2]
    assert (-replayed.familiarity[replayed.familiar]).tolist() == list(range(80))
    assert (-second.familiarity[second.familiar]).tolist() == list(range(1000, 1040))
    assert (-replayed.familiarity[~replayed.familiar]).min() == 220
    with pytest.raises(kenyon.RecordingError, match="capacity needs 8 s"):
        measure(Candidate("numbers", Numbers), Material(numbered(0, 200), []), 0)


def test_a_registered_model_that_tracks_is_taught_afresh_at_each_length(registered, monkeypatch):
    lessons = []
    teach_views = kenyon.Memory.teach_views

    def watched(memory, views, **options):
        lessons.append((len(memory.routes), len(views)))
        teach_views(memory, views, **options)

    monkeypatch.setattr(kenyon.Memory, "teach_views", watched)
    noise = np.random.default_rng(0).random((270, 12, 60), np.float32)
    trials = measure(Candidate("one", registered), Material(Footage(open_recording(noise), "panorama"), []), 0)
    assert lessons == [(0, 80), (0, 160)]
    assert [one.auc for one in trials] == [1, 1]


def test_among_equal_rates_no_stretch_is_used_twice():
    pool = [Stretch(np.array([number]), np.ones(1)) for number in range(9)]
    quiz = splice(Stretch(np.full(3, -1), np.ones(3)), pool)
    assert np.diff(np.sort(quiz.grids[~quiz.familiar])).min() >= 2


def test_a_second_ride_is_scored_at_its_best_heading():
    noise = np.random.default_rng(0).random((250, 19, 90), np.float32)
    ride = Footage(open_recording(noise), "panorama")
    turned = Footage(open_recording(np.roll(noise, 3, axis=2)), "panorama")
    material = Material(ride, [], Pair("own", ride, turned, np.eye(250, dtype=bool)))
    second = measure(Candidate("perfect", "perfect"), material, 0)[1]
    assert second.ride == "second ride"
    np.testing.assert_allclose(second.familiarity[second.familiar], 0, atol=1e-3)


def test_the_offset_puts_the_video_on_the_clock_of_the_events(bag, frames, tmp_path):
    write_video(list(frames[:20]), tmp_path / "video.mp4")

    def first_frame_us(offset_s):
        options = CapacityOptions(teach=bag, camera="navdataset", video=tmp_path / "video.mp4", offset_s=offset_s)
        return next(iter(own_materials(options, ["frames"])["frames"].teach.recording.frames())).t_us

    assert first_frame_us(1.5) - first_frame_us(None) == 1_500_000
