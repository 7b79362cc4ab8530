"""Reads a glTF file as a world. Only base colours count, in grey, and every triangle has two sides."""

from __future__ import annotations

import json
import struct
from pathlib import Path
from typing import Any

import numpy as np

from encoders.optics.pooling import LUMA
from encoders.recording import reading
from eval.sim.mesh.embree import MISSING
from eval.sim.mesh.world import MeshWorld, Part, area_vectors
from eval.sim.pictures import GAMMA
from lava_models.base.errors import BackendError, RecordingError

TO_EAST_NORTH_UP = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
"""glTF has Y up, and north along -Z."""
BARE_ALBEDO = 0.5
"""Of a mesh that has neither a material nor vertex colours."""
USUAL_CUTOFF = 0.5
"""glTF's default."""
GLB_HEADER = struct.Struct("<12xI4x")
"""Gives the size of the JSON that follows it."""
TRIMESH_ERRORS = (OSError, ValueError, LookupError, TypeError, AssertionError, AttributeError, NotImplementedError)


def read_world(path: Path) -> MeshWorld:
    pictures: list[np.ndarray] = []
    texture_of: dict[int, int] = {}
    parts = []
    placed = _placed_meshes(path)
    textured = _textured_materials(path)
    for mesh, transform in placed:
        material = getattr(mesh.visual, "material", None)
        if material is not None and material.name in textured and not getattr(material, "baseColorTexture", None):
            raise RecordingError(f"{path} has a texture that is missing or unreadable. Embed each as PNG or JPEG.")
        with reading(str(path), "glTF", TRIMESH_ERRORS):
            if id(material) not in texture_of:
                texture_of[id(material)] = len(pictures)
                pictures.append(_picture(material))
            part = _part(mesh, transform, texture_of[id(material)])
        if len(part.corners_m) and pictures[part.texture][..., 1].any():
            parts.append(part)
    if not parts:
        raise RecordingError(f"{path} has no triangles to see. If it is compressed, export it again without that.")
    return MeshWorld(parts, pictures)


def _placed_meshes(path: Path) -> list[tuple[Any, np.ndarray]]:
    """Each use of a mesh in the scene graph, with its transform to the world. Points and lines are left out."""
    try:
        import trimesh
    except ImportError:
        raise BackendError(MISSING) from None
    with reading(str(path), "glTF", TRIMESH_ERRORS):
        scene: Any = trimesh.load(path, force="scene", process=False)
        nodes = [scene.graph[node] for node in scene.graph.nodes_geometry]
        placed = [(scene.geometry[name], transform) for transform, name in nodes]
    return [(mesh, transform) for mesh, transform in placed if isinstance(mesh, trimesh.Trimesh)]


def _textured_materials(path: Path) -> set[str | None]:
    """The names that only materials with a texture have. trimesh silently drops an image that it cannot read."""
    with reading(str(path), "glTF", TRIMESH_ERRORS), path.open("rb") as file:
        size = GLB_HEADER.unpack(file.read(GLB_HEADER.size))[0] if path.suffix.lower() == ".glb" else -1
        materials = json.loads(file.read(size)).get("materials", [])
    plain = [one for one in materials if "baseColorTexture" not in one.get("pbrMetallicRoughness", {})]
    return {one.get("name") for one in materials} - {one.get("name") for one in plain}


def _part(mesh: Any, transform: np.ndarray, texture: int) -> Part:
    """Without the triangles that have no area, or a number that is not finite."""
    faces = np.asarray(mesh.faces)
    vertices_m = (np.asarray(mesh.vertices) @ transform[:3, :3].T + transform[:3, 3]) @ TO_EAST_NORTH_UP.T
    uv = getattr(mesh.visual, "uv", None)
    # trimesh counts v from the bottom.
    uv = np.zeros((len(vertices_m), 2)) if uv is None else np.asarray(uv) * (1, -1) + (0, 1)
    tint = _vertex_tints(mesh)
    finite = np.isfinite(np.column_stack([vertices_m, uv, tint])).all(axis=1)
    faces = faces[finite[faces].all(axis=1)]
    faces = faces[area_vectors(vertices_m[faces]).any(axis=1)]
    return Part(vertices_m[faces], uv[faces], tint[faces], texture)


def _vertex_tints(mesh: Any) -> np.ndarray:
    visual = mesh.visual
    if visual.kind is None:
        return np.full(len(mesh.vertices), BARE_ALBEDO)
    colours = visual.vertex_attributes.get("color") if visual.kind == "texture" else visual.vertex_colors
    return np.ones(len(mesh.vertices)) if colours is None else _shares(colours)[:, :3] @ LUMA


def _picture(material: Any) -> np.ndarray:
    """(height, width, 2) of linear albedo and opacity. In glTF, textures are sRGB and factors are linear."""
    image = getattr(material, "baseColorTexture", None)
    rgba = np.ones((1, 1, 4), np.float32) if image is None else _shares(image.convert("RGBA"))
    rgba[..., :3] **= GAMMA
    factor = getattr(material, "baseColorFactor", None)
    if factor is not None:
        rgba *= _shares(factor)
    opacity = rgba[..., 3]
    mode = getattr(material, "alphaMode", None)
    if mode == "MASK":
        opacity = opacity >= (USUAL_CUTOFF if material.alphaCutoff is None else material.alphaCutoff)
    elif mode != "BLEND":
        opacity = np.ones_like(opacity)
    return np.dstack([rgba[..., :3] @ LUMA, opacity])


def _shares(colours: Any) -> np.ndarray:
    """From 0 to 1, whether they are stored as floats or as integers."""
    values = np.asarray(colours)
    full = np.iinfo(values.dtype).max if values.dtype.kind in "iu" else 1
    return values.astype(np.float32) / np.float32(full)
