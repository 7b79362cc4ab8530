import json
import subprocess
import sys

import numpy as np
import pytest

import kenyon
from kenyon import INPUT, AllToAll, Circuit, Lif, Population, Projection, TeacherGated
from kenyon.loihi import jobs
from kenyon.loihi.planning import plan
from lava_models.base.errors import ProcessError


def test_an_own_circuit_is_packed_and_run_by_hand(tmp_path, frames, same):
    projections = [Projection(INPUT, "out", AllToAll(9), rule=TeacherGated(-1))]
    circuit = Circuit(80, 4, [Population("out", 1, Lif(4095, 0, 30))], projections, "out")
    memory = kenyon.learn(frames[:4], "panorama", circuit, "direct")
    jobs.pack(memory, memory.views(frames[:9]), tmp_path / "job")
    subprocess.run([sys.executable, tmp_path / "job/run_job.py", "--simulate"], check=True, capture_output=True)
    results = jobs.results(tmp_path / "job")
    same(results.readings, memory.recall(frames[:9], "direct"))
    assert results.differing == 0
    assert not results.on_chip
    with pytest.raises(kenyon.OutputError, match="not empty"):
        jobs.pack(memory, memory.views(frames[:9]), tmp_path / "job")


@pytest.fixture
def job(memory, frames, tmp_path):
    """Two views at 15 headings, as if a chip had got two responses wrong."""
    jobs.pack(memory, memory.views(frames[:2]), tmp_path / "job")
    response = np.load(tmp_path / "job/expected.npz")["response"]
    response[[3, 20], :3] += 1
    np.savez(tmp_path / "job/result.npz", response=response)
    (tmp_path / "job/result.json").write_text(json.dumps({"ran_on": "loihi"}))
    return tmp_path / "job"


def test_results_count_the_responses_that_differ_and_carry_the_plans_estimate(job, memory, frames):
    results = jobs.results(job)
    assert (results.presentations, results.differing, results.on_chip) == (30, 2, True)
    facts = plan(memory, memory.views(frames[:2]))
    low, mid, high = results.estimated_energy_j_per_view
    assert mid == facts["dynamic_energy_j_per_view"]
    assert [low, high] == facts["dynamic_energy_range_j_per_view"]


def test_a_profiled_job_is_estimated_on_what_it_replays(memory, frames, tmp_path, monkeypatch):
    monkeypatch.setattr(jobs, "REPLAYED_PRESENTATIONS", 15)
    jobs.pack(memory, memory.views(frames[:3]), tmp_path / "job", profile=True)
    facts = json.loads((tmp_path / "job/job.json").read_text())
    first_view = plan(memory, memory.views(frames[:1]))
    assert facts["estimated_energy_j_per_view"]["mid"] == first_view["dynamic_energy_j_per_view"]
    assert facts["profile"]


def test_results_that_are_cut_or_of_another_job_are_refused(job):
    whole = (job / "result.npz").read_bytes()
    (job / "result.npz").write_bytes(whole[: len(whole) // 2])
    with pytest.raises(ProcessError, match="damaged, or not this job's"):
        jobs.results(job)
    np.savez(job / "result.npz", response=np.zeros((1, 1)))
    with pytest.raises(ProcessError, match="damaged, or not this job's"):
        jobs.results(job)
