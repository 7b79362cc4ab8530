"""The memory file: HDF5 with the contents as JSON, and each array as a dataset beside it."""

from __future__ import annotations

import io
import json
import os
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import h5py
import msgspec
import numpy as np

from kenyon.contents import Contents
from kenyon.storage import format1, format2
from kenyon.storage.arrays import load_array, store_array, store_dataset
from lava_models.base.errors import MemoryFileError, OutputError
from lava_models.base.files import replacing

FORMAT_VERSION = 2
DOCUMENTS: dict[int, type[format1.Document | format2.Document]] = {1: format1.Document, 2: format2.Document}
MAX_BYTES = 2 << 30
"""The most that a memory's arrays may unpack to."""

_DAMAGE = (OSError, KeyError, ValueError, TypeError, RuntimeError, AttributeError, msgspec.MsgspecError)
"""What h5py and msgspec raise for a file with wrong bytes, and what the contents' own checks raise."""


def write(contents: Contents, path: str | os.PathLike[str]) -> None:
    with replacing(path) as partial:
        partial.write_bytes(to_bytes(contents))


def to_bytes(contents: Contents) -> bytes:
    """The file, built in memory: HDF5 copes badly with a disk that fills up under it."""
    buffer = io.BytesIO()
    with h5py.File(buffer, "w", libver=("v110", "v110")) as file:
        file.attrs["kenyon_format"] = FORMAT_VERSION
        document = format2.Document(_to_record(contents, file), contents.network.wiring_digests())
        store_dataset(file, "contents", np.frombuffer(msgspec.json.encode(document), np.uint8))
    return buffer.getvalue()


def read(path: str | os.PathLike[str]) -> Contents:
    if not Path(path).is_file():
        raise MemoryFileError(f"{path}: no such memory file. Make one with `kenyon learn`.")
    try:
        with h5py.File(path) as file:
            schema = _schema_of(file, path)
            # Not strict: a user's circuit may have been made with 8.0 for 8, or 1 for True.
            document = msgspec.convert(json.loads(file["contents"][()].tobytes()), schema, strict=False)
            contents = _from_record(document.contents, file)
        if contents.network.wiring_digests() != document.wiring:
            raise ValueError("the wiring made from its seed is not the wiring that was taught")
    except _DAMAGE as error:
        cause = " ".join(str(error).split())
        raise MemoryFileError(f"{path} is not a whole Kenyon memory file: {cause}") from error
    return contents


def _schema_of(file: h5py.File, path: str | os.PathLike[str]) -> type[format1.Document | format2.Document]:
    version = file.attrs.get("kenyon_format")
    if version is None:
        raise MemoryFileError(f"{path} is not a Kenyon memory. The memory comes before the recording.")
    if version not in DOCUMENTS:
        raise MemoryFileError(f"{path} has format {version}, from a later Kenyon. Upgrade to open it.")
    if sum(dataset.nbytes for dataset in file.values()) > MAX_BYTES:
        raise MemoryFileError(f"{path} unpacks to more than the limit of {MAX_BYTES >> 30} GiB.")
    return DOCUMENTS[version]


def _to_record(value: Any, file: h5py.File, name: str = "") -> Any:
    """`value` as the schema has it. Its arrays go into the file, under the `name` of their field."""
    if is_dataclass(value):
        if type(value) not in format2.RECORDS:
            raise OutputError(f"a memory file cannot hold a {type(value).__name__}; its schema has no such record.")
        members = {field.name: _to_record(getattr(value, field.name), file, field.name) for field in fields(value)}
        return format2.RECORDS[type(value)](**members)
    if isinstance(value, tuple | list):
        return tuple(_to_record(item, file, name) for item in value)
    if isinstance(value, np.ndarray):
        return store_array(file, f"{name}_{len(file)}", value)
    return value.item() if isinstance(value, np.generic) else value


def _from_record(value: Any, file: h5py.File) -> Any:
    if isinstance(value, format2.Record):
        return type(value).holds(**{name: _from_record(getattr(value, name), file) for name in value.__struct_fields__})
    if isinstance(value, tuple):
        return tuple(_from_record(item, file) for item in value)
    return load_array(file, value) if isinstance(value, format2.Array) else value
