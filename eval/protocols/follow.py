"""Closed loop: the standard ride along whole tracks, and recovery after being carried elsewhere."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from encoders.optics.views import Sensor
from encoders.positions.files import read_tracks
from eval.candidates import Candidate, choose_candidates
from eval.datasets.simulated import EVALUATION_WORLDS
from eval.options.protocols import FollowOptions
from eval.parallel import Progress, in_parallel
from eval.sim import closed_loop
from eval.sim.mesh.scenes import Site, mesh_files
from eval.sim.ride import SECOND_RIDE
from eval.sim.scenes import AnyScene, Scene, track_of
from eval.sim.sensors import simulated_camera
from eval.sim.track import Track
from lava_models.base.errors import SettingError

MODEL = "longrange"
BESIDE = ("opponent", "matcher", "matcher-1bit", "zhu", "ardin", "ardin-lif", "infomax", "perfect")
"""Unless the user names the models, these ride too, but only the shortest track."""

SEEDS = 1
TRACKS = 3
LENGTH_M = 1000
WORLDS_PER_SEED = 100

SLOWER = 4
"""Roughly what a metre costs on events, or with one of the models `BESIDE`. Long rides are started first."""


@dataclass(frozen=True)
class Carried:
    """For each time that the agent was carried, after how many views it was placed again; infinity for never."""

    views_to_place: np.ndarray

    @property
    def placed_share(self) -> float:
        return float(np.isfinite(self.views_to_place).mean())

    @property
    def median_views(self) -> float:
        return float(np.median(self.views_to_place))


@dataclass(frozen=True)
class Ride:
    """One model along the track of index `track`. On the longest, a model that tracks is `carried` too.

    `world` is the name of the mesh, if it rode in one.
    """

    model: str
    sensor: Sensor
    track: int
    seed: int
    km: float
    memory_kb: float
    run: closed_loop.Run
    carried: Carried | None = None
    world: str | None = None

    @property
    def synaptic_ops_per_step(self) -> float | None:
        return sum(self.run.counts.synaptic_ops.values()) / len(self.run.steps) if self.run.counts else None


@dataclass(frozen=True)
class Total:
    """All the rides of one model on one sensor. `km` is for one seed, and `resets` for all of them.

    `right_share` and `wrong_share` are those of a `closed_loop.Placing`, over all their views.
    """

    model: str
    sensor: Sensor
    km: float
    resets: int
    resets_per_km: float
    mean_error_m: float
    error_sd_m: float
    kb_per_km: float
    synaptic_ops_per_step: float | None
    right_share: float | None
    wrong_share: float | None
    placed_share: float | None
    median_views_to_place: float | None


@dataclass(frozen=True)
class FollowResults:
    """`scene` is that of the `shortest` track, which every model rides, with the first seed."""

    rides: list[Ride]
    totals: list[Total]
    shortest: int
    scene: AnyScene
    seeds: list[int]


Course = Track | Site
"""A track that is still to be given a procedural world, or one that has a mesh."""


class Outing(NamedTuple):
    """A ride that is still to be made."""

    candidate: Candidate
    sensor: Sensor
    track: int
    seed: int


def run(options: FollowOptions, progress: Progress) -> FollowResults:
    for sensor in options.sensors:
        simulated_camera(sensor, options.camera)  # Refuses a wrong one before any ride starts.
    candidates = _candidates(options)
    courses: Sequence[Course] = _sites(options) if options.worlds else _tracks(options)
    lengths_m = [course.length_m for course in courses]
    shortest = int(np.argmin(lengths_m))
    seeds = options.seed_list(SEEDS)

    outings = []
    for candidate in candidates:
        beside = not options.models and candidate.name in BESIDE
        sensors = _sensors_beside(candidate, options) if beside else options.sensors
        indices = [shortest] if beside else range(len(courses))
        outings += [Outing(candidate, *choice) for choice in product(sensors, indices, seeds)]

    def cost(outing: Outing) -> float:
        slow = outing.sensor == "events" or outing.candidate.name in BESIDE
        return lengths_m[outing.track] * (SLOWER if slow else 1)

    outings.sort(key=cost, reverse=True)
    rides = in_parallel([partial(_ride, options, courses, outing) for outing in outings], progress)
    names = [candidate.name for candidate in candidates]
    rides.sort(key=lambda ride: (names.index(ride.model), ride.track))
    return FollowResults(rides, totals(rides), shortest, _scene(options, courses, shortest, seeds[0]), seeds)


def totals(rides: list[Ride]) -> list[Total]:
    groups: dict[tuple[str, Sensor], list[Ride]] = {}
    for ride in rides:
        groups.setdefault((ride.model, ride.sensor), []).append(ride)
    return [_total(group) for group in groups.values()]


def _total(rides: list[Ride]) -> Total:
    km = sum(ride.km for ride in rides)
    resets = sum(ride.run.resets for ride in rides)
    errors_m = [ride.run.mean_error_m for ride in rides]
    carried = [ride.carried for ride in rides if ride.carried]
    placings = [ride.run.placing for ride in rides if ride.run.placing]
    views = sum(placing.views for placing in placings)
    return Total(
        model=rides[0].model,
        sensor=rides[0].sensor,
        km=km / len({ride.seed for ride in rides}),
        resets=resets,
        resets_per_km=resets / km,
        mean_error_m=float(np.average(errors_m, weights=[ride.km for ride in rides])),
        error_sd_m=float(np.std(errors_m, ddof=1)) if len(rides) > 1 else math.nan,
        kb_per_km=sum(ride.memory_kb for ride in rides) / km,
        synaptic_ops_per_step=_mean([ride.synaptic_ops_per_step for ride in rides]),
        right_share=sum(placing.right for placing in placings) / views if views else None,
        wrong_share=sum(placing.wrong for placing in placings) / views if views else None,
        placed_share=_mean([one.placed_share for one in carried]),
        median_views_to_place=_mean([one.median_views for one in carried]),
    )


def _mean(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return float(np.mean(known)) if known else None


def _candidates(options: FollowOptions) -> list[Candidate]:
    beside = [name for name in BESIDE if _sensors_beside(Candidate(name, name), options)]
    candidates = choose_candidates(options, [MODEL, *beside], options.backend, options.encoder)
    if any(candidate.model is None for candidate in candidates):
        raise SettingError("follow needs a model that gives turn_deg: one of Kenyon's, or a Circuit.")
    return candidates


def _sensors_beside(candidate: Candidate, options: FollowOptions) -> list[Sensor]:
    """A spiking model rides on each sensor that it was made for, and a baseline only on its first."""
    its_own = candidate.sensors if candidate.spiking else candidate.sensors[:1]
    return [sensor for sensor in its_own if sensor in options.sensors]


def _tracks(options: FollowOptions) -> list[Track]:
    """The user's tracks, or those of Delft, or else winding ones."""
    files = [options.track] if options.track else options.data_files("delft/*.km[lz]")
    if not files:
        seed = EVALUATION_WORLDS + options.seed
        return [Track.winding(options.length_m or LENGTH_M, seed + index) for index in range(options.routes or TRACKS)]
    tracks = [track_of(positions) for positions in read_tracks(files[0])[: options.routes]]
    return [track.cut(options.length_m) for track in tracks] if options.length_m else tracks


