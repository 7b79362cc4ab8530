"""The long-range teacher: it cuts a ride into compartments, and teaches each once, with its views' mean maps."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from encoders.optics.views import ViewSettings
from encoders.spiking.lobe import OpticLobe
from kenyon.backends import Backend
from kenyon.contents import Contents
from kenyon.learning.teaching import Taught, TaughtRide
from kenyon.readout.tracking import Opening, Tracking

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
        starts, maps = open_compartments(ride, lobe, tracking, backend)
        if lobe.adapt_views and not contents.routes:
            lobe = _adapted(lobe, maps[:, tracking.banks.index(0)])
            contents = replace(contents, encoder=lobe)

        shown = maps.reshape(-1, 1, lobe.stacked_rows, lobe.columns)
        untaught = replace(
            contents,
            view_settings=ViewSettings("frames", lobe.columns, lobe.stacked_rows),
            encoder=lobe.after_filter(),
            network=self.blank(contents.network, len(shown)),
        )
        with closing(backend.open(untaught, scan=False, learning=True)) as session:
            session.teach(shown, np.arange(len(shown)))
            network = session.learned()
            counts = session.counts()
        if contents.routes:
            network = self.join(contents.network, network)
        return Taught(replace(contents, network=network).with_route(ride.route(starts)), counts)


def open_compartments(
    ride: Iterable[np.ndarray], lobe: OpticLobe, tracking: Tracking, backend: Backend
) -> tuple[np.ndarray, np.ndarray]:
    """The first view of each compartment, and the mean of its views' maps as (compartments, banks, cells).

    The mean of the views themselves would have blurred their edges away.
    """
    # A bank has the view of a robot that must turn left by so many columns: one that has turned right.
    maps_of = backend.features(replace(lobe.whole(), shifts=tuple(-bank for bank in tracking.banks)), scan=True)
    for_novelty = replace(lobe.whole().after_filter(), adapt_views=tracking.opening.novelty_views)
    features_of = backend.features(for_novelty, scan=False)
    opener = Opener(tracking.opening)
    sums: list[np.ndarray] = []
    for grids in ride:
        banks = maps_of(grids)[:, :, 0]
        ahead = banks[:, tracking.banks.index(0)].reshape(len(grids), 1, lobe.stacked_rows, lobe.columns)
        for maps, features in zip(banks, features_of(ahead), strict=True):
            if opener.opens(features):
                sums.append(np.zeros(maps.shape, np.float32))
            sums[-1] += maps
    views_each = np.diff(opener.starts, append=opener.views).astype(np.float32)
    return np.array(opener.starts), np.stack(sums) / views_each[:, None, None]


class Opener:
    """Applies `Opening` to a ride's views in turn. `starts` is the first view of each compartment so far."""

    def __init__(self, settings: Opening) -> None:
        self.starts: list[int] = []
        self.views = 0
        self._settings = settings
        self._first = np.empty(0)
        self._last = np.empty(0)

    def opens(self, features: np.ndarray) -> bool:
        """Whether the next view, with these `features`, begins a compartment."""
        opens = not self.starts or self._is_novel(features)
        if opens:
            self.starts.append(self.views)
            self._first = features
        self._last = features
        self.views += 1
        return opens

    def _is_novel(self, features: np.ndarray) -> bool:
        novelty = self._settings.novelty
        if self.views - self.starts[-1] < self._settings.least_views:
            return _unlikeness(features, self._last) >= 1 - novelty**2
        return _unlikeness(features, self._first) >= 1 - novelty


def _unlikeness(first: np.ndarray, second: np.ndarray) -> float:
    """1 - correlation, as features have unit power. Two blank views are alike."""
    return np.square(first - second).mean() / 2


def _adapted(lobe: OpticLobe, maps: np.ndarray) -> OpticLobe:
    """The lobe adapted to these (compartments, cells), so that recall needs no time to settle."""
    count = len(maps) + NEUTRAL_VIEWS
    mean = maps.sum(axis=0) / count
    variance = (np.square(maps - mean).sum(axis=0) + NEUTRAL_VIEWS) / count
    return replace(lobe, mean=mean.astype(np.float32), variance=variance.astype(np.float32))
