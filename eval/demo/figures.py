"""The demo's headline figures: the second ride's readings, held against the truth."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from eval.sim.ride import Ride

ON_ROUTE_M = 2.5
OFF_ROUTE_M = 10.0
"""A view between these two distances from the route counts as neither on it nor off it."""
PLACED_M = 4.0
CLEAR_HEADING_ERROR_DEG = 5.0


@dataclass(frozen=True)
class Truth:
    """Where a ride was in the middle of each view. The series are those of `Ride`."""

    east_m: np.ndarray
    north_m: np.ndarray
    along_m: np.ndarray
    left_m: np.ndarray
    heading_error_deg: np.ndarray

    @classmethod
    def of(cls, ride: Ride, view_ends_s: np.ndarray, view_ms: float) -> Truth:
        middles_s = view_ends_s - view_ms / 1000 / 2
        return cls(
            east_m=ride.at(ride.poses[:, 0], middles_s),
            north_m=ride.at(ride.poses[:, 1], middles_s),
            along_m=ride.at(ride.along_m, middles_s),
            left_m=ride.at(ride.left_m, middles_s),
            heading_error_deg=ride.at(ride.heading_error_deg, middles_s),
        )

    @property
    def on_route(self) -> np.ndarray:
        return np.abs(self.left_m) < ON_ROUTE_M

    @property
    def off_route(self) -> np.ndarray:
        return np.abs(self.left_m) > OFF_ROUTE_M


@dataclass(frozen=True)
class Figures:
    """
    placed, median_error_m: of the views on the route, the share placed within `PLACED_M`, and their error.
    right_turn: of those whose heading is clearly off, the share that turn against the error.
    recognised, false_alarms: the shares of the views on the route, and off it, that were said to be on it.
    parity: the correlation of familiarity between the spiking model and its float reference.
    """

    placed: float
    median_error_m: float
    right_turn: float
    recognised: float
    false_alarms: float
    parity: float

    @classmethod
    def of(cls, readings: np.ndarray, reference: np.ndarray, truth: Truth) -> Figures:
        error_m = np.abs(readings["distance_m"] - truth.along_m)[truth.on_route]
        askew = truth.on_route & (np.abs(truth.heading_error_deg) > CLEAR_HEADING_ERROR_DEG)
        turns_back = readings["turn_deg"] * truth.heading_error_deg < 0
        return cls(
            placed=float(np.mean(error_m <= PLACED_M)),
            median_error_m=float(np.median(error_m)),
            right_turn=float(turns_back[askew].mean()),
            recognised=float(readings["on_route"][truth.on_route].mean()),
            false_alarms=float(readings["on_route"][truth.off_route].mean()),
            parity=float(np.corrcoef(readings["familiarity"], reference["familiarity"])[0, 1]),
        )
