"""The places that the tracker tells apart: taught views, thinned where those are dense."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

PLACES_PER_COMPARTMENT = 4
"""At least, where a route has that many views in a usual compartment. More would cost time and tell nothing."""

LINGERING_RATIO = 3
"""A compartment of so many times the usual views is unusually long."""

STOP_RATIO = 10
"""One of so many times is a stop or a tunnel, in any light. Shorter ones may be far busier on another day."""


class Layout(NamedTuple):
    """Places and compartments are counted through all the routes.

    route_starts, compartment_starts: the first place of each, and then the number of places.
    views, compartments: each place's taught view on its own route, and its compartment.
    positions: each place in compartments, with a whole number at the middle of one.
    lingering: whether the taught view changed unusually slowly there or just after, as in a stop or a tunnel.
    spans: the taught views in each compartment.
    lengths: the places that each compartment counts as, in judging a speed. Unless it is a stop, the usual number.
    strides: for each route, the taught views from one place to the next.
    usual_places: for each route, the places in its median compartment.
    """

    route_starts: np.ndarray
    compartment_starts: np.ndarray
    views: np.ndarray
    compartments: np.ndarray
    positions: np.ndarray
    lingering: np.ndarray
    spans: np.ndarray
    lengths: np.ndarray
    strides: np.ndarray
    usual_places: np.ndarray


def layout_of(routes: Sequence[tuple[np.ndarray, int]]) -> Layout:
    """`routes` gives the first view of each compartment, and the number of views, of every route."""
    views = []
    compartments = []
    positions = []
    lingering = []
    lengths = []
    strides = []
    usual_places = []
    earlier = 0
    for starts, count in routes:
        spans = np.diff(starts, append=count)
        stride = max(1, int(np.median(spans)) // PLACES_PER_COMPARTMENT)
        kept = np.union1d(np.arange(0, count, stride), [count - 1])
        views.append(kept)
        own_compartments = np.searchsorted(starts, kept, "right") - 1
        compartments.append(earlier + own_compartments)
        here_or_next = np.maximum(spans, np.append(spans[1:], 0))
        lingering.append(here_or_next[own_compartments] > LINGERING_RATIO * np.median(spans))
        positions.append(earlier + np.interp(kept, starts + (spans - 1) / 2, np.arange(len(starts))))
        lengths.append(np.where(spans > STOP_RATIO * np.median(spans), spans, np.median(spans)) / stride)
        strides.append(stride)
        usual_places.append(np.median(spans) / stride)
        earlier += len(starts)
    by_place = np.concatenate(compartments)
    return Layout(
        route_starts=np.cumsum([0, *map(len, views)]),
        compartment_starts=np.searchsorted(by_place, np.arange(earlier + 1)),
        views=np.concatenate(views),
        compartments=by_place,
        positions=np.concatenate(positions),
        lingering=np.concatenate(lingering),
        spans=np.concatenate([np.diff(starts, append=count) for starts, count in routes]),
        lengths=np.concatenate(lengths),
        strides=np.array(strides),
        usual_places=np.array(usual_places),
    )
