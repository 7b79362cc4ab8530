"""Ardin et al. 2016, with the equation numbers of Verheyen 2022 and the authors' order of steps, in mV, pA and ms."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from kenyon.contents import Contents
from kenyon.reference.wiring import links_between
from lava_models.circuit.rules import ThreeFactor


class Neuron(NamedTuple):
    """capacitance dv/dt = k (v - v_rest) (v - v_threshold) - u + I
    du/dt = a (b (v - v_rest) - u)

    and where v > v_threshold it spikes, v = c and u += d (Eqs. 8.2 to 8.4).
    """

    capacitance: float
    k: float
    v_rest: float
    v_threshold: float
    a: float
    b: float
    c: float
    d: float


class Synapse(NamedTuple):
    """I = weight S (0 - v), where a spike adds `quantum` to the transmitter S, which decays (Eqs. 8.5, 8.6)."""

    weight: float
    quantum: float
    tau_ms: float

    def transmitter_change(self, transmitter: np.ndarray, spikes: np.ndarray) -> np.ndarray:
        return self.quantum * spikes - transmitter / self.tau_ms


# Table 8.1.
PN = Neuron(capacitance=100, k=2, v_rest=-60, v_threshold=-40, a=0.3, b=-0.2, c=-65, d=8)
KC = Neuron(capacitance=4, k=0.035, v_rest=-85, v_threshold=-25, a=0.01, b=-0.3, c=-65, d=8)
MBON = PN

# The authors' MATLAB model.
PN_TO_KC = Synapse(weight=0.25, quantum=0.93, tau_ms=3)
KC_TO_MBON = Synapse(weight=2.0, quantum=8, tau_ms=8)
LEAST_WEIGHT = 0.0001
VIEW_MS = 50
DRIVEN_MS = 40
AMINE_RELEASE_MS = 40
TAU_PAIRING_MS = 15
TAU_TAG_MS = 40
TAU_AMINE_MS = 20

MBON_SUBSTEPS = 10


class Cells:
    """Neurons that start at rest, and when each last spiked."""

    def __init__(self, kind: Neuron, size: int) -> None:
        self.kind = kind
        self.v = np.full(size, float(kind.v_rest))
        self.u = np.zeros(size)
        self.spikes = np.zeros(size)
        self.spiked_at_ms = np.full(size, -np.inf)

    def step(self, current: np.ndarray) -> None:
        """The reset, two half steps of v, and a step of u."""
        self.spikes = self._reset()
        for _ in range(2):
            self.v += 0.5 * (self._intrinsic_current() + current) / self.kind.capacitance
        self._recover(1)

    def implicit_step(self, conductance: float) -> None:
        """Departs from the authors, whose MBON runs to infinity: the conductance is taken implicitly."""
        capacitance = self.kind.capacitance
        dt = 1 / MBON_SUBSTEPS
        self.spikes = np.zeros(len(self.v))
        for _ in range(MBON_SUBSTEPS):
            self.spikes += self._reset()
            self.v = (self.v + dt * self._intrinsic_current() / capacitance) / (1 + dt * conductance / capacitance)
            self._recover(dt)

    def _intrinsic_current(self) -> np.ndarray:
        return self.kind.k * (self.v - self.kind.v_rest) * (self.v - self.kind.v_threshold) - self.u

    def _recover(self, dt: float) -> None:
        self.u += dt * self.kind.a * (self.kind.b * (self.v - self.kind.v_rest) - self.u)

    def _reset(self) -> np.ndarray:
        spiking = self.v > self.kind.v_threshold
        self.v[spiking] = self.kind.c
        self.u[spiking] += self.kind.d
        return spiking.astype(float)


class Ardin:
    """Each pixel is the current into a PN. Only the weights last from one view to the next."""

    def __init__(self, contents: Contents) -> None:
        (claws,) = links_between(contents.circuit, "pn", "kc")
        (output,) = links_between(contents.circuit, "kc", "mbon")
        rule = output.projection.rule
        assert isinstance(rule, ThreeFactor)
        self._released_amine = rule.amine
        self._claws = PN_TO_KC.weight * claws.connections()
        self._weights = output.learned_or(KC_TO_MBON.weight)

    def run(self, features: np.ndarray, teacher: np.ndarray | None = None) -> np.ndarray:
        """The MBON's spikes for each view and heading."""
        images = features.reshape(-1, self._claws.shape[1]).astype(float)
        return np.array([[self._present(image, learning=teacher is not None)] for image in images])

    def weights(self) -> list[np.ndarray]:
        return [self._weights.copy()]

    def _present(self, image: np.ndarray, learning: bool) -> float:
        kc_count, pn_count = self._claws.shape
        pn = Cells(PN, pn_count)
        kc = Cells(KC, kc_count)
        mbon = Cells(MBON, 1)
        pn_transmitter = np.zeros(pn_count)
        kc_transmitter = np.zeros(kc_count)
        tag = np.zeros(kc_count)
        amine = 0.0
        novelty = 0.0
        for t_ms in range(1, VIEW_MS + 1):
            pn_transmitter += PN_TO_KC.transmitter_change(pn_transmitter, pn.spikes)
            kc_transmitter += KC_TO_MBON.transmitter_change(kc_transmitter, kc.spikes)
            if learning:
                _update_tag(tag, kc, mbon)
                released = self._released_amine if t_ms == AMINE_RELEASE_MS else 0.0
                amine += released - amine / TAU_AMINE_MS  # Eq. 8.8
                self._weights = np.maximum(self._weights + tag * amine, LEAST_WEIGHT)  # Eq. 8.7
            pn.step(image if t_ms <= DRIVEN_MS else np.zeros(pn_count))
            kc.step((self._claws @ pn_transmitter) * (0 - kc.v))  # Eq. 8.5
            mbon.implicit_step(self._weights @ kc_transmitter)
            for cells in (kc, mbon):
                cells.spiked_at_ms[cells.spikes > 0] = t_ms
            novelty += mbon.spikes[0]
        return novelty


def _update_tag(tag: np.ndarray, kc: Cells, mbon: Cells) -> None:
    """A spike on either side pairs the latest spikes of both, unless they fell in the same step."""
    either_spikes = kc.spikes + mbon.spikes > 0
    both_have_spiked = np.isfinite(kc.spiked_at_ms + mbon.spiked_at_ms)
    paired = np.flatnonzero(either_spikes & both_have_spiked)
    apart_ms = np.abs(kc.spiked_at_ms[paired] - mbon.spiked_at_ms)
    tag -= tag / TAU_TAG_MS  # Eq. 8.9
    tag[paired] -= np.where(apart_ms > 0, np.exp(-apart_ms / TAU_PAIRING_MS), 0)  # Eq. 8.10
