from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from eval.sim.pictures import read_radiance
from eval.sim.recording import EPOCH_US
from eval.sim.render import Light
from eval.sim.ride import Conditions
from eval.sim.scenes import Scene, choose_track, second_ride
from eval.sim.track import Track
from lava_models.base.errors import SettingError

STEADY = Conditions(shake_deg=0, light=Light(sunshine=0))


@pytest.fixture
def northward(world_of, plain):
    """Ten views of an empty world."""
    return Scene(Track(np.array([[0, 0], [0, 5.4]])), world_of())


def test_frames_come_every_100_ms_whichever_are_wanted(northward):
    recording = northward.ride(STEADY, "frames")
    images, times_us = zip(*(frame[:2] for frame in recording.frames()), strict=True)
    assert [time_us - EPOCH_US for time_us in times_us] == list(range(0, 1_000_001, 100_000))
    (wanted,) = recording.frames(lambda time_us: time_us == times_us[3])
    np.testing.assert_array_equal(wanted.image, images[3])
    assert list(recording.events()) == []


def test_noise_scales_with_the_conditions(northward):
    noisy = replace(STEADY, noise=3)
    sky = next(northward.ride(noisy, "frames").frames()).image[:16]
    assert sky.std() == pytest.approx(0.03 * 255, rel=0.05)
    recording = northward.ride(noisy, "events")
    events = np.concatenate(list(recording.events()))
    assert len(events) == pytest.approx(3 * 0.5 * 240 * 180 + 12 * 300, rel=0.02)
    assert events["t"][[0, -1]] - EPOCH_US == pytest.approx([0, 1e6], abs=200)
    assert list(recording.frames()) == []


def test_fixes_come_at_5_hz_with_a_compass_heading(northward):
    fixes = northward.ride(STEADY).fixes()
    assert (fixes["t"] - EPOCH_US).tolist() == list(range(0, 1_000_001, 200_000))
    metres_per_degree = 111_270
    np.testing.assert_allclose((fixes["lat"] - 52) * metres_per_degree, np.arange(6), atol=0.02)
    np.testing.assert_allclose(fixes["lon"], 4.37)
    np.testing.assert_allclose(fixes["speed_m_s"], 5)
    np.testing.assert_allclose(fixes["heading_deg"], 0, atol=1e-6)


def test_the_way_of_the_detour_is_kept_free():
    scene = Scene.along(Track.winding(300, 2), 2, detour=True)
    ride = scene.ride(second_ride(detour=True)).ride
    assert ride.left_m.max() == pytest.approx(30, abs=1.1)
    assert scene.ride(second_ride(detour=False)).ride.left_m.max() <= 1
    for things in (scene.world.solids[scene.world.solids["roundness"] == 0], scene.world.walls):
        gaps_m = np.hypot(things["east_m"] - ride.poses[:, :1], things["north_m"] - ride.poses[:, 1:2])
        assert gaps_m.min() > 3.5 - 1.1


def test_the_upper_half_of_a_photograph_is_the_sky_of_every_ride(eastward, tmp_path):
    Image.fromarray(np.array([[200, 100], [200, 200]], np.uint8)).save(tmp_path / "sky.png")
    scene = Scene.along(eastward, sky=tmp_path / "sky.png")
    np.testing.assert_allclose(scene.ride().ride.conditions.light.sky, [[1, 0.5**2.2]], rtol=1e-5)


def test_an_hdr_photograph_is_linear_and_its_sun_is_clipped(tmp_path):
    pixels = np.full((60, 4, 4), (128, 128, 128, 129), np.uint8)  # Red, green, blue and their exponent.
    pixels[0] = [(128, 0, 0, 129), (0, 128, 0, 129), (0, 0, 128, 129), (128, 128, 128, 140)]
    (tmp_path / "sky.hdr").write_bytes(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 60 +X 4\n" + pixels.tobytes())
    radiance = read_radiance(tmp_path / "sky.hdr")
    assert radiance.shape == (60, 4)
    assert radiance[0] == pytest.approx([0.299, 0.587, 0.114, 1], abs=0.002)


def test_a_track_is_chosen_from_a_file(tmp_path):
    legs = [f'<trkpt lat="52" lon="4"/><trkpt lat="{52 + degrees}" lon="4"/>' for degrees in (0.001, 0.002)]
    tracks = "".join(f"<trk><trkseg>{leg}</trkseg></trk>" for leg in legs)
    (tmp_path / "two.gpx").write_text(f'<gpx version="1.1">{tracks}</gpx>')
    assert choose_track(tmp_path / "two.gpx", 1).length_m == pytest.approx(222.5, abs=1)
    for index in (-1, 2):
        with pytest.raises(SettingError, match="tracks 0 to 1"):
            choose_track(tmp_path / "two.gpx", index)
