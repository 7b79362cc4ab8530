"""Which reader a path gets, and the options that all share."""

import pytest

import kenyon
from encoders.readers import open_recording


@pytest.mark.parametrize(
    ("suffix", "format"),
    [(".bag", "a ROS bag"), (".db3", "a ROS bag"), (".h5", "HDF5"), (".aedat4", "AEDAT 4"), (".csv", "text")],
)
def test_a_file_is_known_by_what_it_holds(suffix, format, tmp_path, few, saved):
    recording = open_recording(saved(few, tmp_path / f"ride{suffix}").rename(tmp_path / "ride.other"))
    assert (recording.format, recording.size) == (format, (240, 180))


@pytest.mark.parametrize(
    ("files", "opened", "message"),
    [
        ({}, "a.bag", "No such file"),
        ({"a.bag": b""}, "a.bag", "is empty"),
        ({"a.bag": b"words"}, "a.bag", "is damaged, or is not"),
        ({"a.bin": b"\0\1"}, "a.bin", "is damaged, or is not"),
        ({"a.aedat": b"#!AER-DAT2.0\r\n"}, "a.aedat", "is AEDAT 2.0; Kenyon"),
        ({"0DVS.bag": b"", "1DVS.bag": b""}, "", "several rides: 0DVS.bag, 1DVS.bag"),
        ({"notes.txt": b""}, "", "holds no images"),
    ],
)
def test_what_is_no_recording_is_refused(files, opened, message, tmp_path):
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    with pytest.raises(kenyon.RecordingError, match=message):
        open_recording(tmp_path / opened)


def test_a_size_may_not_contradict_the_file(tmp_path, few, saved):
    with pytest.raises(kenyon.RecordingError, match=r"states its size as \(240, 180\), not \(180, 240\)"):
        open_recording(saved(few, tmp_path / "ride.csv"), size=(180, 240))
