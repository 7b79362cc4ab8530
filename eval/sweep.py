"""Runs a grid of models, settings, routes and seeds, on local cores or on a Dask cluster."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib

from eval.candidates import Candidate
from eval.grid import Cell, read_cells
from eval.parallel import Progress, in_workers, unwatched
from eval.protocols.places import measure
from eval.reports.page import STYLE
from eval.reports.sweep import cell_row, write_up
from eval.reports.tables import Row
from lava_models.base.cores import CORES_VARIABLE
from lava_models.base.errors import BackendError, KenyonError, ProcessError
from lava_models.base.files import check_writable, replacing
from lava_models.base.settings import read_toml

CONNECT_TIMEOUT_S = 15


class Job(NamedTuple):
    """A cell, and the file that keeps its figures or its error."""

    cell: Cell
    path: Path

    def stored(self) -> Row:
        return json.loads(self.path.read_text(encoding="utf-8")) if self.path.exists() else {"error": "its worker died"}

    def store(self, row: Row) -> None:
        with replacing(self.path) as unfinished:
            unfinished.write_text(json.dumps(row), encoding="utf-8")

    def run(self) -> None:
        self.store(run_cell(self.cell))


def sweep(
    file: str | os.PathLike[str],
    out: str | os.PathLike[str],
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Run the cells that `out` does not hold yet. Failed ones are listed, and tried again next time."""
    cells = read_cells(Path(file))
    check_writable(Path(out) / "results.json")
    jobs = [Job(cell, Path(out) / "cells" / f"{cell.key()}.json") for cell in cells]
    unfinished = [job for job in jobs if "error" in job.stored()]
    for job in unfinished:
        job.path.unlink(missing_ok=True)
    if scheduler:
        _run_on_cluster(unfinished, scheduler, progress or unwatched)
    else:
        _run_locally(unfinished, progress or unwatched)

    rows = [_label(job.cell) | job.stored() for job in jobs]
    with matplotlib.rc_context(STYLE):
        written = write_up(rows, keys=["route", "model", *cells[0].settings])
    return written.save("sweep", read_toml(file), Path(out))


def run_cell(cell: Cell) -> Row:
    """Its figures, or its error: whatever goes wrong in one cell must not lose the others."""
    try:
        trial = measure(Candidate(cell.model, cell.model, cell.settings), cell.route.pair(), cell.seed)
    except KenyonError as error:
        return {"error": str(error)}
    except Exception as error:
        return {"error": repr(error)}
    return cell_row(trial)


def _label(cell: Cell) -> Row:
    return {"route": cell.route.name, "model": cell.model, **cell.settings, "seed": cell.seed}


def _run_locally(jobs: list[Job], progress: Progress) -> None:
    """Each worker stores its own cells. If one dies, the rest are run in a process each."""
    try:
        in_workers([job.run for job in jobs], progress)
    except ProcessError:
        for job in jobs:
            if not job.path.exists():
                _run_alone(job)


def _run_alone(job: Job) -> None:
    try:
        in_workers([job.run])
    except ProcessError as error:
        job.store({"error": str(error)})


def _run_on_cluster(jobs: list[Job], scheduler: str, progress: Progress) -> None:
    try:
        import distributed
    except ImportError:
        raise BackendError("--scheduler needs Dask: install Kenyon's extra `cluster`.") from None
    try:
        client = distributed.Client(scheduler, timeout=CONNECT_TIMEOUT_S)
    except (OSError, ValueError) as error:
        raise BackendError(f"no Dask scheduler answers at {scheduler}: {error}") from error
    with client:
        by_future = {client.submit(_run_on_one_core, job.cell, pure=False): job for job in jobs}
        for done, future in enumerate(distributed.as_completed(by_future), 1):
            try:
                row = future.result()
            except Exception as error:  # Dask raises again whatever kept a worker from starting the cell.
                row = {"error": repr(error)}
            by_future[future].store(row)
            progress(done / len(jobs))


def _run_on_one_core(cell: Cell) -> Row:
    os.environ[CORES_VARIABLE] = "1"  # Dask shares out the cores, and its workers cannot fork.
    return run_cell(cell)
