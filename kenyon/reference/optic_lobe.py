"""The optic lobe and its adaptation."""

from __future__ import annotations

import numpy as np

from encoders.spiking.lobe import OpticLobe
from kenyon.reference.scan import columns_ahead

CONTRAST_FLOOR = 0.3
BLANK_POWER = 1e-8
GAUSSIAN_REACH_SD = 4
PRIOR_VIEWS = 20.0
SHARED_VARIANCE = 0.1
VARIANCE_FLOOR = 0.02


class FloatLobe:
    """With G a Gaussian average, and unit(x) = x / rms(x), a view L becomes

    L = G_blur L                                  sideways only
    x = log(L / mean(L) + dark)
    x = x - G_surround x
    x = unit(x - mean(x))                         with `level_rows`, the mean of each row
    x = x / sqrt(G_contrast x^2 + CONTRAST_FLOOR)

    and each lobe, at each heading, is unit(x) over its columns. Past an edge, x = 0.
    """

    def __init__(self, lobe: OpticLobe, shifts: tuple[int, ...]) -> None:
        self._lobe = lobe
        self._blur = _gaussian(lobe.columns, lobe.blur, lobe.wraps)
        self._surround = _GaussianAverage(lobe, lobe.surround)
        self._contrast = _GaussianAverage(lobe, lobe.contrast)
        self._cells = _cells_of_lobes(lobe, shifts)
        self._adaptation = Adaptation(lobe, ahead=shifts.index(0))

    def __call__(self, views: np.ndarray) -> np.ndarray:
        """(views, headings, lobes, cells)"""
        contrasts = self._contrasts(views.reshape(-1, self._lobe.rows, self._lobe.columns).astype(float))
        with_zero_last = np.hstack([contrasts.reshape(len(views), -1), np.zeros((len(views), 1))])
        lobes = _unit(with_zero_last.take(self._cells, axis=1))
        return self._adaptation(lobes) if self._lobe.adapt_views else lobes

    def _contrasts(self, light: np.ndarray) -> np.ndarray:
        lobe = self._lobe
        if lobe.blur:
            light = light @ self._blur.T
        light -= light.min(axis=(1, 2), keepdims=True, initial=0)
        mean = light.mean(axis=(1, 2), keepdims=True)
        x = np.log(light / np.where(mean > 0, mean, 1) + lobe.dark)
        if lobe.surround:
            x -= self._surround(x)
        x -= x.mean(axis=2 if lobe.level_rows else (1, 2), keepdims=True)
        x = _unit(x.reshape(len(x), -1)).reshape(x.shape)
        if lobe.contrast:
            x /= np.sqrt(self._contrast(x * x) + CONTRAST_FLOOR)
        return x


class Adaptation:
    """Each input has a mean m and a variance s, which follow x, the view straight ahead:

    change = min(mean((x - previous x)^2), 1)
    seen = min(seen + change, adapt_views)
    rate = change / max(seen, 1)
    s += rate ((x - m)^2 - s)
    m += rate (x - m)

    Each heading y then becomes unit((y - m) / sqrt(s + SHARED_VARIANCE mean(s) + VARIANCE_FLOOR)).
    An input that sees nothing stays 0, and a view that is blank straight ahead is passed over.
    """

    def __init__(self, lobe: OpticLobe, ahead: int) -> None:
        size = lobe.lobes * lobe.rows * lobe.lobe_columns
        self._ahead = ahead
        self._span = lobe.adapt_views
        self._seen = PRIOR_VIEWS
        self._previous = np.zeros(size)
        self._mean = np.zeros(size) if lobe.mean is None else lobe.mean.astype(float).ravel()
        self._variance = np.ones(size) if lobe.variance is None else lobe.variance.astype(float).ravel()

    def __call__(self, lobes: np.ndarray) -> np.ndarray:
        """Adapts (views, headings, lobes, cells), in place."""
        lit = lobes[:, self._ahead].any(axis=(1, 2))
        if lit.all():
            return self._adapt(lobes)
        if lit.any():
            lobes[lit] = self._adapt(lobes[lit])
        return lobes

    def _adapt(self, lobes: np.ndarray) -> np.ndarray:
        mean, variance = self._follow(lobes[:, self._ahead].reshape(len(lobes), -1))
        variance += SHARED_VARIANCE * variance.mean(axis=1, keepdims=True) + VARIANCE_FLOOR
        for_every_heading = (len(lobes), 1, *lobes.shape[2:])
        unseen = lobes == 0
        lobes -= mean.reshape(for_every_heading)
        lobes /= np.sqrt(variance).reshape(for_every_heading)
        lobes[unseen] = 0
        return _unit(lobes)

    def _follow(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """m and s after each of the (views, inputs)."""
        changes = np.minimum(_mean_square(np.diff(x, axis=0, prepend=self._previous[None])), 1)
        self._previous = x[-1].copy()
        means = np.empty_like(x)
        variances = np.empty_like(x)
        for view, change in enumerate(changes.ravel().tolist()):
            self._seen = min(self._seen + change, self._span)
            rate = change / max(self._seen, 1)
            deviation = x[view] - self._mean
            self._variance += rate * (deviation * deviation - self._variance)
            self._mean += rate * deviation
            means[view] = self._mean
            variances[view] = self._variance
        return means, variances


class _GaussianAverage:
    """Over (views, rows, columns). Each view has its own products, so batching cannot change their rounding."""

    def __init__(self, lobe: OpticLobe, sd: float) -> None:
        self._down = _gaussian(lobe.rows, sd, wraps=False)
        self._across = _gaussian(lobe.columns, sd, lobe.wraps).T.copy()

    def __call__(self, grids: np.ndarray) -> np.ndarray:
        return self._down @ grids @ self._across


def _gaussian(size: int, sd: float, wraps: bool) -> np.ndarray:
    """(to, from): the weights of an average over the cells that exist."""
    if not sd:
        return np.eye(size)
    offset = np.subtract.outer(np.arange(size), np.arange(size))
    if wraps:
        offset = (offset + size // 2) % size - size // 2
    near = np.abs(offset) <= int(GAUSSIAN_REACH_SD * sd + 0.5)
    weights = np.zeros((size, size))
    weights[near] = np.exp(-np.square(offset[near] / sd) / 2)
    return weights / weights.sum(axis=1, keepdims=True)


def _cells_of_lobes(lobe: OpticLobe, shifts: tuple[int, ...]) -> np.ndarray:
    """(headings, lobes, cells): where each input lies in the flat grid, or -1 past an edge."""
    front = columns_ahead(lobe.columns, lobe.lobe_columns, shifts)
    rear = front + lobe.columns // 2
    columns = np.stack([front, rear][: lobe.lobes], axis=1)
    grid = np.arange(lobe.rows * lobe.columns).reshape(lobe.rows, lobe.columns)
    cells = grid[:, columns % lobe.columns]
    if not lobe.wraps:
        cells[:, (columns < 0) | (columns >= lobe.columns)] = -1
    return np.moveaxis(cells, 0, 2).reshape(len(shifts), lobe.lobes, -1)


def _unit(x: np.ndarray) -> np.ndarray:
    """Scales the last axis to a root mean square of 1, in place. Mere rounding error becomes 0."""
    power = _mean_square(x)
    x *= 1 / np.sqrt(np.where(power > BLANK_POWER, power, np.inf))
    return x


def _mean_square(x: np.ndarray) -> np.ndarray:
    """Over the last axis, which is kept. As dot products, which need no array of the squares."""
    return (x[..., None, :] @ x[..., None])[..., 0] / x.shape[-1]
