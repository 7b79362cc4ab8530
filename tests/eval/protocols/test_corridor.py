import numpy as np
import pytest

from eval.harness import evaluate
from eval.protocols.corridor import Flight, settled_deg
from eval.sim.corridor import DT_S, DURATION_S
from hw_configs.profile import load_profile

STEPS = round(DURATION_S / DT_S)


def flight(headings_deg):
    nothing = np.zeros(len(headings_deg))
    return Flight(nothing, nothing, np.radians(headings_deg), nothing)


def test_corridor(tmp_path):
    headline = evaluate("corridor", tmp_path)["headline"]
    settled = headline["settled_heading_deg"]
    assert settled["paper"] <= 5
    assert settled["normalised_unseen"] <= 1
    assert headline["skew_symmetric_share"]["hebbian"] >= 0.9
    assert headline["settled_from_30_deg"] <= 1
    assert headline["settled_offset_m"] <= 0.005
    assert not headline["walls_touched"]
    assert 0 < headline["fixed_against_float_deg"] <= 1
    assert headline["multiplications"]["banded"] * 10 <= headline["multiplications"]["full_matrix"] == 90_300
    synaptic_op_j = load_profile().costs.synaptic_op_j.value
    assert headline["estimated_energy_j_per_step"]["full_matrix"] == pytest.approx(90_300 * synaptic_op_j)
    assert headline["equation_3_correlation"] > 0.99
    assert headline["servo_error_left"] < 0.05
    assert min(headline["velocity_correlation"].values()) > 0


def test_settled_is_the_worst_last_second_and_90_for_a_crash():
    last_second = round(1 / DT_S)
    weaving = flight([15] * (STEPS - last_second) + [-3, 1] * (last_second // 2))
    assert settled_deg([flight([1] * STEPS), weaving]) == pytest.approx(2)
    assert settled_deg([weaving, flight([0] * (STEPS - 1))]) == 90


def test_two_flights_are_compared_while_both_last():
    assert flight([1, 2, 3]).furthest_from_deg(flight([0, 6, 3, 50])) == pytest.approx(4)
