"""Grey textures with their mip-maps, all in one array."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

from encoders.optics.pooling import area_resize

MAX_SIDE = 2048
"""A larger texture is scaled down to this."""
LEVELS = MAX_SIDE.bit_length()


class Textures(NamedTuple):
    """Each texture is a square of 2 ** `top_level` texels a side, and each level after it has half the side.

    texels: (all texels, 2) of albedo times opacity, and opacity.
    starts: (textures, levels), where each level's rows begin in `texels`.
    """

    texels: np.ndarray
    starts: np.ndarray
    top_level: np.ndarray


def pack(pictures: Sequence[np.ndarray]) -> Textures:
    """Each picture is (height, width, 2) of linear albedo and opacity."""
    levels = []
    starts = np.zeros((len(pictures), LEVELS), np.int64)
    top_level = np.zeros(len(pictures), np.int64)
    count = 0
    for index, picture in enumerate(pictures):
        for level, texels in enumerate(_mip_maps(picture)):
            levels.append(texels.reshape(-1, 2))
            starts[index, level] = count
            top_level[index] = level
            count += len(levels[-1])
    return Textures(np.concatenate(levels, dtype=np.float32), starts, top_level)


def _mip_maps(picture: np.ndarray) -> list[np.ndarray]:
    """Albedo is weighted by opacity, or the colour of what was cut out would bleed into what was left."""
    side = min(2 ** math.ceil(math.log2(max(picture.shape[:2]))), MAX_SIDE)
    albedo, opacity = np.moveaxis(picture, -1, 0)
    levels = [np.dstack([area_resize(plane, (side, side)) for plane in (albedo * opacity, opacity)])]
    while side > 1:
        side //= 2
        levels.append(levels[-1].reshape(side, 2, side, 2, 2).mean(axis=(1, 3)))
    return levels


@njit(cache=True, fastmath=True, inline="always")
def sample(textures: Textures, index: int, u: float, v: float, footprint: float) -> tuple[float, float]:
    """Trilinear look-up, `u` across and `v` down, for a ray that is `footprint` texels wide. Textures repeat."""
    top = textures.top_level[index]
    level = 0
    while level < top and footprint >= 2:
        level += 1
        footprint *= 0.5
    albedo, opacity = _bilinear(textures.texels, textures.starts[index, level], 1 << (top - level), u, v)
    if level < top and footprint > 1:
        start = textures.starts[index, level + 1]
        coarse_albedo, coarse_opacity = _bilinear(textures.texels, start, 1 << (top - level - 1), u, v)
        albedo += (footprint - 1) * (coarse_albedo - albedo)
        opacity += (footprint - 1) * (coarse_opacity - opacity)
    return albedo, opacity


@njit(cache=True, fastmath=True, inline="always")
def _bilinear(texels: np.ndarray, start: int, side: int, u: float, v: float) -> tuple[float, float]:
    x = u * side - 0.5
    y = v * side - 0.5
    left = math.floor(x)
    above = math.floor(y)
    albedo = 0.0
    opacity = 0.0
    for down in range(2):
        row = start + ((above + down) & (side - 1)) * side
        row_weight = y - above if down else 1 - (y - above)
        for across in range(2):
            # An unsigned index spares numba the check for a negative one.
            texel = np.uint64(row + ((left + across) & (side - 1)))
            weight = row_weight * (x - left if across else 1 - (x - left))
            albedo += weight * texels[texel, 0]
            opacity += weight * texels[texel, 1]
    return albedo, opacity
