"""A mesh with the files beside it: NAME.glb, its centre line NAME.csv, and its sky NAME_sky.png."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from eval.sim.mesh.centre_line import read_centre_line
from eval.sim.mesh.gltf import read_world
from eval.sim.mesh.rays import share_on_the_mesh
from eval.sim.mesh.world import MeshWorld
from eval.sim.pictures import read_dome
from eval.sim.ride import FIRST_RIDE, Conditions
from eval.sim.scenes import AnyScene
from eval.sim.track import MAX_LENGTH_M, MIN_LENGTH_M, Track
from lava_models.base.errors import RecordingError
from lava_models.base.settings import check_range

SUFFIXES = (".glb", ".gltf")
LEAST_ON_THE_MESH = 0.5
"""Of a centre line's points. A road may have jumps and gaps, but a line in other axes misses it nearly everywhere."""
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
        world = read_world(self.mesh)
        share = share_on_the_mesh(world.tracer.intersect, world.tracer.query, self.track.pose(self.track.along_m))
        if share < LEAST_ON_THE_MESH:
            raise RecordingError(
                f"only {share:.0%} of the centre line lies on the ground of {self.mesh}. "
                "Its x_m, y_m and z_m must be the mesh's X, -Z and Y."
            )
        return MeshScene(self.track, world, self.sky, self.second_sky)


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


def _sky_beside(mesh: Path, names: Iterable[str]) -> Path | None:
    files = (mesh.with_name(f"{name}_sky.png") for name in names)
    return next((file for file in files if file.is_file()), None)
