"""A grid of models, settings, routes and seeds, on local cores or on a Dask cluster."""

from __future__ import annotations

import hashlib
import itertools
import json
import os
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import matplotlib

from eval.datasets.rides import Pair, own_pair, public_pairs, simulated_pair, simulated_scene
from eval.harness import plain, versions, write_result
from eval.metrics import over_seeds
from eval.parallel import in_parallel
from eval.protocols.places import CURVE_LENGTH, measure
from eval.reports.page import STYLE, Report, new_figure
from eval.setup import Result, Setup
from kenyon.models import MODELS
from lava_models.base.cores import CORES_VARIABLE
from lava_models.base.errors import BackendError, KenyonError, ProcessError, SettingError
from lava_models.base.files import check_writable, replacing
from lava_models.base.settings import check_range, from_plain, read_toml

MAX_CELLS = 100_000
_PATHS = ("data", "teach", "repeat", "ground_truth", "teach_positions", "repeat_positions", "track")
Row = dict[str, Any]


@dataclass(frozen=True)
class Route:
    """One's own two rides; or the public set `name` in `data`; or else a simulation in `world`."""

    name: str
    data: str | None = None
    teach: str | None = None
    repeat: str | None = None
    camera: str | None = None
    ground_truth: str | None = None
    teach_positions: str | None = None
    repeat_positions: str | None = None
    tolerance_m: float | None = None
    track: str | None = None
    length_m: float = 300.0
    sensor: str = "frames"
    world: int = 0

    def pair(self) -> Pair:
        given = {k: v for k, v in asdict(self).items() if k not in ("name", "world")}
        setup = Setup(**given, seed=self.world)
        if self.teach:
            return own_pair(setup)
        if not self.data:
            return simulated_pair(simulated_scene(setup, self.length_m), self.sensor)  # type: ignore[arg-type]
        for pair in public_pairs(setup, only=self.name):
            return pair
        raise SettingError(f"{self.data} has no public set called {self.name}.")


@dataclass(frozen=True)
class Grid:
    routes: tuple[Route, ...]
    models: tuple[str, ...] = ("longrange",)
    seeds: tuple[int, ...] = (0,)


@dataclass(frozen=True)
class Cell:
    route: Route
    model: str
    settings: dict[str, Any]
    seed: int

    def key(self) -> str:
        """Changes with the cell, its recordings and Kenyon's version, so a stale result is never reused."""
        paths = [Path(p) for name in (*_PATHS, "camera") if (p := getattr(self.route, name)) and Path(p).exists()]
        stamps = [(path.stat().st_size, path.stat().st_mtime_ns) for path in paths]
        return hashlib.sha256(json.dumps([asdict(self), stamps, _VERSION], sort_keys=True).encode()).hexdigest()[:20]


_VERSION = versions().get("kenyon")


def sweep(
    file: str | os.PathLike[str],
    out: str | os.PathLike[str],
    scheduler: str | None = None,
    progress: Callable[[float], None] | None = None,
) -> dict[str, Any]:
    """Run the cells that `out` does not hold yet. Failed ones are listed, and tried again next time."""
    cells, folder = _read_cells(Path(file)), Path(out) / "cells"
    check_writable(Path(out) / "results.json")
    paths = [folder / f"{cell.key()}.json" for cell in cells]
    todo = [(cell, path) for cell, path in zip(cells, paths, strict=True) if "error" in _stored(path)]
    for _, path in todo:
        path.unlink(missing_ok=True)
    if scheduler:
        for done, (path, row) in enumerate(_on_cluster(todo, scheduler), 1):
            _store(path, row)
            if progress:
                progress(done / len(todo))
    else:
        _locally(todo, progress)
    rows = [
        {"route": c.route.name, "model": c.model, **c.settings, "seed": c.seed} | _stored(path)
        for c, path in zip(cells, paths, strict=True)
    ]
    keys = [key for key in rows[0] if key in ("route", "model", *cells[0].settings)]
    failed, summary = (
        [row for row in rows if "error" in row],
        over_seeds([r for r in rows if "error" not in r], keys, ("tracked recall", "AUC")),
    )
    with matplotlib.rc_context(STYLE):
        report = _report(summary, failed, keys)
    headline = {"cells": len(cells), "failed": len(failed), "results": summary}
    return write_result(
        "sweep", Result(headline, report, sorted({c.seed for c in cells}), {"cells": rows}), read_toml(file), Path(out)
    )


