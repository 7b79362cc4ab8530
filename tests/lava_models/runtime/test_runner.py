import os
import time
from contextlib import closing

import numpy as np
import pytest

from kenyon import INPUT, BackendError, Circuit, Graded, Population, ProcessError, Projection
from lava_models.processes.mushroom_body import MushroomBody, PyMushroomBody
from lava_models.runtime import runner
from lava_models.runtime.runner import Runner

CIRCUIT = Circuit(1, 2, [Population("sum", 1, Graded())], [Projection(INPUT, "sum", [[3]])], "sum")


def two_steps(monkeypatch, before_each_step):
    sound = PyMushroomBody.run_spk

    def run_spk(model):
        before_each_step()
        sound(model)

    monkeypatch.setattr(PyMushroomBody, "run_spk", run_spk)
    monkeypatch.setattr(runner, "POLL_S", 0.005)
    body = MushroomBody(CIRCUIT)
    with closing(Runner(body, [body.s_in, body.s_out], {body: PyMushroomBody})) as running:
        sent = []
        for _ in range(2):
            running.send(body.s_in, np.ones(1, int))
            sent += running.receive(body.s_out).tolist()
    with pytest.raises(BackendError, match="have been stopped"):
        running.receive(body.s_out)
    return sent


def test_a_slow_process_is_waited_for(monkeypatch):
    assert two_steps(monkeypatch, lambda: time.sleep(0.03)) == [0, 3]


@pytest.mark.parametrize(("fault", "message"), [(lambda: 1 / 0, "ZeroDivisionError"), (lambda: os._exit(7), "code 7")])
def test_a_process_that_fails_or_dies_is_an_error_and_no_hang(monkeypatch, fault, message):
    with pytest.raises(ProcessError, match=message):
        two_steps(monkeypatch, fault)
