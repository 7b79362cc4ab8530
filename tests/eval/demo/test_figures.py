from dataclasses import asdict

import numpy as np
import pytest

from eval.demo import plots
from eval.demo.figures import Figures, Truth
from eval.demo.report import cost_in_words, headline
from eval.demo.stages import stages_of
from eval.sim.ride import Conditions, Ride
from eval.sim.track import Track
from kenyon import READING

# Five views on the route, one that counts as neither, and three off it.
TRUTH = Truth(
    east_m=np.arange(9.0),
    north_m=-np.arange(9.0),
    along_m=10.0 * np.arange(9),
    left_m=np.array([0, 1, -2, 2.4, 0, -5, 11, -20, 30]),
    heading_error_deg=np.array([6, -8, 9, 4, -10, 9, 9, 9, 9]),
)
READINGS = np.zeros(9, READING)
READINGS["distance_m"] = TRUTH.along_m + np.array([0, 1, -3, -5, 9, 50, 50, 50, 50])
READINGS["turn_deg"] = [-1, 2, 3, 4, 5, 6, 7, 8, 9]
READINGS["on_route"] = [1, 1, 1, 1, 0, 1, 0, 1, 0]
READINGS["familiarity"] = [1, 1, 0, 0, 0, 0, 0, -1, -1]
REFERENCE = np.zeros(9, READING)
REFERENCE["familiarity"] = [1, 0, 1, 0, 0, 0, -1, 0, -1]


def test_the_figures_by_hand():
    assert asdict(Figures.of(READINGS, REFERENCE, TRUTH)) == pytest.approx(
        {
            "placed": 3 / 5,
            "median_error_m": 3,
            "right_turn": 3 / 4,
            "recognised": 4 / 5,
            "false_alarms": 1 / 3,
            "parity": 2 / 4,
        }
    )


def test_the_headline_shows_each_figure_under_its_own_label():
    values, labels = zip(*headline(Figures.of(READINGS, REFERENCE, TRUTH), 12_345), strict=True)
    assert values == ("60%", "75%", "33%", "12 kB")
    for words, label in zip(("within 4 m", "over 5°", "over 10 m", "whole route"), labels, strict=True):
        assert words in label


def test_the_truth_is_taken_in_the_middle_of_each_view():
    ride = Ride(Track(np.array([[0, 0], [0, 20]])), Conditions(offset_m=1, shake_deg=0))
    truth = Truth.of(ride, view_ends_s=np.array([1.0]), view_ms=200)
    expected = {"east_m": -1, "north_m": 4.5, "along_m": 4.5, "left_m": 1, "heading_error_deg": 0}
    assert {name: value for name, (value,) in asdict(truth).items()} == pytest.approx(expected)


def test_costs_are_given_in_their_units():
    plan = {
        "cores": 3,
        "cores_available": 128,
        "headings": 9,
        "dynamic_energy_j_per_view": 2.5e-6,
        "dynamic_energy_j_per_scan": 23e-6,
        "static_energy_j_per_scan": 0.04,
        "host": {"energy_j_per_scan": 0.007, "watts": 15, "basis": "assumed"},
        "basis": "An estimate.",
    }
    for words in ("3 of a Loihi 2's 128", "2.5 µJ", "9 headings 23 µJ", "(40 mJ per", "(7 mJ at 15 W", "An estimate."):
        assert words in cost_in_words(plan)


def test_the_plots_hold_the_readings_against_the_truth(scene):
    place, turn = plots.place_and_turn(READINGS, TRUTH).axes
    assert place.collections[1].get_offsets().tolist() == [[40, 49], [60, 110], [80, 130]]
    assert turn.collections[0].get_offsets().tolist() == [[6, -1], [-8, 2], [9, 3], [4, 4], [-10, 5]]
    lines = {line.get_label(): line.get_ydata()[1] for line in plots.parity(READINGS, REFERENCE).axes[0].lines}
    assert lines == {"spiking model": 1, "float reference": 0}
    dots = plots.familiarity_map(scene, READINGS, TRUTH).axes[0].collections[-1]
    assert dots.get_offsets()[3].tolist() == [3, -3]
    np.testing.assert_array_equal(dots.get_array(), READINGS["familiarity"])


def test_the_stages_show_one_view(event_memory, scene, bag, events):
    stages = stages_of(event_memory, scene.world, scene.ride().ride, bag, time_s=1.0)
    into_ride_s = (events["t"] - events["t"][0]) / 1e6
    shown = events[(into_ride_s >= 1) & (into_ride_s < 1.1)]
    np.testing.assert_allclose(stages.ring.sum(axis=0), np.bincount(shown["x"], minlength=240), atol=10)
    sizes = event_memory.contents.circuit.sizes
    assert stages.vpn_spikes.shape[1] == event_memory.contents.circuit.inputs
    assert len(stages.kc_spikes) == sum(size for name, size in sizes.items() if "kc" in name)
    assert 0 < np.mean(stages.kc_spikes > 0) < 0.2
