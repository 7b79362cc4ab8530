from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest

from eval.bench import live
from eval.bench.scenery import FRAMES_PER_KEY, NOISE_FRAMES, NOISE_SD_GREY, SD_GREY, add_noise, panoramas


def test_scenery_changes_smoothly_at_one_contrast_and_does_not_come_back():
    frames = panoramas(0, 10 * FRAMES_PER_KEY)
    np.testing.assert_array_equal(panoramas(5, 9), frames[5:14])
    correlations = np.corrcoef(frames.reshape(len(frames), -1))
    assert np.diagonal(correlations, 1) == pytest.approx(np.cos(np.pi / 2 / FRAMES_PER_KEY), abs=0.03)
    assert np.triu(correlations, 2 * FRAMES_PER_KEY).max() < 0.3
    through_a_fade = frames.reshape(10, FRAMES_PER_KEY, -1).std(axis=(0, 2))
    assert through_a_fade == pytest.approx(SD_GREY, rel=0.05)


def test_every_frame_gets_noise_that_does_not_wrap_round():
    frames = np.tile(np.array([0, 128, 255], np.uint8), (NOISE_FRAMES + 2, 24, 60))
    add_noise(frames)
    assert frames[..., 1::3].std(axis=(1, 2)) == pytest.approx(NOISE_SD_GREY, rel=0.15)
    assert frames[..., 0::3].max() < 128 < frames[..., 2::3].min()


@pytest.fixture
def clock(monkeypatch):
    """It moves on by 2 ms whenever it is read."""
    ticks = count()
    monkeypatch.setattr(live, "time", SimpleNamespace(perf_counter=lambda: 0.002 * next(ticks)))


def test_a_second_ride_is_placed_and_timed_and_other_scenery_is_not_placed(clock, monkeypatch, tmp_path):
    monkeypatch.setattr(live, "lava_installed", lambda: False)
    rows = live.live(tmp_path, scale=0.002)
    assert [row["case"] for row in rows] == ["0.006 km on direct", "0.06 km on direct", "0.2 km on direct"]
    row = rows[-1]
    columns = ("median ms", "lost ms", "opening (s)", "learning (s)", "recall ms per view", "recalled km")
    assert [row[column] for column in columns] == pytest.approx([2, 2, 0.002, 0.002, 2 / 400, 0.2])
    assert min(row["placed"], row["placed in recall"]) > 0.85
    assert row["on route while lost"] < 0.15


def test_a_recall_that_would_take_too_long_is_cut_short_and_says_so(clock, tmp_path):
    (row,) = live.measure_route(0.05, {"direct": 0.079}, tmp_path)
    assert (row["recalled km"], row["recall ms per view"]) == pytest.approx((0.02, 2 / 40))


def test_placed_needs_both_the_flag_and_the_place():
    readings = np.rec.fromarrays([[100, 101, 110, 112], [True, False, True, True]], names="place,on_route")
    assert live._placed(readings, first=100) == 0.5
