"""`kenyon bench`: Kenyon beside its peers, and each part of it at two sizes."""

from __future__ import annotations

import os
import platform
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from eval.bench import peers, scaling
from eval.harness import write_result
from eval.reports.page import Report
from eval.setup import Result
from lava_models.base.cores import core_count
from lava_models.base.errors import SettingError
from lava_models.base.files import check_writable

PARTS: dict[str, tuple[Callable[[Path, float], list[dict[str, Any]]], str]] = {
    "peers": (
        peers.against_peers,
        "Each peer runs in this same run, on the same input. One that is not installed is named, and left out.",
    ),
    "live": (scaling.live, "The median time of a `follow` step with its scan, on simulated panoramas."),
    "readers": (scaling.readers, "Reading every event through the API."),
    "models": (scaling.models, "Learning and recalling through the API, the start of the back end included."),
    "commands": (scaling.commands, "Each command as a user runs it, from the start of Python."),
}


def run_bench(
    out: str | os.PathLike[str],
    only: Sequence[str] = (),
    scale: float = 1.0,
    progress: Callable[[float], None] | None = None,
) -> dict[str, Any]:
    for name in set(only) - set(PARTS):
        raise SettingError(f"there is no part {name!r}; choose from {', '.join(PARTS)}.")
    check_writable(Path(out) / "results.json")
    machine = f"{platform.machine()}, {core_count()} cores, {platform.system()}"
    report = Report(
        "Benchmarks",
        f"Measured on {machine}. 'growth' is how much longer ten times the input takes; memory is the process's peak.",
    )
    tables, chosen = {}, [name for name in PARTS if name in only or not only]
    with tempfile.TemporaryDirectory(prefix="kenyon-") as folder:
        for done, name in enumerate(chosen, 1):
            tables[name] = PARTS[name][0](Path(folder), scale)
            report.section(name.capitalize(), PARTS[name][1])
            report.table(name, tables[name])
            if progress:
                progress(done / len(chosen))
    ratios = {row["task"]: row["ratio"] for row in tables.get("peers", ()) if "ratio" in row}
    report.tiles = [(f"{ratio:,.1f}x", task) for task, ratio in ratios.items()]
    headline = {"ratios": ratios, "follow_step_ms": {row["case"]: row["median ms"] for row in tables.get("live", ())}}
    return write_result("bench", Result(headline, report, [0], tables), {"scale": scale, "machine": machine}, Path(out))
