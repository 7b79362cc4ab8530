"""Pictures of a recording, to check it by eye."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from PIL import Image

from lava_models.base.files import replacing

LEAST_WIDTH = 720


def to_image(values: np.ndarray) -> Image.Image:
    """Grey levels that show faint parts too, enlarged if the sensor is small."""
    low, high = values.min(), np.quantile(values, 0.995)
    high = high if high > low else values.max() + 1e-9
    grey = Image.fromarray((255 * np.sqrt(np.clip((values - low) / (high - low + 1e-9), 0, 1))).astype(np.uint8))
    zoom = -(-LEAST_WIDTH // max(grey.size))
    return grey.resize((zoom * grey.width, zoom * grey.height), Image.Resampling.NEAREST)


def write_picture(picture: np.ndarray | Image.Image, path: Path) -> None:
    with replacing(path) as partial:
        (picture if isinstance(picture, Image.Image) else to_image(picture)).save(partial, "PNG")
