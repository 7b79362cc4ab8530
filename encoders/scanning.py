"""What all encoders share: a grid of the view, and a scan of headings across it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from lava_models.settings import check_range


@dataclass(frozen=True, eq=False, kw_only=True)
class ScanningEncoder:
    """Settings, as data. `start` gives an encoder that can be run.

    columns, rows: the grid of a view. With `wraps` its left and right edges meet.
    shifts: the scan, as columns to the left; one column is `column_deg`, if that is known.
    steps: the circuit's steps per view.
    """

    columns: int
    rows: int
    wraps: bool = False
    shifts: tuple[int, ...] = (0,)
    column_deg: float | None = None
    steps: int = 8

    def __post_init__(self) -> None:
        check_range("steps", self.steps, 1, 4096)
        check_range("the number of straight-ahead headings", self.shifts.count(0), 1, 1)
        check_range("the number of headings", len(self.shifts), 1, 1025)

    @property
    def inputs(self) -> int:
        """Of the circuit that this encoder feeds."""
        raise NotImplementedError

    def start(self, scan: bool) -> RunningEncoder:
        raise NotImplementedError

    def spikes(self, features: np.ndarray) -> np.ndarray:
        """(presentations, steps, inputs) of uint8."""
        raise NotImplementedError

    def float_input(self, features: np.ndarray) -> np.ndarray:
        """What a float reference of the circuit takes in place of `spikes`."""
        return self.spikes(features).astype(float)

    def turned(self, grids: np.ndarray, shifts: tuple[int, ...], width: int) -> np.ndarray:
        """(views, headings, ..., width): the middle columns of each grid at each heading."""
        column = (self.columns - width) // 2 + np.arange(width) - np.array(shifts)[:, None]
        return np.moveaxis(grids.take(column, axis=-1, mode="wrap" if self.wraps else "clip"), -2, 1)


class RunningEncoder:
    """An encoder with whatever it keeps from one view to the next. Views must come in order."""

    def __init__(self, settings: ScanningEncoder, shifts: tuple[int, ...]) -> None:
        self.settings, self.shifts, self.headings = settings, shifts, len(shifts)

    def features(self, views: np.ndarray) -> np.ndarray:
        """(views, headings, ...): what the spikes code, and what a float reference takes."""
        raise NotImplementedError

    def encode(self, views: np.ndarray) -> np.ndarray:
        """(views x headings x steps, inputs) spikes."""
        if not len(views):
            return np.zeros((0, self.settings.inputs), np.uint8)
        return self.settings.spikes(self.features(views)).reshape(-1, self.settings.inputs)
