import numpy as np
import pytest

from kenyon.readout.news import News


def pattern(angle_deg):
    """Of unit power. Two of them correlate as the cosine of the angle between them."""
    return np.sqrt(2) * np.array([np.cos(np.radians(angle_deg)), np.sin(np.radians(angle_deg))])


def after(*angles_deg):
    news = News()
    for angle_deg in angles_deg:
        news.take(pattern(angle_deg))
    return news


@pytest.mark.parametrize(("angle_deg", "share"), [(60, 0.5), (90, 1), (180, 1)])
def test_news_is_one_minus_the_correlation(angle_deg, share):
    assert after(0).share == 1
    assert after(0, angle_deg).share == pytest.approx(share)


def test_small_steps_add_up_to_the_news_of_one_large_one():
    shares = [after(*range(0, last + 1, 5)).share for last in range(5, 31, 5)]
    assert sum(shares) == pytest.approx(after(0, 30).share)


def test_the_noise_of_a_stop_does_not_add_up():
    news = after(0, *[10, -10, 5] * 20)
    assert (news.share, news.quiet_views, news.repeated) == (0, 59, False)
    news.take(pattern(40))
    assert news.quiet_views == 0


def test_the_same_view_again_is_repeated_unless_it_is_blank():
    news = after(0, 50, 50)
    assert news.repeated
    for _ in range(2):
        news.take(np.zeros(2))
    assert (news.repeated, news.share) == (False, 1)


def test_a_sharp_fall_is_stopping_and_a_sharp_rise_starting():
    moving = after(0, 60, 120)
    assert not moving.stopping and not moving.starting
    assert after(0, 60, 120, 121).stopping
    assert after(0, *[1, 2] * 10, 60).starting
