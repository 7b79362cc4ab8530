"""A world with two rides in it: one to teach, and one to recall."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace

import numpy as np

from encoders.positions.files import Positions, read_tracks
from eval.sim.pictures import read_radiance
from eval.sim.recording import Sensor, SimulatedRecording
from eval.sim.ride import FIRST_RIDE, SECOND_RIDE, Conditions, Ride
from eval.sim.track import Track
from eval.sim.world import World
from lava_models.base.errors import SettingError

DETOUR = (0.55, 0.8, 30.0)


@dataclass(frozen=True)
class Scene:
    track: Track
    world: World
    sky: np.ndarray | None = None

    @classmethod
    def along(
        cls, track: Track, seed: int = 0, sky: str | os.PathLike[str] | None = None, detour: bool = False
    ) -> Scene:
        """`sky` is a 360 degree photograph. With `detour`, the way of the detour is kept free too."""
        strayed = Ride(track, replace(FIRST_RIDE, detour=DETOUR)).poses[:, :2] if detour else None
        upper_half = None
        if sky is not None:
            picture = read_radiance(sky)
            upper_half = picture[: max(len(picture) // 2, 1)]
        return cls(track, World.along(track, seed, strayed), upper_half)

    def lit(self, conditions: Conditions) -> Conditions:
        return replace(conditions, light=replace(conditions.light, sky=self.sky))

    def ride(self, conditions: Conditions = FIRST_RIDE, sensor: Sensor = "events") -> SimulatedRecording:
        return SimulatedRecording(self.world, Ride(self.track, self.lit(conditions)), sensor)


def second_ride(detour: bool) -> Conditions:
    return replace(SECOND_RIDE, detour=DETOUR if detour else None)


def track_of(positions: Positions) -> Track:
    points_m = positions.metres()
    return Track(points_m[np.isfinite(points_m).all(axis=1)])


def choose_track(path: str | os.PathLike[str], index: int) -> Track:
    tracks = read_tracks(path)
    if not 0 <= index < len(tracks):
        raise SettingError(f"{path} has the tracks 0 to {len(tracks) - 1}, not {index}.")
    return track_of(tracks[index])
