"""A recording with its events masked to the mirror's ring, denoised or unwrapped."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

import numpy as np

from encoders.events.denoise import KEPT, Denoiser, Denoising
from encoders.events.ordering import Orderer
from encoders.optics.camera import Camera
from encoders.optics.pooling import FramePooler
from encoders.optics.views import ViewSettings
from encoders.recording import IMAGES, Frame, Recording, Wanted, every
from lava_models.base.errors import SettingError

NO_FILTERS = Denoising(0, 0, 0, 0)


class Cleaned(Recording):
    """`camera` must have the recording's size. After reading, `dropped` says what went, and why."""

    def __init__(self, raw: Recording, camera: Camera, *, mask: bool, denoise: bool, unwrap: bool) -> None:
        super().__init__(raw.name)
        if (mask or unwrap) and not camera.mirror:
            raise SettingError("masking and unwrapping need a camera with a mirror; see `kenyon calibrate`.")
        self._raw, self._camera, self._unwrap = raw, camera, unwrap
        self.sensor, self.frame_streams, self.unread = raw.sensor, raw.frame_streams, raw.unread
        self.size, self.unwrapped = camera.unwrapped_size if unwrap else raw.size, unwrap or raw.unwrapped
        self._cells = camera.cells(*camera.unwrapped_size)
        self.dropped: Counter[str] = Counter()
        visible = (self._cells >= 0) | (not (mask or unwrap))
        self.denoiser = Denoiser(Denoising() if denoise else NO_FILTERS, visible, self.dropped, raw.name)

    def events(self) -> Iterator[np.ndarray]:
        for events in self._ordered():
            self.done, kept = self._raw.done, events[self.denoiser.judge(events) == KEPT]
            if self._unwrap:
                kept["y"], kept["x"] = np.divmod(self._cells[kept["y"], kept["x"]], self._camera.unwrapped_size[0])
            yield kept

    def frames(self, wanted: Wanted = every, stream: str = IMAGES) -> Iterator[Frame]:
        """Frames of the mirror are unwrapped to grey; depth and other cameras are left as they are."""
        pooler = FramePooler(self._camera, *self._camera.unwrapped_size, self.name) if self._unwrap else None
        for frame in self._raw.frames(wanted, stream):
            if pooler and stream == IMAGES and frame.image.shape[1::-1] == self._camera.size:
                grey = pooler.pool(frame.image)
                frame = frame._replace(
                    image=grey if frame.image.dtype.kind == "f" else grey.round().astype(frame.image.dtype)
                )
            yield frame

    def fixes(self) -> np.ndarray:
        return self._raw.fixes()

    def imu(self) -> np.ndarray:
        return self._raw.imu()

    def _ordered(self) -> Iterator[np.ndarray]:
        orderer = Orderer(round(1000 * ViewSettings.horizon_ms), self.dropped, self.name)
        for chunk in self._raw.events():
            yield from orderer.push(chunk)
        yield from orderer.flush()
