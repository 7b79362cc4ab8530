import zlib

import numpy as np
import pytest

import kenyon
from encoders.recording import ReadOptions, Recording, reading


@pytest.mark.parametrize(
    "error",
    [OSError("two\n lines"), zlib.error("two lines"), type("PanicException", (BaseException,), {})("two lines")],
)
def test_what_a_library_raises_for_a_file_becomes_one_line(error):
    message = r"^a.h5 cannot be read as HDF5; is it cut or damaged\? \(two lines\)$"
    with pytest.raises(kenyon.RecordingError, match=message), reading("a.h5", "HDF5", (OSError,)):
        raise error


@pytest.mark.parametrize(
    "error", [NameError(), AttributeError(), ZeroDivisionError(), KeyboardInterrupt(), kenyon.SettingError()]
)
def test_all_else_passes(error):
    with pytest.raises(type(error)), reading("a.h5", "HDF5"):
        raise error


def test_a_built_in_error_that_the_library_does_not_raise_passes():
    with pytest.raises(KeyError), reading("a.h5", "HDF5", (OSError,)):
        raise KeyError


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"frame_step": 0}, "frame_step must be from 1"),
        ({"start_s": np.nan}, "start_s must be from"),
        ({"offset_s": 1e8}, "offset_s must be from"),
        ({"start_s": 2, "end_s": 2}, "after the start"),
        ({"end_s": 0}, "after the start"),
    ],
)
def test_options_out_of_range(options, message):
    with pytest.raises(kenyon.SettingError, match=message):
        ReadOptions(**options)


def test_progress_is_told_only_while_it_is_watched():
    recording = Recording("ride")
    shares = []
    with recording.watched(shares.append):
        recording.done = 0.5
    recording.done = 0.75
    assert (shares, recording.done) == ([0.5], 0.75)
