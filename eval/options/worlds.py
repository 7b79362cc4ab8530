"""The options that put a simulated ride in a mesh of the user's own, or give it another camera."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from eval.options.base import flag
from eval.options.groups import SENSORS, SensorChoice, Simulation

if TYPE_CHECKING:
    from encoders.optics.camera import CameraLike
    from encoders.optics.views import Sensor

WORLD_HELP = "A textured .glb mesh to ride in, with its centre line NAME.csv (or --track) and NAME_sky.png (or --sky)."
SECOND_SKY_HELP = "A 360 degree picture for a mesh's sky on the second ride."
CAMERA_HELP = "forward:FOV, or else panorama for frames and navdataset for events."


@dataclass(frozen=True, kw_only=True)
class WorldChoice(Simulation):
    """Without `worlds`, the simulator makes its own."""

    worlds: Sequence[str | os.PathLike[str]] = field(
        default=(),
        metadata=flag("--world", f"{WORLD_HELP} Give it again for more, or a folder.", list[Path], metavar="<path>"),
    )
    second_sky: Path | None = field(default=None, metadata=flag("--second-sky", SECOND_SKY_HELP))

    def __post_init__(self) -> None:
        if isinstance(self.worlds, str | os.PathLike):
            object.__setattr__(self, "worlds", [self.worlds])
        super().__post_init__()


@dataclass(frozen=True, kw_only=True)
class CameraChoice(SensorChoice):
    """Unless a sensor is named, a camera that sees all round brings its own."""

    camera: CameraLike | None = field(default=None, metadata=flag("--camera", CAMERA_HELP, str))

    @property
    def sensors(self) -> tuple[Sensor, ...]:
        from encoders.optics.camera import parse_camera

        if self.sensor or self.camera is None:
            return super().sensors
        by_kind: dict[str, tuple[Sensor, ...]] = {"panorama": ("frames",), "mirror": ("events",), "forward": SENSORS}
        return by_kind[parse_camera(self.camera).kind]
