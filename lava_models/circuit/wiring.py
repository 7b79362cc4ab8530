"""Which neurons a projection connects, and with what weights to begin with."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numba import njit

from lava_models.base.errors import SettingError
from lava_models.base.settings import check_range

MAX_SYNAPSES = 200_000_000


@dataclass(frozen=True, eq=False)
class Synapses:
    """Source i reaches `targets[starts[i]:starts[i + 1]]`, with those `values` as weights.

    Where every source reaches every target, in order, `targets` is empty.
    """

    starts: np.ndarray
    targets: np.ndarray
    values: np.ndarray

    @classmethod
    def from_matrix(cls, matrix: Any) -> Synapses:
        """From (targets, sources) weights. All entries of a dense matrix are synapses."""
        if hasattr(matrix, "tocsc"):
            by_source = matrix.tocsc(copy=True)
            by_source.sum_duplicates()
            return cls(by_source.indptr, by_source.indices, by_source.data)
        dense = np.asarray(matrix)
        if dense.ndim != 2 or dense.dtype.kind not in "biuf":
            raise SettingError(f"weights must be a matrix of numbers, not of shape {dense.shape}.")
        starts = np.arange(dense.shape[1] + 1) * len(dense)
        return cls(starts, np.empty(0, np.int32), dense.T.flatten())

    @property
    def dense(self) -> bool:
        """Whether every source reaches every target."""
        return len(self.targets) < len(self.values)

    def build(self, sources: int, targets: int) -> Synapses:
        if not self._has_shape(sources, targets):
            raise SettingError(f"the weights do not have the shape ({targets}, {sources}).")
        return self

    def matrix(self, targets: int) -> Any:
        """(targets, sources) weights: a NumPy array if all to all, else a SciPy sparse matrix."""
        if self.dense:
            return self.values.reshape(-1, targets).T
        from scipy.sparse import csc_matrix

        shape = (targets, len(self.starts) - 1)
        return csc_matrix((self.values, self.targets, self.starts), shape).tocsr()

    def block(self, sources: slice, targets: slice) -> Synapses:
        """Those from a span of the sources to a span of the targets, each numbered from 0."""
        if self.dense:
            values = self.values.reshape(len(self.starts) - 1, -1)[sources, targets]
            source_count, target_count = values.shape
            return Synapses(np.arange(source_count + 1) * target_count, self.targets, values.ravel())
        starts = self.starts[sources.start : sources.stop + 1]
        sent = slice(starts[0], starts[-1])
        reached = self.targets[sent]
        kept = np.flatnonzero((reached >= targets.start) & (reached < targets.stop))
        kept_starts = np.searchsorted(kept, starts - starts[0])
        return Synapses(kept_starts, reached[kept] - targets.start, self.values[sent][kept])

    def pruned(self) -> Synapses:
        """Without the synapses of weight 0."""
        kept = np.flatnonzero(self.values)
        return Synapses(np.searchsorted(kept, self.starts), self.targets[kept], self.values[kept])

    def digest(self) -> str:
        """A hash of who is connected to whom."""
        layout = hashlib.sha256(np.ascontiguousarray(self.starts, "<i8").data)
        layout.update(np.ascontiguousarray(self.targets, "<i4").data)
        return layout.hexdigest()[:16]

    def _has_shape(self, sources: int, targets: int) -> bool:
        starts = self.starts.astype(np.int64, copy=False)
        if len(starts) != sources + 1 or starts[0] != 0 or starts[-1] != len(self.values):
            return False
        fan_out = starts[1:] - starts[:-1]
        if len(self.targets):
            in_range = self.targets.min() >= 0 and self.targets.max() < targets
            return bool(len(self.targets) == len(self.values) and in_range and fan_out.min() >= 0)
        return bool(np.all(fan_out == (targets if len(self.values) else 0)))


@dataclass(frozen=True)
class AllToAll:
    """Every source reaches every target, with the same weight."""

    weight: float

    def build(self, sources: int, targets: int) -> Synapses:
        check_range("the number of synapses", sources * targets, 1, MAX_SYNAPSES)
        values: np.ndarray = np.full(sources * targets, self.weight, _dtype((self.weight,)))
        return Synapses(np.arange(sources + 1) * targets, np.empty(0, np.int32), values)


@dataclass(frozen=True)
class RandomWiring:
    """Each target draws `fan_in` distinct sources out of `count`, counted from `first`.

    The synapses take the `weights` in turn. With `opponent`, each has a twin of opposite sign from
    the source that many places on. The draw is SplitMix64, so it is the same on every machine.
    """

    fan_in: int
    weights: tuple[float, ...]
    seed: int = 0
    first: int = 0
    count: int | None = None
    opponent: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "weights", tuple(np.ravel(self.weights).tolist()))

    def build(self, sources: int, targets: int) -> Synapses:
        count = sources - self.first if self.count is None else self.count
        check_range("the first source", self.first, 0, sources - 1)
        check_range("the number of sources", count, 1, sources - self.first)
        check_range("opponent", self.opponent, 0, sources - self.first - count)
        check_range("fan_in", self.fan_in, 1, count)
        check_range("the number of synapses", self.fan_in * targets, 1, MAX_SYNAPSES)
        return self._drawn(sources, targets, count)

    @lru_cache(maxsize=4)  # noqa: B019
    def _drawn(self, sources: int, targets: int, count: int) -> Synapses:
        drawn = self.first + _draw(np.uint64(self.seed % 2**64), targets, self.fan_in, count)
        values: np.ndarray = np.resize(np.array(self.weights, _dtype(self.weights)), self.fan_in)
        if self.opponent:
            drawn = np.hstack([drawn, drawn + self.opponent])
            values = np.hstack([values, -values])
        return Synapses(*_by_source(drawn, values, sources))


@dataclass(frozen=True)
class OneToOne:
    """Each source reaches the target of the same index."""

    weight: float

    def build(self, sources: int, targets: int) -> Synapses:
        check_range("the number of targets", targets, sources, sources)
        values: np.ndarray = np.full(sources, self.weight, _dtype((self.weight,)))
        return Synapses(np.arange(sources + 1), np.arange(sources, dtype=np.int32), values)


Wiring = Synapses | AllToAll | RandomWiring | OneToOne


def _dtype(weights: tuple[float, ...]) -> type:
    fit_int16 = all(weight == int(weight) and abs(weight) < 2**15 for weight in weights)
    return np.int16 if fit_int16 else np.float64


@njit(cache=True)
def _draw(state: np.uint64, targets: int, fan_in: int, count: int) -> np.ndarray:
    """(targets, fan_in) sources: a partial Fisher-Yates shuffle for each target, driven by SplitMix64."""
    pool = np.arange(count, dtype=np.int32)
    drawn = np.empty((targets, fan_in), np.int32)
    for target in range(targets):
        for k in range(fan_in):
            state += np.uint64(0x9E3779B97F4A7C15)
            z = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
            z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
            pick = k + np.int64((z ^ (z >> np.uint64(31))) % np.uint64(count - k))
            pool[k], pool[pick] = pool[pick], pool[k]
            drawn[target, k] = pool[k]
    return drawn


@njit(cache=True)
def _by_source(drawn: np.ndarray, values: np.ndarray, sources: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The fields of `Synapses`, by a counting sort of each target's `drawn` sources."""
    starts = np.zeros(sources + 1, np.int64)
    for source in drawn.flat:
        starts[source + 1] += 1
    starts = np.cumsum(starts)
    free = starts.copy()
    targets = np.empty(drawn.size, np.int32)
    weights = np.empty(drawn.size, values.dtype)
    for target in range(len(drawn)):
        for k, source in enumerate(drawn[target]):
            targets[free[source]] = target
            weights[free[source]] = values[k]
            free[source] += 1
    return starts, targets, weights
