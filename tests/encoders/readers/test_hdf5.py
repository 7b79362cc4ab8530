import h5py
import numpy as np
import pytest

import kenyon
from encoders.readers import open_recording

SIZE = (240, 180)


def test_dsec_and_event_utils_layouts(tmp_path, events, read):
    import hdf5plugin

    start_us = events["t"][0]
    dsec = {
        "x": events["x"],
        "y": events["y"],
        "p": events["p"].astype("u1"),
        "t": (events["t"] - start_us).astype("u4"),
    }
    with h5py.File(tmp_path / "dsec.h5", "w") as file:
        file["t_offset"] = start_us
        file["ms_to_idx"] = [0]
        for name, values in dsec.items():
            file.create_dataset(f"events/{name}", data=values, **hdf5plugin.Blosc())
    with h5py.File(tmp_path / "utils.h5", "w") as file:
        file.attrs["sensor_resolution"] = (180, 240)
        file.create_group("events").update(xs=events["x"], ys=events["y"], ts=events["t"] / 1e6, ps=events["p"])
    for name, size in (("dsec.h5", (640, 480)), ("utils.h5", SIZE)):
        np.testing.assert_array_equal(read(tmp_path / name), events)
        assert open_recording(tmp_path / name).size == size


def test_a_declared_length_that_the_file_cannot_hold_is_refused(tmp_path, read):
    with h5py.File(tmp_path / "huge.h5", "w") as file:
        for name in ("xs", "ys", "ts", "ps"):
            file.create_dataset(f"events/{name}", (10**12,), "f8", chunks=(1024,))
    with pytest.raises(kenyon.RecordingError, match="declares far more"):
        read(tmp_path / "huge.h5")


def test_a_compound_table_with_fixes_and_more_beside_it(tmp_path, few, read):
    with h5py.File(tmp_path / "ride.h5", "w") as file:
        file["davis/left/cd"] = few
        file["notes"] = [1]
        file.create_group("gps").update(rosTime=[1.5], lat=[52.0], lon=[4.0], gSpeed=[3.0], hAcc=[0.5])
    recording = open_recording(tmp_path / "ride.h5")
    np.testing.assert_array_equal(read(tmp_path / "ride.h5"), few)
    np.testing.assert_equal(recording.fixes().tolist(), [(1_500_000, 52, 4, np.nan, 3, 0.5)])
    assert (recording.size, recording.unread) == ((346, 260), ["notes"])


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ({"other": [1]}, "has no events"),
        ({"gps/rosTime": [1.0, 2.0], "gps/lat": [1.0, 2.0, 3.0]}, "3 values for 2 times"),
        ({"gps/rosTime/inner": [1.0]}, "not an array of numbers"),
        ({"e/xs": [1], "e/ys": [1], "e/ts": [1], "e/ps": [1], "t_offset": 5}, "t_offset needs"),
        ({"x": [1], "y": [1, 2], "t": [1], "p": [1]}, "of one length"),
    ],
)
def test_a_layout_that_cannot_be_used_is_refused(contents, message, tmp_path):
    with h5py.File(tmp_path / "ride.h5", "w") as file:
        file.update(contents)
    with pytest.raises(kenyon.RecordingError, match=message):
        open_recording(tmp_path / "ride.h5").fixes()
