"""The memory file: HDF5 with the contents as JSON, and each array as a dataset beside it."""

from __future__ import annotations

import io
import json
import os
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from kenyon.contents import Contents
from lava_models.circuit import Circuit
from lava_models.errors import KenyonError, MemoryFileError
from lava_models.files import replacing
from lava_models.settings import TYPE_KEY, from_plain

FORMAT_VERSION = 1
MAX_BYTES = 2 << 30
"""The most that a memory's arrays may unpack to."""


def write(contents: Contents, path: str | os.PathLike[str]) -> None:
    with replacing(path) as partial:
        partial.write_bytes(_to_bytes(contents))


def size_in_bytes(contents: Contents) -> int:
    """Of the file that `write` would make."""
    return len(_to_bytes(contents))


def _to_bytes(contents: Contents) -> bytes:
    """Built in memory: HDF5 copes badly with a disk that fills up under it."""
    buffer = io.BytesIO()
    with h5py.File(buffer, "w", libver=("v110", "v110")) as file:
        file.attrs["kenyon_format"] = FORMAT_VERSION
        tree = {"contents": _pack(contents, file), "wiring": _wiring_digests(contents)}
        text = json.dumps(tree, separators=(",", ":")).encode()
        _store(file, "contents", np.frombuffer(text, np.uint8))
    return buffer.getvalue()


def read(path: str | os.PathLike[str]) -> Contents:
    if not Path(path).is_file():
        raise MemoryFileError(f"{path}: no such memory file. Make one with `kenyon learn`.")
    try:
        with h5py.File(path) as file:
            version = file.attrs.get("kenyon_format")
            if version is None:
                raise MemoryFileError(f"{path} is not a Kenyon memory. The memory comes before the recording.")
            if version != FORMAT_VERSION:
                raise MemoryFileError(f"{path} has format {version}, from a later Kenyon. Upgrade to open it.")
            if sum(dataset.nbytes for dataset in file.values()) > MAX_BYTES:
                raise MemoryFileError(f"{path} unpacks to more than the limit of {MAX_BYTES >> 30} GiB.")
            tree = json.loads(file["contents"][()].tobytes(), object_hook=lambda node: _unpack(node, file))
        contents = from_plain(Contents, tree["contents"], "contents")
        if _wiring_digests(contents) != tree["wiring"]:
            raise ValueError("the wiring made from its seed is not the wiring that was taught")
    except MemoryFileError:
        raise
    except Exception as error:
        cause = " ".join(str(error).split()) if isinstance(error, KenyonError | OSError | ValueError) else repr(error)
        raise MemoryFileError(f"{path} is not a whole Kenyon memory file: {cause}") from error
    return contents


def _wiring_digests(contents: Contents) -> list[str]:
    return [s.digest() for s in contents.network.synapses] if isinstance(contents.network, Circuit) else []


def _pack(value: Any, file: h5py.File, field: str = "") -> Any:
    """`value` as JSON. Arrays go into the file: bits packed, and rising integers as differences."""
    if is_dataclass(value):
        members = {f.name: _pack(getattr(value, f.name), file, f.name) for f in fields(value)}
        return {TYPE_KEY: type(value).__name__, **members}
    if isinstance(value, tuple | list):
        return [_pack(item, file, field) for item in value]
    if not isinstance(value, np.ndarray):
        return value.item() if isinstance(value, np.generic) else value
    stored, coding = value.ravel(), "plain"
    if value.dtype.kind in "biu" and value.size:
        if stored.min() >= 0 and stored.max() <= 1:
            stored, coding = np.packbits(stored.astype(bool)), "bits"
        elif np.all(stored[1:] >= stored[:-1]):
            stored, coding = np.diff(stored.astype(np.int64), prepend=0), "differences"
    name = f"{field}_{len(file)}"
    _store(file, name, stored)
    return {"dataset": name, "coding": coding, "dtype": value.dtype.str, "shape": value.shape}


def _store(file: h5py.File, name: str, values: np.ndarray) -> None:
    if not values.size:
        file[name] = values
        return
    file.create_dataset(
        name,
        data=values,
        chunks=(min(values.size, 1 << 22),),
        compression="gzip",
        compression_opts=9 if values.nbytes < 1 << 20 else 2,
        shuffle=values.itemsize > 1,
        fletcher32=True,
    )


def _unpack(node: dict[str, Any], file: h5py.File) -> Any:
    if "dataset" not in node:
        return node
    stored, dtype = file[node["dataset"]][()], np.dtype(node["dtype"])
    if dtype.kind not in "biuf":
        raise ValueError(f"an array has the type {dtype}")
    if node["coding"] == "bits":
        stored = np.unpackbits(stored)[: np.prod(node["shape"], dtype=int)]
    elif node["coding"] == "differences":
        stored = np.cumsum(stored)
    return stored.astype(dtype).reshape(node["shape"])
