"""How a camera moves along a track, and in what light."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from scipy.ndimage import gaussian_filter1d

from eval.sim.render import Light
from eval.sim.track import Track, distances_along

TICK_US = 25_000
TICK_S = TICK_US / 1e6
TICKS_PER_VIEW = 4

WEAVE_M_PER_RAD = 4
WEAVE_PHASE_RAD = (0, 6)
SHAKE_OVER_POINTS = 3
DRIFT_OVER_POINTS = 60
"""Shake and drift change over so many points of the track, not with time, so the camera is still during a stop."""
PACE_OVER_TICKS = 100
BRAKING_OVER_TICKS = 10
STOP_S = (2, 6)
STOPS_BETWEEN = (0.1, 0.9)
"""As shares of the ride."""
ALLOWED_PER_STOP_S = 7
SPARE_S = 2
"""Speeds are drawn for longer than the slowest ride can take."""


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

    along_m, left_m: the place along the track, and to its left.
    poses: east, north and heading.
    tilts_rad: pitch and roll.
    heading_error_deg: positive left of the track's heading.
    """

    def __init__(self, track: Track, conditions: Conditions = FIRST_RIDE) -> None:
        self.track = track
        self.conditions = conditions
        rng = np.random.default_rng(conditions.seed)
        line_m = _line_left_of(track, conditions, rng)
        ridden_m = distances_along(track.pose(track.along_m, line_m)[:, :2])
        self.along_m = np.interp(_travel(ridden_m[-1], conditions, rng), ridden_m, track.along_m)
        self.left_m = self._at_ticks(line_m)
        self.time_s = np.arange(len(self.along_m)) * TICK_US / 1e6

        shake_deg = conditions.shake_deg * wander(rng, (len(line_m), 3), SHAKE_OVER_POINTS)
        pitch_deg, roll_deg, yaw_deg = shake_deg.T
        drift_deg = conditions.drift_deg * wander(rng, len(line_m), DRIFT_OVER_POINTS)
        course_deg = np.degrees(np.arctan(np.gradient(line_m, track.along_m)))
        self.heading_error_deg = self._at_ticks(yaw_deg) + self._at_ticks(drift_deg) + self._at_ticks(course_deg)
        shaken_deg = np.column_stack([self._at_ticks(pitch_deg), self._at_ticks(roll_deg)])
        self.tilts_rad = np.radians(shaken_deg + conditions.tilt_deg)
        self.poses = track.pose(self.along_m, self.left_m)
        self.poses[:, 2] += np.radians(self.heading_error_deg)

    def at(self, values: np.ndarray, time_s: np.ndarray) -> np.ndarray:
        """One of the ride's series at other times."""
        return np.interp(time_s, self.time_s, values)

    def _at_ticks(self, at_points: np.ndarray) -> np.ndarray:
        return np.interp(self.along_m, self.track.along_m, at_points)


def _line_left_of(track: Track, conditions: Conditions, rng: np.random.Generator) -> np.ndarray:
    """How many metres left of each point of the track the ride passes."""
    weave = np.sin(track.along_m / WEAVE_M_PER_RAD + rng.uniform(*WEAVE_PHASE_RAD))
    left_m = conditions.offset_m + conditions.weave_m * weave
    if not conditions.detour:
        return left_m
    start, end, out_m = conditions.detour
    share_of_detour = np.clip((track.along_m / track.length_m - start) / (end - start), 0, 1)
    return left_m + out_m * np.sin(np.pi * share_of_detour) ** 2


def _travel(length_m: float, conditions: Conditions, rng: np.random.Generator) -> np.ndarray:
    """Metres ridden at each tick, up to the end of the last whole view."""
    slow, fast = conditions.pace
    slowest_m_s = conditions.speed_m_s * slow
    stops = round(conditions.stops_per_km * length_m / 1000)
    longest_s = length_m / slowest_m_s + ALLOWED_PER_STOP_S * stops + SPARE_S
    haste = (1 + np.tanh(wander(rng, int(longest_s / TICK_S), PACE_OVER_TICKS))) / 2
    speed_m_s = slowest_m_s * (fast / slow) ** haste
    for stop_m in np.sort(rng.uniform(*STOPS_BETWEEN, stops) * length_m):
        first_tick = np.searchsorted(np.cumsum(speed_m_s * TICK_S), stop_m)
        stop_ticks = int(rng.uniform(*STOP_S) / TICK_S)
        speed_m_s[first_tick : first_tick + stop_ticks] = 0
    steps_m = gaussian_filter1d(speed_m_s, BRAKING_OVER_TICKS) * TICK_S
    travelled_m = np.concatenate([[0], np.cumsum(steps_m)])
    last_tick = int(np.searchsorted(travelled_m, length_m)) - 1
    views = max(last_tick // TICKS_PER_VIEW, 1)
    return travelled_m[: views * TICKS_PER_VIEW + 1]
