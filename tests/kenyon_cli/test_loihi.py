"""What `kenyon loihi` prints. tests/hw_configs/jobs runs the commands against a real sshd."""

import json

import h5py
import numpy as np
import pytest
from typer.testing import CliRunner

from kenyon import KenyonError
from kenyon.loihi import jobs
from kenyon_cli.loihi import app
from lava_models.base.errors import ProcessError

PLAN = {
    "model": "m",
    "profile": "Toy",
    "fits": True,
    "basis": "A guess.",
    "notes": ["Take care."],
    "cores": 3,
    "cores_available": 8,
    "neurons": 1200,
    "synapse_bytes": 45_000,
    "headings": 15,
    "latency_s_per_view": 61e-6,
    "dynamic_energy_j_per_view": 3e-6,
    "dynamic_energy_range_j_per_view": [2e-6, 4e-6],
    "dynamic_energy_j_per_scan": 45e-6,
    "static_power_w": 0.25,
    "static_energy_j_per_scan": 0.025,
    "host": {"cpu_s_per_scan": {"encoder": 30e-6}, "watts": 10, "basis": "assumed", "energy_j_per_scan": 300e-6},
    "energy_j_per_km": {"dynamic": 0.09, "static": 50, "host": 0.6, "total": 50.69},
    "views_per_km": 2000,
    "views_per_km_basis": "as taught",
    "layers": {"kc": {"cores": 3, "synaptic_ops": 7000, "neuron_updates": 9600, "dynamic_energy_j": 3e-6}},
}

PLAN_IN_WORDS = """\
m fits Toy: 3 of 8 cores, 1,200 neurons, 45 kB of synapses.
A guess.

per view and heading   cores  synaptic ops  neuron updates       uJ
kc                         3         7,000           9,600    3.000

one heading   3 uJ dynamic (2 to 4), in 61 us
full scan     45.0 uJ dynamic, for 15 headings
static        25,000 uJ per scan in real time, at 0.25 W
host          300 uJ per scan at 10 W (assumed): encoder 30 us
per km        50.7 J: 0.09 dynamic, 50 static, 0.6 host (2,000 views, as taught)
note: Take care.
"""


def loihi(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments])


@pytest.fixture
def files(memory, frames, tmp_path):
    memory.save(tmp_path / "route.h5")
    np.save(tmp_path / "ride.npy", frames[:1])
    return tmp_path / "route.h5", tmp_path / "ride.npy"


def test_a_plan_in_words(files, monkeypatch):
    monkeypatch.setattr("kenyon.loihi.planning.plan", lambda *arguments: PLAN)
    assert loihi("plan", *files).stdout == PLAN_IN_WORDS


def test_a_plan_that_does_not_fit_is_an_error_even_as_json(files):
    done = loihi("plan", *files, "--chip", "loihi1", "--json")
    assert not json.loads(done.stdout)["fits"]
    assert "longrange does not fit: the circuit sends graded spikes" in str(done.exception)


@pytest.mark.parametrize(
    ("name", "options", "root"), [("a.NIR", [], "node"), ("a.net", [], "layer"), ("a.nir", ["--format=netx"], "layer")]
)
def test_an_export_takes_its_format_from_the_option_or_the_name(files, tmp_path, name, options, root):
    loihi("export", files[0], "-o", tmp_path / name, *options)
    with h5py.File(tmp_path / name) as file:
        assert root in file


@pytest.fixture
def job(files, tmp_path):
    assert loihi("pack", *files, "-o", tmp_path / "job").exit_code == 0
    return tmp_path / "job"


def test_collect_sets_a_measurement_beside_the_estimate_and_fails_on_a_wrong_spike(job):
    response = np.load(job / "expected.npz")["response"]
    response[0, 0] += 1
    np.savez(job / "result.npz", response=response)
    measured = {"step_s": 5e-6, "static_w": 0.3, "dynamic_energy_j_per_view": 2e-6}
    (job / "result.json").write_text(json.dumps({"ran_on": "loihi", "measured": measured}))
    (job / "state").write_text("done")
    done = loihi("collect", job)
    estimate_uj = 1e6 * jobs.results(job).estimated_energy_j_per_view.mid
    assert done.stdout.splitlines() == [
        "state: done",
        "ran on: Loihi",
        "spikes: 14 of 15 responses are as expected",
        f"dynamic energy per view and heading: {estimate_uj:.3g} uJ (an estimate from Loihi 1's pre-silicon constants)",
        "measured: 2 uJ, 5 us per step, 0.3 W static",
        f"readings: {job / 'readings.csv'}",
    ]
    assert isinstance(done.exception, ProcessError)


def test_collect_before_a_job_is_done(job, monkeypatch):
    assert type(loihi("collect", job).exception) is KenyonError
    states = iter(["running", "running", "running", "failed"])
    monkeypatch.setattr("hw_configs.jobs.remote.fetch", lambda job: (next(states), ""))
    monkeypatch.setattr("kenyon_cli.loihi.POLL_S", 0)
    assert loihi("collect", job).exit_code == 3
    waited = loihi("collect", job, "--wait")
    assert waited.stdout == "state: failed\n"
    assert isinstance(waited.exception, ProcessError)


def test_submit_passes_its_options_on(job):
    options = ["--host=localhost", "--python=py", "--remote-dir=there", "--board=b", "--time-limit=9", "--dry-run"]
    command = loihi("submit", job, *options).stdout
    assert "BOARD=b py there/job-" in command
    assert "--time-limit 9.0" in command
