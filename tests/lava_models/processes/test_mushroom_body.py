import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from scipy import sparse

import kenyon
from kenyon import INPUT, AllToAll, Circuit, Graded, Lif, Population, Projection, TeacherGated
from lava_models.ardin import ardin_circuit
from lava_models.circuit import NOBODY
from lava_models.processes.mushroom_body import MushroomBody, PyMushroomBody
from lava_models.runtime.runner import Runner

kenyon.import_lava()

from lava.magma.core.run_conditions import RunSteps  # noqa: E402
from lava.magma.core.run_configs import Loihi2SimCfg  # noqa: E402
from lava.proc.io import source  # noqa: E402
from lava.proc.monitor.process import Monitor  # noqa: E402

# Input 0 fires both KCs, and input 1 only raises the second one's voltage, by 64.
CLAWS = [[10, 0], [10, 1]]
CIRCUIT = Circuit(
    2,
    3,
    [Population("kc", 2, Lif(du=4095, dv=0, vth=5)), Population("mbon", 3, Graded())],
    [Projection(INPUT, "kc", sparse.csr_matrix(CLAWS)), Projection("kc", "mbon", AllToAll(1), rule=TeacherGated(4))],
    "mbon",
)
FIRING = [[1, 0], [0, 0], [0, 0]]
WEAK = [[0, 1], [0, 1], [0, 0]]


def feed(port, steps):
    source.RingBuffer(data=np.array(steps).T).s_out.connect(port)


def test_it_learns_in_a_users_graph_where_its_variables_can_be_watched():
    body = MushroomBody(CIRCUIT, learning=True, idle_steps=3)
    feed(body.s_in, FIRING + FIRING + WEAK + FIRING)
    feed(body.teacher_in, np.repeat([0, 2, 1, NOBODY], 3)[:, None])
    monitor = Monitor()
    monitor.probe(body.v, 12)
    body.run(RunSteps(12), Loihi2SimCfg())
    try:
        claws, learned = body.weight_matrices()
        voltages = monitor.get_data()[body.name]["v"][:, body.neurons_of("kc")]
    finally:
        body.stop()
    assert claws.toarray().tolist() == CLAWS
    assert learned.tolist() == [[1, 1], [1, 1], [5, 5]]
    assert body.learned().synapses[1].values.tolist() == [1, 1, 5, 1, 1, 5]
    assert voltages[6:10].tolist() == [[0, 0], [0, 64], [0, 128], [0, 0]]
    assert body.operations().presentations == 3
    assert body.operations().weight_updates["kc", "mbon"] == 2


def test_weights_and_state_can_be_set_while_it_runs():
    body = MushroomBody(CIRCUIT)
    with closing(Runner(body, [body.s_in, body.s_out], {body: PyMushroomBody})) as runner:

        def run(steps):
            for step in steps:
                runner.send(body.s_in, np.array(step))
                output = runner.receive(body.s_out)
            return output.tolist()

        assert run(FIRING) == [2, 2, 2]
        body.weights.set([1, 2, 3, 10, 20, 30], idx=slice(3, None))
        assert run(FIRING) == [11, 22, 33]
        run([[0, 0]])
        body.v.set(np.array([0, 0, 0, 1000, 0, 0, 0]))
        assert run([[0, 0], [0, 0]]) == [10, 20, 30]
        body.counts.set(0)
        run([[0, 1]])
        assert body.u.get(body.neurons_of("kc")).tolist() == [0, 0]
        run([[0, 0]])
        assert body.u.get(body.neurons_of("kc")).tolist() == [0, 64]
        assert body.operations().spikes == {INPUT: 1, "kc": 0, "mbon": 0}


def test_ardins_claws_can_be_set_although_the_kernel_counts_on_their_being_alike():
    body = MushroomBody(ardin_circuit(inputs=10, kc_count=4), batch=1)
    kc_spikes = []
    with closing(Runner(body, [body.s_in, body.s_out], {body: PyMushroomBody})) as runner:
        for _ in range(2):
            runner.send(body.s_in, np.full(body.s_in.shape, 9000))
            runner.receive(body.s_out)
            kc_spikes.append(body.operations().spikes["kc"])
            body.weights.set(0, idx=slice(10, 50))
    assert kc_spikes[1] == kc_spikes[0] > 0


def test_a_batch_skips_its_padding():
    body = MushroomBody(CIRCUIT, learning=True, batch=3)
    ports = [body.s_in, body.teacher_in, body.padding_in, body.s_out]
    with closing(Runner(body, ports, {body: PyMushroomBody})) as runner:
        runner.send(body.s_in, np.array([FIRING] * 3))
        runner.send(body.teacher_in, np.array([1, 1, 0]))
        runner.send(body.padding_in, np.array([1]))
        assert runner.receive(body.s_out).shape == (3, 3)
    assert body.weight_matrices()[1].tolist() == [[1, 1], [9, 9], [1, 1]]
    assert body.operations().presentations == 2


def test_an_assignment_in_the_model_or_to_init_writes_to_the_shared_memory():
    body = MushroomBody(CIRCUIT)
    model = PyMushroomBody(body.proc_params)
    model.v = body.v.init
    model.v = np.arange(7.0)
    before = body.v.get()
    body.v.init = 3
    assert before.tolist() == list(range(7)) and before.dtype == np.int32
    assert model.v.tolist() == [3] * 7


def test_mistakes_are_refused_before_lava_starts():
    with pytest.raises(AssertionError, match="incompatible"):
        feed(MushroomBody(CIRCUIT).teacher_in, [[0]])
    with pytest.raises(kenyon.SettingError, match="at least one view"):
        MushroomBody(CIRCUIT, batch=0)
    with pytest.raises(kenyon.SettingError, match="no population 'pn'"):
        MushroomBody(CIRCUIT).neurons_of("pn")


SPAWNING = """
import multiprocessing
import numpy as np
from lava_models.ardin import ardin_circuit
from lava_models.processes import MushroomBody
from lava.magma.core.run_conditions import RunSteps
from lava.magma.core.run_configs import Loihi2SimCfg
from lava.proc.io.source import RingBuffer

if __name__ == "__main__":
    multiprocessing.set_start_method("spawn", force=True)
    body = MushroomBody(ardin_circuit())
    RingBuffer(data=np.full((360, 1), 9000)).s_out.connect(body.s_in)
    body.run(RunSteps(50), Loihi2SimCfg())
    body.stop()
    print(body.operations().spikes["kc"])
"""


@pytest.mark.slow
def test_variables_are_shared_with_a_spawned_process(tmp_path):
    (tmp_path / "graph.py").write_text(SPAWNING)
    done = subprocess.run([sys.executable, tmp_path / "graph.py"], capture_output=True, text=True, timeout=120)
    assert int(done.stdout) > 0, done.stderr
