"""`longrange`: an optic lobe, a sparse code, and an MBON for each stretch of route."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Annotated

from encoders.optics.camera import Camera
from encoders.optics.views import Sensor, ViewSettings
from encoders.spiking.lobe import OpticLobe
from encoders.spiking.rates import SATURATION_SD
from kenyon.contents import Contents
from kenyon.learning.compartments import CompartmentTeacher
from kenyon.models.brief import Brief
from kenyon.models.model import Model, settings_of
from kenyon.readout.places import OverlapReadout
from kenyon.readout.tracker import Tracking
from kenyon.reference.longrange import LongRange
from lava_models.base.settings import Settings, check_range, setting
from lava_models.longrange import joined, longrange_circuit, with_compartments

FORWARD_CELLS = 512
"""As many as a lobe has KCs. Finer views bear a sideways offset less well."""

PANORAMA_COLUMN_DEG = 6.0
"""Also the step of the scan, which steering refines."""

LEAST_PANORAMA_COLUMNS = 16
PANORAMA_ROWS = {"frames": 12, "events": 8}
"""Events are sparse, so their cells are larger."""

EVENT_TRACE = 11.0
"""In events a cell: enough that chance does not decide which cells are busy."""

DARK = {"frames": 0.02, "events": 0.15}
"""Many cells have no event at all, and the logarithm would make much of that."""

SMALLEST_FILTERED_GRID = 8
"""A narrower grid has no room for a surround."""

STEPS_RANGE = (3, 32)
"""A vPN needs a step to fire in and the circuit two to answer; the chip learns in views of at most 63."""


@dataclass(frozen=True)
class KenyonCells(Settings):
    kc_count: Annotated[int, setting("The KCs of all lobes together.", 16, 65_536)] = 1024
    fan_in: Annotated[int, setting("The cells that a KC hears: it adds half and subtracts half.", 2, 64)] = 10
    kc_threshold: Annotated[
        float, setting("In standard deviations of a KC's summed input; 1 leaves 16% active.", 0, 4)
    ] = 1.15


def front_end(brief: Brief) -> tuple[ViewSettings, OpticLobe]:
    """The view and the optic lobe, which depend on the kind of camera and on frames or events."""
    trace = EVENT_TRACE if brief.sensor == "events" else 0.0
    view_settings = brief.view_settings(*_grid(brief.camera, brief.sensor), trace=trace)
    design_lobe = _forward_lobe if brief.camera.kind == "forward" else _panoramic_lobe
    return view_settings, design_lobe(brief, view_settings)


def tracking(brief: Brief, contrast: float = 1.0) -> Tracking:
    """A panorama matches its own place far better than a forward view, so more is asked of it.

    `contrast` is how much larger the model's scores are than correlations of KC codes.
    """
    if brief.camera.kind == "forward":
        return brief.build(Tracking)
    by_sensor = {
        "events": {"novelty": 0.3, "spread": 0.085 * contrast, "neutral": 1.6, "wariness": 0.5},
        "frames": {"novelty": 0.42, "spread": 0.088 * contrast, "neutral": 1.5, "likeness": 0.5},
    }
    return brief.build(
        Tracking,
        novelty_views=4,
        prior_compartments=1000,
        sharpness=4.5,
        hold=0.8,
        conviction=4.0,
        surprise=0.8,
        jump=0.001,
        **by_sensor[brief.sensor],
    )


def design(brief: Brief) -> Contents:
    view_settings, lobe = front_end(brief)
    check_range("steps", lobe.steps, *STEPS_RANGE)
    # Events are noisier than frames, so their panoramas get a longer code.
    longer = {"kc_count": 2048} if brief.sensor == "events" and lobe.wraps else {}
    cells = brief.build(KenyonCells, **longer)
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
    return brief.contents(view_settings, lobe, circuit, tracking(brief))


def _grid(camera: Camera, sensor: Sensor) -> tuple[int, int]:
    """(columns, rows), never finer than the camera."""
    width, height = camera.unwrapped_size
    if camera.kind == "forward":
        scale = min(1.0, math.sqrt(FORWARD_CELLS / (width * height)))
        return max(round(width * scale), 1), max(round(height * scale), 1)
    assert camera.fov_deg
    even_columns = 2 * round(camera.fov_deg / PANORAMA_COLUMN_DEG / 2)
    return min(max(even_columns, LEAST_PANORAMA_COLUMNS), width), min(PANORAMA_ROWS[sensor], height)


def _forward_lobe(brief: Brief, view_settings: ViewSettings) -> OpticLobe:
    """One lobe, which adapts: what a forward camera always sees, such as the road, says nothing about the place."""
    has_room = min(view_settings.columns, view_settings.rows) >= SMALLEST_FILTERED_GRID
    filters = {"surround": 1.5, "contrast": 3.0} if has_room else {}
    return brief.encoder(
        OpticLobe,
        view_settings,
        lobe_columns=view_settings.columns,
        dark=DARK[brief.sensor],
        adapt_views=100.0,
        **filters,
    )


def _panoramic_lobe(brief: Brief, view_settings: ViewSettings) -> OpticLobe:
    """A lobe for the 180 degrees ahead and, in a full panorama, one for those behind."""
    assert brief.camera.fov_deg
    columns = view_settings.columns
    return brief.encoder(
        OpticLobe,
        view_settings,
        lobes=2 if brief.camera.wraps and columns > 1 else 1,
        lobe_columns=max(min(int(columns * 180 / brief.camera.fov_deg), columns), 1),
        dark=DARK[brief.sensor],
        blur=0.5,
        surround=2.0,
        contrast=4.0,
        level_rows=True,
    )


LONGRANGE = Model(
    name="longrange",
    settings=settings_of(OpticLobe, KenyonCells, Tracking),
    design=design,
    teacher=CompartmentTeacher(blank=with_compartments, join=joined),
    readout=OverlapReadout,
    reference=LongRange,
    sensors=("frames", "events"),
)
