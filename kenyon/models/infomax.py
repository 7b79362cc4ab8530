"""`infomax`: the network of Baddeley et al. 2012, which has no spiking form."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from encoders.spiking.pixels import Pixels
from kenyon.contents import Contents, Matrix
from kenyon.learning.every_view import teach_every_view
from kenyon.models.brief import Brief
from kenyon.models.eye import eye
from kenyon.models.model import Model, settings_of
from kenyon.readout.novelty import NoveltyReadout
from kenyon.reference.baddeley import Infomax
from lava_models.base.settings import Settings, setting

HEIGHT = 17
"""Baddeley et al.'s image is 90 x 17."""

MEAN_SQUARE = 1 / 3
"""Of pixels that are spread evenly from 0 to 1."""


@dataclass(frozen=True)
class InfomaxSettings(Settings):
    units: Annotated[int, setting("The novelty units, M; by default one for each of the N pixels.", 1, 16_384)]
    learning_rate: Annotated[float, setting("The rate, before it is divided by N M.", 0, 1000)] = 0.97


def design(brief: Brief) -> Contents:
    view_settings, pixels = eye(brief, 360, height=HEIGHT, preprocessing="plain")
    # Views of one length: otherwise the darkest heading is the most familiar, unless all 360 degrees are seen.
    pixels = replace(pixels, norm=pixels.norm or math.sqrt(MEAN_SQUARE * pixels.inputs))
    settings = brief.build(InfomaxSettings, units=pixels.inputs)
    weights = np.random.default_rng(brief.seed).uniform(-0.5, 0.5, (settings.units, pixels.inputs))
    weights = (weights - weights.mean(axis=1, keepdims=True)) / weights.std(axis=1, keepdims=True)
    return brief.contents(view_settings, pixels, Matrix(weights, settings.learning_rate))


INFOMAX = Model(
    name="infomax",
    settings=settings_of(Pixels, InfomaxSettings),
    design=design,
    teacher=teach_every_view,
    readout=NoveltyReadout,
    reference=Infomax,
    backends=("reference",),
)
