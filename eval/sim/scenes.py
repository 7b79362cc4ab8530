"""A world with two rides in it: one to teach, and one to recall."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from encoders.optics.camera import CameraLike
from encoders.optics.views import Sensor
from encoders.positions.files import Positions, read_tracks
from eval.sim.pictures import read_radiance
from eval.sim.recording import SimulatedRecording
from eval.sim.ride import FIRST_RIDE, SECOND_RIDE, Conditions, Ride
from eval.sim.sensors import AnyWorld
from eval.sim.track import Track
from eval.sim.world import World
from lava_models.base.errors import SettingError

DETOUR = (0.55, 0.8, 30.0)
"""From 55% to 80% of the track, and up to 30 m to its left."""


class AnyScene(ABC):
    """A track in a procedural world, or in a mesh."""

    track: Track
    world: AnyWorld

    @abstractmethod
    def lit(self, conditions: Conditions) -> Conditions:
        """These conditions under this scene's sky."""

    def ride(
        self, conditions: Conditions = FIRST_RIDE, sensor: Sensor = "events", camera: CameraLike | None = None
    ) -> SimulatedRecording:
        return SimulatedRecording(self.world, Ride(self.track, self.lit(conditions)), sensor, camera)


@dataclass(frozen=True)
class Scene(AnyScene):
    """`sky` is the radiance of a photograph from zenith to horizon, which every ride then has overhead."""

    track: Track
    world: World
    sky: np.ndarray | None = None

    @classmethod
    def along(
        cls, track: Track, seed: int = 0, sky: str | os.PathLike[str] | None = None, detour: bool = False
    ) -> Scene:
        """`sky` is a 360 degree photograph. With `detour`, the way of the detour is kept free too."""
        detour_m = Ride(track, replace(FIRST_RIDE, detour=DETOUR)).poses[:, :2] if detour else None
        overhead = None if sky is None else _upper_half(read_radiance(sky))
        return cls(track, World.along(track, seed, keep_clear_m=detour_m), overhead)

    def lit(self, conditions: Conditions) -> Conditions:
        return replace(conditions, light=replace(conditions.light, sky=self.sky))


def second_ride(detour: bool) -> Conditions:
    return replace(SECOND_RIDE, detour=DETOUR if detour else None)


def track_of(positions: Positions) -> Track:
    """The track through those positions that are known."""
    points_m = positions.metres()
    return Track(points_m[np.isfinite(points_m).all(axis=1)])


def choose_track(path: str | os.PathLike[str], index: int) -> Track:
    tracks = read_tracks(path)
    if not 0 <= index < len(tracks):
        raise SettingError(f"{path} has the tracks 0 to {len(tracks) - 1}, not {index}.")
    return track_of(tracks[index])


def _upper_half(picture: np.ndarray) -> np.ndarray:
    return picture[: max(len(picture) // 2, 1)]
