"""State with named fields that a numba kernel changes in place."""

from __future__ import annotations

import numpy as np


def new_record(dtype: np.dtype, **values: float) -> np.ndarray:
    """An array of one record, which is 0 but for `values`. numba takes it faster than a named tuple."""
    record = np.zeros(1, dtype)
    for field, value in values.items():
        record[field] = value
    return record
