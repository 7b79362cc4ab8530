"""The integer flow estimator."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from encoders.flow.fixed_point import FixedPointFlow, to_pixels

UNIT = 2**16


def test_pixels_have_12_bits():
    assert to_pixels(np.array([-1, 0, 0.25, 1, 2])).tolist() == [0, 0, 1024, 4095, 4095]


@given(st.floats(-0.3, 0.3), st.floats(-0.05, 0.05), st.floats(-1, 1))
def test_it_finds_the_pose_in_its_own_units(estimator, views_with_flow, heading_rad, left_m, rotation_rad_s):
    before, after = views_with_flow(np.array([1, heading_rad, left_m, rotation_rad_s]) @ estimator.fields)
    flow = FixedPointFlow(estimator)
    assert flow.step(to_pixels(before), 0).tolist() == [0, 0]
    found = flow.step(to_pixels(after), round(rotation_rad_s * UNIT))
    np.testing.assert_allclose(found / UNIT, [heading_rad, left_m], atol=0.004)


def test_it_weighs_faint_sectors_as_the_float_estimator_does(estimator, views_with_flow):
    """The faint half of the ring tells another heading than the rest."""
    is_faint = np.arange(30) < 15
    before, after = views_with_flow(np.where(is_faint, 1, -1) * estimator.fields[1])
    contrast = np.repeat(np.where(is_faint, 0.2, 1), 10)
    before = to_pixels(0.5 + contrast * (before - 0.5))
    after = to_pixels(0.5 + contrast * (after - 0.5))
    flow = FixedPointFlow(estimator)
    flow.step(before, 0)
    np.testing.assert_allclose(flow.step(after, 0) / UNIT, estimator.estimate(before, after, 0), atol=0.006)


def test_blank_walls_give_no_estimate(estimator):
    flow = FixedPointFlow(estimator)
    flow.step(np.full(300, 9), 0)
    assert flow.step(np.full(300, 9), UNIT).tolist() == [0, 0]


def test_the_multiplications_of_a_step():
    assert FixedPointFlow.multiplications(300) == 600 + 30 * 18 + 32
