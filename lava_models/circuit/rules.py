"""The learning rules that a projection can have."""

from __future__ import annotations

import math
from dataclasses import dataclass

from lava_models.base.settings import check_integers, check_range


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
        return 0, 1 if self.one_bit else 255

    def __post_init__(self) -> None:
        check_integers("change", self.change, 1 if self.one_bit else -255, self.bounds[1])


@dataclass(frozen=True)
class Stdp:
    """A source that fires dt steps before its target comes to inhibit it (Zhu et al. 2020):

    weight -= rate (255 + weight) exp(-dt / tau_steps)
    """

    rate: float = 0.3
    tau_steps: float = 1.25

    @property
    def bounds(self) -> tuple[int, int]:
        return -255, 0

    @property
    def gains(self) -> list[int]:
        """The share of the way to -255, in 256ths, for dt = 1, 2, ... until it rounds to 0."""
        gains = (round(256 * self.rate * math.exp(-dt / self.tau_steps)) for dt in range(1, 700))
        return [gain for gain in gains if gain]

    def __post_init__(self) -> None:
        check_range("the learning rate", self.rate, 0, 1)
        check_range("tau_steps", self.tau_steps, 0.01, 100)


@dataclass(frozen=True)
class ThreeFactor:
    """Ardin's rule (Verheyen 2022, Eqs. 8.7 to 8.10): each step, weight += tag x amine.

    A spike on either side lowers the tag by exp(-|dt| / pairing_ms), for the latest pair of spikes,
    unless dt = 0. `amine` is released at step `release_step` of a taught view.
    """

    amine: float = 0.5
    release_step: int = 40
    pairing_ms: float = 15.0
    tag_ms: float = 40.0
    amine_ms: float = 20.0
    floor: float = 0.0001

    def __post_init__(self) -> None:
        check_range("the learning rate", self.amine, 0, 100)
        for name in ("pairing_ms", "tag_ms", "amine_ms"):
            check_range(name, getattr(self, name), 1, 1e6)
