"""The long-range teacher: it cuts a ride into compartments, and teaches each once, with the mean of its views."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from encoders.spiking.lobe import OpticLobe
from kenyon.backends import Backend
from kenyon.contents import Contents
from kenyon.learning.teaching import Taught, TaughtRide

NEUTRAL_VIEWS = 5
"""Counted into a route's adaptation, or a very short route would adapt itself away."""


@dataclass(frozen=True)
class CompartmentTeacher:
    """Teaches a new route apart from the earlier ones, so that their synapses stay as they are.

    blank: from a network and a count, a like network with so many untaught compartments.
    join: from two networks, one with the compartments of the first and then of the second.
    """

    blank: Callable[[Any, int], Any]
    join: Callable[[Any, Any], Any]

    def __call__(self, contents: Contents, ride: TaughtRide, backend: Backend) -> Taught:
        lobe = contents.lobe
        tracking = contents.tracking
        assert tracking
        features = backend.features(replace(lobe, adapt_views=tracking.novelty_views), scan=False)
        starts, mean_views = open_compartments(ride, features, tracking.novelty)
        if lobe.adapt_views and not contents.routes:
            contents = replace(contents, encoder=_adapted(lobe, mean_views, backend))

        shown = _in_banks(mean_views, tracking.banks, lobe.wraps)
        untaught = replace(contents, network=self.blank(contents.network, len(shown)))
        with closing(backend.open(untaught, scan=False, learning=True)) as session:
            session.teach(shown, np.arange(len(shown)))
            network = session.learned()
            counts = session.counts()
        if contents.routes:
            network = self.join(contents.network, network)
        return Taught(replace(contents, network=network).with_route(ride.route(starts)), counts)


def open_compartments(
    ride: Iterable[np.ndarray], features_of: Callable[[np.ndarray], np.ndarray], least_correlation: float
) -> tuple[np.ndarray, np.ndarray]:
    """Open a compartment whenever the view no longer resembles the first of the current one.

    Returns the first view of each compartment, and the mean of its views.
    """
    starts: list[int] = []
    sums: list[np.ndarray] = []
    opening_features = None
    view = 0
    for grids in ride:
        for grid, features in zip(grids, features_of(grids).reshape(len(grids), -1), strict=True):
            if opening_features is None or _unlikeness(features, opening_features) >= 1 - least_correlation:
                starts.append(view)
                sums.append(np.zeros_like(grid))
                opening_features = features.copy()
            sums[-1] += grid
            view += 1
    views_each = np.diff(starts, append=view).astype(np.float32)
    return np.array(starts), np.stack(sums) / views_each[:, None, None, None]


def _unlikeness(first: np.ndarray, second: np.ndarray) -> float:
    """1 - correlation, as features have unit power. Two blank views are alike."""
    return np.square(first - second).mean() / 2


def _in_banks(views: np.ndarray, banks: tuple[int, ...], wraps: bool) -> np.ndarray:
    """Each view as it looks to a robot that must turn left by each of `banks` columns."""
    columns = np.arange(views.shape[-1])
    turned = [views.take(columns + shift, axis=-1, mode="wrap" if wraps else "clip") for shift in banks]
    return np.stack(turned, axis=1).reshape(-1, *views.shape[1:])


def _adapted(lobe: OpticLobe, views: np.ndarray, backend: Backend) -> OpticLobe:
    """The lobe adapted to these views, so that recall needs no time to settle."""
    contrasts_of = backend.features(replace(lobe, adapt_views=0), scan=False)
    contrasts = contrasts_of(views).reshape(len(views), -1)
    count = len(contrasts) + NEUTRAL_VIEWS
    mean = contrasts.sum(axis=0) / count
    variance = (np.square(contrasts - mean).sum(axis=0) + NEUTRAL_VIEWS) / count
    return replace(lobe, mean=mean.astype(np.float32), variance=variance.astype(np.float32))
