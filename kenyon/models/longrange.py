"""`longrange`, its variant `opponent` and its baseline `matcher`: their defaults for each kind of camera."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from encoders.camera import Camera
from encoders.lobe import SATURATION_SD, OpticLobe
from encoders.views import Viewing
from kenyon.contents import Contents, Matrix
from kenyon.models.model import Brief, Model
from kenyon.reference.longrange import LongRange, Matcher
from kenyon.tracker import Tracking
from lava_models.errors import SettingError
from lava_models.longrange import longrange_circuit
from lava_models.settings import check_range

FORWARD_CELLS = 512
PANORAMA_COLUMN_DEG = 6.0
PANORAMA_ROWS = {"frames": 12, "events": 8}
ANTI_GOAL_DEG = 12.0
SMALLEST_FILTERED_GRID = 8


@dataclass(frozen=True)
class KenyonCells:
    """`kc_threshold` is in standard deviations of a KC's summed input; 1 leaves 16% active."""

    kc_count: int = 1024
    fan_in: int = 10
    kc_threshold: float = 1.15

    def __post_init__(self) -> None:
        check_range("kc_count", self.kc_count, 16, 65_536)
        check_range("fan_in", self.fan_in, 2, 64)
        check_range("kc_threshold", self.kc_threshold, 0, 4)


def _grid(camera: Camera, sensor: str) -> tuple[int, int]:
    width, height = camera.unwrapped_size
    if camera.kind == "forward":
        scale = min(1.0, math.sqrt(FORWARD_CELLS / (width * height)))
        return max(round(width * scale), 1), max(round(height * scale), 1)
    assert camera.fov_deg
    columns = max(2 * round(camera.fov_deg / PANORAMA_COLUMN_DEG / 2), 16)
    return min(columns, width), min(PANORAMA_ROWS[sensor], height)


def front_end(brief: Brief) -> tuple[Viewing, OpticLobe]:
    """The view and the optic lobe, which depend on the kind of camera and on frames or events."""
    camera, events = brief.camera, brief.sensor == "events"
    columns, rows = _grid(camera, brief.sensor)
    viewing = brief.viewing(columns=columns, rows=rows, trace=11.0 if events else 0.0)
    columns, rows = viewing.columns, viewing.rows
    fixed: dict[str, Any] = {
        **brief.geometry(viewing),
        "lobes": 2 if camera.wraps and columns > 1 else 1,
        "lobe_columns": columns,
        "strobe": True,
        "mean": None,
        "variance": None,
    }
    dark = 0.15 if events else 0.02
    if camera.kind == "forward":
        filters = {"surround": 1.5, "contrast": 3.0} if min(columns, rows) >= SMALLEST_FILTERED_GRID else {}
        return viewing, brief.take(OpticLobe, fixed, dark=dark, adapt_views=100.0, **filters)
    assert camera.fov_deg
    fixed["lobe_columns"] = max(min(int(columns * 180 / camera.fov_deg), columns), 1)
    return viewing, brief.take(OpticLobe, fixed, dark=dark, blur=0.5, surround=2.0, contrast=4.0, level_rows=True)


def _tracking(brief: Brief, contrast: float = 1.0) -> Tracking:
    """A panorama matches its own place far better than a forward view, so more is asked of it.

    `contrast` is how much larger the model's scores are than correlations of KC codes.
    """
    if brief.camera.kind == "forward":
        return brief.take(Tracking, {"banks": (0,)})
    by_sensor = {
        "events": {"novelty": 0.3, "spread": 0.085 * contrast, "neutral": 1.6, "wariness": 0.5},
        "frames": {"novelty": 0.42, "spread": 0.088 * contrast, "neutral": 1.5, "likeness": 0.5},
    }
    shared = {"novelty_views": 4, "prior_compartments": 1000, "sharpness": 4.5, "hold": 0.8, "jump": 0.001}
    return brief.take(Tracking, {"banks": (0,)}, conviction=4.0, surprise=0.8, **shared, **by_sensor[brief.sensor])


def _longrange(brief: Brief) -> Contents:
    viewing, lobe = front_end(brief)
    check_range("steps", lobe.steps, 3, 32)
    cells = brief.take(KenyonCells, kc_count=2048 if brief.sensor == "events" and lobe.wraps else 1024)
    fan_in = min(cells.fan_in, max(lobe.cells // 2, 1))
    circuit = longrange_circuit(
        cells=lobe.cells,
        lobes=lobe.lobes,
        kc_count=cells.kc_count,
        fan_in=fan_in,
        threshold=cells.kc_threshold * math.sqrt(fan_in) * lobe.levels / SATURATION_SD,
        compartments=1,
        steps=lobe.steps,
        seed=brief.seed,
    )
    return Contents(brief.model, brief.camera, viewing, lobe, circuit, tracking=_tracking(brief))


def _opponent(brief: Brief) -> Contents:
    """No scan: beside each goal view stand two anti-goals, the same view turned left and right."""
    contents = _longrange(brief)
    lobe = contents.encoder
    if not (isinstance(lobe, OpticLobe) and lobe.column_deg and contents.tracking):
        raise SettingError("opponent memories need a camera with a field of view, such as forward:90.")
    turn = max(round(ANTI_GOAL_DEG / lobe.column_deg), 1)
    tracking = replace(contents.tracking, banks=(-turn, 0, turn))
    return replace(contents, encoder=replace(lobe, shifts=(0,)), tracking=tracking)


def _matcher(brief: Brief) -> Contents:
    viewing, lobe = front_end(brief)
    views = Matrix(np.zeros((0, lobe.lobes, lobe.cells), np.float32))
    return Contents(brief.model, brief.camera, viewing, lobe, views, tracking=_tracking(brief, contrast=1.6))


LONGRANGE = Model(_longrange, LongRange)
OPPONENT = Model(_opponent, LongRange)
MATCHER = Model(_matcher, Matcher, backends=("reference",))
