"""Views as images, one for each step of a circuit: from a recording to such images, and from those to views."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from encoders.optics.camera import Camera
from encoders.optics.pooling import EventPooler, FramePooler, area_resize, grey, unwrapped_pixels
from encoders.optics.trace import traced_view
from encoders.optics.views import ViewSettings
from encoders.optics.windows import EventWindows, Window
from encoders.recording import Recording, Wanted, every
from encoders.view_stream import ViewStream
from lava_models.base.errors import SettingError


class EventSteps(NamedTuple):
    """The kept events in each unwrapped pixel, and those dropped as background, (steps, 1).

    `images` is (steps, 1, height, width), or with polarity (steps, 2, height, width): OFF, and then ON.
    """

    images: np.ndarray
    background: np.ndarray


def event_steps(recording: Recording, camera: Camera, view_settings: ViewSettings, steps: int) -> EventSteps:
    """The events of the views that recall cuts. Each view's background is counted in its last step."""
    width, height = camera.unwrapped_size
    polarities = 2 if view_settings.polarity else 1
    images = []
    background = []

    def add_view(window: Window) -> None:
        images.append(window.counts.astype(np.int32).reshape(steps, polarities, height, width))
        background.append(np.zeros((steps, 1), np.int32))
        background[-1][-1] = window.background

    _read_through(recording, camera, view_settings)
    shape = (steps * polarities, height * width)
    windows = EventWindows(view_settings, unwrapped_pixels(camera), shape, add_view, recording.name)
    for events in recording.events():
        windows.feed(events)
    windows.flush()
    return EventSteps(np.concatenate(images), np.concatenate(background))


def frame_steps(recording: Recording, camera: Camera, view_settings: ViewSettings, steps: int) -> np.ndarray:
    """(steps, height, width): each frame that recall takes, in grey, in the first step of its view."""
    stream = _read_through(recording, camera, view_settings)
    frames = recording.frames(_taken_by(stream) if recording.video else every)
    greys = np.array([grey(frame.image) for frame in frames])
    images = np.zeros((len(greys) * steps, *greys.shape[1:]), np.float32)
    images[::steps] = greys
    return images


def _taken_by(stream: ViewStream) -> Wanted:
    """Picks the frames of a video that became views: of several with one time, the first."""
    remaining_us = {round(time_s * 1e6) + (stream.origin_us or 0) for time_s in stream.times_s}

    def is_taken(t_us: int | None) -> bool:
        taken = t_us in remaining_us
        remaining_us.discard(t_us)
        return taken

    return is_taken


def _read_through(recording: Recording, camera: Camera, view_settings: ViewSettings) -> ViewStream:
    """Cut the views as recall does, which refuses a recording that does not fit, and finds their times."""
    stream = ViewStream(recording, camera, view_settings)
    for _ in stream:
        pass
    return stream


class EventAssembler:
    """Adds up the images of a view's `steps`, and pools and traces them as `EventCutter` does."""

    def __init__(self, camera: Camera, view_settings: ViewSettings, steps: int) -> None:
        if steps % view_settings.slices:
            raise SettingError(f"{steps} steps cannot be shared evenly among {view_settings.slices} slices of a view.")
        self._view_settings = view_settings
        self._steps_per_slice = steps // view_settings.slices
        self._pooler = EventPooler(camera, view_settings.columns, view_settings.rows)
        self._counts = np.zeros((view_settings.planes, self._pooler.bin_count))
        self._background = 0.0

    def add(self, step: int, images: Sequence[np.ndarray], background: float) -> None:
        """One image of all events, or with polarity, one of the OFF and one of the ON events."""
        for plane, image in enumerate(images, step // self._steps_per_slice):
            self._counts[plane] += self._pooler.count_unwrapped(image)
        self._background += background

    def finish(self, trace: np.ndarray) -> np.ndarray:
        """The view. `trace` is brought up to date."""
        window = Window(self._counts.astype(np.float32), float(self._counts.sum()), self._background)
        self._counts[:] = 0
        self._background = 0.0
        return traced_view(window, self._pooler, self._view_settings, trace)


class FrameAssembler:
    """Pools the frame of a view as `FrameCutter` does, whether it comes in one step or in each."""

    def __init__(self, camera: Camera, view_settings: ViewSettings) -> None:
        self._view_settings = view_settings
        self._pooler = FramePooler(camera, view_settings.columns, view_settings.rows, "the input")
        self._frames = _MeanImage()
        self._unwrapped = _MeanImage()

    def add(self, frame: np.ndarray, unwrapped: np.ndarray) -> None:
        """A step's image from the camera, and one that is already unwrapped. Either may be black."""
        self._frames.add(frame)
        self._unwrapped.add(unwrapped)

    def finish(self) -> np.ndarray:
        settings = self._view_settings
        view = np.zeros(settings.shape, np.float32)
        if self._frames.count:
            view += self._pooler.pool_grey(self._frames.take())
        if self._unwrapped.count:
            view += area_resize(self._unwrapped.take(), (settings.columns, settings.rows))
        return view


class _MeanImage:
    """Of the images that are not black. In float64 the mean of equal float32 images is exactly that image."""

    def __init__(self) -> None:
        self.count = 0
        self._total = np.zeros(())

    def add(self, image: np.ndarray) -> None:
        if image.any():
            self._total = self._total + image.astype(np.float64)
            self.count += 1

    def take(self) -> np.ndarray:
        """The mean, after which a new one begins."""
        mean = (self._total / self.count).astype(np.float32)
        self.count = 0
        self._total = np.zeros(())
        return mean
