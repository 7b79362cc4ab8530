"""A world of textured triangles, in metres east, north and up."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from eval.sim.mesh.embree import Tracer
from eval.sim.mesh.textures import pack

FACE = np.dtype(
    [
        ("u", "f4", 3),
        ("v", "f4", 3),
        ("tint", "f4", 3),
        ("normal", "f4", 3),
        ("texels_per_m", "f4"),
        ("texture", "i4"),
        ("solid", "?"),
    ],
    align=True,
)
"""`u`, `v` and `tint` are those of the corners. One can stand on what is `solid`, but not on a cut-out."""


class Part(NamedTuple):
    """Triangles that share a texture. The arrays are (triangles, corners, ...).

    uv: shares of the texture's width and height, from its top left.
    tint: a factor on the texture's albedo.
    """

    corners_m: np.ndarray
    uv: np.ndarray
    tint: np.ndarray
    texture: int


class MeshWorld:
    """`pictures` are the textures, each (height, width, 2) of linear albedo and opacity."""

    def __init__(self, parts: Sequence[Part], pictures: Sequence[np.ndarray]) -> None:
        self.textures = pack(pictures)
        solid = [picture[..., 1].min() == 1 for picture in pictures]
        sides = 2**self.textures.top_level
        faces = [_faces(part, sides[part.texture], solid[part.texture]) for part in parts]
        self.faces = np.concatenate(faces, dtype=FACE)
        self.tracer = Tracer(np.concatenate([part.corners_m for part in parts]))


def area_vectors(corners: np.ndarray) -> np.ndarray:
    """Normal to each triangle, and twice as long as its area."""
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


def _faces(part: Part, side: int, solid: bool) -> np.ndarray:
    normals = area_vectors(part.corners_m)
    areas_m2 = np.linalg.norm(normals, axis=1)
    areas_uv = np.abs(np.linalg.det(part.uv[:, 1:] - part.uv[:, :1]))
    faces = np.zeros(len(normals), FACE)
    faces["u"] = part.uv[..., 0]
    faces["v"] = part.uv[..., 1]
    faces["tint"] = part.tint
    faces["normal"] = normals / areas_m2[:, None]
    faces["texels_per_m"] = side * np.sqrt(areas_uv / areas_m2)
    faces["texture"] = part.texture
    faces["solid"] = solid
    return faces
