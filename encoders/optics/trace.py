"""The event trace, with which a slow event camera sees as much as a fast one, and a stop changes nothing."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from encoders.optics.pooling import EventPooler
from encoders.optics.windows import Window

if TYPE_CHECKING:
    from encoders.optics.views import ViewSettings

NEIGHBOURS = 8
"""The pixels whose events let one through the background filter."""

LEAK_MARGIN = 2
"""The leak is only an estimate, and a stop must add nothing even where it is too low."""


def traced_view(window: Window, pooler: EventPooler, view_settings: ViewSettings, trace: np.ndarray) -> np.ndarray:
    """The view that a window of events makes. If the settings have a trace, `trace` becomes that view:

    view = exp(-real kept / (view_settings.trace cells)) trace + real pooled
    """
    pooled = pooler.pool(window.counts)
    if not view_settings.trace:
        return pooled
    real = _real_share(window, pooler.pixel_count, view_settings)
    fade = math.exp(-real * window.kept / (view_settings.trace * pooled.size))
    view = fade * trace + real * pooled
    trace[:] = view
    return view


def _real_share(window: Window, pixel_count: int, view_settings: ViewSettings) -> float:
    """Of the kept events. The background filter lets through noise that happens to have a neighbour."""
    if window.kept >= window.background:
        return 1.0
    pairs = NEIGHBOURS * window.background**2 / pixel_count
    leaked = pairs * view_settings.denoising.background_ms / view_settings.view_ms
    return max(1 - LEAK_MARGIN * leaked / max(window.kept, 1), 0.0)
