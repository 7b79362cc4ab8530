"""What a model is given to set up a memory: the camera, the seed and the user's settings."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from encoders.events.denoise import Denoising
from encoders.optics.camera import Camera
from encoders.optics.views import Sensor, ViewSettings
from encoders.spiking.scanning import ScanningEncoder
from kenyon.contents import Contents, Matrix
from kenyon.readout.tracking import Tracking
from lava_models.base.settings import Settings, declarations, setting
from lava_models.circuit import Circuit

T = TypeVar("T")
E = TypeVar("E", bound=ScanningEncoder)


@dataclass(frozen=True)
class Scan(Settings):
    scan_deg: Annotated[
        float, setting("Headings are tried this far to each side, or a quarter of a narrow view.", 0, 180)
    ] = 42.0

    def shifts(self, camera: Camera, columns: int) -> tuple[int, ...]:
        """The headings, as columns to the left."""
        if camera.fov_deg is None:
            return (0,)
        column_deg = camera.fov_deg / columns
        reach_deg = self.scan_deg if camera.wraps else min(self.scan_deg, camera.fov_deg / 4)
        reach = round(reach_deg / column_deg)
        return tuple(range(-reach, reach + 1))


@dataclass(frozen=True)
class Brief:
    """`settings` are the user's, all of them among those that the `model` of this name declares."""

    model: str
    camera: Camera
    sensor: Sensor
    seed: int
    settings: Mapping[str, Any]

    def build(self, kind: type[T], **values: Any) -> T:
        """The dataclass `kind` with these `values`, but where the user has set one of its `setting` fields."""
        settable = (name for name, declaration in declarations(kind).items() if declaration.meaning)  # type: ignore[arg-type]
        chosen = {name: self.settings[name] for name in settable if name in self.settings}
        return kind(**(values | chosen))

    def view_settings(
        self, columns: int, rows: int, background_ms: float = Denoising.background_ms, **values: Any
    ) -> ViewSettings:
        # Unwrapping leaves gaps between a sensor's pixels, so no filter can go by a pixel's neighbours.
        unwrapped = self.camera.kind == "panorama"
        filters = {"background_ms": 0.0, "hot_ratio": 0.0} if unwrapped else {"background_ms": background_ms}
        denoising = self.build(Denoising, **filters)
        return self.build(ViewSettings, sensor=self.sensor, columns=columns, rows=rows, denoising=denoising, **values)

    def encoder(self, kind: type[E], view_settings: ViewSettings, **values: Any) -> E:
        """An encoder of that `kind` for these views, with its scan across them."""
        fov_deg = self.camera.fov_deg
        across_view = {
            "columns": view_settings.columns,
            "rows": view_settings.rows,
            "wraps": self.camera.wraps,
            "shifts": self.build(Scan).shifts(self.camera, view_settings.columns),
            "column_deg": None if fov_deg is None else fov_deg / view_settings.columns,
        }
        return self.build(kind, **(across_view | values))

    def contents(
        self,
        view_settings: ViewSettings,
        encoder: ScanningEncoder,
        network: Circuit | Matrix,
        tracking: Tracking | None = None,
    ) -> Contents:
        """An untaught memory of these parts."""
        return Contents(self.model, self.camera, view_settings, encoder, network, tracking=tracking)
