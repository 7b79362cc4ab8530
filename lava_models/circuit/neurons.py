"""The kinds of neuron and synapse that a circuit can have."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from lava_models.base.settings import Settings, check_integers, limits

DECAY_UNIT = 4096
"""A LIF's decays are in 4096ths."""

INPUT_SHIFT = 6
"""A LIF's current and voltage have this many bits below one unit of weight."""

MAX_THRESHOLD = 2**17 - 1


@dataclass(frozen=True, eq=False)
class Lif:
    """Loihi's integer neuron. With D(x, d) = sign(x) (|x| (4096 - d) >> 12), each step is

    u = wrap24(D(u, du + 1) + (input << 6))
    v = clip24(D(v, dv) + u + (bias_mant << bias_exp))
    and where v > (vth << 6) it spikes, and v = 0.
    """

    du: int
    dv: int
    vth: int
    bias_mant: int | np.ndarray = 0
    bias_exp: int = 0

    def __post_init__(self) -> None:
        for name, high in (("du", DECAY_UNIT - 1), ("dv", DECAY_UNIT - 1), ("vth", MAX_THRESHOLD), ("bias_exp", 7)):
            check_integers(name, getattr(self, name), 0, high)
            object.__setattr__(self, name, int(getattr(self, name)))
        check_integers("bias_mant", self.bias_mant, -4096, 4095)
        bias = np.asarray(self.bias_mant, np.int32)
        object.__setattr__(self, "bias_mant", bias if bias.ndim else int(bias))

    @property
    def bias(self) -> np.ndarray:
        """What is added to v at every step: one value, or one for each neuron."""
        return np.asarray(self.bias_mant) << self.bias_exp


@dataclass(frozen=True)
class Graded:
    """Sends its summed input on as one graded spike, and keeps no state (Loihi 2's `GradedVec`)."""


@dataclass(frozen=True)
class Izhikevich(Settings):
    """Ardin's neuron (Verheyen 2022, Eqs. 8.2 to 8.4), in steps of 1 ms. Only a CPU can run it.

    capacitance dv/dt = k (v - v_rest) (v - v_threshold) - u + I
    du/dt = a (b (v - v_rest) - u)
    and where v > v_threshold it spikes, v = c and u += d.

    With `substeps`, each step is that many implicit steps, any of which may spike. That keeps the
    voltage finite under a conductance for which the published Euler step overflows.
    """

    capacitance: Annotated[float, limits(1e-3, 1e6)]
    k: float
    v_rest: float
    v_threshold: float
    a: float
    b: float
    c: float
    d: float
    substeps: Annotated[int, limits(0, 1000)] = 0


@dataclass(frozen=True)
class Conductance(Settings):
    """I = weight S (0 - v), where a spike adds `quantum` to S, which decays in `tau_ms` (Eqs. 8.5, 8.6)."""

    quantum: float
    tau_ms: Annotated[float, limits(1, 1e6)]
