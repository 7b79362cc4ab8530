"""A sweep's TOML file, as its cells."""

from __future__ import annotations

import hashlib
import itertools
import json
import math
from collections.abc import Collection
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from eval.candidates import unknown_setting
from eval.datasets.own import own_pair
from eval.datasets.pair import Pair
from eval.datasets.public import PUBLIC_SETS
from eval.datasets.simulated import simulated_pair, simulated_scene
from eval.options.base import OptionError
from eval.options.protocols import PlacesOptions
from eval.reports.write_up import versions
from kenyon.models import find_model
from lava_models.base.errors import SettingError
from lava_models.base.settings import check_range, declarations, from_plain, read_toml

MAX_CELLS = 100_000
PATHS = ("data", "teach", "repeat", "ground_truth", "teach_positions", "repeat_positions", "track")


@dataclass(frozen=True)
class Route:
    """One's own two rides; or the public set `name` in `data`; or else a simulation in `world`.

    The other fields are options of the protocol `places`.
    """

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

    def options(self, keys: Collection[str]) -> PlacesOptions:
        """Of these of its fields. Those that do not go together are an `OptionError`."""
        values = {key: getattr(self, key) for key in keys if key not in ("name", "world")}
        options = PlacesOptions(**values, seed=self.world)
        if "world" in keys and (self.teach or self.data):
            raise options.error(f"`world` has no effect with `{'teach' if self.teach else 'data'}`")
        return options

    def pair(self) -> Pair:
        options = self.options(
            [key for key, field in declarations(Route).items() if getattr(self, key) != field.default]
        )
        if self.teach:
            return own_pair(options)
        data = options.data_folder()
        if data is None:
            return simulated_pair(simulated_scene(options, self.length_m), options.sensor or "frames")
        for public in PUBLIC_SETS:
            if public.name == self.name and (data / public.name).is_dir():
                return public.open(data)
        raise SettingError(f"{self.data} has no public set called {self.name}.")

    def anchored(self, folder: Path) -> Route:
        """With its paths counted from `folder`, and made absolute for workers that start elsewhere."""
        keys = [*PATHS, "camera"] if self.camera and self.camera.endswith(".toml") else PATHS
        paths: dict[str, Any] = {key: str((folder / path).absolute()) for key in keys if (path := getattr(self, key))}
        return replace(self, **paths)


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
        paths = [Path(path) for key in (*PATHS, "camera") if (path := getattr(self.route, key))]
        stamps = [(path.stat().st_size, path.stat().st_mtime_ns) for path in paths if path.exists()]
        identity = json.dumps([asdict(self), stamps, _kenyon_version()], sort_keys=True)
        return hashlib.sha256(identity.encode()).hexdigest()[:20]


def read_cells(file: Path) -> list[Cell]:
    """Every combination of the file's routes, models, seeds and settings."""
    table = read_toml(file)
    settings = table.pop("settings", {})
    grid = from_plain(Grid, table, str(file))
    if not isinstance(settings, dict) or len({route.name for route in grid.routes}) < len(grid.routes):
        raise SettingError(f"{file}: settings must be a table, and each route needs a name of its own.")
    choices = [values if isinstance(values, list) else [values] for values in settings.values()]
    axes = (grid.routes, grid.models, grid.seeds, *choices)
    check_range("the number of cells", math.prod(map(len, axes)), 1, MAX_CELLS)
    _check_models(file, grid.models, settings)
    for route, as_written in zip(grid.routes, table["routes"], strict=True):
        _check_route(file, route, as_written)

    routes = [route.anchored(file.parent) for route in grid.routes]
    combinations = itertools.product(routes, grid.models, grid.seeds, itertools.product(*choices))
    return [
        Cell(route, model, dict(zip(settings, values, strict=True)), seed)
        for route, model, seed, values in combinations
    ]


def _check_models(file: Path, names: tuple[str, ...], settings: Collection[str]) -> None:
    try:
        models = [find_model(name) for name in names]
    except SettingError as error:
        raise SettingError(f"{file}: {error}") from None
    if problem := unknown_setting(settings, models):
        raise SettingError(f"{file}: {problem}.")


def _check_route(file: Path, route: Route, keys: Collection[str]) -> None:
    """Its files are not looked for: they may be only where a worker is."""
    where = f"{file}: route {route.name!r}"
    try:
        route.options(keys)
    except OptionError as error:
        raise SettingError(f"{where}: {error.problem}; a route takes {', '.join(declarations(Route))}.") from None
    except SettingError as error:
        raise SettingError(f"{where}: {error}") from None


@cache
def _kenyon_version() -> str | None:
    return versions().get("kenyon")
