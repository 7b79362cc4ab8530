from types import SimpleNamespace

import numpy as np
import pytest

import kenyon
from encoders.readers import open_recording
from encoders.readers.video import _Listing
from eval.bench.formats import write_video


@pytest.mark.parametrize("codec", ["libx264", "libx265"])
def test_video_is_cut_into_views_with_start_end_offset_and_step(codec, tmp_path, frames, memory):
    write_video(np.repeat(frames[:60], 3, axis=0), tmp_path / "ride.mp4", 30, codec)
    readings = memory.recall(tmp_path / "ride.mp4", "direct")
    assert len(readings) == 60 and np.median(np.abs(readings["place"] - np.arange(60))) <= 1
    part = open_recording(tmp_path / "ride.mp4", offset_s=1.0, start_s=2.0, end_s=3.0, frame_step=15)
    assert [frame.t_us for frame in part.frames()] == [2_000_000, 2_500_000]


def test_a_cut_video_is_refused(tmp_path):
    path = tmp_path / "ride.avi"
    write_video(np.random.default_rng(0).integers(0, 256, (20, 32, 48), np.uint8), path, codec="mpeg4")
    recording = open_recording(path)
    assert recording.size == (48, 32)
    assert [frame.t_us for frame in recording.frames()] == list(range(0, 2 * 10**6, 10**5))
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(kenyon.RecordingError, match="cut or damaged"):
        open_recording(path)


def test_a_video_of_an_unknown_codec_is_refused(tmp_path):
    path = tmp_path / "ride.mkv"
    write_video(np.zeros((2, 16, 16), np.uint8), path)
    path.write_bytes(path.read_bytes().replace(b"V_MPEG4/ISO/AVC", b"V_MPEG4/ISO/XYZ"))
    with pytest.raises(kenyon.RecordingError, match="known codec"):
        open_recording(path)


def test_frames_are_turned_upright_and_missing_ones_are_noticed(tmp_path, monkeypatch):
    """The file lists 20 frames. Its decoder gives 10, without times, from a camera that was on its side."""
    write_video(np.zeros((20, 16, 16), np.uint8), tmp_path / "ride.mp4")
    recording = open_recording(tmp_path / "ride.mp4")
    sideways = SimpleNamespace(time=None, rotation=90, to_ndarray=lambda format: np.array([[1, 2]]))
    monkeypatch.setattr(recording, "_decoded", lambda container, track: [sideways] * 10)
    frames = recording.frames(lambda t_us: t_us == 300_000)
    assert next(frames).image.tolist() == [[2], [1]]
    assert recording.done == 4 / 20
    with pytest.raises(kenyon.RecordingError, match="lists 20 frames, but holds 10"):
        next(frames)


def test_a_video_with_all_the_time_that_it_lists_is_whole():
    assert _Listing(frames=100, duration_s=10, rate_hz=10).is_more_than(96)
    assert not _Listing(frames=100, duration_s=9.6, rate_hz=10).is_more_than(96)
