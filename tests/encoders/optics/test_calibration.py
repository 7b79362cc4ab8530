"""Finding a mirror's ring, and what is written about it."""

import numpy as np
import pytest

from encoders.events.array import join
from encoders.optics.calibration import check_picture, find_mirror, write_camera
from encoders.optics.camera import Camera, Mirror, parse_camera
from encoders.readers import open_recording
from encoders.survey import survey
from eval.sim.render import Light, Renderer
from eval.sim.sensors import EventCamera
from kenyon import RecordingError


def geometry(mirror):
    return (*mirror.centre, mirror.inner_radius, mirror.outer_radius)


def distances_from(centre, width, height):
    y, x = np.ogrid[:height, :width]
    return np.hypot(x - centre[0], y - centre[1])


@pytest.mark.parametrize("mirror", [Mirror((117, 74), 45, 67), Mirror((160.4, 131.7), 38.5, 112)])
@pytest.mark.parametrize("sensor", ["events", "frames"])
def test_calibration_is_within_a_pixel(scene, mirror, sensor):
    camera = Camera("mirror", size=(346, 260), mirror=mirror)
    poses = scene.track.pose(np.arange(0, 40, 0.125))
    if sensor == "events":
        poses[:, 2] += np.sin(np.arange(len(poses)) / 10)  # Turning makes the sky fire too.
        eye = EventCamera(scene.world, Light(), camera)
        source = join([eye.advance(25_000 * k, pose) for k, pose in enumerate(poses)])
    else:
        cells = camera.cells(360, 48)
        renderer = Renderer(scene.world, Light())
        source = np.array([np.where(cells >= 0, renderer.render(pose).ravel()[cells], 0.01) for pose in poses[::40]])
    _, picture = survey(open_recording(source, size=camera.size))
    found = find_mirror(picture, sensor == "events", "test").mirror
    assert geometry(found) == pytest.approx(geometry(mirror), abs=1)


def test_a_large_picture_is_measured_in_its_own_pixels_and_the_largest_band_wins():
    radius = distances_from((200, 60), 403, 131)
    picture = ((radius > 30) & (radius < 54)) | ((radius > 6) & (radius < 16))
    camera = find_mirror(picture.astype(float), True, "test", ahead_deg=30)
    assert camera.size == (403, 131)
    assert camera.mirror.ahead_deg == 30
    assert camera.mirror.centre == pytest.approx((200, 60), abs=0.2)
    assert geometry(camera.mirror)[2:] == pytest.approx((30, 54), abs=1.5)


def test_a_picture_without_a_ring_is_refused(frames):
    with pytest.raises(RecordingError, match="ring"):
        find_mirror(np.kron(frames[0], np.ones((6, 1))), False, "a panorama")


def test_a_thin_circle_is_no_mirror():
    radius = distances_from((30, 30), 60, 60)
    with pytest.raises(RecordingError, match="record some seconds"):
        find_mirror(np.exp(-2 * (radius - 18) ** 2) + 0.5, True, "test")


def test_half_a_ring_is_not_round():
    radius = distances_from((30, 30), 60, 60)
    picture = (radius > 10) & (radius < 22) & (np.arange(60) < 30)
    with pytest.raises(RecordingError, match="round rim"):
        find_mirror(picture.astype(float), True, "test")


@pytest.mark.parametrize("picture", [np.ones((50, 50)), np.eye(23), np.ones((1, 900))])
def test_a_blank_or_tiny_picture_is_refused(picture):
    with pytest.raises(RecordingError, match="too small or too blank"):
        find_mirror(picture, True, "test")


def test_the_camera_file_reads_back_and_says_what_to_check(tmp_path):
    camera = Camera("mirror", size=(90, 70), mirror=Mirror((np.float64(40.5), 33), 10.5, 30, 15, False, True))
    write_camera(camera, tmp_path / "camera.toml")
    assert parse_camera(tmp_path / "camera.toml") == camera
    assert "# These three cannot be found from a picture." in (tmp_path / "camera.toml").read_text()


def test_the_check_picture_shows_the_rims_and_ahead_above_the_panorama():
    """It is enlarged 8 times, so the centre is at (324, 244). Ahead is to the right, where the picture is bright."""
    camera = Camera("mirror", size=(90, 60), mirror=Mirror((40, 30), 10, 25, ahead_deg=90))
    picture = np.tile(np.arange(90) > 45, (60, 1)).astype(float)
    page = check_picture(picture, camera)
    assert page.size == (720, 480 + 120)
    assert page.getpixel((324, 244 - 80)) == page.getpixel((324 - 200, 244)) == (255, 127, 14)
    assert page.getpixel((324 + 190, 244)) == (0, 192, 255)
    assert page.getpixel((360, 540))[0] > 250
    assert page.getpixel((10, 540)) == (0, 0, 0)