def run_cell(cell: Cell) -> Row:
    try:
        rows = measure(Setup(settings=cell.settings), cell.route.pair(), [], cell.model, cell.model, cell.seed)
    except Exception as error:
        return {"error": str(error) if isinstance(error, KenyonError) else repr(error)}
    merged = {k: v for row in rows if row.get("length") in (None, CURVE_LENGTH) for k, v in row.items()}
    return plain({k: v for k, v in merged.items() if k not in ("set", "model", "seed", "curve")})


def _read_cells(file: Path) -> list[Cell]:
    table = read_toml(file)
    settings = table.pop("settings", {})
    grid = from_plain(Grid, table, str(file))
    if not isinstance(settings, dict) or len({route.name for route in grid.routes}) < len(grid.routes):
        raise SettingError(f"{file}: settings must be a table, and each route needs a name of its own.")
    for model in set(grid.models) - set(MODELS):
        raise SettingError(f"{file}: there is no model {model!r}; choose from {', '.join(MODELS)}.")
    axes: list[Any] = [[_anchored(route, file.parent) for route in grid.routes], grid.models, grid.seeds]
    axes += [values if isinstance(values, list) else [values] for values in settings.values()]
    cells = list(itertools.islice(itertools.product(*axes), MAX_CELLS + 1))
    check_range("the number of cells", len(cells), 1, MAX_CELLS)
    return [Cell(route, model, dict(zip(settings, values, strict=True)), seed) for route, model, seed, *values in cells]


def _anchored(route: Route, folder: Path) -> Route:
    """Paths count from the sweep's file, and are made absolute for workers that start elsewhere."""
    names = [*_PATHS, *["camera"] * str(route.camera).endswith(".toml")]
    return replace(route, **{name: str((folder / p).absolute()) for name in names if (p := getattr(route, name))})  # type: ignore[arg-type]


def _stored(path: Path) -> Row:
    return json.loads(path.read_text(encoding="utf-8")) if path.exists() else {"error": "its worker died"}


def _store(path: Path, row: Row) -> None:
    with replacing(path) as partial:
        partial.write_text(json.dumps(row), encoding="utf-8")


def _locally(todo: list[tuple[Cell, Path]], progress: Callable[[float], None] | None) -> None:
    """Each worker stores its own cells. If one dies, the rest are run in a process each."""

    def work(cell: Cell, path: Path) -> None:
        _store(path, run_cell(cell))

    try:
        in_parallel(work, todo, progress, isolated=True)
    except ProcessError:
        for task in (task for task in todo if not task[1].exists()):
            try:
                in_parallel(work, [task], isolated=True)
            except ProcessError as error:
                _store(task[1], {"error": str(error)})


def _on_cluster(todo: list[tuple[Cell, Path]], scheduler: str) -> Iterator[tuple[Path, Row]]:
    try:
        import distributed
    except ImportError:
        raise BackendError("--scheduler needs Dask: install Kenyon's extra `cluster`.") from None
    try:
        client = distributed.Client(scheduler, timeout=15)
    except (OSError, ValueError) as error:
        raise BackendError(f"no Dask scheduler answers at {scheduler}: {error}") from error
    with client:
        futures = {client.submit(_on_one_core, cell, pure=False): path for cell, path in todo}
        for future in distributed.as_completed(futures):
            try:
                row = future.result()
            except Exception as error:
                row = {"error": repr(error)}
            yield futures[future], row


def _on_one_core(cell: Cell) -> Row:
    os.environ[CORES_VARIABLE] = "1"  # Dask shares out the cores, and its workers cannot fork.
    return run_cell(cell)


def _report(summary: list[Row], failed: list[Row], keys: list[str]) -> Report:
    report = Report(
        "Sweep",
        "Each cell teaches one ride and recalls another, as in the protocol `places`. AUC is for on or off the "
        "route, with half of "
        "it taught. Figures are means over the seeds, and sd is their spread.",
        [(f"{len(summary):,}", "combinations"), (f"{len(failed):,}", "cells failed")],
    )
    if summary:
        shown = summary[:60]
        figure, axes = new_figure(1, 2, 0.25 * len(shown) + 1, sharey=True)
        for panel, key in zip(axes, ("tracked recall", "AUC"), strict=True):
            values, spreads = ([row.get(name, float("nan")) for row in shown] for name in (key, f"{key} sd"))
            panel.barh([", ".join(str(row[k]) for k in keys) for row in shown], values, xerr=spreads)
            panel.set(title=key, xlim=(0, 1))
        report.figure("sweep", figure, "Tracked recall and AUC for each combination")
        report.table("sweep", summary)
    if failed:
        report.section("Failed cells", "Running the sweep again tries these again, and keeps the rest.")
        report.table("failed", failed)
    return report
