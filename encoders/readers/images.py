"""One image, or a folder of them in natural order: `a_2` comes before `a_10`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageOps

from encoders.recording import IMAGES, Frame, ReadOptions, Recording, Wanted, every, reading
from lava_models.base.errors import RecordingError

SUFFIXES = {".png", ".jpg", ".jpeg", ".bmp", ".pgm", ".ppm", ".tif", ".tiff", ".webp"}
PILLOW_ERRORS = (OSError, SyntaxError, ValueError, TypeError, EOFError, OverflowError, MemoryError)
_NUMBER = re.compile(r"(\d+(?:\.\d+)?)")


class ImageFolder(Recording):
    format = "a folder of images"
    sensor = "frames"

    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(str(path))
        candidates = path.iterdir() if path.is_dir() else [path]
        self.files = sorted(filter(_is_image, candidates), key=natural_order)
        self.frame_streams = [IMAGES]
        if not self.files:
            raise RecordingError(f"{path} holds no images ({', '.join(sorted(SUFFIXES))}).")
        height, width = read_image(self.files[0]).shape[:2]
        self.size = (width, height)

    def frames(self, wanted: Wanted = every, stream: str = IMAGES) -> Iterator[Frame]:
        for index, file in enumerate(self.files):
            if not wanted(None):
                continue
            self.done = index / len(self.files)
            image = read_image(file)
            height, width = image.shape[:2]
            if (width, height) != self.size:
                raise RecordingError(f"{file} has {width} x {height} pixels, unlike {self.files[0].name}.")
            yield Frame(image, None, file.name)


def _is_image(file: Path) -> bool:
    return file.suffix.lower() in SUFFIXES and not file.name.startswith(".")


def read_image(file: Path | BinaryIO, name: str | None = None) -> np.ndarray:
    """(height, width) grey levels of any depth, or (height, width, 3) colour, the right way up."""
    with reading(name or str(file), "an image", PILLOW_ERRORS), Image.open(file) as image:
        ImageOps.exif_transpose(image, in_place=True)
        plain = image.mode in ("L", "RGB", "F") or image.mode.startswith("I")
        return np.asarray(image if plain else image.convert("RGB"))


def natural_order(file: Path) -> tuple[list[str | Decimal], str]:
    """Numbers count as numbers, also with a fraction, as in names that are time stamps.

    natsort's floats would not do: they take the 10 of `frame.10` for 0.10, and round nanoseconds.
    """
    parts = _NUMBER.split(file.stem.lower())  # Text and numbers, by turns.
    return [Decimal(part) if index % 2 else part for index, part in enumerate(parts)], file.name
