"""Teaches a ride to a memory's network, and returns the memory's new contents."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace

import numpy as np

from encoders.lobe import OpticLobe
from encoders.views import Views
from kenyon.backends import open_session
from kenyon.contents import Contents, Levels, Matrix, Route
from kenyon.interpreters import familiarity
from kenyon.tracker import Tracking
from lava_models.circuit import EVERYBODY, Circuit
from lava_models.counts import Counts
from lava_models.longrange import joined, with_compartments

LEVEL_SAMPLES = 32


def teach(contents: Contents, ride: Iterable[Views], name: str, backend: str) -> tuple[Contents, Counts | None]:
    """`contents` with one more route, and the operations that it took."""
    times_s: list[np.ndarray] = []

    def grids() -> Iterable[np.ndarray]:
        for views in ride:
            times_s.append(views.times_s)
            yield views.grids

    method = _teach_compartments if contents.tracking else _teach_every_view
    contents, starts, counts = method(contents, grids(), backend)
    time_s = np.concatenate(times_s)
    times_us = None if np.isnan(time_s).any() else np.rint(time_s * 1e6).astype(np.int64)
    route = Route(name, len(time_s), starts, times_us)
    return replace(contents, routes=(*contents.routes, route)), counts


def _teach_compartments(
    contents: Contents, ride: Iterable[np.ndarray], backend: str
) -> tuple[Contents, np.ndarray | None, Counts | None]:
    """Each compartment is taught once, with the mean of its views."""
    lobe, old = contents.encoder, contents.network
    assert contents.tracking and isinstance(lobe, OpticLobe)
    starts, exposures = _divide(ride, lobe, contents.tracking)
    banks = contents.tracking.banks
    if lobe.adapt_views and not contents.routes:
        contents = replace(contents, encoder=_adapted(lobe, exposures))
    exposures = _turned(exposures, banks, lobe.wraps)
    if isinstance(old, Circuit):
        blank: Circuit | Matrix = with_compartments(old, len(exposures))
    else:
        blank = Matrix(np.zeros((len(exposures), *old.values.shape[1:])))
    with closing(open_session(replace(contents, network=blank), backend, scan=False, learning=True)) as session:
        session.teach(exposures, np.arange(len(exposures)))
        new, counts = session.learned(), session.counts()
    if isinstance(old, Matrix) and isinstance(new, Matrix):
        new = Matrix(np.concatenate([old.values, new.values]))
    elif contents.routes and isinstance(old, Circuit) and isinstance(new, Circuit):
        new = joined(old, new)
    return replace(contents, network=new), starts, counts


def _divide(ride: Iterable[np.ndarray], lobe: OpticLobe, tracking: Tracking) -> tuple[np.ndarray, np.ndarray]:
    """Open a compartment whenever the view has become novel. Returns their starts and mean views."""
    running = replace(lobe, adapt_views=tracking.novelty_views).start(scan=False)
    starts: list[int] = []
    sums: list[np.ndarray] = []
    first, index = np.zeros(lobe.size), 0
    for grids in ride:
        for grid, features in zip(grids, running.features(grids).reshape(len(grids), -1), strict=True):
            # Features have unit power, so this is 1 - correlation; two blank views are alike.
            if not starts or np.square(features - first).mean() / 2 >= 1 - tracking.novelty:
                starts.append(index)
                sums.append(np.zeros_like(grid))
                first = features.copy()
            sums[-1] += grid
            index += 1
    spans = np.diff(starts, append=index).astype(np.float32)
    return np.array(starts), np.stack(sums) / spans[:, None, None, None]


def _turned(exposures: np.ndarray, banks: tuple[int, ...], wraps: bool) -> np.ndarray:
    """Each view as it looks to a robot that must turn left by each of `banks` columns."""
    columns = np.arange(exposures.shape[-1])
    turned = [exposures.take(columns + shift, axis=-1, mode="wrap" if wraps else "clip") for shift in banks]
    return np.stack(turned, axis=1).reshape(-1, *exposures.shape[1:])


def _adapted(lobe: OpticLobe, exposures: np.ndarray) -> OpticLobe:
    """The lobe adapted to this route, so that recall needs no time to settle.

    A few neutral views are counted in, or a very short route would adapt itself away.
    """
    contrasts = lobe.at((0,)).contrasts(exposures).reshape(len(exposures), -1)
    count = len(contrasts) + 5
    mean = contrasts.sum(axis=0) / count
    variance = (np.square(contrasts - mean).sum(axis=0) + 5) / count
    return replace(lobe, mean=mean.astype(np.float32), variance=variance.astype(np.float32))


def _teach_every_view(
    contents: Contents, ride: Iterable[np.ndarray], backend: str
) -> tuple[Contents, np.ndarray | None, Counts | None]:
    samples, stride, index = [], 1, 0
    with closing(open_session(contents, backend, scan=False, learning=True)) as session:
        for grids in ride:
            session.teach(grids, np.full(len(grids), EVERYBODY))
            samples += list(grids[-index % stride :: stride].copy())
            index += len(grids)
            while len(samples) > LEVEL_SAMPLES:
                samples, stride = samples[::2], 2 * stride
        contents, counts = replace(contents, network=session.learned()), session.counts()
    return replace(contents, levels=_levels(contents, np.stack(samples), backend)), None, counts


def _levels(contents: Contents, samples: np.ndarray, backend: str) -> Levels:
    """The response to taught views, and to the same views mirrored, which were never taught."""
    views = np.concatenate([samples, samples[..., ::-1]])
    with closing(open_session(contents, backend, scan=False)) as session:
        scores = np.array([familiarity(contents, r)[0] for r in session.respond(views)]).reshape(2, -1)
    taught, untaught = scores.mean(axis=1).tolist()
    return Levels(taught, untaught, float(np.sqrt(scores.var(axis=1).mean())))
