"""The flow estimators, on made-up rings whose flow is known."""

import numpy as np
import pytest

from encoders.flow.estimators import Babble, Bilinear, Normalised, sector_sums, servo

ANGLE = np.arange(12) * 2 * np.pi / 12


def turning(speeds_rad_s, seed, dt_s=0.01):
    """A sine wave around a ring of 12 pixels, at any phase, which moves at these speeds."""
    phase = np.random.default_rng(seed).uniform(0, 2 * np.pi, (len(speeds_rad_s), 1))
    before = 2 + np.sin(ANGLE + phase)
    after = 2 + np.sin(ANGLE + phase + dt_s * speeds_rad_s[:, None])
    return Babble(before, after, dt_s, None, None, None)


def test_the_bilinear_form_is_change_times_matrix_times_luminance():
    """Midway and less its mean, the luminance is (-2, 2). It changes by (4, -8) a second."""
    estimator = Bilinear(np.array([[1, 2], [3, 5]]), dt_s=0.5)
    before = np.array([0, 7])
    after = np.array([2, 3])
    assert estimator.estimate(before, after) == 4 * (-2 + 4) - 8 * (-6 + 10)
    assert servo([estimator], before, after, gain=3).tolist() == [3 * 0.5 * -24]


def test_the_skew_share():
    assert Bilinear(np.array([[0, 1], [-1, 0]]), 1).skew_share == 1
    assert Bilinear(np.array([[0, 2], [0, 0]]), 1).skew_share == 0.5


@pytest.mark.parametrize("learn", [Bilinear.hebbian, Bilinear.by_descent])
def test_both_rules_learn_the_speed_of_a_rotation(learn):
    speeds = np.random.default_rng(0).uniform(-1, 1, 2000)
    estimator = learn(turning(speeds, seed=1), speeds)
    unseen = turning(np.array([-0.8, 0.1, 0.5]), seed=2)
    np.testing.assert_allclose(estimator.estimate(unseen.before, unseen.after), [-0.8, 0.1, 0.5], rtol=0.05)
    assert estimator.skew_share > 0.99


def test_one_step_of_descent_removes_half_the_rate_s_share_of_the_error():
    """The step is divided by the sample's power plus the mean power, and here those are the same."""
    babble = turning(np.ones(1), seed=0)
    estimator = Bilinear.by_descent(babble, np.array([4.0]), rate=0.5)
    assert estimator.estimate(babble.before, babble.after) == pytest.approx([1.0], rel=1e-4)


def test_sector_sums_wrap_around_the_ring():
    """The summed views are 4 at ray 0 and 6 at ray 1, so the slopes at the rays 59, 0, 1 and 2 are 4, 6, -4 and -6."""
    before = np.zeros(60, int)
    after = np.zeros(60, int)
    before[:2] = 1, 5
    after[:2] = 3, 1
    correlation, contrast = sector_sums(before, after)
    assert correlation.tolist() == [2 * 6 + -4 * -4, *[0] * 29]
    assert contrast.tolist() == [36 + 16, 36, *[0] * 27, 16]


def test_babbling_finds_the_fields_beside_quadratic_terms(estimator, views_with_flow):
    heading, left, rotation = np.random.default_rng(0).uniform(-0.5, 0.5, (3, 40))
    flow = np.column_stack([np.ones(40), heading, left, rotation]) @ estimator.fields
    flow += 0.1 * (heading**2 - left**2 + heading * left)[:, None]
    velocity = np.column_stack([rotation, np.ones(40), np.zeros(40)])
    learned = Normalised.learn(Babble(*views_with_flow(flow), 0.01, velocity, heading, left))
    np.testing.assert_allclose(learned.fields, estimator.fields, atol=1e-9)


@pytest.mark.parametrize("speed", [1, 1.5])
def test_the_pose_is_found_at_any_speed_and_rotation(estimator, views_with_flow, speed):
    before, after = views_with_flow(np.array([speed, 0.2, -0.03, 0.7]) @ estimator.fields)
    np.testing.assert_allclose(estimator.estimate(before, after, 0.7), [0.2, -0.03], atol=1e-5)


def test_a_sector_with_a_tenth_of_the_mean_contrast_counts_half():
    """Only two sectors tell the heading. One says 0, and the faint one says 1."""
    fields = np.zeros((4, 30))
    fields[0, 20] = fields[2, 25] = fields[1, 5] = fields[1, 10] = 1
    middle = np.zeros((30, 10))
    middle[:, 5] = 1
    middle[10, 5] = np.sqrt(29 / 299)
    change = np.zeros((30, 10))
    change[10] = 2 * (np.roll(middle[10], -1) - np.roll(middle[10], 1))
    heading, _ = Normalised(fields).estimate((middle - change / 2).ravel(), (middle + change / 2).ravel(), 0)
    assert heading == pytest.approx(0.5 / (0.5 + 1 / (1 + 29 / 299)), rel=1e-4)


def test_blank_walls_give_no_estimate(estimator):
    assert estimator.estimate(np.ones(300), np.ones(300), 1).tolist() == [0, 0]
