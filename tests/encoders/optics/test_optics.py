"""Unwrapping, denoising, the optic lobe and calibration."""

from collections import Counter

import numpy as np
import pytest
from PIL import Image

import kenyon
from encoders.cleaning import Cleaned
from encoders.events.array import EVENT, join
from encoders.events.denoise import KEPT, REASONS, Denoiser, Denoising
from encoders.optics.calibration import find_mirror
from encoders.optics.camera import NAVDATASET
from encoders.readers import open_recording
from encoders.survey import survey
from eval.bench.formats import write_video
from eval.sim.render import Light, Renderer
from eval.sim.sensors import EventCamera


def verdicts(rows, **settings):
    events = np.sort(np.array(rows, EVENT), order="t")
    denoiser = Denoiser(Denoising(**settings), np.ones((50, 50), bool), Counter(), "test")
    return Counter(REASONS[verdict] for verdict in denoiser.judge(events)), denoiser


def test_up_is_ahead_right_is_right_and_the_outer_rim_is_the_top():
    row, column = np.divmod(NAVDATASET.cells(360, 66), 360)
    assert (column[74 - 66, 117], row[74 - 66, 117]) == (180, 2)
    assert (column[74, 117 + 46], row[74, 117 + 46]) == (270, 63)
    assert NAVDATASET.cells(360, 66)[74, 117] == -1


def test_each_filter_drops_its_own_kind_and_says_so():
    edge = [(x, y, 5000 * x + y, 1) for x in range(20) for y in (10, 11)]
    assert verdicts(edge)[0] == {"kept": 39, "background": 1}
    assert verdicts([*edge, (40, 40, 50_000, 1)])[0]["background"] == 2
    assert verdicts([*edge, (5, 11, 25_100, 1)])[0]["refractory"] == 1
    assert verdicts(edge + [(x, y, 62_010, 1) for x in range(30, 45) for y in range(30, 45)])[0]["flash"] == 225


def test_a_pair_of_hot_pixels_is_masked_for_good():
    hot = [(x, 30, t + x, 1) for x in (30, 31) for t in [*range(0, 10**6, 2000), 10**8]]
    counts, denoiser = verdicts(hot)
    assert denoiser.hot_pixels.tolist() == [[30, 30], [31, 30]]
    assert counts["hot pixel"] == 2 * 376


def test_a_fast_sensor_is_not_taken_for_a_flash(events):
    fast = events.copy()
    fast["t"] = (events["t"] - events["t"][0]) // 100
    denoiser = Denoiser(Denoising(0, 0, 0), np.ones((180, 240), bool), Counter(), "test")
    assert np.mean(denoiser.judge(fast) == KEPT) > 0.99


def test_unwrapped_events_go_through_the_panorama_camera(bag, event_memory):
    cleaned = Cleaned(open_recording(bag), NAVDATASET, mask=True, denoise=True, unwrap=True)
    unwrapped = join(list(cleaned.events()))
    assert (unwrapped["x"].max(), unwrapped["y"].max()) == (359, 65) and cleaned.dropped["off the ring"]
    readings = kenyon.learn(unwrapped, "panorama", backend="direct").recall(unwrapped, "direct")
    assert np.median(np.abs(readings["place"] - readings["view"])) <= 1


def test_scale_depth_and_colour_do_not_matter(memory, frames):
    plain = memory.recall(frames[:20], "direct")
    for variant in (
        frames[:20] / 255,
        frames[:20].astype(np.uint16) * 257,
        np.repeat(frames[:20, ..., None], 3, axis=3),
    ):
        np.testing.assert_allclose(memory.recall(variant, "direct")["familiarity"], plain["familiarity"], atol=0.02)


def test_images_go_in_natural_order(tmp_path, frames):
    for index in (2, 10, 1):
        Image.fromarray(frames[index]).save(tmp_path / f"a_{index}.PNG")
    (tmp_path / "._a_0.png").write_bytes(b"not an image")
    np.testing.assert_array_equal([frame.image for frame in open_recording(tmp_path).frames()], frames[[1, 2, 10]])


@pytest.mark.parametrize("codec", ["libx264", "libx265"])
def test_video_is_cut_into_views_with_start_end_offset_and_step(codec, tmp_path, frames, memory):
    write_video(np.repeat(frames[:60], 3, axis=0), tmp_path / "ride.mp4", 30, codec)
    readings = memory.recall(tmp_path / "ride.mp4", "direct")
    assert len(readings) == 60 and np.median(np.abs(readings["place"] - np.arange(60))) <= 1
    part = open_recording(tmp_path / "ride.mp4", offset_s=1.0, start_s=2.0, end_s=3.0, frame_step=15)
    assert [frame.t_us for frame in part.frames()] == [2_000_000, 2_500_000]


@pytest.mark.parametrize("mirror", [kenyon.Mirror((117, 74), 45, 67), kenyon.Mirror((160.4, 131.7), 38.5, 112)])
@pytest.mark.parametrize("sensor", ["events", "frames"])
def test_calibration_is_within_a_pixel(scene, mirror, sensor):
    camera, poses = kenyon.Camera("mirror", size=(346, 260), mirror=mirror), scene.track.pose(np.arange(0, 40, 0.125))
    if sensor == "events":
        poses[:, 2] += np.sin(np.arange(len(poses)) / 10)  # Turning makes the sky fire too.
        eye = EventCamera(scene.world, Light(), camera)
        source = join([eye.advance(25_000 * k, pose) for k, pose in enumerate(poses)])
    else:
        cells, renderer = camera.cells(360, 48), Renderer(scene.world, Light())
        source = np.array([np.where(cells >= 0, renderer.render(pose).ravel()[cells], 0.01) for pose in poses[::40]])
    found = find_mirror(survey(open_recording(source, size=camera.size))[1], sensor == "events", "test").mirror
    assert (*found.centre, found.inner_radius, found.outer_radius) == pytest.approx(
        (*mirror.centre, mirror.inner_radius, mirror.outer_radius), abs=1
    )


def test_a_picture_without_a_ring_is_refused(frames):
    with pytest.raises(kenyon.RecordingError, match="ring"):
        find_mirror(np.kron(frames[0], np.ones((6, 1))), False, "a panorama")
