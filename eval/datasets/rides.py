"""Pairs of rides to test on, with their ground truth: the public sets, one's own, or simulated."""

from __future__ import annotations

import tempfile
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.ndimage import maximum_filter
from scipy.spatial.distance import cdist

from encoders.optics.camera import Camera, CameraLike, parse_camera
from encoders.optics.views import ViewSettings
from encoders.positions.alignment import path_length_m, points_of_views
from encoders.positions.files import Positions, own_positions, read_positions
from encoders.readers import Source, open_recording
from encoders.recording import Recording, reading
from encoders.view_stream import ViewStream, fit_camera
from encoders.writers import write_recording
from eval.parallel import in_parallel
from eval.setup import Setup
from eval.sim.recording import Sensor, SimulatedRecording
from eval.sim.ride import SECOND_RIDE, Conditions
from eval.sim.scenes import Scene, choose_track
from eval.sim.track import Track
from lava_models.base.errors import RecordingError, SettingError

SIMULATED_TOLERANCE_M = 4.0
GNSS_TOLERANCE_M = 10.0
EVALUATION_WORLDS = 1000
"""Added to a seed to make a world. The models' defaults were chosen in worlds below this."""


class Footage:
    """A recording and its camera. Views are cut once for each way of viewing, and kept."""

    def __init__(self, recording: Recording, camera: CameraLike, positions: Positions | None = None) -> None:
        self.recording, self.camera = recording, fit_camera(parse_camera(camera), recording)
        self.positions = positions
        self._cut: dict[ViewSettings, tuple[np.ndarray, ViewStream]] = {}
        self._folder: tempfile.TemporaryDirectory[str] | None = None

    @classmethod
    def simulated(cls, *rides: SimulatedRecording) -> list[Footage]:
        """Each ride is rendered once, into a temporary bag."""
        folder = tempfile.TemporaryDirectory(prefix="kenyon-")
        bags = [Path(folder.name) / f"{index}.bag" for index in range(len(rides))]
        in_parallel(write_recording, list(zip(rides, bags, strict=True)))
        footage = [
            cls(open_recording(bag), ride.camera, own_positions(ride)) for ride, bag in zip(rides, bags, strict=True)
        ]
        for one in footage:
            one._folder = folder
        return footage

    def grids(self, view_settings: ViewSettings) -> np.ndarray:
        return self.cut(view_settings)[0]

    def cut(self, view_settings: ViewSettings) -> tuple[np.ndarray, ViewStream]:
        if view_settings not in self._cut:
            stream = ViewStream(self.recording, self.camera, view_settings)
            # Finely sliced views are large, and their model asks only whether there was an event.
            groups = [views.grids > 0 if view_settings.slices > 1 else views.grids for views in stream]
            self._cut[view_settings] = np.concatenate(groups), stream
        return self._cut[view_settings]

    def plain_view_settings(self, columns: int = 64, rows: int = 32, view_ms: float = 100.0) -> ViewSettings:
        """Views with no more than so many cells, and nothing carried from one to the next."""
        assert self.recording.sensor
        width, height = self.camera.unwrapped_size
        return ViewSettings(self.recording.sensor, min(columns, width), min(rows, height), view_ms)


@dataclass(frozen=True)
class Truth:
    """`match` is (repeat views, taught views). `apart_m` is too, where there are positions."""

    match: np.ndarray
    apart_m: np.ndarray | None = None

    @cached_property
    def nearest(self) -> np.ndarray:
        """For each repeat view, the middle one of its matches, or -1."""
        middle = (2 * np.cumsum(self.match, axis=1) >= self.match.sum(axis=1, keepdims=True)).argmax(axis=1)
        return np.where(self.match.any(axis=1), middle, -1)


@dataclass
class Pair:
    """The truth is a `matrix`, widened by `widen` views, or else the rides' positions."""

    name: str
    teach: Footage
    repeat: Footage
    matrix: np.ndarray | None = None
    widen: int = 0
    tolerance_m: float | None = None
    _truths: dict[float, Truth] = field(default_factory=dict)

    @property
    def camera(self) -> Camera:
        return self.teach.camera

    def truth(self, view_settings: ViewSettings) -> Truth:
        if view_settings.view_ms not in self._truths:
            self._truths[view_settings.view_ms] = self._work_out(
                *(f.cut(view_settings)[1] for f in (self.teach, self.repeat))
            )
        return self._truths[view_settings.view_ms]

    def _work_out(self, taught: ViewStream, repeated: ViewStream) -> Truth:
        shape, first, second = (len(repeated.times_s), len(taught.times_s)), self.teach.positions, self.repeat.positions
        points = (
            (points_of_views(second, repeated, first), points_of_views(first, taught)) if first and second else None
        )
        apart_m = cdist(*points).astype(np.float32) if points else None
        if self.matrix is not None:
            if self.matrix.shape != shape:
                raise RecordingError(
                    f"the ground truth of {self.name} has the shape {self.matrix.shape}, but there are "
                    f"{shape[0]} repeat views (rows) and {shape[1]} taught views (columns)."
                )
            match = maximum_filter(self.matrix > 0, 2 * self.widen + 1, mode="constant")
        elif points and first and apart_m is not None:
            spacing_m = float(np.nanmedian(np.hypot(*np.diff(points[1], axis=0).T)))
            tolerance_m = self.tolerance_m or max(3 * spacing_m, GNSS_TOLERANCE_M if first.geographic else 0.5)
            repeat_way, taught_way = (directions(p, tolerance_m) for p in points)
            match = (apart_m <= tolerance_m) & ~(repeat_way @ taught_way.T < 0)
        else:
            raise SettingError("give --ground-truth, or --teach-positions and --repeat-positions.")
        if not match.any():
            raise RecordingError(f"by its ground truth, no view of {self.name}'s second ride lies on the first.")
        return Truth(match, apart_m)


