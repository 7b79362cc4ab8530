"""`opponent`: `longrange` with no scan. Beside each goal view stand two anti-goals, the same view turned."""

from __future__ import annotations

from dataclasses import replace

from kenyon.contents import Contents
from kenyon.models import longrange
from kenyon.models.brief import Brief
from lava_models.base.errors import SettingError

ANTI_GOAL_DEG = 12.0
"""Two columns of a panorama: the three MBONs differ, yet a heading between two still matches both."""


def design(brief: Brief) -> Contents:
    contents = longrange.design(brief)
    column_deg = contents.encoder.column_deg
    if column_deg is None:
        raise SettingError("opponent memories need a camera with a field of view, such as forward:90.")
    assert contents.tracking
    turn = max(round(ANTI_GOAL_DEG / column_deg), 1)
    return replace(
        contents,
        encoder=replace(contents.encoder, shifts=(0,)),
        tracking=replace(contents.tracking, banks=(-turn, 0, turn)),
    )


OPPONENT = replace(longrange.LONGRANGE, name="opponent", design=design)
