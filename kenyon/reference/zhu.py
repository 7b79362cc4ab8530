"""Zhu et al. 2020, by Appendix A of Verheyen 2022, in mV and ms. It takes the adaptive PNs' spikes."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from kenyon.contents import Contents
from kenyon.reference.wiring import INPUT, links_between
from lava_models.circuit import Circuit
from lava_models.circuit.rules import Stdp

GROUPS = ("kc_a", "kc_b")

# Table A.1: the KCs and the APL, and then the MBON.
V_REST = -60.0
V_THRESHOLD = -45.0
V_RESET = -50.0
TAU_V_MS = 11.5
INPUT_GAIN = 20.0
APL_TO_KC = -0.05
KC_COUNT = 10_000
MBON_REST = -55.0
MBON_RESET = -50.0
MBON_TAU_MS = 20.0

# The table's MBON threshold of +15 mV and gain of -10 would never let it fire. Here the threshold
# is 15 mV above rest, and the gain is calibrated.
MBON_THRESHOLD = MBON_REST + 15
MBON_GAIN = 10.0

# Calibrated, for the five PNs to a KC of the authors' 2023 release. Other numbers of PNs keep the
# variance of a KC's input, as far as the circuit's 8-bit weights reach.
PN_TO_KC_MV = 6.0
FAN_IN = 5
MAX_PN_TO_KC_MV = 255 / 32

# The rule of the 2023 release, with a calibrated bound. Beyond the window, a pair would add under 1% of its most.
TAU_PAIRING_MS = 1.25
PAIRING_WINDOW_MS = 6
FULL_INHIBITION_MV = 255.0
STORED_FULL_INHIBITION = -255
"""The weight that stands for it in a memory."""


class _Group:
    """The synapses of one group of KCs: from the PNs, and among themselves, as shares of full inhibition."""

    def __init__(self, circuit: Circuit, name: str) -> None:
        (claws,) = links_between(circuit, INPUT, name)
        (recurrent,) = links_between(circuit, name, name)
        rule = recurrent.projection.rule
        assert isinstance(rule, Stdp)
        self.size = circuit.sizes[name]
        fan_in = len(claws.synapses.values) / self.size
        self.claws_mv = min(PN_TO_KC_MV * math.sqrt(FAN_IN / fan_in), MAX_PN_TO_KC_MV) * claws.connections()
        self.inhibition = recurrent.learned_or(0.0) / STORED_FULL_INHIBITION
        self._learning_rate = rule.rate
        self._recurrent = recurrent.synapses

    def synapses_of(self, kc: int) -> tuple[np.ndarray, np.ndarray]:
        """Its targets, and a view of its inhibition of each."""
        row = slice(*self._recurrent.starts[kc : kc + 2])
        return self._recurrent.targets[row], self.inhibition[row]

    def learn(self, since_spike_ms: np.ndarray) -> None:
        """A KC that fired dt before a target: inhibition += rate (1 - inhibition) exp(-dt / TAU_PAIRING_MS).

        The rule's depression decays in 0.1 ms, and is nil at steps of 1 ms.
        """
        for kc in np.flatnonzero((since_spike_ms > 0) & (since_spike_ms <= PAIRING_WINDOW_MS)):
            targets, inhibition = self.synapses_of(kc)
            followed = since_spike_ms[targets] == 0
            gain = self._learning_rate * np.exp(-since_spike_ms[kc] / TAU_PAIRING_MS)
            inhibition[followed] += gain * (1 - inhibition[followed])


class _KenyonCells:
    """The state of one group at one heading."""

    def __init__(self, group: _Group) -> None:
        self._group = group
        self._v = np.full(group.size, V_REST)
        self._since_spike_ms = np.full(group.size, np.inf)
        self.firing = np.empty(0, int)

    def step(self, pn_spikes: np.ndarray, apl_spiked: bool, learning: bool) -> None:
        v = self._v
        v += (V_REST - v + INPUT_GAIN * APL_TO_KC * apl_spiked) / TAU_V_MS  # Eq. A.1
        v += self._group.claws_mv @ pn_spikes
        for kc in self.firing:
            targets, inhibition = self._group.synapses_of(kc)
            v[targets] -= FULL_INHIBITION_MV * inhibition
        self.firing = np.flatnonzero(v > V_THRESHOLD)
        v[self.firing] = V_RESET
        self._since_spike_ms += 1
        self._since_spike_ms[self.firing] = 0
        if learning and len(self.firing):
            self._group.learn(self._since_spike_ms)


@dataclass
class _Apl:
    v: float = V_REST
    spiked: bool = False

    def step(self, kc_spikes: int) -> None:
        self.v += (V_REST - self.v + INPUT_GAIN * kc_spikes) / TAU_V_MS  # Eq. A.1
        self.spiked = self.v > V_THRESHOLD
        if self.spiked:
            self.v = V_RESET


@dataclass
class _Mbon:
    gain: float
    v: float = MBON_REST
    current: float = 0.0

    def step(self, kc_spikes: int) -> bool:
        self.current += self.gain * kc_spikes - self.current / MBON_TAU_MS  # Eq. A.6
        self.v += (MBON_REST - self.v + self.current) / MBON_TAU_MS  # Eq. A.5, with v for its dv
        spiked = self.v > MBON_THRESHOLD
        if spiked:
            self.v = MBON_RESET
            self.current = 0.0
        return spiked


class _Neurons:
    """All neurons at one heading. A spike arrives one step after it is sent."""

    def __init__(self, groups: list[_Group]) -> None:
        self._kcs = [_KenyonCells(group) for group in groups]
        self._apl = _Apl()
        self._mbon = _Mbon(MBON_GAIN * KC_COUNT / sum(group.size for group in groups))

    def step(self, pn_spikes: np.ndarray, learning: bool) -> bool:
        """Whether the MBON spikes."""
        kc_spikes = sum(len(kcs.firing) for kcs in self._kcs)
        for kcs in self._kcs:
            kcs.step(pn_spikes, self._apl.spiked, learning)
        self._apl.step(kc_spikes)
        return self._mbon.step(kc_spikes)


class Zhu:
    """Unlike the integer circuit, it runs on from view to view, with a state for each heading."""

    def __init__(self, contents: Contents) -> None:
        self._groups = [_Group(contents.circuit, name) for name in GROUPS]
        self._by_heading: list[_Neurons] = []

    def run(self, features: np.ndarray, teacher: np.ndarray | None = None) -> np.ndarray:
        """The MBON's spikes for each view and heading."""
        views, headings, steps = features.shape[:3]
        while len(self._by_heading) < headings:
            self._by_heading.append(_Neurons(self._groups))
        novelty = np.zeros((views, headings))
        for view, heading in np.ndindex(views, headings):
            for pn_spikes in features[view, heading].reshape(steps, -1).astype(float):
                novelty[view, heading] += self._by_heading[heading].step(pn_spikes, learning=teacher is not None)
        return novelty.reshape(-1, 1)

    def weights(self) -> list[np.ndarray]:
        """Rounded to the circuit's 8 bits, in which a memory keeps them."""
        return [np.rint(STORED_FULL_INHIBITION * group.inhibition).astype(np.int16) for group in self._groups]
