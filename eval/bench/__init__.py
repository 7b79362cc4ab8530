"""`kenyon bench`: Kenyon beside its peers, and each part of it at two sizes."""

from __future__ import annotations

import os
import platform
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from eval.bench import live, peers, scaling
from eval.parallel import Progress
from eval.reports.page import Report
from eval.reports.tables import Row
from eval.reports.write_up import WriteUp
from lava_models.base.cores import core_count
from lava_models.base.errors import SettingError
from lava_models.base.files import check_writable


class Part(NamedTuple):
    """`measure` takes a scratch folder and the scale."""

    measure: Callable[[Path, float], list[Row]]
    description: str


PARTS = {
    "peers": Part(
        peers.against_peers,
        "Each peer runs in this same run, on the same input. One that is not installed is named, and left out.",
    ),
    "live": Part(live.live, live.DESCRIPTION),
    "readers": Part(scaling.readers, "Reading every event through the API."),
    "models": Part(scaling.models, "Learning and recalling through the API, the start of the back end included."),
    "commands": Part(scaling.commands, "Each command as a user runs it, from the start of Python."),
}


def run_bench(
    out: str | os.PathLike[str], only: Sequence[str] = (), scale: float = 1.0, progress: Progress | None = None
) -> dict[str, Any]:
    for name in only:
        if name not in PARTS:
            raise SettingError(f"there is no part {name!r}; choose from {', '.join(PARTS)}.")
    check_writable(Path(out) / "results.json")
    chosen = [name for name in PARTS if name in only or not only]
    tables = {}
    with tempfile.TemporaryDirectory(prefix="kenyon-") as folder:
        for done, name in enumerate(chosen, 1):
            tables[name] = PARTS[name].measure(Path(folder), scale)
            if progress:
                progress(done / len(chosen))
    machine = f"{platform.machine()}, {core_count()} cores, {platform.system()}"
    return _write_up(tables, machine).save("bench", {"scale": scale, "machine": machine}, Path(out))


def _write_up(tables: dict[str, list[Row]], machine: str) -> WriteUp:
    ratios = {row["task"]: row["ratio"] for row in tables.get("peers", ()) if "ratio" in row}
    report = Report(
        "Benchmarks",
        f"Measured on {machine}. 'growth' is how much longer ten times the input takes; memory is the process's peak.",
        [(f"{ratio:,.1f}x", task) for task, ratio in ratios.items()],
    )
    for name, rows in tables.items():
        report.section(name.capitalize(), PARTS[name].description)
        report.table(name, rows)
    headline = {"ratios": ratios, "follow_step_ms": {row["case"]: row["median ms"] for row in tables.get("live", ())}}
    return WriteUp(headline, report, [0], tables)
