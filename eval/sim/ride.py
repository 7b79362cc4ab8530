"""How a camera moves along a track, and in what light."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from scipy.ndimage import gaussian_filter1d

from eval.sim.render import Light
from eval.sim.track import Track

TICK_US = 25_000
TICKS_PER_VIEW = 4


@dataclass(frozen=True)
class Conditions:
    """What differs between rides on one track.

    pace: the range over which speed wanders, as multiples of `speed_m_s`.
    stops_per_km: stops of 2 to 6 s.
    offset_m, weave_m: how far left of the track the ride lies, and swings to each side of that.
    detour: (from, to) as shares of the track, and how far left the ride strays in between.
    tilt_deg: the camera's pitch and roll; `shake_deg` is added to those and to its heading.
    drift_deg: how far the camera's heading wanders from the direction of travel.
    noise: the sensor's noise, as a multiple of the usual.
    """

    speed_m_s: float = 5.0
    pace: tuple[float, float] = (1.0, 1.0)
    stops_per_km: float = 0.0
    offset_m: float = 0.0
    weave_m: float = 0.0
    detour: tuple[float, float, float] | None = None
    light: Light = field(default_factory=Light)
    tilt_deg: tuple[float, float] = (0.0, 0.0)
    shake_deg: float = 0.3
    drift_deg: float = 0.0
    noise: float = 1.0
    seed: int = 0


OTHER_LIGHT = Light(sun_deg=170.0, sunshine=0.3, brightness=0.7, cloud_seed=1)
FIRST_RIDE = Conditions()
SECOND_RIDE = Conditions(
    pace=(0.5, 2.0),
    stops_per_km=2.0,
    offset_m=0.4,
    weave_m=0.6,
    light=OTHER_LIGHT,
    tilt_deg=(1.0, -1.0),
    drift_deg=3.0,
    noise=1.5,
    seed=1,
)


def wander(rng: np.random.Generator, shape: int | tuple[int, ...], over: float) -> np.ndarray:
    """Noise with a standard deviation of 1 that changes over about `over` rows."""
    smooth = gaussian_filter1d(rng.standard_normal(shape), over, axis=0, mode="wrap")
    return smooth * np.sqrt(2 * np.sqrt(np.pi) * over)


class Ride:
    """The truth about a ride, at every tick of `TICK_US`.

    `poses` is east, north and heading; `heading_error_deg` is positive left of the track's heading.
    """

    def __init__(self, track: Track, conditions: Conditions = FIRST_RIDE) -> None:
        self.track, self.conditions = track, conditions
        rng = np.random.default_rng(conditions.seed)
        left_m = self._line(rng)
        path = track.pose(track.along_m, left_m)[:, :2]
        ridden_m = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(path, axis=0).T))])
        self.along_m = np.interp(self._travel(rng, ridden_m[-1]), ridden_m, track.along_m)
        self.left_m = np.interp(self.along_m, track.along_m, left_m)
        ticks = len(self.along_m)
        self.time_s = np.arange(ticks) * TICK_US / 1e6
        # The camera shakes and drifts with distance, so it is still during a stop.
        sway = np.column_stack(
            [
                conditions.shake_deg * wander(rng, (len(left_m), 3), 3),
                conditions.drift_deg * wander(rng, len(left_m), 60),
                np.degrees(np.arctan(np.gradient(left_m, track.along_m))),
            ]
        )
        pitch, roll, *yaw = (np.interp(self.along_m, track.along_m, column) for column in sway.T)
        self.heading_error_deg = np.sum(yaw, axis=0)
        self.tilts_rad = np.radians(np.column_stack([pitch, roll]) + conditions.tilt_deg)
        self.poses = track.pose(self.along_m, self.left_m)
        self.poses[:, 2] += np.radians(self.heading_error_deg)

    def at(self, values: np.ndarray, time_s: np.ndarray) -> np.ndarray:
        """One of the ride's series at other times."""
        return np.interp(time_s, self.time_s, values)

    def _line(self, rng: np.random.Generator) -> np.ndarray:
        along_m, conditions = self.track.along_m, self.conditions
        left_m = conditions.offset_m + conditions.weave_m * np.sin(along_m / 4 + rng.uniform(0, 6))
        if conditions.detour:
            start, end, out_m = conditions.detour
            share = np.clip((along_m / self.track.length_m - start) / (end - start), 0, 1)
            left_m = left_m + out_m * np.sin(np.pi * share) ** 2
        return left_m

    def _travel(self, rng: np.random.Generator, length_m: float) -> np.ndarray:
        """Metres ridden at each tick."""
        conditions, tick_s = self.conditions, TICK_US / 1e6
        slow, fast = conditions.pace
        stops = round(conditions.stops_per_km * length_m / 1000)
        ticks = int((length_m / (conditions.speed_m_s * slow) + 7 * stops + 2) / tick_s)
        share = (1 + np.tanh(wander(rng, ticks, 100))) / 2
        speed = conditions.speed_m_s * slow * (fast / slow) ** share
        for at_m in np.sort(rng.uniform(0.1, 0.9, stops) * length_m):
            first = np.searchsorted(np.cumsum(speed * tick_s), at_m)
            speed[first : first + int(rng.uniform(2, 6) / tick_s)] = 0
        travelled_m = np.concatenate([[0], np.cumsum(gaussian_filter1d(speed, 10) * tick_s)])
        views = (np.searchsorted(travelled_m, length_m) - 1) // TICKS_PER_VIEW
        return travelled_m[: max(int(views), 1) * TICKS_PER_VIEW + 1]
