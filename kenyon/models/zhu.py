"""`zhu`: Zhu et al. 2020, which learns the order in which KCs fire, from events in steps of 1 ms."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Annotated

from encoders.spiking.adaptive_pns import AdaptivePns
from kenyon.contents import Contents
from kenyon.learning.every_view import teach_every_view
from kenyon.models.brief import Brief
from kenyon.models.model import Model, settings_of
from kenyon.readout.novelty import NoveltyReadout
from kenyon.reference.zhu import Zhu
from lava_models import zhu
from lava_models.base.settings import Settings, setting

# The thesis pools events to this grid.
COLUMNS = 32
ROWS = 7


@dataclass(frozen=True)
class ZhuSettings(Settings):
    kc_count: Annotated[int, setting("The KCs of both groups together.", 2, 1_000_000)] = 10_000
    fan_in: Annotated[int, setting("The PNs that a KC hears.", 1, 16_384)] = zhu.FAN_IN
    learning_rate: Annotated[
        float, setting("The share of the way to full inhibition that one pair of spikes goes.", 0, 1)
    ] = zhu.LEARNING_RATE


def design(brief: Brief) -> Contents:
    view_settings = brief.view_settings(COLUMNS, ROWS)
    steps = round(view_settings.view_ms)
    from_frames = brief.sensor == "frames"
    view_settings = replace(view_settings, slices=1 if from_frames else steps)
    pns = brief.encoder(AdaptivePns, view_settings, steps=steps, from_frames=from_frames)
    settings = brief.build(ZhuSettings, fan_in=min(zhu.FAN_IN, pns.inputs))
    circuit = zhu.zhu_circuit(pns.inputs, steps, settings.kc_count, settings.fan_in, settings.learning_rate, brief.seed)
    return brief.contents(view_settings, pns, circuit)


ZHU = Model(
    name="zhu",
    settings=settings_of(ZhuSettings),
    design=design,
    teacher=teach_every_view,
    readout=NoveltyReadout,
    reference=Zhu,
    sensors=("events",),
)
