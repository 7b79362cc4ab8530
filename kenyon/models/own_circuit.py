"""A user's own `Circuit`, behind an optic lobe that is sized to its input."""

from __future__ import annotations

import math

from encoders.lobe import OpticLobe
from kenyon.contents import Contents
from kenyon.models.longrange import SMALLEST_FILTERED_GRID
from kenyon.models.model import Brief, Model
from kenyon.reference.lif import FloatCircuit
from lava_models.errors import SettingError


def _design(brief: Brief) -> Contents:
    """The input is the ON vPNs, the OFF vPNs, and a strobe if their number is odd."""
    circuit, camera = brief.circuit, brief.camera
    assert circuit
    cells, strobe = divmod(circuit.inputs, 2)
    if cells < 2:
        raise SettingError("a circuit needs at least 4 inputs: an ON and an OFF vPN per cell.")
    width, height = camera.unwrapped_size
    divisors = (rows for rows in range(1, cells + 1) if cells % rows == 0)
    rows = min(divisors, key=lambda rows: abs(math.log(cells / rows**2 * height / width)))
    columns = cells // rows
    viewing = brief.viewing({"columns": columns, "rows": rows})
    fixed = brief.geometry(viewing) | {"lobe_columns": columns, "lobes": 1, "steps": circuit.steps}
    fixed |= {"strobe": bool(strobe), "mean": None, "variance": None}
    filters = {"surround": 2.0, "contrast": 4.0} if columns >= SMALLEST_FILTERED_GRID else {}
    return Contents(brief.model, camera, viewing, brief.take(OpticLobe, fixed, **filters), circuit)


OWN_CIRCUIT = Model(_design, FloatCircuit)
