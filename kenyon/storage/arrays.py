"""Arrays as small HDF5 datasets: bits packed, rising integers as differences, and all compressed."""

from __future__ import annotations

import math
from typing import Literal

import h5py
import numpy as np

from kenyon.storage.format2 import Array

CHUNK_VALUES = 1 << 22
SMALL_BYTES = 1 << 20
"""Up to this size the strongest compression takes no time to speak of."""


def store_array(file: h5py.File, name: str, array: np.ndarray) -> Array:
    stored = array.ravel()
    coding: Literal["plain", "bits", "differences"] = "plain"
    if array.dtype.kind in "biu" and array.size:
        if stored.min() >= 0 and stored.max() <= 1:
            coding = "bits"
            stored = np.packbits(stored.astype(bool))
        elif np.all(stored[1:] >= stored[:-1]):
            coding = "differences"
            stored = np.diff(stored.astype(np.int64), prepend=0)
    store_dataset(file, name, stored)
    return Array(name, coding, array.dtype.str, array.shape)


def load_array(file: h5py.File, array: Array) -> np.ndarray:
    dtype = np.dtype(array.dtype)
    if dtype.kind not in "biuf":
        raise ValueError(f"an array has the type {dtype}")
    stored = file[array.dataset][()]
    if array.coding == "bits":
        stored = np.unpackbits(stored)[: math.prod(array.shape)]
    elif array.coding == "differences":
        stored = np.cumsum(stored)
    return stored.astype(dtype).reshape(array.shape)


def store_dataset(file: h5py.File, name: str, values: np.ndarray) -> None:
    """With a checksum, so that damage is found."""
    if not values.size:  # HDF5 has no empty chunks.
        file[name] = values
        return
    file.create_dataset(
        name,
        data=values,
        chunks=(min(values.size, CHUNK_VALUES),),
        compression="gzip",
        compression_opts=9 if values.nbytes < SMALL_BYTES else 2,
        shuffle=values.itemsize > 1,
        fletcher32=True,
    )
