import math
from dataclasses import replace

import numpy as np
import pytest

from eval.sim.eye import open_eye
from eval.sim.render import Light
from eval.sim.ride import Conditions
from eval.sim.things import Solid

QUIET = Conditions(shake_deg=0, noise=0, light=Light(sunshine=0))


def test_a_frame_is_taken_with_the_tilt_of_the_conditions(world_of, plain):
    (frame,) = open_eye(world_of(), replace(QUIET, tilt_deg=(5, 0)), "frames").look(np.zeros(3))
    sky_rows = (frame > 160).sum(axis=0)
    assert sky_rows[[90, 45, 0]].tolist() == [19, 17, 15]


def test_events_come_evenly_along_each_step_but_not_from_being_placed(world_of, plain):
    eye = open_eye(world_of([Solid(10, 0, 2, 0, 9, 0.1)]), QUIET, "events")
    eye.place(np.zeros(3))
    turning = eye.look(np.array([0, 0, math.radians(12)]))
    eye.place(np.array([0.0, 0, 2]))
    resting = eye.look(np.array([0.0, 0, 2]))
    for tick, events in enumerate(turning + resting):
        assert (events["t"] // 25_000 == tick).all()
    counts = np.array([len(events) for events in turning])
    assert counts == pytest.approx(counts.mean(), rel=0.2) and counts.min() > 500
    hot_pixel_events = 12 * 300 * 0.1
    assert sum(map(len, resting)) == pytest.approx(hot_pixel_events, rel=0.2)
