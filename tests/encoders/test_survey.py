import numpy as np

from encoders.events.array import EVENT
from encoders.readers import open_recording
from encoders.recording import FIX, Frame, Recording
from encoders.survey import survey


def test_info_counts_the_faults(events):
    faulty = events.copy()
    faulty["t"][40_000] -= 200_000
    facts, picture = survey(open_recording(faulty, size=(240, 180)))
    assert facts["events"] == len(events)
    assert (facts["backward_steps"], facts["left_out"]["late"], facts["hot_pixels"]) == (1, 1, 12)
    assert picture.shape == (180, 240)


def test_the_totals_and_the_picture_of_a_few_events():
    rows = [(1, 0, 1000, True), (2, 1, 3000, False), (2, 0, 2000, True), (1, 1, 5000, True)]
    facts, picture = survey(open_recording(np.array(rows, EVENT)))
    expected = {
        "events": 4,
        "on": 3,
        "t_first_us": 1000,
        "t_last_us": 5000,
        "duration_s": 0.004,
        "rate_hz": 1000,
        "max_x": 2,
        "max_y": 1,
        "sum_x": 6,
        "sum_y": 2,
        "backward_steps": 1,
        "left_out": {"background": 1},
    }
    assert {name: facts[name] for name in expected} == expected
    assert picture.tolist() == [[0, 0, 1], [0, 1, 1]]


def test_a_stray_last_time_is_not_the_duration():
    rows = [(k % 2, 0, 1000 * k, True) for k in range(22)] + [(0, 0, 10**12, True)]
    assert survey(open_recording(np.array(rows, EVENT)))[0]["duration_s"] == 0.02


def test_events_that_would_be_refused_are_still_counted():
    facts, _ = survey(open_recording(np.array([(50, 0, t, True) for t in range(30)], EVENT), size=(9, 9)))
    assert facts["events"] == 30
    assert "x and y are swapped" in facts["refused"]


def test_frames_and_fixes():
    class Film(Recording):
        sensor = "frames"

        def frames(self, wanted):
            return (Frame(np.full((2, 2), k, np.float32)) for k in range(5) if wanted(7 + k * 500_000))

        def fixes(self):
            return np.array([(k, 50 + k, 4, 0, 0, 0) for k in range(3)], FIX)

    facts, picture = survey(Film("film"))
    assert (facts["frames"], facts["duration_s"], facts["rate_hz"], facts["gnss_fixes"]) == (5, 2, 2, 3)
    assert (facts["first_fix"]["lat"], facts["last_fix"]) == (50, {"t_us": 2, "lat": 52, "lon": 4})
    assert picture.tolist() == [[2, 2], [2, 2]]
