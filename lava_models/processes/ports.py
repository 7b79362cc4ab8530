"""What the ports of Kenyon's processes have in common."""

from functools import cache

import numpy as np
from lava.magma.core.model.py.type import LavaPyType
from lava.magma.core.process.ports.ports import InPort


def in_port(shape: tuple[int, ...], *, used: bool) -> InPort:
    """Lava wants every port of a model in its process. One that is not used is empty, so connecting it fails."""
    return InPort(shape=shape if used else (0,))


def padded(rows: np.ndarray, length: int) -> np.ndarray:
    """`rows` with zeros after it, as a port's shape is fixed."""
    if len(rows) == length:
        return rows
    full = np.zeros((length, *rows.shape[1:]), rows.dtype)
    full[: len(rows)] = rows
    return full


@cache
def with_port_type(model: type, port: str, dtype: type) -> type:
    """The same process model with another type on one port. Lava's search for models does not find it."""
    return type(model.__name__, (model,), {port: LavaPyType(getattr(model, port).cls, dtype)})
