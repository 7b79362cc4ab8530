"""The rows of `kenyon eval places` for the second ride at each pace."""

from __future__ import annotations

import math
from collections.abc import Sequence

from eval.protocols.paces import AtPace, Placing
from eval.reports.tables import Row

WITH_FOV = "recall, given the field of view"
CHANGE = "largest change with pace"
FIGURES = {
    "tracked_recall": "tracked recall",
    "tracked_recall_with_fov": WITH_FOV,
    "on_route_right": "on route, right",
    "on_route_wrong": "on route, wrong",
    "on_route_untaught": "on route, untaught",
}
"""The heading of each share that is measured at every pace, by its key in the headline."""


def placing_row(placing: Placing) -> Row:
    return {
        "tracked recall": placing.recall,
        "on route, right": placing.on_route_right,
        "on route, wrong": placing.on_route_wrong,
    }


def pace_row(at_pace: AtPace) -> Row:
    return {
        "pace": at_pace.pace,
        **placing_row(at_pace.placing),
        "on route, untaught": at_pace.on_route_untaught,
        WITH_FOV: at_pace.recall_with_fov,
    }


def largest_change(as_recorded: Row, paces: Sequence[Row]) -> float:
    """Of any of the `FIGURES` that could be measured, at any of the `paces`."""
    changes = [abs(row[heading] - as_recorded[heading]) for row in paces for heading in FIGURES.values()]
    return max(filter(math.isfinite, changes), default=math.nan)
