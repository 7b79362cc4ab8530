"""`ardin` and `ardin-lif`: Ardin et al. 2016, with the paper's sizes and preprocessing as defaults."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated

from encoders.spiking.pixels import Pixels
from kenyon.contents import Contents
from kenyon.learning.every_view import teach_every_view
from kenyon.models.brief import Brief
from kenyon.models.eye import ARDIN_FOV_DEG, eye
from kenyon.models.model import Model, settings_of
from kenyon.readout.novelty import NoveltyReadout
from kenyon.reference.ardin import Ardin
from kenyon.reference.lif import FloatCircuit
from lava_models import ardin
from lava_models.base.settings import Settings, setting
from lava_models.circuit import Circuit

# The paper's image, its KCs and their inputs, and the length to which it scales the image.
WIDTH = 36
HEIGHT = 10
KCS_PER_PN = 20_000 / (WIDTH * HEIGHT)
FAN_IN = 10
NORM = 5250.0


@dataclass(frozen=True)
class ArdinSettings(Settings):
    kc_count: Annotated[int, setting("The KCs; by default 20,000 for each 360 pixels.", 2, 1_000_000)]
    fan_in: Annotated[int, setting("The PNs that a KC hears.", 1, 16_384)] = FAN_IN
    learning_rate: Annotated[float, setting("The amine that a taught view releases.", 0, 100)] = ardin.LEARNING_RATE


def design(build_circuit: Callable[..., Circuit], brief: Brief) -> Contents:
    view_settings, pixels = eye(
        brief,
        ARDIN_FOV_DEG,
        width=WIDTH,
        height=HEIGHT,
        # Inverted, as Ardin's views are, sparse events make so even an image that hardly a KC fires.
        preprocessing="thesis" if brief.sensor == "events" else "ardin",
        steps=ardin.STEPS,
        driven_steps=ardin.DRIVEN_STEPS,
        spike_unit=ardin.CURRENT_STEP,
    )
    pixels = replace(pixels, norm=pixels.norm or _norm(pixels))
    settings = brief.build(ArdinSettings, kc_count=round(KCS_PER_PN * pixels.inputs), fan_in=min(FAN_IN, pixels.inputs))
    circuit = build_circuit(pixels.inputs, settings.kc_count, settings.fan_in, settings.learning_rate, brief.seed)
    return brief.contents(view_settings, pixels, circuit)


def _norm(pixels: Pixels) -> float:
    """The paper's for its own image. Any other gets Eq. 8.11 of Verheyen 2022, which aims at 2% active KCs."""
    if pixels.inputs == WIDTH * HEIGHT and pixels.preprocessing == "ardin":
        return NORM
    return 267.14 * math.sqrt(pixels.inputs) + 240


ARDIN = Model(
    name="ardin",
    settings=settings_of(Pixels, ArdinSettings),
    design=partial(design, ardin.ardin_circuit),
    teacher=teach_every_view,
    readout=NoveltyReadout,
    reference=Ardin,
    backends=("lava", "direct", "reference"),
)

ARDIN_LIF = Model(
    name="ardin-lif",
    settings=ARDIN.settings,
    design=partial(design, ardin.ardin_lif_circuit),
    teacher=teach_every_view,
    readout=NoveltyReadout,
    reference=FloatCircuit,
)
