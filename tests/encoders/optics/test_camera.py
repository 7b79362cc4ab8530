"""Cameras, and where their pixels look."""

import numpy as np
import pytest

import kenyon
from encoders.cleaning import Cleaned
from encoders.events.array import join
from encoders.optics.camera import NAVDATASET, Camera, Mirror, parse_camera
from encoders.readers import open_recording
from kenyon import RecordingError, SettingError

MIRROR = Mirror((50, 40), 10, 30)


def test_up_is_ahead_right_is_right_and_the_outer_rim_is_the_top():
    row, column = np.divmod(NAVDATASET.cells(360, 66), 360)
    assert (column[74 - 66, 117], row[74 - 66, 117]) == (180, 2)
    assert (column[74, 117 + 46], row[74, 117 + 46]) == (270, 63)
    assert NAVDATASET.cells(360, 66)[74, 117] == -1
    assert NAVDATASET.cells(360, 66)[0, 0] == -1


@pytest.mark.parametrize(
    ("settings", "across", "down"),
    [
        ({}, 0.75, 0.75),
        ({"ahead_deg": 45}, 0.625, 0.75),
        ({"clockwise": False}, 0.25, 0.75),
        ({"ahead_deg": 45, "clockwise": False}, 0.375, 0.75),
        ({"outer_is_top": False}, 0.75, 0.25),
    ],
)
def test_where_a_pixel_to_the_right_of_the_centre_falls(settings, across, down):
    assert Mirror((50, 40), 10, 30, **settings).unwrap(np.array(65), np.array(40)) == pytest.approx((across, down))


def test_without_a_mirror_a_pixel_belongs_to_the_cell_of_its_centre():
    assert Camera("forward", size=(5, 3)).cells(3, 2).tolist() == [[0, 0, 1, 2, 2], [3, 3, 4, 5, 5], [3, 3, 4, 5, 5]]


def test_the_unwrapped_size():
    assert NAVDATASET.unwrapped_size == (360, 66)
    assert Camera("panorama", size=(90, 20)).unwrapped_size == (90, 20)


@pytest.mark.parametrize(
    ("text", "kind", "fov_deg", "wraps"),
    [
        ("forward", "forward", None, False),
        ("forward:179", "forward", 179, False),
        ("panorama", "panorama", 360, True),
        ("panorama:296.5", "panorama", 296.5, False),
        ("navdataset", "mirror", 360, True),
    ],
)
def test_cameras_by_name(text, kind, fov_deg, wraps):
    camera = parse_camera(text)
    assert (camera.kind, camera.fov_deg, camera.wraps) == (kind, fov_deg, wraps)
    assert parse_camera(camera) is camera


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: parse_camera("forward:wide"), SettingError, "'wide' is not a number"),
        (lambda: parse_camera("forward:180"), SettingError, "sees 1 to 179 degrees, not 180"),
        (lambda: parse_camera("panorama:0.5"), SettingError, "sees 1 to 360 degrees"),
        (lambda: parse_camera("absent.toml"), SettingError, "is not forward"),
        (lambda: Camera("mirror"), SettingError, "go together"),
        (lambda: Camera("panorama", mirror=MIRROR), SettingError, "go together"),
        (lambda: Camera("mirror", 200, mirror=MIRROR), SettingError, "leave fov_deg out"),
        (lambda: Camera("forward", size=(8193, 4)), RecordingError, "not 8193 x 4"),
        (lambda: Camera("forward", size=(4, 0)), RecordingError, "not 4 x 0"),
        (lambda: Mirror((5, 5), 9, 10), SettingError, "inner_radius"),
        (lambda: Mirror((5, 5), -1, 10), SettingError, "inner_radius"),
    ],
)
def test_impossible_cameras_are_refused(make, error, message):
    with pytest.raises(error, match=message):
        make()


def test_the_sensor_may_cut_the_outer_half_of_the_ring_and_no_more():
    MIRROR.check_fits((70, 60))
    for size in ((69, 60), (70, 59)):
        with pytest.raises(RecordingError, match="does not fit"):
            Camera("mirror", size=size, mirror=MIRROR)
    with pytest.raises(RecordingError, match="does not fit"):
        Mirror((19, 40), 10, 30).check_fits((99, 99))


def test_a_camera_takes_the_recording_s_size_or_must_agree_with_it():
    sized = Camera("forward", 90).fitted((8, 6), "ride")
    assert sized == Camera("forward", 90, (8, 6)) == sized.fitted(None, "ride")
    with pytest.raises(RecordingError, match="ride has 6 x 8 pixels, but the camera has 8 x 6"):
        sized.fitted((6, 8), "ride")
    with pytest.raises(RecordingError, match="--size"):
        Camera("forward").fitted(None, "ride")


def test_unwrapped_events_go_through_the_panorama_camera(bag):
    cleaned = Cleaned(open_recording(bag), NAVDATASET, mask=True, denoise=True, unwrap=True)
    unwrapped = join(list(cleaned.events()))
    assert (unwrapped["x"].max(), unwrapped["y"].max()) == (359, 65)
    assert cleaned.dropped["off the ring"]
    readings = kenyon.learn(unwrapped, "panorama", backend="direct").recall(unwrapped, "direct")
    assert np.median(np.abs(readings["place"] - readings["view"])) <= 1


def test_scale_depth_and_colour_do_not_matter(memory, frames):
    grey = frames[:20]
    expected = memory.recall(grey, "direct")["familiarity"]
    for variant in (grey / 255, grey.astype(np.uint16) * 257, np.repeat(grey[..., None], 3, axis=3)):
        np.testing.assert_allclose(memory.recall(variant, "direct")["familiarity"], expected, atol=0.02)
