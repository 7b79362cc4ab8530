"""Windows of events, their trace, and the cutters."""

import math

import numpy as np
import pytest

from encoders.events.array import EVENT
from encoders.events.denoise import Denoising
from encoders.optics.camera import Camera
from encoders.optics.pooling import EventPooler
from encoders.optics.steps import EventAssembler
from encoders.optics.trace import traced_view
from encoders.optics.views import EventCutter, FrameCutter, ViewSettings
from encoders.optics.windows import EventWindows, Window
from lava_models.base.errors import RecordingError, SettingError

CAMERA = Camera("forward", size=(4, 1))
UNFILTERED = Denoising(0, 0, 0, 0)


def events_at(*x_and_ms):
    return np.array([(x, 0, round(1000 * ms), 1) for x, ms in x_and_ms], EVENT)


def test_views_begin_with_the_first_event_and_are_cut_into_slices():
    cutter = EventCutter(CAMERA, ViewSettings("events", 2, 1, view_ms=10, slices=2, denoising=UNFILTERED), "ride")
    early = cutter.feed(events_at((0, 103), (1, 107.999), (3, 108), (2, 113)), time_s=0.124)
    assert early.grids.tolist() == [[[[1, 0]], [[0, 0.5]]], [[[0, 0.5]], [[0, 0]]]]
    assert early.times_s.tolist() == [0.01, 0.02] and cutter.origin_us == 103_000
    assert not len(cutter.feed(events_at((0, 140))).grids)
    late = cutter.flush()
    assert late.grids.sum(axis=(1, 2, 3)).tolist() == [0, 0.5] and late.times_s.tolist() == [0.03, 0.04]


def test_a_window_counts_the_background_apart():
    seen = []
    windows = EventWindows(
        ViewSettings("events", 1, 1),
        np.array([[0, 0, 0, -1, 0, 0]]),
        (1, 1),
        lambda window: seen.append((window.counts.sum(), window.kept, window.background)),
        "ride",
    )
    windows.feed(events_at((3, 0), (0, 1), (1, 2), (5, 3), (4, 100)))
    windows.flush()
    assert seen == [(1, 1, 2), (0, 0, 1)]
    assert windows.dropped["off the ring"] == 1


def test_the_trace_fades_with_the_events_and_not_with_time():
    cutter = EventCutter(CAMERA, ViewSettings("events", 2, 1, view_ms=10, trace=3, denoising=UNFILTERED), "ride")
    grids = cutter.feed(events_at((0, 0), (2, 21), (3, 22), (3, 23)), time_s=0.03).grids
    np.testing.assert_allclose(grids[:, 0, 0], [[0.5, 0], [0.5, 0], [0.5 * math.exp(-1.5 / 3), 1.5]], rtol=1e-6)


@pytest.mark.parametrize(("kept", "background", "real"), [(100, 100, 1), (80, 100, 0.4), (40, 100, 0), (0, 100, 0)])
def test_noise_that_leaks_through_the_filter_is_discounted(kept, background, real):
    """Of 100 events of noise on 1,000 pixels, 8 x 100 / 1,000 x 30 ms / 100 ms leak: 24, which count twice."""
    pooler = EventPooler(Camera("forward", size=(50, 20)), 1, 1)
    trace = np.full((1, 1, 1), 2, np.float32)
    window = Window(np.full((1, 1), kept, np.float32), kept, background)
    view = traced_view(window, pooler, ViewSettings("events", 1, 1, trace=50), trace)
    assert view.item() == trace.item() == pytest.approx(2 * math.exp(-real * kept / 50) + real * kept / 1000)


def test_a_frame_fills_every_slice():
    views = FrameCutter(CAMERA, ViewSettings("frames", 2, 1, slices=2), "ride").feed(np.array([[1, 3, 5, 9]]), 1.5)
    assert views.grids.tolist() == [[[[2, 7]], [[2, 7]]]] and views.times_s.tolist() == [1.5]


def test_the_other_sensor_is_refused():
    with pytest.raises(RecordingError, match="taught with frames"):
        FrameCutter(CAMERA, ViewSettings("frames", 2, 1), "ride").feed(events_at((0, 0)))
    with pytest.raises(RecordingError, match="taught with events"):
        EventCutter(CAMERA, ViewSettings("events", 2, 1), "ride").feed(np.ones((1, 4)))


def test_steps_are_shared_evenly_among_the_slices():
    view_settings = ViewSettings("events", 1, 1, slices=2)
    assembler = EventAssembler(CAMERA, view_settings, steps=4)
    for step in range(4):
        assembler.add(step, np.full((1, 4), 10**step), 0)
    assert assembler.finish(np.zeros((2, 1, 1))).ravel().tolist() == [11, 1100]
    with pytest.raises(SettingError, match="evenly"):
        EventAssembler(CAMERA, view_settings, steps=3)


def test_views_on_the_unix_clock_are_cut_alike():
    cutter = EventCutter(CAMERA, ViewSettings("events", 2, 1, view_ms=10, denoising=UNFILTERED), "ride")
    epoch_ms = 1_700_000_000_000
    views = cutter.feed(events_at((0, epoch_ms), (3, epoch_ms + 25)), time_s=epoch_ms / 1000 + 0.031)
    assert views.grids[:, 0, 0].tolist() == [[0.5, 0], [0, 0], [0, 0.5]]
    assert not +cutter.dropped
