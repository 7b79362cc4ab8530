"""`matcher-1bit`, the baseline at equal memory: `matcher` with a bit for each KC that `longrange` would have."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from kenyon.contents import Contents, Matrix
from kenyon.models import longrange, matcher
from kenyon.models.brief import Brief
from kenyon.models.model import settings_of
from kenyon.reference.matcher_1bit import OneBitMatcher
from lava_models.base.settings import Settings, setting


@dataclass(frozen=True)
class Budget(Settings):
    bits: Annotated[
        int, setting("The most bits of a compartment, over all lobes. Default: one for each KC of longrange.", 2, 2**20)
    ]


def design(brief: Brief) -> Contents:
    """The front end and the tracking are those of `matcher`, as its scores are on the same scale."""
    in_floats = matcher.design(brief)
    _, lobes, features = in_floats.matrix.values.shape
    budget = brief.build(Budget, bits=_kc_count(brief))
    kept = min(budget.bits // lobes, features)
    return replace(in_floats, network=Matrix(np.zeros((0, lobes, kept), bool)))


def _kc_count(brief: Brief) -> int:
    """Each KC of `longrange` has a one-bit synapse that learns, onto each compartment."""
    circuit = longrange.design(brief).circuit
    return sum(circuit.sizes[projection.source] for projection in circuit.projections if projection.rule)


MATCHER_1BIT = replace(
    matcher.MATCHER,
    name="matcher-1bit",
    settings={**matcher.MATCHER.settings, "kc_count": longrange.LONGRANGE.settings["kc_count"], **settings_of(Budget)},
    design=design,
    reference=OneBitMatcher,
)
