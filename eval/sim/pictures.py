"""Photographs as linear radiance, for skies and wall textures."""

from __future__ import annotations

import os
from pathlib import Path

import numpy as np

from encoders.optics.pooling import grey
from encoders.readers.images import read_image
from encoders.recording import reading

GLARE_QUANTILE = 0.99


def read_radiance(path: str | os.PathLike[str]) -> np.ndarray:
    """Grey radiance from 0 to 1, from any image or a Radiance `.hdr` file. The sun is clipped."""
    if Path(path).suffix.lower() == ".hdr":
        import av

        with reading(str(path), "an image"):
            (frame,) = av.CodecContext.create("hdr", "r").decode(av.Packet(Path(path).read_bytes()))  # type: ignore[attr-defined]
            planes = [np.frombuffer(plane, "<f4").reshape(frame.height, -1)[:, : frame.width] for plane in frame.planes]
            radiance = grey(np.dstack([planes[2], planes[0], planes[1]]))
    else:
        radiance = grey(read_image(Path(path))) ** 2.2
    return np.clip(radiance / max(float(np.quantile(radiance, GLARE_QUANTILE)), 1e-12), 1e-4, 1)
