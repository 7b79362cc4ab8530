import numpy as np
import pytest

from encoders.readers import open_recording


@pytest.mark.parametrize("suffix", [".aedat4", ".raw"])
def test_the_makers_formats_keep_each_event(suffix, tmp_path, events, saved, read):
    expected = events.copy()
    expected["t"] -= events["t"][0]
    order = ["t", "y", "x", "p"]
    np.testing.assert_array_equal(
        np.sort(read(saved(events, tmp_path / f"ride{suffix}")), order=order), np.sort(expected, order=order)
    )


@pytest.mark.parametrize(
    ("plugin", "size"), [("hal_plugin_gen3_fx3", (640, 480)), ("hal_plugin_gen41", (1280, 720)), ("new", None)]
)
def test_an_old_raw_file_has_the_size_of_its_driver(plugin, size, tmp_path):
    (tmp_path / "ride.raw").write_text(f"% evt 3.0\n% plugin_name {plugin}\n" + "\0" * 8)
    assert open_recording(tmp_path / "ride.raw").size == size
    assert open_recording(tmp_path / "ride.raw", size=(9, 7)).size == (9, 7)


def test_the_imu_of_aedat_is_given_in_si_units(tmp_path, few, monkeypatch, saved):
    fields = [f"{sensor}_{axis}" for sensor in ("accelerometer", "gyroscope") for axis in "xyz"]
    packet = np.array([(5, 1, 0, -2, 180, 90, 0)], [("t", "u8"), *((field, "f8") for field in fields)])
    recording = open_recording(saved(few, tmp_path / "ride.aedat4"))
    monkeypatch.setattr(recording, "_packets", lambda topic: [packet])
    assert recording.imu().tolist() == [pytest.approx((5, 9.80665, 0, -19.6133, np.pi, np.pi / 2, 0))]


def test_progress_through_aedat_rises_towards_1(tmp_path, events, saved):
    recording = open_recording(saved(events, tmp_path / "ride.aedat4"))
    shares = []
    with recording.watched(shares.append):
        list(recording.events())
    assert shares == sorted(shares)
    assert 0.5 < shares[-1] <= 1
