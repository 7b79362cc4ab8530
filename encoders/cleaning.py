"""A recording with its events masked to the mirror's ring, denoised or unwrapped."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

import numpy as np

from encoders.events.denoise import KEPT, Denoiser, Denoising
from encoders.events.ordering import Orderer
from encoders.optics.camera import Camera
from encoders.optics.pooling import FramePooler, unwrapped_pixels
from encoders.optics.views import ViewSettings
from encoders.recording import IMAGES, Frame, Recording, Wanted, every
from lava_models.base.errors import SettingError

NO_FILTERS = Denoising(background_ms=0, refractory_ms=0, hot_ratio=0, flash_ratio=0)


class Cleaned(Recording):
    """`camera` must have the recording's size. After reading, `dropped` says what went, and why."""

    def __init__(self, raw: Recording, camera: Camera, *, mask: bool, denoise: bool, unwrap: bool) -> None:
        super().__init__(raw.name)
        if (mask or unwrap) and not camera.mirror:
            raise SettingError("masking and unwrapping need a camera with a mirror; see `kenyon calibrate`.")
        self._raw = raw
        self._camera = camera
        self._unwrap = unwrap
        self.sensor = raw.sensor
        self.frame_streams = raw.frame_streams
        self.unread = raw.unread
        self.size = camera.unwrapped_size if unwrap else raw.size
        self.unwrapped = unwrap or raw.unwrapped
        self.dropped: Counter[str] = Counter()
        self._pixels = unwrapped_pixels(camera)
        visible = self._pixels >= 0 if mask or unwrap else np.ones(self._pixels.shape, bool)
        self.denoiser = Denoiser(Denoising() if denoise else NO_FILTERS, visible, self.dropped, raw.name)

    def events(self) -> Iterator[np.ndarray]:
        width, _ = self._camera.unwrapped_size
        for events in self._ordered():
            self.done = self._raw.done
            kept = events[self.denoiser.judge(events) == KEPT]
            if self._unwrap:
                kept["y"], kept["x"] = np.divmod(self._pixels[kept["y"], kept["x"]], width)
            yield kept

    def frames(self, wanted: Wanted = every, stream: str = IMAGES) -> Iterator[Frame]:
        """Frames of the mirror are unwrapped to grey; depth and other cameras are left as they are."""
        frames = self._raw.frames(wanted, stream)
        if not (self._unwrap and stream == IMAGES):
            yield from frames
            return
        pooler = FramePooler(self._camera, *self._camera.unwrapped_size, self.name)
        for frame in frames:
            height, width = frame.image.shape[:2]
            yield _unwrapped(frame, pooler) if (width, height) == self._camera.size else frame

    def fixes(self) -> np.ndarray:
        return self._raw.fixes()

    def imu(self) -> np.ndarray:
        return self._raw.imu()

    def _ordered(self) -> Iterator[np.ndarray]:
        orderer = Orderer(round(1000 * ViewSettings.horizon_ms), self.dropped, self.name)
        for chunk in self._raw.events():
            yield from orderer.push(chunk)
        yield from orderer.flush()


def _unwrapped(frame: Frame, pooler: FramePooler) -> Frame:
    """A frame of whole numbers keeps its type."""
    image = pooler.pool(frame.image)
    if frame.image.dtype.kind != "f":
        image = image.round().astype(frame.image.dtype)
    return frame._replace(image=image)
