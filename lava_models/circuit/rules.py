"""The learning rules that a projection can have."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Annotated

from lava_models.base.settings import Settings, check_integers, check_range, limits

MAX_WEIGHT = 255
"""Loihi's weights have 8 bits."""

LONGEST_PAIRING_STEPS = 700
"""By then every gain of `Stdp` rounds to 0, even at the highest rate and the longest `tau_steps`."""


@dataclass(frozen=True)
class TeacherGated:
    """After a view, each synapse from a source that fired onto a taught target moves by `change`.

    Weights stay from 0 to 255, or, with `one_bit`, at 0 or 1. While a circuit learns, the targets
    of such a projection are driven by the teacher alone.
    """

    change: int = 1
    one_bit: bool = False

    @property
    def bounds(self) -> tuple[int, int]:
        return (0, 1) if self.one_bit else (0, MAX_WEIGHT)

    def __post_init__(self) -> None:
        low, high = (1, 1) if self.one_bit else (-MAX_WEIGHT, MAX_WEIGHT)
        check_integers("change", self.change, low, high)


@dataclass(frozen=True)
class Stdp(Settings):
    """A source that fires dt steps before its target comes to inhibit it (Zhu et al. 2020):

    weight -= rate (255 + weight) exp(-dt / tau_steps)
    """

    rate: float = 0.3
    tau_steps: Annotated[float, limits(0.01, 100)] = 1.25

    @property
    def bounds(self) -> tuple[int, int]:
        return -MAX_WEIGHT, 0

    @property
    def gains(self) -> list[int]:
        """The share of the way to -255, in 256ths, for dt = 1, 2, ... until it rounds to 0."""
        gains = (round(256 * self.rate * math.exp(-dt / self.tau_steps)) for dt in range(1, LONGEST_PAIRING_STEPS))
        return [gain for gain in gains if gain]

    def __post_init__(self) -> None:
        check_range("the learning rate", self.rate, 0, 1)
        super().__post_init__()


@dataclass(frozen=True)
class ThreeFactor(Settings):
    """Ardin's rule (Verheyen 2022, Eqs. 8.7 to 8.10): each step, weight += tag x amine.

    A spike on either side lowers the tag by exp(-|dt| / pairing_ms), for the latest pair of spikes,
    unless dt = 0. `amine` is released at step `release_step` of a taught view.
    """

    amine: float = 0.5
    release_step: int = 40
    pairing_ms: Annotated[float, limits(1, 1e6)] = 15.0
    tag_ms: Annotated[float, limits(1, 1e6)] = 40.0
    amine_ms: Annotated[float, limits(1, 1e6)] = 20.0
    floor: float = 0.0001

    def __post_init__(self) -> None:
        check_range("the learning rate", self.amine, 0, 100)
        super().__post_init__()
