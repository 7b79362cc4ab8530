import os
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
length_m = 30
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
    assert again["cells"][:8] == results["cells"]
    assert "No such file" in again["cells"][8]["error"]
    assert again["headline"]["failed"] == 8
    assert stamps == {path: path.stat().st_mtime_ns for path in stamps}


def test_a_cluster_gives_the_same_results_though_a_worker_is_killed(local, tmp_path):
    folder, expected = local
    with distributed.LocalCluster(
        n_workers=0, host="127.0.0.1", dashboard_address=None, processes=False, protocol="tcp"
    ) as cluster:
        options = ["--nthreads", "1", "--no-nanny", "--no-dashboard", "--host", "127.0.0.1"]
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address, *options]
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
    assert results["cells"] == expected["cells"]
    assert killed_at[0] < 0.5


def test_a_bad_grid_is_refused_before_any_work(tmp_path):
    (tmp_path / "grid.toml").write_text(GRID.replace("matcher", "macher"))
    with pytest.raises(kenyon.SettingError, match="no model 'macher'"):
        sweep(tmp_path / "grid.toml", tmp_path)


def test_a_cell_that_kills_its_worker_fails_alone(tmp_path, monkeypatch):
    def run_cell(cell):
        if (cell.model, cell.seed, cell.settings["kc_count"]) == ("longrange", 0, 256):
            os._exit(1)
        return {"AUC": cell.seed}

    monkeypatch.setattr("eval.sweep.run_cell", run_cell)
    (tmp_path / "grid.toml").write_text(GRID)
    results = sweep(tmp_path / "grid.toml", tmp_path)
    assert "worker process died" in results["cells"][0]["error"]
    assert results["headline"]["failed"] == 1
    assert [row["AUC"] for row in results["headline"]["results"]] == [0.5, 1, 0.5, 0.5]


@pytest.mark.parametrize("text", [GRID + '[[routes]]\nname = "short"\n', 'settings = 3\n[[routes]]\nname = "short"\n'])
def test_a_route_named_twice_or_settings_that_are_no_table_are_refused(text, tmp_path):
    (tmp_path / "grid.toml").write_text(text)
    with pytest.raises(kenyon.SettingError, match="settings must be a table, and each route needs a name of its own"):
        sweep(tmp_path / "grid.toml", tmp_path)
