"""`longrange`: an optic lobe, a sparse code, and an MBON for each stretch of route."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Annotated

from encoders.spiking.edges import Edges
from encoders.spiking.lobe import OpticLobe
from encoders.spiking.rates import SATURATION_SD
from kenyon.contents import Contents
from kenyon.learning.compartments import CompartmentTeacher
from kenyon.models import front_end
from kenyon.models.brief import Brief
from kenyon.models.model import Model, settings_of
from kenyon.readout.places import OverlapReadout
from kenyon.readout.tracking import TRACKING_GROUPS, Motion, Opening, Steering, Tracking, Weighing
from kenyon.reference.longrange import LongRange
from lava_models.base.settings import Settings, check_range, setting
from lava_models.longrange import joined, longrange_circuit, with_compartments

PANORAMA_OPENING = Opening(novelty=0.6, novelty_views=0.0, least_views=5)
"""About a compartment for 2.5 m at 0.5 m a view. Twice as many steer a little better, for twice the energy."""

FORWARD_OPENING = {"frames": Opening(), "events": Opening(novelty=0.7, least_views=2)}
"""Successive views of events differ by their noise alone, and would each have a compartment."""

PANORAMA_WEIGHING = Weighing(conviction=2.0, neutral=1.3, rigour=0.0, chance=0.12, spread=0.03)
"""A panorama matches its own place far better than a forward view does, so more is asked of it; but always
the same, as open land matches far less well than a street. Its scores are each the mean of two lobes' best of 15
headings, so unrelated ones are higher and vary less."""

STEPS_RANGE = (3, 32)
"""A vPN needs a step to fire in and the circuit two to answer; the chip learns in views of at most 63."""


@dataclass(frozen=True)
class KenyonCells(Settings):
    kc_count: Annotated[int, setting("The KCs of all lobes together.", 16, 65_536)] = 1024
    fan_in: Annotated[int, setting("The cells that a KC hears: it adds half and subtracts half.", 2, 64)] = 10
    kc_threshold: Annotated[
        float, setting("In standard deviations of a KC's summed input; 1 leaves 16% active.", 0, 4)
    ] = 1.15


PANORAMA_KCS = {"frames": KenyonCells(1024, 8, 1.0), "events": KenyonCells(2048, 8, 1.0)}
"""A sparse code, as every active KC costs energy at every compartment. Events are noisier, so theirs is longer."""

FORWARD_KCS = KenyonCells(2048, 2, 0.3)
"""A forward view has less to go by, so a third are active. Each compares two cells, so no strong edge sways many."""


def tracking(brief: Brief, contrast: float = 1.0) -> Tracking:
    """`contrast` is how much larger the model's scores are than correlations of KC codes."""
    forward = brief.camera.kind == "forward"
    usual = Weighing() if forward else PANORAMA_WEIGHING
    return Tracking(
        opening=brief.build(Opening, **vars(FORWARD_OPENING[brief.sensor] if forward else PANORAMA_OPENING)),
        weighing=brief.build(Weighing, **vars(usual.scaled(contrast))),
        motion=brief.build(Motion),
        steering=brief.build(Steering),
    )


def _kenyon_cells(brief: Brief, lobe: OpticLobe) -> KenyonCells:
    if not isinstance(lobe.filter, Edges):
        return brief.build(KenyonCells)
    usual = FORWARD_KCS if brief.camera.kind == "forward" else PANORAMA_KCS[brief.sensor]
    return brief.build(KenyonCells, **vars(usual))


def design(brief: Brief) -> Contents:
    view_settings, lobe = front_end.design(brief)
    check_range("steps", lobe.steps, *STEPS_RANGE)
    cells = _kenyon_cells(brief, lobe)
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


LONGRANGE = Model(
    name="longrange",
    settings=settings_of(*front_end.GROUPS, KenyonCells, *TRACKING_GROUPS),
    design=design,
    teacher=CompartmentTeacher(blank=with_compartments, join=joined),
    readout=OverlapReadout,
    reference=LongRange,
    sensors=("frames", "events"),
)
