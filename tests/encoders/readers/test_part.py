import numpy as np
import pytest

import kenyon
from encoders.events.array import EVENT
from encoders.readers import open_recording
from encoders.recording import FIX, IMU, Recording

START_US = 50 * 10**6
TIMES_US = START_US + 500_000 * np.arange(12)


class Ride(Recording):
    """An event, a fix and an IMU sample every half second."""

    sensor = "events"

    def _rows(self, dtype):
        rows = np.zeros(len(TIMES_US), dtype)
        rows["t"] = TIMES_US
        return rows

    def events(self):
        return iter([self._rows(EVENT)])

    def fixes(self):
        return self._rows(FIX)

    def imu(self):
        return self._rows(IMU)


def seconds(rows):
    return ((rows["t"] - START_US) / 1e6).tolist()


def test_a_span_has_its_start_but_not_its_end_and_a_second_more_of_fixes():
    part = open_recording(Ride("ride"), start_s=2, end_s=3)
    assert part.origin_us == START_US
    assert seconds(next(part.events())) == seconds(part.imu()) == [2, 2.5]
    assert seconds(part.fixes()) == [1, 1.5, 2, 2.5, 3, 3.5]


def test_a_step_needs_no_clock():
    images = np.arange(7.0).reshape(7, 1, 1) * np.ones((4, 4))
    assert [frame.image[0, 0] for frame in open_recording(images, frame_step=3).frames()] == [0, 3, 6]


@pytest.mark.parametrize("option", ["start_s", "end_s", "offset_s"])
def test_times_need_a_clock(option):
    with pytest.raises(kenyon.RecordingError, match="has no clock"):
        open_recording(np.zeros((2, 4, 4)), **{option: 1})


@pytest.mark.parametrize("option", ["offset_s", "frame_step"])
def test_events_take_no_offset_or_step(option):
    with pytest.raises(kenyon.RecordingError, match="are for frames"):
        open_recording(Ride("ride"), **{option: 2})
