import subprocess
import sys

import distributed
import pytest

import kenyon
from eval.sweep import sweep

GRID = """
models = ["longrange", "matcher"]
seeds = [0, 1]
[settings]
kc_count = [256, 512]
[[routes]]
name = "short"
length_m = 60
"""


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    (folder / "grid.toml").write_text(GRID)
    return folder, sweep(folder / "grid.toml", folder)


def test_finished_cells_are_kept_and_a_failed_one_loses_nothing(local):
    folder, results = local
    assert (results["headline"]["cells"], results["headline"]["failed"]) == (8, 0)
    assert all(cell["tracked recall"] > 0.8 for cell in results["cells"])
    stamps = {path: path.stat().st_mtime_ns for path in (folder / "cells").iterdir()}
    (folder / "more.toml").write_text(
        GRID + '[[routes]]\nname = "absent"\nteach = "a.bag"\nrepeat = "b.bag"\ncamera = "forward"\n'
    )
    again = sweep(folder / "more.toml", folder)
    assert again["cells"][:8] == results["cells"] and "No such file" in again["cells"][8]["error"]
    assert stamps == {path: path.stat().st_mtime_ns for path in stamps}


def test_a_cluster_gives_the_same_results_though_a_worker_is_killed(local, tmp_path):
    folder, expected = local
    with distributed.LocalCluster(
        n_workers=0, host="127.0.0.1", dashboard_address=None, processes=False, protocol="tcp"
    ) as cluster:
        command = [
            sys.executable,
            "-m",
            "distributed.cli.dask_worker",
            cluster.scheduler_address,
            "--nthreads",
            "1",
            "--no-nanny",
            "--no-dashboard",
            "--host",
            "127.0.0.1",
        ]
        workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL, cwd=tmp_path) for _ in range(2)]
        killed_at = []

        def kill_midway(done):
            if not killed_at:
                workers[0].kill()
                killed_at.append(done)

        try:
            cluster.wait_for_workers(2, timeout=60)
            results = sweep(folder / "grid.toml", tmp_path, cluster.scheduler_address, kill_midway)
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert results["cells"] == expected["cells"] and killed_at[0] < 0.5


def test_a_bad_grid_is_refused_before_any_work(tmp_path):
    (tmp_path / "grid.toml").write_text(GRID.replace("matcher", "macher"))
    with pytest.raises(kenyon.SettingError, match="no model 'macher'"):
        sweep(tmp_path / "grid.toml", tmp_path)
