import logging
from collections import Counter

import numpy as np
import pytest

import kenyon
from encoders.events.array import EVENT
from encoders.optics.camera import NAVDATASET, parse_camera
from encoders.optics.views import ViewSettings
from encoders.readers import open_recording
from encoders.recording import Frame, Recording
from encoders.view_stream import ViewStream, fit_camera, report_dropped


class Video(Recording):
    sensor = "frames"
    size = (8, 4)
    video = True

    def __init__(self, times_ms):
        super().__init__("video")
        self._times_us = [5_000_000 + 1000 * time_ms for time_ms in times_ms]

    def frames(self, wanted):
        return (Frame(np.ones((4, 8)), t_us, f"{t_us}.png") for t_us in self._times_us if wanted(t_us))


def streamed(recording, sensor=None):
    stream = ViewStream(recording, parse_camera("panorama"), ViewSettings(sensor or recording.sensor, 8, 4))
    times_s = np.concatenate([views.times_s for views in stream])
    np.testing.assert_array_equal(times_s, stream.times_s)
    return stream


@pytest.mark.parametrize(
    ("frames_ms", "views_ms"),
    [
        ([0, 89, 91, 189, 191], [0, 91, 191]),
        ([0, 149, 200], [0, 149, 200]),
        ([0, 151, 200, 251], [0, 151, 251]),
        ([0, -900, 100], [0, 100]),
        (range(0, 30_000, 100), range(0, 30_000, 100)),
    ],
    ids=["early", "late", "a new beat", "a step back", "several groups"],
)
def test_a_video_gives_a_frame_for_each_view(frames_ms, views_ms):
    stream = streamed(Video(frames_ms))
    assert stream.times_s.tolist() == [time_ms / 1000 for time_ms in views_ms]
    assert (stream.origin_us, len(stream.files)) == (5_000_000, len(views_ms))


@pytest.mark.parametrize(
    ("frames_ms", "sensor", "message"),
    [
        ([0, -1100], "frames", "clock jumps back"),
        ([], "frames", "no frames to read"),
        ([0], "events", "taught with events"),
    ],
)
def test_what_cannot_be_streamed(frames_ms, sensor, message):
    with pytest.raises(kenyon.RecordingError, match=message):
        streamed(Video(frames_ms), sensor)


@pytest.mark.parametrize(("options", "times_s"), [({}, [0.1, 0.2, 0.3]), ({"start_s": 0.15}, [0.25, 0.35])])
def test_views_of_events_are_timed_from_the_start_of_the_whole(options, times_s):
    events = np.array([(1, 1, 7_000_000 + 10_000 * k, True) for k in range(30)], EVENT)
    stream = streamed(open_recording(events, size=(8, 4), **options))
    assert stream.times_s == pytest.approx(times_s)
    assert stream.origin_us == 7_000_000


def test_an_unwrapped_recording_takes_no_mirror():
    recording = Video([0])
    recording.unwrapped = True
    with pytest.raises(kenyon.RecordingError, match="already unwrapped"):
        fit_camera(NAVDATASET, recording)


def test_only_the_faults_of_a_recording_are_warnings(caplog):
    caplog.set_level(logging.INFO, "kenyon")
    report_dropped(Counter(late=0), "a")
    report_dropped(Counter(late=0, flash=2), "b")
    report_dropped(Counter(late=1, flash=2000), "c")
    assert [(record.levelname, record.message) for record in caplog.records] == [
        ("INFO", "b: events left out: 2 flash"),
        ("WARNING", "c: events left out: 2,000 flash, 1 late"),
    ]
