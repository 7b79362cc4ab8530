"""The published models' input: a small grey image, prepared as each paper does it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from typing import Annotated, Literal

import numpy as np
from PIL import Image

from encoders.optics.pooling import area_resize
from encoders.spiking.pixel_kernels import prepare
from encoders.spiking.scanning import RunningEncoder, ScanningEncoder
from lava_models.base.cores import in_threads
from lava_models.base.settings import check_range, setting

MAX_PIXELS = 16_384
MAX_GRADED_SPIKE = 2**15 - 1

LEAST_IMAGES_PER_THREAD = 16
"""A thread takes time to start, which a few small images do not repay."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Pixels(ScanningEncoder):
    """The middle `window` columns of a view, as `height` x `width` values from 0 to 1.

    `ardin` resizes, inverts and equalises adaptively; `thesis` equalises globally and resizes
    (Verheyen 2022, section 8.4); `plain` only resizes, as Baddeley et al. do.

    spike_unit, driven_steps: a circuit gets each value, in this unit, for so many steps.
    """

    window: Annotated[int, setting("How many of the view's columns are used, around the middle.", 1, 1024)]
    width: Annotated[int, setting("The pixels across the model's image.", 1, 1024)]
    height: Annotated[int, setting("The pixels down the model's image.", 1, 1024)]
    preprocessing: Annotated[Literal["ardin", "thesis", "plain"], setting("Whose way of preparing the image.")]
    norm: Annotated[float, setting("The image is scaled to this length; 0 is the model's own choice.", 0, 1e6)] = 0.0
    spike_unit: float = 1.0
    driven_steps: int = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("window", self.window, 1, self.columns)
        check_range("width x height", self.inputs, 2, MAX_PIXELS)

    @property
    def inputs(self) -> int:
        return self.width * self.height

    def at(self, shifts: tuple[int, ...]) -> RunningEncoder:
        return _RunningPixels(self, shifts)

    def spikes(self, features: np.ndarray) -> np.ndarray:
        graded = np.minimum(np.rint(features / self.spike_unit), MAX_GRADED_SPIKE).reshape(-1, 1, self.inputs)
        spikes = np.zeros((len(graded), self.steps, self.inputs), np.int16)
        spikes[:, : self.driven_steps] = graded.astype(np.int16)
        return spikes


class _RunningPixels(RunningEncoder):
    settings: Pixels

    def features(self, views: np.ndarray) -> np.ndarray:
        pixels = self.settings
        windows = pixels.turned(views.reshape(-1, pixels.rows, pixels.columns), self.shifts, pixels.window)
        images = np.ascontiguousarray(windows.reshape(-1, pixels.rows, pixels.window), np.float32)
        parts = in_threads(lambda _, span: self._prepare(images[span]), len(images), LEAST_IMAGES_PER_THREAD)
        return np.concatenate(parts).reshape(len(views), self.headings, 1, -1)

    def _prepare(self, images: np.ndarray) -> np.ndarray:
        pixels = self.settings
        as_thesis = pixels.preprocessing == "thesis"
        as_ardin = pixels.preprocessing == "ardin"
        down = _resizer(pixels.rows, pixels.height, bicubic=as_ardin)
        across = _resizer(pixels.window, pixels.width, bicubic=as_ardin)
        return prepare(images, down, across, as_thesis, as_ardin, float(pixels.norm))


@cache
def _resizer(before: int, after: int, bicubic: bool) -> np.ndarray:
    """(before, after) weights."""
    identity = np.eye(before, dtype=np.float32)
    if bicubic:
        return np.array(Image.fromarray(identity).resize((after, before), Image.Resampling.BICUBIC))
    return np.ascontiguousarray(area_resize(identity, (after, before)), np.float32)