def _sites(options: FollowOptions) -> list[Site]:
    meshes = mesh_files(options.worlds)[: options.routes]
    if options.track and len(meshes) > 1:
        raise SettingError("--track is the centre line of one world. With several, put NAME.csv beside each.")
    return [Site.of(mesh, options.track, options.sky, options.second_sky, options.length_m) for mesh in meshes]


def _scene(options: FollowOptions, courses: Sequence[Course], index: int, seed: int) -> AnyScene:
    course = courses[index]
    if isinstance(course, Site):
        return course.scene()
    return Scene.along(course, EVALUATION_WORLDS + WORLDS_PER_SEED * seed + index, options.sky)


def _ride(options: FollowOptions, courses: Sequence[Course], outing: Outing) -> Ride:
    candidate, sensor, index, seed = outing
    course = courses[index]
    scene = _scene(options, courses, index, seed)
    track = scene.track
    recording = scene.ride(sensor=sensor, camera=options.camera)
    subject = candidate.subject(recording, recording.camera, seed)
    memory = subject.memory
    memory.add(recording, backend=subject.backend)

    conditions = scene.lit(SECOND_RIDE)
    ride_seed = WORLDS_PER_SEED * seed + index
    steered = closed_loop.standard_ride(memory, scene.world, track, subject.backend, ride_seed, conditions)
    carried = None
    carries = closed_loop.CARRIES if options.carries is None else options.carries
    if carries and subject.tracks and course is max(courses, key=lambda other: other.length_m):
        carried = Carried(closed_loop.carried(memory, scene.world, track, subject.backend, seed, conditions, carries))
    return Ride(
        model=candidate.name,
        sensor=sensor,
        track=index,
        seed=seed,
        km=track.length_m / 1000,
        memory_kb=memory.size_in_bytes() / 1000,
        run=steered,
        carried=carried,
        world=course.mesh.stem if isinstance(course, Site) else None,
    )
