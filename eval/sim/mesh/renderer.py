"""Renders a mesh for a camera that rides in it, or for a map."""

from __future__ import annotations

import math

import numpy as np

from eval.sim.lens import lens_of
from eval.sim.mesh.rays import Look, plan, view
from eval.sim.mesh.world import MeshWorld
from eval.sim.render import LEVEL, Tilt
from eval.sim.render.sky import Light, sky_dome


class MeshRenderer:
    """As `Renderer`, but a pose has a fourth number: the height of the track beside it."""

    def __init__(
        self, world: MeshWorld, light: Light, columns: int = 360, rows: int = 48, forward_deg: float | None = None
    ) -> None:
        self.world = world
        self.light = light
        lens = lens_of(columns, rows, forward_deg)
        left_rad = lens.left_rad[:, None]
        rays = np.stack(np.broadcast_arrays(np.cos(left_rad), np.sin(left_rad), lens.slope), axis=-1)
        self._rays = (rays / np.linalg.norm(rays, axis=-1, keepdims=True)).astype(np.float32)
        self._look = _look(world, light, lens.pixel_rad)

    def render(self, pose: np.ndarray, tilt_rad: Tilt = LEVEL) -> np.ndarray:
        """The view from (east, north, heading, the track's height), as (rows, columns)."""
        east_m, north_m, heading_rad, line_m = pose.tolist()
        pitch_rad, roll_rad = tilt_rad
        to_world = _to_world(heading_rad, pitch_rad, roll_rad)
        tracer = self.world.tracer
        image = view(tracer.intersect, tracer.query, self._look, self._rays, (east_m, north_m, line_m), to_world)
        return image.T * np.float32(self.light.brightness)


def from_above(
    world: MeshWorld, easts_m: np.ndarray, norths_m: np.ndarray, height_m: float, pixel_rad: float
) -> np.ndarray:
    """(norths, easts) of radiance, looking straight down from `height_m`. Where there is nothing, it is white."""
    look = _look(world, Light(dome=np.ones((1, 1))), pixel_rad)
    return plan(world.tracer.intersect, world.tracer.query, look, easts_m, norths_m, height_m)


def _look(world: MeshWorld, light: Light, pixel_rad: float) -> Look:
    return Look(world.faces, world.textures, sky_dome(light), light.towards_sun, pixel_rad)


def _to_world(heading_rad: float, pitch_rad: float, roll_rad: float) -> np.ndarray:
    """The rotation from ahead, left and up to east, north and up."""
    return _turn(0, 1, heading_rad) @ _turn(0, 2, pitch_rad) @ _turn(1, 2, roll_rad)


def _turn(axis: int, towards: int, angle_rad: float) -> np.ndarray:
    rotation = np.eye(3)
    rotation[axis, axis] = rotation[towards, towards] = math.cos(angle_rad)
    rotation[towards, axis] = math.sin(angle_rad)
    rotation[axis, towards] = -math.sin(angle_rad)
    return rotation
