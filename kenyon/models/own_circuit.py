"""A user's own `Circuit`, behind an optic lobe that is sized to its input."""

from __future__ import annotations

import math
from functools import partial

from encoders.optics.camera import Camera
from encoders.spiking.centre_surround import CentreSurround
from encoders.spiking.lobe import OpticLobe
from kenyon.contents import Contents
from kenyon.learning.every_view import teach_every_view
from kenyon.models.brief import Brief
from kenyon.models.front_end import SMALLEST_FILTERED_GRID
from kenyon.models.model import Model, settings_of
from kenyon.readout.novelty import CircuitReadout
from kenyon.reference.lif import FloatCircuit
from lava_models.base.errors import SettingError
from lava_models.circuit import Circuit

NAME = "circuit"


def model_of(circuit: Circuit) -> Model:
    return Model(
        name=NAME,
        settings=settings_of(OpticLobe, CentreSurround, but=("columns", "rows", "steps")),
        design=partial(design, circuit),
        teacher=teach_every_view,
        readout=CircuitReadout,
        reference=FloatCircuit,
    )


def design(circuit: Circuit, brief: Brief) -> Contents:
    """The input is the ON vPNs, the OFF vPNs, and a strobe if their number is odd."""
    cells, strobes = divmod(circuit.inputs, 2)
    if cells < 2:
        raise SettingError("a circuit needs at least 4 inputs: an ON and an OFF vPN per cell.")
    rows = _rows_for(cells, brief.camera)
    columns = cells // rows
    view_settings = brief.view_settings(columns, rows)
    filters = {"surround": 2.0, "contrast": 4.0} if columns >= SMALLEST_FILTERED_GRID else {}
    lobe = brief.encoder(
        OpticLobe,
        view_settings,
        filter=brief.build(CentreSurround, **filters),
        lobe_columns=columns,
        steps=circuit.steps,
        strobe=bool(strobes),
    )
    return brief.contents(view_settings, lobe, circuit)


def _rows_for(cells: int, camera: Camera) -> int:
    """Of the grids with exactly so many cells, the one whose shape is nearest the camera's."""
    width, height = camera.unwrapped_size
    divisors = (rows for rows in range(1, cells + 1) if cells % rows == 0)
    return min(divisors, key=lambda rows: abs(math.log(cells / rows**2 * height / width)))
