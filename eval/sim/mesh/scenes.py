"""A mesh with the files beside it: NAME.glb, its centre line NAME.csv, and its sky NAME_sky.png."""

from __future__ import annotations

import csv
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from encoders.recording import reading
from eval.sim.mesh.gltf import read_world
from eval.sim.mesh.world import MeshWorld
from eval.sim.pictures import read_dome
from eval.sim.ride import FIRST_RIDE, Conditions
from eval.sim.scenes import AnyScene
from eval.sim.track import MAX_LENGTH_M, MIN_LENGTH_M, Track
from lava_models.base.errors import RecordingError
from lava_models.base.settings import check_range

SUFFIXES = (".glb", ".gltf")
LINE_COLUMNS = ("x_m", "y_m", "z_m")
LINE_SMOOTH_M = 1.0
"""Enough to iron out rounded coordinates. The 4 m that GNSS needs would cut the corners of a narrow road."""
SECOND_SKIES = ("hacienda", "cornfield_crossing")
"""On its second day, a world takes the first of these skies that lies beside it and is not its own."""


@dataclass(frozen=True)
class MeshScene(AnyScene):
    """The skies are as `Light.dome`. Where one is None, the day has the simulator's own clouds."""

    track: Track
    world: MeshWorld
    sky: np.ndarray | None = None
    second_sky: np.ndarray | None = None

    def lit(self, conditions: Conditions) -> Conditions:
        """Other clouds than those of the first ride make it the second day."""
        first_day = conditions.light.cloud_seed == FIRST_RIDE.light.cloud_seed
        return replace(conditions, light=replace(conditions.light, dome=self.sky if first_day else self.second_sky))


@dataclass(frozen=True)
class Site:
    """All of a `MeshScene` but the mesh, which is slow to read and large."""

    mesh: Path
    track: Track
    sky: np.ndarray | None
    second_sky: np.ndarray | None

    @classmethod
    def of(
        cls,
        mesh: Path,
        track: Path | None = None,
        sky: Path | None = None,
        second_sky: Path | None = None,
        length_m: float | None = None,
    ) -> Site:
        """What is not given is looked for beside the mesh. `length_m` keeps only the start of the track."""
        line = read_centre_line(Path(track or mesh.with_suffix(".csv")))
        if length_m is not None:
            check_range("the length in metres", length_m, MIN_LENGTH_M + 1, MAX_LENGTH_M)
            line = line.cut(length_m)
        sky = sky or _sky_beside(mesh, [mesh.stem])
        second_sky = second_sky or _sky_beside(mesh, [name for name in SECOND_SKIES if name != mesh.stem])
        return cls(mesh, line, read_dome(sky) if sky else None, read_dome(second_sky) if second_sky else None)

    @property
    def length_m(self) -> float:
        return self.track.length_m

    def scene(self) -> MeshScene:
        return MeshScene(self.track, read_world(self.mesh), self.sky, self.second_sky)


def mesh_files(paths: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """A folder stands for the meshes in it."""
    files = []
    for path in map(Path, paths):
        if not path.exists():
            raise RecordingError(f"the world {path} does not exist.")
        offered = sorted(path.iterdir()) if path.is_dir() else [path]
        meshes = [file for file in offered if file.suffix.lower() in SUFFIXES]
        if not meshes:
            raise RecordingError(f"{path} is not a .glb or .gltf file, nor a folder that has one.")
        files += meshes
    return files


def one_mesh(path: Path) -> Path:
    first, *others = mesh_files([path])
    if others:
        raise RecordingError(f"{path} has several worlds. Name one, such as {first}.")
    return first


def read_centre_line(path: Path) -> Track:
    """A CSV file whose x_m, y_m and z_m are the mesh's X, -Z and Y, on the ground."""
    wanted = f"a world's centre line is a CSV file with the columns {', '.join(LINE_COLUMNS)}"
    if not path.is_file():
        raise RecordingError(f"{path} is missing; {wanted}. Put it there, or give --track.")
    with reading(str(path), "a centre line in CSV"), path.open(newline="", encoding="utf-8-sig") as file:
        table = csv.DictReader(file, restval="", skipinitialspace=True)
        if not set(LINE_COLUMNS) <= set(table.fieldnames or ()):
            raise RecordingError(f"{path} lacks a column; {wanted}.")
        rows = [[row[name] for name in LINE_COLUMNS] for row in table]
        points_m = np.array(rows, float)
    if len(points_m) < 2 or not np.isfinite(points_m).all():
        raise RecordingError(f"{path} needs two points or more, all of them finite.")
    return Track(points_m, LINE_SMOOTH_M)


def _sky_beside(mesh: Path, names: Iterable[str]) -> Path | None:
    files = (mesh.with_name(f"{name}_sky.png") for name in names)
    return next((file for file in files if file.is_file()), None)
