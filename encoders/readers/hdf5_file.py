"""An HDF5 file as plain values and arrays that can be sliced. Every call of h5py's is made here."""

from __future__ import annotations

import math
import posixpath
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from encoders.recording import damaged, reading
from lava_models.base.errors import RecordingError

FORMAT = "HDF5"
H5PY_ERRORS = (OSError, KeyError, RuntimeError, ValueError, TypeError, IndexError, OverflowError, MemoryError)
CHUNK_CACHE_BYTES = 16 << 20

MAX_COMPRESSION = 5000
SMALL_BYTES = 64 << 20
"""A dataset larger than this may be at most `MAX_COMPRESSION` times the size of its file."""


class Node:
    """A group or a dataset. `path` is its place in the file, and `name` the file's name."""

    def __init__(self, stored: Any, path: str, name: str) -> None:
        self._stored = stored
        self.path = path
        self._name = name

    def attribute(self, key: str) -> Any:
        """None if there is none."""
        with self._reading():
            attributes = self._stored.attrs
            return attributes[key] if key in attributes else None  # noqa: SIM401 (`get` hides damage.)

    def numbers(self, key: str, count: int) -> list[float] | None:
        """The first `count` values of an attribute, if it is there."""
        value = self.attribute(key)
        if value is None:
            return None
        with self._reading():
            numbers = np.asarray(value, float).ravel()[:count].tolist()
        if len(numbers) < count or not all(map(math.isfinite, numbers)):
            raise damaged(self._name, FORMAT, f"the attribute {key} of {self.path} is {value}")
        return numbers

    def _reading(self) -> AbstractContextManager[None]:
        return reading(self._name, FORMAT, H5PY_ERRORS)


class Dataset(Node):
    """Its values, or one `field` of them, are read when it is sliced."""

    def __init__(self, stored: h5py.Dataset, path: str, name: str, field: str | None = None) -> None:
        super().__init__(stored, path, name)
        with self._reading():
            self.shape: tuple[int, ...] = stored.shape or ()
            self.dtype: np.dtype = stored.dtype[field] if field else stored.dtype
            self._values = stored.fields(field) if field else stored
        self._checked = False

    def fields(self) -> dict[str, Dataset]:
        """The columns of a compound dataset."""
        return {field: Dataset(self._stored, self.path, self._name, field) for field in self.dtype.names or ()}

    def __getitem__(self, rows: slice | tuple[()]) -> np.ndarray:
        if not self._checked:
            self._check()
        with self._reading():
            return np.asarray(self._values[rows])

    def _check(self) -> None:
        """Refuse a length that the file cannot hold, and load the filter that the data may need."""
        with self._reading():
            file_bytes = Path(self._name).stat().st_size
            creation = self._stored.id.get_create_plist()
            filters = [creation.get_filter(index)[0] for index in range(creation.get_nfilters())]
            readable = all(map(h5py.h5z.filter_avail, filters))
        if math.prod(self.shape) * self.dtype.itemsize > SMALL_BYTES + MAX_COMPRESSION * file_bytes:
            raise RecordingError(f"{self._name}: {self.path} declares far more data than the file holds.")
        if not readable:
            import hdf5plugin  # noqa: F401
        self._checked = True


class Group(Node):
    def __len__(self) -> int:
        with self._reading():
            return len(self._stored)

    def __contains__(self, path: str) -> bool:
        """True also where what the path leads to is damaged."""
        with self._reading():
            return path in self._stored

    def names(self) -> list[str]:
        with self._reading():
            names = list(self._stored)
        return [self._text(name) for name in names]

    def child(self, path: str) -> Group | Dataset | None:
        """What must be there. None is a named type."""
        with self._reading():
            stored = self._stored[path]
        return self._node(stored, path)

    def first(self) -> Group | Dataset | None:
        with self._reading():
            name = next(iter(self._stored), None)
        return None if name is None else self.child(self._text(name))

    def children(self) -> dict[str, Group | Dataset | None]:
        """None for what cannot be opened, such as a link to a file that was left behind."""
        with self._reading():
            members = list(self._stored.items())
        return {name: self._node(stored, self._text(name)) for name, stored in members}

    def datasets(self) -> dict[str, Dataset]:
        return {name: child for name, child in self.children().items() if isinstance(child, Dataset)}

    def numeric(self, path: str) -> Dataset:
        """A dataset of numbers that must be there."""
        node = self.child(path)
        if not isinstance(node, Dataset) or node.dtype.kind not in "biuf":
            raise damaged(self._name, FORMAT, f"{posixpath.join(self.path, path)} is not an array of numbers")
        return node

    def _node(self, stored: Any, path: str) -> Group | Dataset | None:
        whole_path = posixpath.join(self.path, path)
        if isinstance(stored, h5py.Dataset):
            return Dataset(stored, whole_path, self._name)
        return Group(stored, whole_path, self._name) if isinstance(stored, h5py.Group) else None

    def _text(self, name: str | bytes) -> str:
        """h5py gives a name that is not UTF-8 as bytes."""
        if isinstance(name, bytes):
            raise damaged(self._name, FORMAT, f"a name in {self.path} is not text")
        return name


@contextmanager
def open_hdf5(name: str) -> Iterator[Group]:
    with reading(name, FORMAT, H5PY_ERRORS):
        file = h5py.File(name, rdcc_nbytes=CHUNK_CACHE_BYTES)
    with file:
        yield Group(file, "/", name)
