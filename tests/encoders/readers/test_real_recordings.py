import json

import numpy as np
import pytest

import kenyon
from encoders.events.array import join
from encoders.optics.calibration import find_mirror
from encoders.readers import open_recording
from encoders.survey import survey
from encoders.writers import write_recording

REFUSED = {
    "aedat/iliis_calibration_23.aedat": "AEDAT 2.0.*Convert",
    "ros1/davis_simulator_3walls.bag": "no index.*rosbag reindex",
}


def test_every_sample_reads_with_its_listed_values(data):
    listed = json.loads((data / "recordings/expected.json").read_text())
    checked = 0
    for name, entry in listed.items():
        expected = entry.get("expected", {})
        path = data / "recordings" / name
        if name in REFUSED:
            with pytest.raises(kenyon.RecordingError, match=REFUSED[name]):
                open_recording(path)
        elif "sum_x" in expected:
            events = join(list(kenyon.read_events(path)))
            per_us = 1000 if entry["time_unit"] == "ns" else 1
            found = [len(events), *(events[field].sum() for field in "pxy"), events["x"].max(), events["y"].max()]
            assert found == [expected[key] for key in ("count", "on", "sum_x", "sum_y", "max_x", "max_y")], name
            assert events["t"][[0, -1]].tolist() == [expected[key] // per_us for key in ("t_first", "t_last")], name
            assert open_recording(path).size in (None, tuple(expected["size"] or ())), name
        elif "first" in expected:
            fixes = open_recording(path).fixes()
            assert len(fixes) == expected.get("count", expected.get("nav_pvt"))
            for fix, end in zip(fixes[[0, -1]], (expected["first"], expected["last"]), strict=True):
                assert (fix["lat"], fix["lon"]) == pytest.approx((end["lat"], end["lon"]), abs=1e-9)
                if "bag_ns" in end:
                    assert fix["t"] == (end["header_ns"] or end["bag_ns"]) // 1000
                else:
                    assert (fix["heading_deg"], fix["speed_m_s"]) == (end["headMot"], end["gSpeed"] / 1000)
        checked += bool(expected)
    assert checked == 19


@pytest.mark.parametrize("name", ["davis346_dvs_msgs_none.bag", "davis346_dvs_msgs_bz2.bag", "davis346_dvs_msgs.mcap"])
def test_a_real_davis_bag_is_learned_and_recalled(data, name):
    path = data / "recordings/repacked" / name
    readings = kenyon.learn(path, "forward").recall(path)
    assert readings["time_s"].tolist() == [0.1, 0.2]
    assert readings["familiarity"].min() > 0.5


def test_frames_and_imu_survive_conversion(data, tmp_path):
    source = open_recording(data / "recordings/aedat/evl_sample.aedat4")
    assert write_recording(source, tmp_path / "a.bag") == ["triggers:3"]
    write_recording(open_recording(tmp_path / "a.bag"), tmp_path / "b.h5")
    copy = open_recording(tmp_path / "b.h5")
    np.testing.assert_array_equal(copy.imu(), source.imu())
    np.testing.assert_equal(list(copy.frames()), list(source.frames()))
    assert write_recording(copy, tmp_path / "c.txt") == ["IMU", "frames (images)"]


@pytest.mark.parametrize("name", ["img_para_001.pgm", "img_para_002.pgm"])
def test_the_ring_of_a_real_mirror_is_found(data, name):
    mirror = find_mirror(survey(open_recording(data / "photos" / name))[1], False, name).mirror
    assert (*mirror.centre, mirror.inner_radius, mirror.outer_radius) == pytest.approx((642, 521, 53, 354), abs=3)
