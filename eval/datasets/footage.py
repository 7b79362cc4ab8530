"""One ride, as views."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from encoders.optics.camera import CameraLike, parse_camera
from encoders.optics.views import Sensor, ViewSettings
from encoders.positions.files import Positions
from encoders.recording import Recording
from encoders.view_stream import ViewStream, fit_camera


class Cut(NamedTuple):
    """A ride's views, and the stream that they came from, which knows their times and files."""

    grids: np.ndarray
    stream: ViewStream


class Footage:
    """A recording and its camera. Views are cut once for each way of viewing, and kept."""

    def __init__(self, recording: Recording, camera: CameraLike, positions: Positions | None = None) -> None:
        self.recording = recording
        self.camera = fit_camera(parse_camera(camera), recording)
        self.positions = positions
        self._cuts: dict[ViewSettings, Cut] = {}

    @property
    def sensor(self) -> Sensor:
        assert self.recording.sensor
        return self.recording.sensor

    def grids(self, view_settings: ViewSettings) -> np.ndarray:
        return self.cut(view_settings).grids

    def cut(self, view_settings: ViewSettings) -> Cut:
        if view_settings not in self._cuts:
            stream = ViewStream(self.recording, self.camera, view_settings)
            # Finely sliced views are large, and their model asks only whether there was an event.
            batches = [batch.grids > 0 if view_settings.slices > 1 else batch.grids for batch in stream]
            self._cuts[view_settings] = Cut(np.concatenate(batches), stream)
        return self._cuts[view_settings]

    def plain_view_settings(self, columns: int = 64, rows: int = 32, view_ms: float = 100.0) -> ViewSettings:
        """Views with no more than so many cells, and nothing carried from one to the next."""
        width, height = self.camera.unwrapped_size
        return ViewSettings(self.sensor, min(columns, width), min(rows, height), view_ms)
