"""The rate code: each feature as a count of spikes, on its ON or its OFF vPN."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numba import njit

from encoders.spiking.scanning import RunningEncoder, ScanningEncoder
from lava_models.base.settings import limits

SATURATION_SD = 2.5
"""A feature of this many standard deviations makes its vPN fire in every step that it can."""


@dataclass(frozen=True, eq=False, kw_only=True)
class RateCoded(ScanningEncoder):
    """An encoder whose spikes follow from a signed count for each cell. Its inputs are ON vPNs, OFF vPNs, strobe.

    lobes: the parts of the view that are coded apart: ahead, and then behind.
    strobe: add an input that spikes with the view's last spikes.
    """

    lobes: Annotated[int, limits(1, 2)] = 1
    strobe: bool = True

    @property
    def cells(self) -> int:
        """Inputs per lobe."""
        raise NotImplementedError

    @property
    def size(self) -> int:
        return self.lobes * self.cells

    @property
    def inputs(self) -> int:
        return 2 * self.size + int(self.strobe)

    @property
    def levels(self) -> int:
        """The most spikes that a vPN sends; the last two steps are left for the circuit to answer."""
        return max(self.steps - 2, 1)

    @property
    def count_type(self) -> type:
        return np.int8 if self.levels < 2**7 else np.int16

    def start(self, scan: bool) -> RunningRates:
        running = super().start(scan)
        return running if isinstance(running, RunningRates) else _Counted(self, running)

    def spike_counts(self, features: np.ndarray) -> np.ndarray:
        """(presentations, size): round(levels min(|x| / SATURATION_SD, 1)), positive on the ON vPN."""
        features = np.ascontiguousarray(features).reshape(-1, self.size)
        counts: np.ndarray = np.empty(features.shape, self.count_type)
        _count(features.reshape(-1), self.levels, self.levels / SATURATION_SD, counts.reshape(-1))
        return counts

    def spike_trains(self, counts: np.ndarray) -> np.ndarray:
        """(presentations, steps, inputs), from what `spike_counts` gives."""
        spikes = np.zeros((len(counts), self.steps, self.inputs), np.uint8)
        _spread(counts, self.levels, spikes)
        if self.strobe:
            spikes[:, self.levels - 1, -1] = 1
        return spikes

    def spikes(self, features: np.ndarray) -> np.ndarray:
        return self.spike_trains(self.spike_counts(features))


class RunningRates(RunningEncoder):
    """A subclass gives `features`, and may override `spike_counts` to get there faster."""

    settings: RateCoded

    def spike_counts(self, views: np.ndarray) -> np.ndarray:
        """(views x headings, size), contiguous, of `count_type`, and from -`levels` to `levels`."""
        return self.settings.spike_counts(self.features(views))

    def encode(self, views: np.ndarray) -> np.ndarray:
        return self.settings.spike_trains(self.spike_counts(views)).reshape(-1, self.settings.inputs)


class _Counted(RunningRates):
    """Counts the features of another running encoder, such as one behind an autoencoder."""

    def __init__(self, settings: RateCoded, source: RunningEncoder) -> None:
        super().__init__(settings, source.shifts)
        self._source = source

    def features(self, views: np.ndarray) -> np.ndarray:
        return self._source.features(views)


@njit(cache=True, fastmath=True, nogil=True)
def _count(features: np.ndarray, levels: int, spikes_per_sd: float, counts: np.ndarray) -> None:
    scale = np.float32(spikes_per_sd)
    for k in range(len(features)):
        count = np.int32(min(abs(features[k]) * scale + np.float32(0.5), np.float32(levels)))
        counts[k] = count if features[k] > 0 else np.int32(-count)


@njit(cache=True, nogil=True)
def _spread(counts: np.ndarray, levels: int, spikes: np.ndarray) -> None:
    """Spread each vPN's spikes evenly over the first `levels` steps."""
    size = counts.shape[1]
    rates = np.empty(2 * size, np.int16)
    charge = np.empty(2 * size, np.int16)
    full = np.int16(levels)
    for view in range(len(counts)):
        for cell in range(size):
            rates[cell] = max(counts[view, cell], 0)
            rates[size + cell] = max(-counts[view, cell], 0)
        charge[:] = 0
        for step in range(levels):
            out = spikes[view, step]
            for vpn in range(2 * size):
                total = np.int16(charge[vpn] + rates[vpn])
                out[vpn] = total >= full
                charge[vpn] = np.int16(total - full) if total >= full else total
