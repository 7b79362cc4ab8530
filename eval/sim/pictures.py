"""Photographs as linear radiance, for skies and wall textures."""

from __future__ import annotations

import os
from pathlib import Path

import numpy as np

from encoders.optics.pooling import grey
from encoders.readers.images import read_image
from encoders.recording import reading

GAMMA = 2.2
GLARE_QUANTILE = 0.99
"""What is brighter is clipped, or the sun would leave all else black."""
DARKEST = 1e-4


def read_radiance(path: str | os.PathLike[str]) -> np.ndarray:
    """Grey radiance from 0 to 1, from any image or a Radiance `.hdr` file."""
    path = Path(path)
    radiance = grey(_read_hdr(path)) if path.suffix.lower() == ".hdr" else grey(read_image(path)) ** GAMMA
    white = max(float(np.quantile(radiance, GLARE_QUANTILE)), 1e-12)
    return np.clip(radiance / white, DARKEST, 1)


def read_dome(path: str | os.PathLike[str]) -> np.ndarray:
    """A sky as dark or as bright as its picture shows it. An `.hdr` file has no white, so it is scaled."""
    path = Path(path)
    if path.suffix.lower() == ".hdr":
        return read_radiance(path)
    image = read_image(path)
    white = {np.dtype(np.uint8): 255, np.dtype(np.float32): 1}.get(image.dtype, 65535)
    return np.clip(grey(image) / white, 0, 1) ** GAMMA


def _read_hdr(path: Path) -> np.ndarray:
    """(height, width, 3) in linear RGB."""
    import av

    with reading(str(path), "an image"):
        decoder = av.CodecContext.create("hdr", "r")
        (frame,) = decoder.decode(av.Packet(path.read_bytes()))  # type: ignore[attr-defined]
        green, blue, red = frame.planes
        padded = [np.frombuffer(plane, "<f4").reshape(frame.height, -1) for plane in (red, green, blue)]
        return np.dstack(padded)[:, : frame.width]
