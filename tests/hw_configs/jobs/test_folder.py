"""A job's files, its states, and the command that would send it. Nothing here opens a connection."""

import fcntl
import io
import json
import shlex
import shutil
import tarfile

import numpy as np
import pytest
from scipy import sparse

from hw_configs.jobs import folder, remote, run_job
from kenyon import INPUT, BackendError, Circuit, Lif, Population, Projection, SettingError

DATA = {"job.json", "network.npz", "input.npz", "expected.npz", "run_job.py"}
CIRCUIT = Circuit(
    2,
    1,
    [Population("a", 3, Lif(1, 2, 3, np.array([4, 5, 6])))],
    [Projection(INPUT, "a", [[1, 2], [3, 4], [5, 6]]), Projection(INPUT, "a", sparse.csr_matrix(7 * np.eye(3, 2)))],
    "a",
)
EXCHANGES = [(np.array([[1, 0]]), np.array([[1, 2, 3]])), (np.array([[0, 1]]), np.array([[4, 5, 6]]))]


@pytest.fixture
def job(tmp_path):
    folder.write_job(tmp_path / "job", CIRCUIT.plain(), EXCHANGES, lambda partial: {"profile": True})
    return tmp_path / "job"


@pytest.fixture
def sent(monkeypatch):
    """Collects the names in each archive that would go to ssh."""
    names = []

    def run(self, script, stdin=b""):
        with tarfile.open(fileobj=io.BytesIO(stdin)) as archive:
            names.extend(archive.getnames())

    monkeypatch.setattr(remote.Remote, "run", run)
    return names


def test_the_runner_reads_back_what_was_written(job):
    facts = run_job.read_job(job)
    assert (facts["format"], facts["profile"]) == (1, True)
    dense, scattered = facts["circuit"]["projections"]
    assert dense["weights"].tolist() == [[1, 2], [3, 4], [5, 6]]
    assert scattered["weights"].toarray().tolist() == [[7, 0], [0, 7], [0, 0]]
    assert facts["circuit"]["populations"][0]["bias_mant"].tolist() == [4, 5, 6]
    assert np.load(job / "input.npz")["spikes"].tolist() == [[1, 0], [0, 1]]
    assert np.load(job / "expected.npz")["response"].tolist() == [[1, 2, 3], [4, 5, 6]]


def test_too_long_a_ride_is_refused_and_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "MAX_INPUT_BYTES", 79)  # Each exchange has 5 numbers of 8 bytes.
    with pytest.raises(SettingError, match="a job holds at most"):
        folder.write_job(tmp_path / "job", CIRCUIT.plain(), EXCHANGES, lambda partial: {})
    assert not list(tmp_path.iterdir())


def test_only_what_the_far_side_needs_is_sent(job, sent):
    modules = {str(path.relative_to(job)) for path in job.glob("lava_models/**/*.py")}
    (job / "route.h5").touch()
    remote.submit(job, "localhost")
    assert set(sent) == DATA | modules


def test_a_job_of_the_first_release_is_sent_with_the_modules_that_it_has(job, sent):
    facts = folder.read_facts(job)
    del facts["modules"]
    (job / "job.json").write_text(json.dumps(facts))
    shutil.rmtree(job / "lava_models")
    (job / "lava_models").mkdir()
    names = ["__init__", "errors", "cores", "lava_import", "runner", "stock", "stock_network", "chip"]
    modules = {f"lava_models/{name}.py" for name in names}
    for module in modules:
        (job / module).touch()
    remote.submit(job, "localhost")
    assert set(sent) == DATA | modules


@pytest.mark.parametrize("name", ["job.json", "input.npz", "lava_models/runtime/stock.py"])
def test_a_job_that_lacks_a_file_is_not_sent(job, sent, name):
    (job / name).unlink()
    with pytest.raises(SettingError, match=f"not a whole job.*{name}"):
        remote.submit(job, "localhost")
    assert not sent


def script_of(job, **options):
    *_, command = remote.submit(job, "localhost", dry_run=True, **options)
    return shlex.split(command)[-1]


def test_the_command_for_hardware_and_for_a_simulation(job):
    hardware = script_of(job, partition="kp", board="b 1", python="~/my python", time_limit_s=5)
    assert "&& SLURM=1 LOIHI_GEN=N3B3 PARTITION=kp BOARD='b 1' \"$HOME\"/'my python' kenyon-jobs/job-" in hardware
    assert hardware.endswith("/run_job.py start --time-limit 5")
    simulation = script_of(job, simulate=True, directory="-x/")
    assert "&& python3 ./-x/job-" in simulation
    assert simulation.endswith("/run_job.py start --time-limit 3600 --simulate")
    with pytest.raises(SettingError, match="no partition or board"):
        script_of(job, simulate=True, board="b")


def test_an_answer_that_is_no_report(job, sent, monkeypatch):
    remote.submit(job, "localhost")
    monkeypatch.setattr(remote.Remote, "run", lambda self, script: "Welcome!\n")
    with pytest.raises(BackendError, match="did not answer with the job's report"):
        remote.fetch(job)


def test_a_job_whose_supervisor_is_gone_is_lost(job):
    assert remote.fetch(job) == ("not started", "")
    (job / "state").write_text("running")
    (job / "log.txt").write_text("x" * run_job.LOG_TAIL_BYTES + "the end")
    with (job / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert remote.fetch(job).state == "running"
    state, log = remote.fetch(job)
    assert state == "lost"
    assert log.endswith("the end")
    assert len(log) == run_job.LOG_TAIL_BYTES
