"""`perfect`: the perfect memory of Baddeley et al. 2012, which keeps every view."""

from __future__ import annotations

import numpy as np

from encoders.spiking.pixels import Pixels
from kenyon.contents import Contents, Matrix
from kenyon.learning.every_view import teach_every_view
from kenyon.models import ardin
from kenyon.models.brief import Brief
from kenyon.models.eye import eye
from kenyon.models.model import Model, settings_of
from kenyon.readout.novelty import NearestViewReadout
from kenyon.reference.baddeley import Perfect


def design(brief: Brief) -> Contents:
    view_settings, pixels = eye(brief, 360, width=ardin.WIDTH, height=ardin.HEIGHT, preprocessing="thesis")
    return brief.contents(view_settings, pixels, Matrix(np.zeros((0, pixels.inputs))))


PERFECT = Model(
    name="perfect",
    settings=settings_of(Pixels),
    design=design,
    teacher=teach_every_view,
    readout=NearestViewReadout,
    reference=Perfect,
    backends=("reference",),
)
