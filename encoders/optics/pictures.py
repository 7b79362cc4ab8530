"""Pictures of a recording, to check it by eye."""

from __future__ import annotations

import math
from pathlib import Path

import numpy as np
from PIL import Image

from lava_models.base.files import replacing

LEAST_SIDE = 720
"""A picture's longer side is enlarged to at least this, by a whole factor."""

WHITE_QUANTILE = 0.995
"""Brighter pixels are white too, or a few hot ones would leave the rest black."""


def to_image(values: np.ndarray) -> Image.Image:
    """Grey levels that show faint parts too, enlarged if the sensor is small."""
    black = values.min()
    white = np.quantile(values, WHITE_QUANTILE)
    if white <= black:
        white = values.max() + 1e-9
    brightness = np.clip((values - black) / (white - black + 1e-9), 0, 1)
    grey = Image.fromarray((255 * np.sqrt(brightness)).astype(np.uint8))
    zoom = math.ceil(LEAST_SIDE / max(grey.size))
    return grey.resize((zoom * grey.width, zoom * grey.height), Image.Resampling.NEAREST)


def write_picture(picture: np.ndarray | Image.Image, path: Path) -> None:
    image = picture if isinstance(picture, Image.Image) else to_image(picture)
    with replacing(path) as partial:
        image.save(partial, "PNG")
