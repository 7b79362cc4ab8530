"""The eye that the published frame models share: 4 degrees a pixel, as Ardin et al. render it."""

from __future__ import annotations

from typing import Any

from encoders.optics.views import ViewSettings
from encoders.spiking.pixels import Pixels
from kenyon.models.brief import Brief

PIXEL_DEG = 4.0
ROWS = 19
ARDIN_FOV_DEG = 296.0


def eye(brief: Brief, fov_deg: float, **values: Any) -> tuple[ViewSettings, Pixels]:
    """A panorama is cut to `fov_deg`. A forward view is taken whole, in as many columns as Ardin's.

    `values` are fields of `Pixels`. Unless they say, the image is as wide as the cut.
    """
    forward = brief.camera.kind == "forward"
    seen_deg = ARDIN_FOV_DEG if forward else brief.camera.fov_deg
    assert seen_deg
    view_settings = brief.view_settings(max(round(seen_deg / PIXEL_DEG), 1), ROWS)
    share = 1 if forward else min(fov_deg / seen_deg, 1)
    window = max(round(view_settings.columns * share), 1)
    defaults = {"steps": 1, "window": window, "width": window}
    return view_settings, brief.encoder(Pixels, view_settings, **(defaults | values))
