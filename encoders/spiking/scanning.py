"""What all encoders share: a grid of the view, and a scan of headings across it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from encoders.autoencoder.code import Code, as_views
from lava_models.base.settings import Settings, check_range, limits

MAX_HEADINGS = 1025
"""Every column of the widest grid, and one more, as both ends of a full scan meet."""


@dataclass(frozen=True, eq=False, kw_only=True)
class ScanningEncoder(Settings):
    """Settings, as data. `start` gives an encoder that can be run.

    columns, rows: the grid of a view. With `wraps` its left and right edges meet.
    shifts: the scan, as columns to the left; one column is `column_deg`, if that is known.
    steps: the circuit's steps per view.
    code: an autoencoder that comes first. The grid is then its code, and `shifts` turn its panorama.
    """

    columns: int
    rows: int
    wraps: bool = False
    shifts: tuple[int, ...] = (0,)
    column_deg: float | None = None
    steps: Annotated[int, limits(1, 4096)] = 8
    code: Code | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("the number of straight-ahead headings", self.shifts.count(0), 1, 1)
        check_range("the number of headings", len(self.shifts), 1, MAX_HEADINGS)

    @property
    def inputs(self) -> int:
        """Of the circuit that this encoder feeds."""
        raise NotImplementedError

    def start(self, scan: bool) -> RunningEncoder:
        """With `scan`, each view is encoded at every heading."""
        shifts = self.shifts if scan else (0,)
        return _BehindAutoencoder(self, shifts) if self.code else self.at(shifts)

    def at(self, shifts: tuple[int, ...]) -> RunningEncoder:
        """Starts this kind of encoder at these headings, with no autoencoder before it."""
        raise NotImplementedError

    def spikes(self, features: np.ndarray) -> np.ndarray:
        """(presentations, steps, inputs): uint8, or int16 where spikes are graded."""
        raise NotImplementedError

    def turned(self, grids: np.ndarray, shifts: tuple[int, ...], width: int) -> np.ndarray:
        """(views, headings, ..., width): the middle columns of each grid at each heading."""
        column = (self.columns - width) // 2 + np.arange(width) - np.array(shifts)[:, None]
        return np.moveaxis(grids.take(column, axis=-1, mode="wrap" if self.wraps else "clip"), -2, 1)


class RunningEncoder:
    """An encoder with whatever it keeps from one view to the next. Views must come in order."""

    def __init__(self, settings: ScanningEncoder, shifts: tuple[int, ...]) -> None:
        self.settings = settings
        self.shifts = shifts
        self.headings = len(shifts)

    def features(self, views: np.ndarray) -> np.ndarray:
        """(views, headings, ...): what the spikes code."""
        raise NotImplementedError

    def encode(self, views: np.ndarray) -> np.ndarray:
        """(views x headings x steps, inputs) spikes."""
        spikes = self.settings.spikes(self.features(views))
        return np.ascontiguousarray(spikes).reshape(-1, self.settings.inputs)


class _BehindAutoencoder(RunningEncoder):
    """A code cannot be shifted, so each heading has the panorama turned, and an encoder of its own."""

    def __init__(self, settings: ScanningEncoder, shifts: tuple[int, ...]) -> None:
        super().__init__(settings, shifts)
        assert settings.code
        self._autoencoder = settings.code.autoencoder()
        self._encoders = [replace(settings, code=None).at((0,)) for _ in shifts]

    def features(self, views: np.ndarray) -> np.ndarray:
        # One view at a time: a product's rounding must not depend on how views are batched.
        codes_by_heading = np.stack([self._codes_of_scan(view) for view in views], axis=1)
        features = [encoder.features(codes) for encoder, codes in zip(self._encoders, codes_by_heading, strict=True)]
        return np.concatenate(features, axis=1)

    def _codes_of_scan(self, view: np.ndarray) -> np.ndarray:
        return as_views(self._autoencoder, np.stack([np.roll(view, shift, axis=-1) for shift in self.shifts]))