def directions(points_m: np.ndarray, over_m: float) -> np.ndarray:
    """The direction of travel at each point, taken over some distance so that a stop has one."""
    known = np.flatnonzero(np.isfinite(points_m).all(axis=1))
    along_m = path_length_m(points_m[known], over_m / 4)
    here_m = np.interp(np.arange(len(points_m)), known, along_m)
    ends = [[np.interp(here_m + way * over_m, along_m, axis) for axis in points_m[known].T] for way in (1, -1)]
    return np.subtract(ends[0], ends[1]).T.astype(np.float32)


def own_footage(setup: Setup, source: Source, positions: Path | None = None) -> Footage:
    """One of the user's recordings, with the positions that they give or else its own GNSS."""
    assert setup.camera
    recording = open_recording(source, **setup.reading)
    known = read_positions(positions) if positions else own_positions(recording) if len(recording.fixes()) > 1 else None
    return Footage(recording, setup.camera, known)


def own_pair(setup: Setup) -> Pair:
    if setup.teach is None or setup.repeat is None:
        raise SettingError("this protocol needs two rides: --teach and --repeat.")
    teach, repeat = (
        own_footage(setup, setup.teach, setup.teach_positions),
        own_footage(setup, setup.repeat, setup.repeat_positions),
    )
    matrix = _matrix(setup.ground_truth) if setup.ground_truth else None
    return Pair("own", teach, repeat, matrix, tolerance_m=setup.tolerance_m)


def simulated_scene(setup: Setup, length_m: float, world: int = 0) -> Scene:
    seed = EVALUATION_WORLDS + setup.seed + world
    track = choose_track(setup.track, 0) if setup.track and not world else Track.winding(length_m, seed)
    return Scene.along(track, seed, setup.sky)


def simulated_pair(scene: Scene, sensor: Sensor, second: Conditions = SECOND_RIDE) -> Pair:
    teach, repeat = Footage.simulated(scene.ride(sensor=sensor), scene.ride(second, sensor))
    return Pair(f"simulated {sensor}", teach, repeat, tolerance_m=SIMULATED_TOLERANCE_M)


def pairs_by_sensor(setup: Setup, length_m: float) -> dict[str, Pair]:
    """The user's own rides, or else a simulated pair for each sensor; `length_m` is the default length."""
    if setup.teach is not None:
        return {"own": own_pair(setup)}
    scene = simulated_scene(setup, setup.length_m or length_m)
    return {sensor: simulated_pair(scene, sensor) for sensor in ("frames", "events") if setup.sensor in (None, sensor)}


def public_pairs(setup: Setup, only: str | None = None) -> list[Pair]:
    """Those of the public sets that are in the data folder."""
    pairs, present = [], lambda name: only in (None, name) and setup.folder(name)
    if folder := present("brisbane"):
        teach, repeat = (_folder(folder, ride, "forward") for ride in ("sunset2", "sunset1"))
        pairs.append(Pair("brisbane", teach, repeat, matrix=_matrix(folder / "sunset2_sunset1_GT.npy"), widen=3))
    for name, rides_of_set, within in (("nordland", ("summer", "winter"), 1), ("qcr", ("reference", "query"), 2)):
        if folder := present(name):
            teach, repeat = (_folder(folder, ride, "forward") for ride in rides_of_set)
            index = np.arange(len(teach.grids(teach.plain_view_settings())))
            pairs.append(Pair(name, teach, repeat, matrix=np.abs(index[:, None] - index) <= within))
    if folder := present("sussex"):
        teach, repeat = (_folder(folder, ride, "panorama") for ride in ("teach", "repeat"))
        pairs.append(Pair("sussex", teach, repeat, tolerance_m=0.5))
    return pairs


def _folder(folder: Path, ride: str, camera: str) -> Footage:
    positions = folder / f"{ride}_positions.csv"
    return Footage(open_recording(folder / ride), camera, read_positions(positions) if positions.exists() else None)


def _matrix(path: Path) -> np.ndarray:
    if not Path(path).is_file():
        raise RecordingError(f"{path}: No such file.")
    with reading(str(path), "a NumPy file"):
        return np.load(path, allow_pickle=False) > 0
