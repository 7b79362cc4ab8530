"""The views and the optic lobe of `longrange`. They depend on the kind of camera, and on frames or events."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

from encoders.optics.camera import Camera
from encoders.optics.views import MAX_VIEW_SIDE, ViewSettings
from encoders.spiking.centre_surround import CentreSurround
from encoders.spiking.edges import Edges
from encoders.spiking.lobe import OpticLobe
from kenyon.models.brief import Brief, Scan

GROUPS = (OpticLobe, CentreSurround, Edges)
"""Their settings are those of the front end."""

LEAST_EDGE_PX = (24, 12)
"""A camera with fewer pixels across or down has no edges to find."""

FORWARD_CELLS = 280
"""Finer maps bear a sideways offset less well, and coarser ones tell fewer places apart."""

PANORAMA_COLUMN_DEG = 6.0
"""Also the step of the scan, which steering refines."""

LEAST_PANORAMA_COLUMNS = 16
PANORAMA_ROWS = 8

PANORAMA_EDGES = Edges(cell_px=3, blur=0.5, contrast=4.0, surround=4.0, sky=0.1)
"""The surround takes out the horizon, which every view has at every heading. Clouds differ from ride to ride."""

FORWARD_EDGES = Edges(signed=0.5, sky=0.7)
"""A forward view has less to go by than a panorama, so it also counts which side of an edge is brighter."""

FORWARD_ADAPT_VIEWS = 300.0
"""What a forward camera always sees, such as the road, says nothing about the place."""

USUAL_FOV_DEG = 60.0
"""Where the field of view is unknown, `scan_deg` is taken as part of this. No reading depends on it otherwise."""

EDGE_SHARED_VARIANCE = 1.0
"""A cell whose edges hardly vary has mostly noise, so it is raised by at most a root of two."""

COARSE_DARK = 0.6
"""Coarse views are mostly counts of events. Many cells have none, and the logarithm would make much of that."""

EVENT_TRACE_PER_CELL = 11.0
"""Without polarity: enough events in a cell that chance does not decide which cells are busy."""

POLARITY_BACKGROUND_MS = 60.0
"""Twice the usual, as a faint edge's events are far apart. Any longer, and the noise of a stop would pass for one."""

SMALLEST_FILTERED_GRID = 8
"""A narrower grid has no room for a surround."""


def design(brief: Brief) -> tuple[ViewSettings, OpticLobe]:
    has_edges = all(side >= least for side, least in zip(brief.camera.unwrapped_size, LEAST_EDGE_PX, strict=True))
    cells = brief.view_settings(*_cells(brief.camera), **_event_settings(brief, has_edges))
    layout = _forward(brief, cells) if brief.camera.kind == "forward" else _panoramic(brief, cells)
    if not has_edges:
        return cells, brief.encoder(OpticLobe, cells, filter=brief.build(CentreSurround, dark=COARSE_DARK), **layout)
    edges = _edges(brief, cells)
    lobe = brief.encoder(OpticLobe, cells, filter=edges, shared_variance=EDGE_SHARED_VARIANCE, **layout)
    side = edges.cell_px
    return replace(cells, columns=side * cells.columns, rows=side * cells.rows, trace=cells.trace / side**2), lobe


def _event_settings(brief: Brief, has_edges: bool) -> dict[str, Any]:
    """Views have polarity where they have edges, unless the user says otherwise."""
    if brief.sensor == "frames":
        return {}
    if not brief.build(ViewSettings, sensor="events", columns=1, rows=1, polarity=has_edges).polarity:
        return {"trace": EVENT_TRACE_PER_CELL}
    return {"polarity": True, "background_ms": POLARITY_BACKGROUND_MS}


def _cells(camera: Camera) -> tuple[int, int]:
    """(columns, rows), never finer than the camera."""
    width, height = camera.unwrapped_size
    if camera.kind == "forward":
        scale = min(1.0, math.sqrt(FORWARD_CELLS / (width * height)))
        return max(round(width * scale), 1), max(round(height * scale), 1)
    assert camera.fov_deg
    even_columns = 2 * round(camera.fov_deg / PANORAMA_COLUMN_DEG / 2)
    return min(max(even_columns, LEAST_PANORAMA_COLUMNS), width), min(PANORAMA_ROWS, height)


def _edges(brief: Brief, cells: ViewSettings) -> Edges:
    """A frame can be enlarged, but a view of events that is finer than the sensor would have gaps."""
    usual = FORWARD_EDGES if brief.camera.kind == "forward" else PANORAMA_EDGES
    cell_px = min(usual.cell_px, MAX_VIEW_SIDE // max(cells.columns, cells.rows))
    if brief.sensor == "events":
        width, height = brief.camera.unwrapped_size
        cell_px = max(min(cell_px, width // cells.columns, height // cells.rows), 1)
    return brief.build(Edges, **(vars(usual) | {"cell_px": cell_px}))


def _forward(brief: Brief, cells: ViewSettings) -> dict[str, Any]:
    """One lobe, which adapts. No two rides point the same way, so it scans even where the field of view is unknown."""
    camera = replace(brief.camera, fov_deg=brief.camera.fov_deg or USUAL_FOV_DEG)
    shifts = brief.build(Scan).shifts(camera, cells.columns)
    return {"lobe_columns": cells.columns, "adapt_views": FORWARD_ADAPT_VIEWS, "shifts": shifts}


def _panoramic(brief: Brief, cells: ViewSettings) -> dict[str, Any]:
    """A lobe for the 180 degrees ahead and, in a full panorama, one for those behind."""
    assert brief.camera.fov_deg
    ahead = int(cells.columns * 180 / brief.camera.fov_deg)
    lobes = 2 if brief.camera.wraps and cells.columns > 1 else 1
    return {"lobes": lobes, "lobe_columns": max(min(ahead, cells.columns), 1)}
