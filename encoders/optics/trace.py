"""The event trace, with which a slow event camera sees as much as a fast one, and a stop changes nothing."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np
from numba import njit

from encoders.optics.pooling import EventPooler
from encoders.optics.windows import Window

if TYPE_CHECKING:
    from encoders.optics.views import ViewSettings

NEIGHBOURS = 8
"""The pixels whose events let one through the background filter."""

LEAK_MARGIN = 2
"""The leak is only an estimate, and a stop must add nothing even where it is too low."""

EVENT_CONTRAST = 0.2
"""The usual step of log brightness for an event. The optic lobe evens contrast out, so it need not be exact."""

FADE = 6.0
"""For a mean step of one event a pixel. The level's errors stand still in the view, so with less fading they would
hold the heading where it was. It is high enough that a scene of low contrast fades within a few views."""

MOST_FADE = 0.8
"""In one view. With more, a busy scene's view would be only its latest motion, which differs from ride to ride."""

MOST_LOG_BRIGHTNESS = 3.0
"""One hot pixel, or a lamp, must not be so bright that the rest of the view counts as dark."""

BALANCE_PRIOR = 8.0
"""Events of each polarity that a pixel is taken to have had already, so that its first few do not unbalance it."""


def traced_view(window: Window, pooler: EventPooler, view_settings: ViewSettings, trace: np.ndarray) -> np.ndarray:
    """The view that a window of events makes. `trace`, of the settings' `trace_shape`, is brought up to date.

    Without `polarity`, view = trace = exp(-real kept / (view_settings.trace cells)) trace + real pooled.
    """
    pooled = pooler.pool(window.counts)
    if not (view_settings.trace or view_settings.polarity):
        return pooled
    real = _real_share(window, pooler.pixel_count, view_settings)
    if view_settings.polarity:
        return _brightness(np.ascontiguousarray(real * pooled, np.float32), trace)[None]
    fade = math.exp(-real * window.kept / (view_settings.trace * pooled.size))
    view = fade * trace + real * pooled
    trace[:] = view
    return view


@njit(cache=True, fastmath=True, error_model="numpy")
def _brightness(events: np.ndarray, trace: np.ndarray) -> np.ndarray:
    """What has lately changed in the scene, from each pixel's OFF and ON `events`.

    `trace` is their totals so far, and then the level:

    step = ON balance - OFF / balance,  balance = sqrt(total OFF / total ON)
    level = exp(-min(FADE mean|step|, MOST_FADE)) level + step
    brightness = exp(EVENT_CONTRAST level)

    Brightness is bounded, so in the long run a pixel's rises and falls must cancel: that gives the balance.
    Events of only one polarity say nothing of brightness, so their view is how many there have lately been.
    """
    trace[:2] += events
    off_total, on_total, level = trace[0], trace[1], trace[2]
    if not (off_total.any() and on_total.any()):
        count = events[0] + events[1]
        level[:] = _kept(count) * level + count
        return level + level.mean()
    prior = np.float32(BALANCE_PRIOR)
    balance = np.sqrt((off_total + prior) / (on_total + prior))
    step = events[1] * balance - events[0] / balance
    level[:] = _kept(step) * level + step
    return np.exp(np.minimum(np.float32(EVENT_CONTRAST) * level, np.float32(MOST_LOG_BRIGHTNESS)))


@njit(cache=True, fastmath=True)
def _kept(step: np.ndarray) -> np.float32:
    return np.float32(math.exp(-min(FADE * np.abs(step).mean(), MOST_FADE)))


def _real_share(window: Window, pixel_count: int, view_settings: ViewSettings) -> float:
    """Of the kept events. The background filter lets through noise that happens to have a neighbour."""
    if window.kept >= window.background:
        return 1.0
    pairs = NEIGHBOURS * window.background**2 / pixel_count
    leaked = pairs * view_settings.denoising.background_ms / view_settings.view_ms
    return max(1 - LEAK_MARGIN * leaked / max(window.kept, 1), 0.0)
