"""Finds a ring in a small picture: first its centre, and then its two rims. Lengths are in pixels."""

from __future__ import annotations

import numpy as np
from scipy.ndimage import gaussian_filter, gaussian_filter1d, map_coordinates
from scipy.optimize import minimize

from lava_models.base.errors import RecordingError

LEAST_SIDE = 24

# Directions from the centre: every 2 degrees, and fewer for the first search, which tries many centres.
ANGLES = 180
COARSE_ANGLES = 48

RADIUS_STEP = 0.25
"""Fine enough for rims within a pixel."""

RIM_REACH = round(3 / RADIUS_STEP)
"""In steps of the radius: a rim is moved to the sharpest edge within 3 pixels."""

SCENE_LEVEL = {"events": 0.2, "frames": 0.35}
"""A circle shows a scene if it is this share of the way from the emptiest circles to the fullest."""

LEAST_RING_WIDTH = 4

# The outer rim is round if this share of the directions is brighter just inside it, by this much log brightness.
LEAST_ROUNDNESS = 0.7
LEAST_RIM_CONTRAST = 0.05


def find_ring(levels: np.ndarray, events: bool, name: str) -> tuple[np.ndarray, float, float]:
    """The centre as (x, y), and the inner and the outer radius. `levels` are events per pixel, or brightness."""
    log_levels = np.log(levels + 0.03 * levels.mean() + 1e-9)
    if min(levels.shape) < LEAST_SIDE or np.ptp(log_levels) < 1e-3:
        raise RecordingError(f"{name} is too small or too blank to show a mirror's ring.")
    centre = _centre(log_levels)
    inner, outer = _radii(levels, log_levels, centre, events, name)
    return centre, inner, outer


def _circles(image: np.ndarray, centre: np.ndarray, radii: np.ndarray, angles: int = ANGLES) -> np.ndarray:
    """(radii, angles); NaN off the image."""
    centre_x, centre_y = centre
    angle = np.arange(angles) * 2 * np.pi / angles
    y = centre_y + radii[:, None] * np.sin(angle)
    x = centre_x + radii[:, None] * np.cos(angle)
    return map_coordinates(image, [y, x], order=1, cval=np.nan)


def _centre(image: np.ndarray) -> np.ndarray:
    """The point around which edges line up best: roughly on a blurred image, then ever more finely."""
    height, width = image.shape
    coarse = min(height, width) / 40
    blurred = gaussian_filter(image, coarse)
    xs = np.arange(0.15 * width, 0.85 * width, 1.5 * coarse)
    ys = np.arange(0.15 * height, 0.85 * height, 1.5 * coarse)
    candidates = np.array([(x, y) for y in ys for x in xs])
    centre = min(candidates, key=lambda point: _misfit(point, blurred, coarse, COARSE_ANGLES))
    for blur in (coarse, coarse / 2, 0.8):
        simplex = centre + blur * np.array([[0, 0], [1, 0], [0, 1]])
        fit = minimize(
            _misfit,
            centre,
            args=(gaussian_filter(image, blur), min(blur, 1.0), ANGLES),
            method="Nelder-Mead",
            options={"initial_simplex": simplex, "xatol": 0.02},
        )
        centre = fit.x
    return centre


def _misfit(centre: np.ndarray, image: np.ndarray, radius_step: float, angles: int) -> float:
    """Minus the squared outward slope of each circle's mean, weighted by its radius."""
    radii = np.arange(radius_step, 0.6 * min(image.shape), radius_step)
    slopes = np.nan_to_num(np.diff(_circles(image, centre, radii, angles), axis=0))
    return -float(radii[1:] @ slopes.mean(axis=1) ** 2)


def _radii(
    levels: np.ndarray, log_levels: np.ndarray, centre: np.ndarray, events: bool, name: str
) -> tuple[float, float]:
    """The largest band that shows a scene, with each rim moved to the sharpest edge near it."""
    no_ring = RecordingError(f"{name} shows no mirror's ring. For events, record some seconds of motion.")
    radii = np.arange(2, 0.75 * min(levels.shape), RADIUS_STEP)
    log_circles = _circles(log_levels, centre, radii)
    mostly_seen = np.isfinite(log_circles).mean(axis=1) > 0.5
    radii = radii[mostly_seen]
    log_circles = log_circles[mostly_seen]
    circles = _circles(levels, centre, radii)

    # A scene has events in it; in a frame, it is bright and differs from one direction to another.
    if events:
        brightness = np.log(np.nanmean(circles, axis=1) + 0.01 * levels.mean())
        bands = _bands_above(brightness, SCENE_LEVEL["events"])
    else:
        brightness = np.nanmean(log_circles, axis=1)
        variety = np.log(np.nanstd(circles, axis=1) + 0.02 * levels.std() + 1e-9)
        bands = _bands_above(variety + brightness / 2, SCENE_LEVEL["frames"])
    if not len(bands):
        raise no_ring

    areas = np.diff(radii[np.minimum(bands, len(radii) - 1)] ** 2)
    start, stop = bands[np.argmax(areas)]
    slope = gaussian_filter1d(brightness, 0.7 / RADIUS_STEP, order=1)
    inner = _steepest_near(start, slope)
    outer = _steepest_near(stop, -slope)
    within = log_circles[max(outer - 4 * RIM_REACH, inner) : outer]
    beyond = log_circles[outer + RIM_REACH // 2 :][: 4 * RIM_REACH]
    if radii[outer] - radii[inner] < LEAST_RING_WIDTH or not len(beyond):
        raise no_ring
    rim_contrast = np.nan_to_num(within).mean(axis=0) - np.nan_to_num(beyond).mean(axis=0)
    if np.mean(rim_contrast > LEAST_RIM_CONTRAST) < LEAST_ROUNDNESS:
        raise RecordingError(f"{name} shows no mirror's ring with a round rim.")
    return float(radii[inner]), float(radii[outer])


def _bands_above(profile: np.ndarray, level: float) -> np.ndarray:
    """The (start, stop) of each stretch where the smoothed profile is past that share of its range."""
    low, high = np.quantile(profile, (0.1, 0.95))
    above = gaussian_filter1d(profile, 1 / RADIUS_STEP) > low + level * (high - low)
    return np.flatnonzero(np.diff(above, prepend=False, append=False)).reshape(-1, 2)


def _steepest_near(index: int, slope: np.ndarray) -> int:
    first = max(index - RIM_REACH, 0)
    return int(first + np.argmax(slope[first : index + RIM_REACH]))
