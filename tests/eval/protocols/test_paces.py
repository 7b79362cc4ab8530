from types import SimpleNamespace

import numpy as np

from eval.datasets.truth import Truth
from eval.protocols.paces import PACES, AtPace, Placing, Replay, at_pace, placing


def readings(places, on_route):
    return np.rec.fromarrays([places, np.array(on_route, bool)], names="place,on_route")


def replay(places, on_route):
    """Of a model that has a fixed answer for each view."""
    answers = readings(places, on_route)
    return Replay(SimpleNamespace(readings=answers.__getitem__), np.arange(len(answers)))


def test_the_paces_show_each_frame_once_twice_and_every_other_one():
    assert [pace.shown(3).tolist() for pace in PACES] == [[0, 1, 2], [0, 0, 1, 1, 2, 2], [0, 2]]


def test_a_place_is_wrong_only_more_than_five_views_beyond_the_tolerance():
    match = np.zeros((8, 30), bool)
    match[:, 9:12] = True
    found = placing(readings([9, 11, 16, 17, 4, 3, 29, 0], [1, 0, 1, 1, 1, 1, 0, 1]), Truth(match))
    assert found == Placing(recall=2 / 8, on_route_right=1 / 8, on_route_wrong=3 / 8)


def test_on_route_without_a_match_is_wrong_unless_the_position_is_unknown():
    truth = Truth(np.array([[True], [False], [False]]), np.array([[0], [9], [np.nan]]))
    assert placing(readings([0, 0, 0], [1, 1, 1]), truth) == Placing(recall=1, on_route_right=1, on_route_wrong=1 / 2)


def test_the_truth_keeps_step_with_each_pace():
    whole = replay([0, 0, 2, 0], [1, 1, 0, 1])
    half = replay([0, 0, 0, 0], [1, 1, 0, 1])
    with_fov = replay([0, 1, 0, 3], [0, 0, 0, 0])
    untaught = np.array([False, False, True, True])
    assert [at_pace(pace, whole, half, with_fov, Truth(np.eye(4, dtype=bool)), untaught) for pace in PACES] == [
        AtPace("as recorded", Placing(0.5, 0.25, 0), on_route_untaught=0.5, recall_with_fov=0.75),
        AtPace("each frame twice", Placing(0.5, 0.25, 0), on_route_untaught=0.5, recall_with_fov=0.75),
        AtPace("every other frame", Placing(1, 0.5, 0), on_route_untaught=0, recall_with_fov=0.5),
    ]
