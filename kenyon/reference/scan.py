"""The scan: which columns of a view lie ahead at each heading."""

from __future__ import annotations

import numpy as np


def columns_ahead(columns: int, width: int, shifts: tuple[int, ...]) -> np.ndarray:
    """(headings, width): the middle columns after a turn to the left by each shift. Some may be past an edge."""
    first = (columns - width) // 2
    return np.array([np.arange(first - shift, first - shift + width) for shift in shifts])


def scanned(grids: np.ndarray, width: int, shifts: tuple[int, ...], wraps: bool) -> np.ndarray:
    """From (views, ..., columns) to (views, headings, ..., width). An edge that does not wrap is repeated."""
    columns = grids.shape[-1]
    ahead = columns_ahead(columns, width, shifts)
    ahead = ahead % columns if wraps else ahead.clip(0, columns - 1)
    return np.stack([grids.take(window, axis=-1) for window in ahead], axis=1)
