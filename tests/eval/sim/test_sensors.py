import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from encoders.optics.camera import NAVDATASET
from eval.sim.render import Light
from eval.sim.sensors import EventCamera, FrameCamera, threshold_crossings
from eval.sim.things import Solid

ORIGIN = np.zeros(3)
OVERCAST = Light(sunshine=0.0)
RING_PIXELS = int((NAVDATASET.cells(1, 1) == 0).sum())


def test_a_frame_is_the_root_of_radiance(world_of, plain):
    frame = FrameCamera(world_of(), OVERCAST, noise=0).capture(ORIGIN)
    assert (frame.shape, frame.dtype) == ((24, 180), np.uint8)
    assert (frame[:17] == int(255 * math.sqrt(1 / 1.5))).all()
    assert (frame[17:] == int(255 * math.sqrt(0.3 / 1.5))).all()


def test_a_frame_is_noisy_and_clips_at_white(world_of, plain):
    noisy = FrameCamera(world_of(), OVERCAST, noise=0.04).capture(ORIGIN)
    assert noisy[:16].std() == pytest.approx(0.04 * 255, rel=0.05)
    assert (FrameCamera(world_of(), Light(brightness=9)).capture(ORIGIN) == 255).all()


def test_crossings_by_hand():
    memorised = np.array([0.0, 0.0, 0.0, -0.15])
    now = np.array([0.5, -0.7, 0.19, 0.1])
    pixels, moments, on = threshold_crossings(np.zeros(4), now, memorised, np.full(4, 0.3), np.full(4, 0.2))
    assert pixels.tolist() == [0, 0, 1, 1, 3]
    assert on.tolist() == [True, True, False, False, True]
    assert moments == pytest.approx([0.4, 0.8, 3 / 7, 6 / 7, 0.5])
    assert memorised == pytest.approx([0.4, -0.6, 0, 0.05])


@given(st.lists(st.floats(-3, 3), min_size=1, max_size=8), st.floats(0.05, 1), st.floats(0.05, 1))
def test_events_add_up_to_the_change_within_a_threshold(change, off_threshold, on_threshold):
    now = np.array(change)
    size = len(now)
    thresholds = (np.full(size, off_threshold), np.full(size, on_threshold))
    pixels, _, on = threshold_crossings(np.zeros(size), now, np.zeros(size), *thresholds)
    left = now - np.bincount(pixels, np.where(on, on_threshold, -off_threshold), size)
    assert (-off_threshold - 1e-9 <= left).all() and (left <= on_threshold + 1e-9).all()


@pytest.fixture
def flash(world_of, monkeypatch, plain):
    """The events of a noiseless camera whose whole view changes by a factor, between 1 ms and 11 ms."""

    def events(factor, **options):
        radiances = iter([1.0, factor])
        monkeypatch.setattr("eval.sim.render.Renderer.render", lambda *_: np.full((44, 540), next(radiances)))
        camera = EventCamera(world_of(), OVERCAST, noise_hz=0, hot_pixels=0, **options)
        assert len(camera.advance(1000, ORIGIN)) == 0
        return camera.advance(11_000, ORIGIN)

    return events


@pytest.mark.parametrize(("log_change", "threshold", "each"), [(0.5, 0.2, 2), (-0.7, 0.2, 3), (0.5, 0.4, 1)])
def test_each_pixel_of_the_ring_fires_once_for_each_threshold(flash, log_change, threshold, each):
    events = flash(math.exp(log_change), threshold=threshold, mismatch=0)
    assert len(events) == each * RING_PIXELS
    assert (events["p"] == (log_change > 0)).all()
    expected_us = 1000 + 10_000 * threshold / abs(log_change) * np.arange(1, each + 1)
    np.testing.assert_allclose(events["t"], np.repeat(expected_us, RING_PIXELS), rtol=0.01)
    radius = np.hypot(events["x"] - 117, events["y"] - 74)
    assert (radius.min(), radius.max()) == pytest.approx((45, 67), abs=0.1)


def test_thresholds_are_log_normal(flash):
    one_sd_up = 0.2 * math.exp(0.15)
    assert len(flash(math.exp(one_sd_up))) / RING_PIXELS == pytest.approx(0.84, abs=0.02)


def test_a_post_that_appears_on_the_left_darkens_the_left_of_the_ring(world_of, plain):
    camera = EventCamera(world_of([Solid(0, 10, 0.5, 0, 5, 0.1)]), OVERCAST, noise_hz=0, hot_pixels=0)
    camera.restart(0, np.array([500.0, 0, 0]))
    events = camera.advance(1000, ORIGIN)
    assert len(events) > 100 and not events["p"].any()
    assert np.abs(events["y"] - 74).max() <= 4
    assert events["x"].max() < 117


def test_a_restart_makes_no_events(world_of, plain):
    camera = EventCamera(world_of([Solid(0, 10, 0.5, 0, 5, 0.1)]), OVERCAST, noise_hz=0, hot_pixels=0)
    camera.advance(0, np.array([500.0, 0, 0]))
    camera.restart(1000, ORIGIN)
    assert len(camera.advance(2000, ORIGIN)) == 0


def test_a_still_camera_gives_only_noise(world_of, plain):
    camera = EventCamera(world_of(), OVERCAST, noise_hz=0.25, hot_pixels=3)
    camera.advance(0, ORIGIN)
    events = camera.advance(2_000_000, ORIGIN)
    counts = np.bincount(events["y"].astype(int) * 240 + events["x"], minlength=240 * 180)
    assert counts[counts > 20] == pytest.approx([600] * 3, rel=0.15)
    assert counts[counts <= 20].mean() == pytest.approx(0.5, rel=0.03)
    assert events["p"].mean() == pytest.approx(0.7, abs=0.02)
    assert (np.diff(events["t"]) >= 0).all() and events["t"][-1] < 2_000_000
