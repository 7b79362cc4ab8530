"""What kind of camera made a recording, and where each of its pixels looks."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from lava_models.base.errors import RecordingError, SettingError
from lava_models.base.settings import from_plain, read_toml

MAX_SENSOR_SIDE = 8192

ROWS_PER_RING_PIXEL = 3
"""An unwrapped mirror view has this many rows for each pixel of the ring's width: 360 x 66 for `navdataset`."""


@dataclass(frozen=True)
class Mirror:
    """The ring that a catadioptric lens projects onto the sensor, in pixels.

    `ahead_deg` is where straight ahead lies in the image, clockwise from up. `clockwise` says
    that going clockwise in the image is going to the right in the world.
    """

    centre: tuple[float, float]
    inner_radius: float
    outer_radius: float
    ahead_deg: float = 0.0
    clockwise: bool = True
    outer_is_top: bool = True

    def __post_init__(self) -> None:
        if not 0 <= self.inner_radius <= self.outer_radius - 2:
            raise SettingError("the mirror needs 0 <= inner_radius <= outer_radius - 2.")

    def check_fits(self, size: tuple[int, int]) -> None:
        """The edge of a sensor of (width, height) may cut the outer half of the ring, and no more."""
        middle_radius = (self.inner_radius + self.outer_radius) / 2
        for centre, side in zip(self.centre, size, strict=True):
            if not middle_radius <= centre <= side - middle_radius:
                ring = f"the mirror's ring (centre {self.centre}, radius {self.outer_radius:g})"
                raise RecordingError(f"{ring} does not fit a sensor of {_by(size)} pixels. Check the camera.")

    def unwrap(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where pixels fall in the panorama, as fractions across and down; on the ring, 0 to 1."""
        centre_x, centre_y = self.centre
        dx = x - centre_x
        dy = y - centre_y
        clockwise_deg = np.degrees(np.arctan2(dx, -dy)) - self.ahead_deg
        right_deg = clockwise_deg if self.clockwise else -clockwise_deg
        # A tiny negative angle leaves a remainder of exactly 360.
        across = (right_deg + 180) % 360 / 360 % 1
        outward = (np.hypot(dx, dy) - self.inner_radius) / (self.outer_radius - self.inner_radius)
        down = 1 - outward if self.outer_is_top else outward
        return across, down


@dataclass(frozen=True)
class Camera:
    """A forward camera, an unwrapped panorama, or a camera behind a mirror.

    `size` is (width, height) where it is known, and `fov_deg` the horizontal field of view.
    """

    kind: Literal["forward", "panorama", "mirror"]
    fov_deg: float | None = None
    size: tuple[int, int] | None = None
    mirror: Mirror | None = None

    def __post_init__(self) -> None:
        if (self.kind == "mirror") != (self.mirror is not None):
            raise SettingError('kind = "mirror" and a [mirror] table go together.')
        if self.kind != "forward" and self.fov_deg is None:
            object.__setattr__(self, "fov_deg", 360.0)
        if self.kind == "mirror" and self.fov_deg != 360:
            raise SettingError("a mirror sees 360 degrees; leave fov_deg out.")
        widest = 179 if self.kind == "forward" else 360
        if self.fov_deg is not None and not 1 <= self.fov_deg <= widest:
            raise SettingError(f"a {self.kind} camera sees 1 to {widest} degrees, not {self.fov_deg:g}.")
        if self.size and not all(1 <= side <= MAX_SENSOR_SIDE for side in self.size):
            raise RecordingError(f"a sensor has 1 to {MAX_SENSOR_SIDE} pixels a side, not {_by(self.size)}.")
        if self.size and self.mirror:
            self.mirror.check_fits(self.size)

    @property
    def wraps(self) -> bool:
        """Whether the left and right edges of the view meet."""
        return self.fov_deg == 360

    @property
    def unwrapped_size(self) -> tuple[int, int]:
        """(width, height) of the view before pooling: a degree per column behind a mirror."""
        if self.mirror:
            return 360, ROWS_PER_RING_PIXEL * round(self.mirror.outer_radius - self.mirror.inner_radius)
        assert self.size
        return self.size

    def fitted(self, size: tuple[int, int] | None, name: str) -> Camera:
        """This camera with the size of the recording `name`, if the two agree."""
        if size and self.size and size != self.size:
            raise RecordingError(
                f"{name} has {_by(size)} pixels, but the camera has {_by(self.size)}. "
                "Use the camera that made the recording."
            )
        if not (size or self.size):
            raise RecordingError(
                f"{name} does not state its sensor size. Give --size WIDTHxHEIGHT, or a camera file with a size."
            )
        return Camera(self.kind, self.fov_deg, size or self.size, self.mirror)

    def cells(self, columns: int, rows: int) -> np.ndarray:
        """For each sensor pixel, its flat index in an unwrapped grid; -1 off the ring."""
        assert self.size
        width, height = self.size
        y, x = np.ogrid[:height, :width]
        if self.mirror:
            across, down = self.mirror.unwrap(x, y)
        else:
            across = (x + 0.5) / width
            down = (y + 0.5) / height
        cell = np.floor(down * rows) * columns + np.floor(across * columns)
        return np.where((down >= 0) & (down < 1), cell, -1).astype(np.int32)


NAVDATASET = Camera("mirror", size=(240, 180), mirror=Mirror((117.0, 74.0), 45.0, 67.0))
CameraLike = Camera | str | os.PathLike[str]


def parse_camera(camera: CameraLike) -> Camera:
    """A camera from `forward[:FOV]`, `panorama[:FOV]`, `navdataset` or a TOML file."""
    if isinstance(camera, Camera):
        return camera
    text = str(camera)
    kind, colon, fov = text.partition(":")
    if text == "navdataset":
        return NAVDATASET
    if kind in ("forward", "panorama"):
        try:
            fov_deg = float(fov) if colon else None
        except ValueError:
            raise SettingError(f"camera {text!r}: {fov!r} is not a number of degrees.") from None
        return from_plain(Camera, {"kind": kind, "fov_deg": fov_deg}, "camera")
    if not Path(text).is_file():
        raise SettingError(f"camera {text!r} is not forward[:FOV], panorama[:FOV], navdataset or a TOML file.")
    return from_plain(Camera, read_toml(text), text)


def _by(size: tuple[int, int]) -> str:
    return f"{size[0]} x {size[1]}"
