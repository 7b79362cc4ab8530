"""`matcher`, the baseline: whole views in floats, behind the optic lobe and the tracker of `longrange`."""

from __future__ import annotations

import numpy as np

from kenyon.contents import Contents, Matrix
from kenyon.learning.compartments import CompartmentTeacher
from kenyon.models import front_end, longrange
from kenyon.models.brief import Brief
from kenyon.models.model import Model, settings_of
from kenyon.readout.places import PlaceReadout
from kenyon.readout.tracking import TRACKING_GROUPS
from kenyon.reference.longrange import Matcher

SCORE_CONTRAST = 1.6
"""Whole views correlate about this much more widely than their KC codes."""


def design(brief: Brief) -> Contents:
    view_settings, lobe = front_end.design(brief)
    no_views = Matrix(np.zeros((0, lobe.lobes, lobe.cells), np.float32))
    return brief.contents(view_settings, lobe, no_views, longrange.tracking(brief, SCORE_CONTRAST))


def _blank(like: Matrix, count: int) -> Matrix:
    return Matrix(np.zeros((count, *like.values.shape[1:])))


def _join(first: Matrix, second: Matrix) -> Matrix:
    return Matrix(np.concatenate([first.values, second.values]))


MATCHER = Model(
    name="matcher",
    settings=settings_of(*front_end.GROUPS, *TRACKING_GROUPS),
    design=design,
    teacher=CompartmentTeacher(_blank, _join),
    readout=PlaceReadout,
    reference=Matcher,
    sensors=("frames", "events"),
    backends=("reference",),
)
