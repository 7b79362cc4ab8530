"""Embree 4's C interface, from the library that comes with embreex.

embreex's own wrapper traces one ray at a time, from Python's arrays. Called from numba, Embree takes
packets of neighbouring rays, and those that pass through a cut-out can go on at once.
"""

from __future__ import annotations

import ctypes
import weakref
from ctypes import c_char_p, c_int, c_size_t, c_uint, c_void_p
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numba import njit

from lava_models.base.errors import BackendError

MISSING = "a mesh world needs trimesh and embreex 4: install Kenyon's extra `mesh`."

LANES = 16
MISS = -1
PACKET = np.dtype(
    [
        ("origin", "f4", (3, LANES)),
        ("near", "f4", LANES),
        ("direction", "f4", (3, LANES)),
        ("time", "f4", LANES),
        ("far", "f4", LANES),
        ("mask", "i4", LANES),
        ("id_and_flags", "i4", (2, LANES)),
        ("normal", "f4", (3, LANES)),
        ("u", "f4", LANES),
        ("v", "f4", LANES),
        ("triangle", "i4", LANES),
        ("geometry", "i4", LANES),
        ("instance", "i4", (2, LANES)),
        ("active", "i4", LANES),
    ]
)
"""`RTCRayHit16`, and after it the lanes to trace, which are -1. A hit shortens `far` to its range."""
ACTIVE_OFFSET = PACKET.itemsize - 4 * LANES
ALIGNMENT = 64

# Values of Embree's enumerations.
_TRIANGLES = 0
_INDEX_BUFFER = 0
_VERTEX_BUFFER = 1
_UINT3 = 0x5003
_FLOAT3 = 0x9003
_HIGH_QUALITY = 2
_COHERENT = 1 << 16
_ALL_FEATURES = 0xFFFFFFFF
_ARGUMENT_WORDS = 12
"""Room for `RTCIntersectArguments`: flags, features, and pointers that stay null."""

_SIGNATURES: dict[str, tuple[Any, list[Any]]] = {
    "rtcNewDevice": (c_void_p, [c_char_p]),
    "rtcGetDeviceError": (c_int, [c_void_p]),
    "rtcNewScene": (c_void_p, [c_void_p]),
    "rtcSetSceneBuildQuality": (None, [c_void_p, c_int]),
    "rtcNewGeometry": (c_void_p, [c_void_p, c_int]),
    "rtcSetNewGeometryBuffer": (c_void_p, [c_void_p, c_int, c_uint, c_int, c_size_t, c_size_t]),
    "rtcCommitGeometry": (None, [c_void_p]),
    "rtcAttachGeometry": (c_uint, [c_void_p, c_void_p]),
    "rtcReleaseGeometry": (None, [c_void_p]),
    "rtcCommitScene": (None, [c_void_p]),
    "rtcReleaseScene": (None, [c_void_p]),
    "rtcIntersect16": (None, [c_size_t] * 4),
}


class Query(NamedTuple):
    """What a kernel needs to trace rays, beside `Tracer.intersect`. `packets` holds one `PACKET`."""

    scene: int
    packets: np.ndarray
    arguments: np.ndarray


class Tracer:
    """Embree's search tree over (triangles, 3 corners, 3 axes)."""

    def __init__(self, corners_m: np.ndarray) -> None:
        embree = library()
        device = _device()
        scene = embree.rtcNewScene(device)
        weakref.finalize(self, embree.rtcReleaseScene, scene)
        embree.rtcSetSceneBuildQuality(scene, _HIGH_QUALITY)
        geometry = embree.rtcNewGeometry(device, _TRIANGLES)
        vertices = np.ascontiguousarray(corners_m, np.float32).reshape(-1, 3)
        _fill(geometry, _VERTEX_BUFFER, _FLOAT3, vertices)
        _fill(geometry, _INDEX_BUFFER, _UINT3, np.arange(len(vertices), dtype=np.uint32).reshape(-1, 3))
        embree.rtcCommitGeometry(geometry)
        embree.rtcAttachGeometry(scene, geometry)
        embree.rtcReleaseGeometry(geometry)
        embree.rtcCommitScene(scene)
        _check()
        arguments = np.zeros(_ARGUMENT_WORDS, np.uint32)
        arguments[:2] = _COHERENT, _ALL_FEATURES
        self.intersect = embree.rtcIntersect16
        self.query = Query(scene, _aligned_packet(), arguments)


@njit(cache=True, inline="always")
def trace(intersect: Any, query: Query) -> None:
    """Find the first hit of each active ray of the packet. Where there is none, its `geometry` is `MISS`."""
    packet = query.packets[0]
    packet.geometry[:] = MISS
    address = query.packets.ctypes.data
    intersect(address + np.uint64(ACTIVE_OFFSET), query.scene, address, query.arguments.ctypes.data)


@cache
def library() -> ctypes.CDLL:
    """A symbol is also looked for in what a library links to, so embreex's module leads to Embree."""
    try:
        from embreex import rtcore_scene
    except ImportError:
        raise BackendError(MISSING) from None
    embree = ctypes.CDLL(rtcore_scene.__file__)
    for name, (result, parameters) in _SIGNATURES.items():
        if not hasattr(embree, name):
            raise BackendError(MISSING)
        getattr(embree, name).restype = result
        getattr(embree, name).argtypes = parameters
    return embree


@cache
def _device() -> int:
    """Without threads, which would not survive the fork of a worker."""
    return library().rtcNewDevice(b"threads=1")


def _fill(geometry: int, kind: int, layout: int, rows: np.ndarray) -> None:
    buffer = library().rtcSetNewGeometryBuffer(geometry, kind, 0, layout, rows.strides[0], len(rows))
    _check()
    ctypes.memmove(buffer, rows.ctypes.data, rows.nbytes)


def _check() -> None:
    if code := library().rtcGetDeviceError(_device()):
        raise BackendError(f"Embree failed with its error {code}; is the mesh too large for this machine's memory?")


def _aligned_packet() -> np.ndarray:
    room = np.zeros(PACKET.itemsize + ALIGNMENT, np.uint8)
    start = -room.ctypes.data % ALIGNMENT
    packets = room[start : start + PACKET.itemsize].view(PACKET)
    packets["mask"] = -1
    return packets
