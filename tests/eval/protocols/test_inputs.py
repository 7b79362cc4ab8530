import numpy as np
import pytest

from encoders.readers import open_recording
from eval.candidates import Candidate
from eval.datasets.footage import Footage
from eval.datasets.pair import Pair
from eval.harness import evaluate
from eval.protocols.inputs import SCANNED_VIEWS, Condition, Scans, image_statistics, measure


def test_inputs(nearest, tmp_path):
    headline = evaluate("inputs", tmp_path, length_m=60, seeds=1, models=["perfect", nearest])["headline"]
    assert 0.8 < headline["spectrum_slope"]["simulated frames"] < 1.6
    assert abs(headline["spectrum_slope"]["random"]) < 0.1
    assert headline["rms_contrast"]["random"] == pytest.approx(12**-0.5, abs=0.005)
    error_deg = headline["heading_error_deg"]["taught views"]["perfect"]
    assert error_deg["50"] < error_deg["1"]


def test_the_statistics_of_a_grating():
    grating = 100 + 100 * np.cos(2 * np.pi * np.arange(64) / 8) * np.ones((1, 32, 1))
    statistics = image_statistics(grating)
    assert statistics.rms_contrast == pytest.approx(0.5 / 2**0.5, rel=1e-3)
    assert statistics.cycles_per_pixel[statistics.amplitude.argmax()] == 1 / 8


def test_tied_headings_count_as_their_mean_error():
    scans = Scans(np.array([-90, 0, 30]), np.array([[0, 1, 1], [1, 0, 1], [0, 0, 1]]))
    assert scans.heading_error_deg == pytest.approx((0 + 90 + 40) / 3)


@pytest.mark.parametrize("model", ["novel", "perfect"])
def test_a_turned_ride_is_scanned_at_the_size_of_the_condition(model, registered):
    noise = np.random.default_rng(0).random((20, 19, 90), np.float32)
    turned_right = np.roll(noise, -15, axis=2)
    rides = [Footage(open_recording(frames), "panorama") for frames in (noise, turned_right)]
    trial = measure(Candidate(model, model), Pair("own", *rides, np.eye(20, dtype=bool)), Condition(30, 6, 11), 0)
    assert set(trial.scans.turns_deg[trial.scans.familiarity.argmax(axis=0)]) == {60}
    assert set(trial.scans.turns_deg) == set(range(-180, 180, 12))


def test_the_stretch_is_known_if_all_of_it_is_taught_and_a_single_view_is_its_goal():
    ride = Footage(open_recording(np.random.default_rng(0).random((20, 19, 90), np.float32)), "panorama")
    pair = Pair("own", ride, ride, np.eye(20, dtype=bool))
    assert measure(Candidate("perfect", "perfect"), pair, Condition(views=11), 0).auc == 1
    only_the_goal = measure(Candidate("perfect", "perfect"), pair, Condition(views=1), 0)
    assert only_the_goal.auc < 1
    assert only_the_goal.scans.familiarity.max(axis=0).argmax() == SCANNED_VIEWS - 1
