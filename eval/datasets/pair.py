"""A ride to teach, a second ride, and the truth between them."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from encoders.optics.camera import Camera
from encoders.optics.views import ViewSettings
from encoders.positions.alignment import points_of_views
from eval.datasets.footage import Footage
from eval.datasets.truth import Points, Truth
from lava_models.base.errors import RecordingError, SettingError

NOMINAL_FOV_DEG = 60.0
"""Stands in for the field of view of a forward camera whose true one is not known."""


@dataclass
class Pair:
    """The truth is a `matrix` of (repeat views, taught views), or else the rides' positions.

    `fov_deg` is the field of view, where it is known but the camera leaves it out. `caveat` is for the report.
    """

    name: str
    teach: Footage
    repeat: Footage
    matrix: np.ndarray | None = None
    tolerance_m: float | None = None
    simulated: bool = False
    fov_deg: float | None = None
    caveat: str | None = None
    _truth_by_view_ms: dict[float, Truth] = field(default_factory=dict, init=False, repr=False)

    @property
    def camera(self) -> Camera:
        return self.teach.camera

    @property
    def fov_is_nominal(self) -> bool:
        return self.camera.fov_deg is None and self.fov_deg is None

    @property
    def camera_with_fov(self) -> Camera:
        return replace(self.camera, fov_deg=self.camera.fov_deg or self.fov_deg or NOMINAL_FOV_DEG)

    @property
    def has_positions(self) -> bool:
        return self.teach.positions is not None and self.repeat.positions is not None

    def points(self, view_settings: ViewSettings) -> Points:
        taught = self.teach.positions
        repeated = self.repeat.positions
        if taught is None or repeated is None:
            raise SettingError("give --ground-truth, or --teach-positions and --repeat-positions.")
        return Points(
            taught_m=points_of_views(taught, self.teach.cut(view_settings).stream),
            repeated_m=points_of_views(repeated, self.repeat.cut(view_settings).stream, taught),
        )

    def truth(self, view_settings: ViewSettings) -> Truth:
        view_ms = view_settings.view_ms
        if view_ms not in self._truth_by_view_ms:
            work_out = self._by_positions if self.matrix is None else self._by_matrix
            truth = work_out(view_settings)
            if not truth.match.any():
                raise RecordingError(f"by its ground truth, no view of {self.name}'s second ride lies on the first.")
            self._truth_by_view_ms[view_ms] = truth
        return self._truth_by_view_ms[view_ms]

    def _by_positions(self, view_settings: ViewSettings) -> Truth:
        points = self.points(view_settings)
        assert self.teach.positions
        return points.truth(self.tolerance_m or points.usual_tolerance_m(self.teach.positions.geographic))

    def _by_matrix(self, view_settings: ViewSettings) -> Truth:
        assert self.matrix is not None
        taught = len(self.teach.grids(view_settings))
        repeated = len(self.repeat.grids(view_settings))
        if self.matrix.shape != (repeated, taught):
            raise RecordingError(
                f"the ground truth of {self.name} has the shape {self.matrix.shape}, "
                f"but there are {repeated} repeat views (rows) and {taught} taught views (columns)."
            )
        return Truth(self.matrix, self.points(view_settings).apart_m() if self.has_positions else None)
