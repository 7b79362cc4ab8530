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

    def build(self, sources: int, targets: int) -> Synapses:
        fan_out = np.diff(self.starts.astype(np.int64))
        if len(self.targets) or not len(self.values):
            fits = len(self.targets) == len(self.values)
            fits &= bool(np.all((self.targets >= 0) & (self.targets < targets)))
        else:
            fits = bool(np.all(fan_out == targets))
        fits = fits and len(fan_out) == sources and self.starts[0] == 0 and fan_out.min() >= 0
        if not (fits and self.starts[-1] == len(self.values)):
            raise SettingError(f"the weights do not have the shape ({targets}, {sources}).")
        return self

    def matrix(self, targets: int) -> Any:
        """(targets, sources) weights: a NumPy array if all to all, else a SciPy sparse matrix."""
        if len(self.targets) < len(self.values):
            return self.values.reshape(-1, targets).T
        from scipy.sparse import csc_matrix

        shape = (targets, len(self.starts) - 1)
        return csc_matrix((self.values, self.targets, self.starts), shape).tocsr()

    def pruned(self) -> Synapses:
        """Without the synapses of weight 0."""
        kept = np.flatnonzero(self.values)
        return Synapses(np.searchsorted(kept, self.starts), self.targets[kept], self.values[kept])

    def digest(self) -> str:
        """A hash of who is connected to whom."""
        layout = hashlib.sha256(np.ascontiguousarray(self.starts, "<i8").data)
        layout.update(np.ascontiguousarray(self.targets, "<i4").data)
        return layout.hexdigest()[:16]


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
            drawn, values = np.hstack([drawn, drawn + self.opponent]), np.hstack([values, -values])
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
    return np.int16 if all(w == int(w) and abs(w) < 2**15 for w in weights) else np.float64


@njit(cache=True)
def _draw(state: np.uint64, targets: int, fan_in: int, count: int) -> np.ndarray:
    """A partial Fisher-Yates shuffle per target."""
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
    starts = np.zeros(sources + 1, np.int64)
    for source in drawn.flat:
        starts[source + 1] += 1
    starts = np.cumsum(starts)
    free = starts.copy()
    targets, weights = np.empty(drawn.size, np.int32), np.empty(drawn.size, values.dtype)
    for target in range(len(drawn)):
        for k, source in enumerate(drawn[target]):
            targets[free[source]], weights[free[source]] = target, values[k]
            free[source] += 1
    return starts, targets, weights
