"""Lava variables in shared memory.

Lava's own `Var.get` moves one value at a time, about 40,000 a second, and only between runs. A
kilometre of route has millions of weights. The memory has no name, so it goes with its processes.
"""

from multiprocessing.sharedctypes import RawArray
from typing import Any

import numpy as np
from lava.magma.core.model.py.model import PyLoihiProcessModel
from lava.magma.core.model.py.type import LavaPyType
from lava.magma.core.process.variable import Var

from lava_models.base.errors import BackendError

SHARED = LavaPyType(float, np.float64)
"""The type of a `SharedVar` in its process model. Lava hands on the `init` of a scalar type without a copy."""


class SharedArray:
    """An array that stays the same memory in a child process, forked or spawned."""

    def __init__(self, values: np.ndarray) -> None:
        self._shape = values.shape
        self._dtype = values.dtype
        self._buffer: Any = RawArray("B", values.nbytes)
        self.array[...] = values

    @property
    def array(self) -> np.ndarray:
        if self._buffer is None:
            raise BackendError("the Lava processes have been stopped.")
        return np.ndarray(self._shape, self._dtype, self._buffer)

    def release(self) -> None:
        self._buffer = None


class SharedVar(Var):
    """A `Var` that can be read and set at once: before, during and after a run. It keeps its own type."""

    def __init__(self, values: np.ndarray) -> None:
        self._shared = SharedArray(values)
        super().__init__(values.shape, init=self._shared)

    @property
    def init(self) -> SharedArray:
        return self._shared

    @init.setter
    def init(self, value: Any) -> None:
        if value is not self._shared:
            self.set(value)

    def get(self, idx: Any = None) -> np.ndarray:
        return np.array(self._shared.array[... if idx is None else idx])

    def set(self, value: Any, idx: Any = None) -> None:
        self._shared.array[... if idx is None else idx] = value

    def release(self) -> None:
        """Free the memory of a stopped process now. Lava's objects refer to each other, and so live long."""
        self._shared.release()


class SharedStateModel(PyLoihiProcessModel):
    """A process model in which each `SHARED` attribute is the very array of its `SharedVar`."""

    def __init__(self, proc_params: Any) -> None:
        self.__dict__["_shared_names"] = set()
        super().__init__(proc_params)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in self._shared_names:  # A RefPort writes by assigning.
            getattr(self, name)[...] = value
        elif isinstance(value, SharedArray):
            super().__setattr__(name, value.array)
            self._shared_names.add(name)
        else:
            super().__setattr__(name, value)

    def start(self) -> None:
        self.prepare()
        super().start()

    def prepare(self) -> None:
        """Set up what needs the variables, which Lava assigns after `__init__`."""
