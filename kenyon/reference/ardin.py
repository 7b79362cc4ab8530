"""Ardin et al. 2016, with the equation numbers of Verheyen 2022 and the authors' order of steps."""

from __future__ import annotations

import numpy as np

from kenyon.contents import Contents
from lava_models.ardin import DRIVEN_STEPS
from lava_models.circuit import Circuit
from lava_models.circuit.neurons import Izhikevich
from lava_models.circuit.rules import ThreeFactor


class Cells:
    """Izhikevich neurons at rest, and when each last spiked."""

    def __init__(self, kind: Izhikevich, size: int) -> None:
        self.kind, self.v, self.u = kind, np.full(size, float(kind.v_rest)), np.zeros(size)
        self.spikes, self.spiked_at = np.zeros(size), np.full(size, -np.inf)

    def step(self, current: np.ndarray) -> None:
        """Eqs. 8.2 to 8.4: the reset, two half steps of v, and a step of u."""
        n = self.kind
        self.spikes = self._reset()
        for _ in range(2):
            self.v = self.v + 0.5 * (self._intrinsic() + current) / n.capacitance
        self.u = self.u + n.a * (n.b * (self.v - n.v_rest) - self.u)

    def implicit_step(self, conductance: float) -> None:
        """Departs from the authors, whose MBON runs to infinity: the conductance is taken implicitly."""
        n, self.spikes = self.kind, np.zeros(len(self.v))
        dt = 1 / n.substeps
        for _ in range(n.substeps):
            self.spikes += self._reset()
            self.v = (self.v + dt * self._intrinsic() / n.capacitance) / (1 + dt * conductance / n.capacitance)
            self.u = self.u + dt * n.a * (n.b * (self.v - n.v_rest) - self.u)

    def _intrinsic(self) -> np.ndarray:
        return self.kind.k * (self.v - self.kind.v_rest) * (self.v - self.kind.v_threshold) - self.u

    def _reset(self) -> np.ndarray:
        spiking = self.v > self.kind.v_threshold
        self.v[spiking] = self.kind.c
        self.u[spiking] += self.kind.d
        return spiking.astype(float)


class Ardin:
    """After a view, `cells` holds the PNs, KCs and MBON as it left them."""

    def __init__(self, contents: Contents) -> None:
        assert isinstance(contents.network, Circuit)
        self._circuit = contents.network
        _, self._claws, output = (p["weights"].astype(float) for p in self._circuit.plain()["projections"])
        self._weights = output[0].copy()
        self.cells: list[Cells] = []

    def run(self, features: np.ndarray, teacher: np.ndarray | None = None) -> np.ndarray:
        images = features.reshape(-1, self._circuit.inputs).astype(float)
        return np.array([[self._present(image, teacher is not None)] for image in images])

    def weights(self) -> list[np.ndarray]:
        return [self._weights.copy()]

    def _present(self, image: np.ndarray, learning: bool) -> float:
        _, to_kc, to_mbon = (p.conductance for p in self._circuit.projections)
        rule = self._circuit.projections[-1].rule
        assert to_kc and to_mbon and isinstance(rule, ThreeFactor)
        pn, kc, mbon = self.cells = [Cells(p.neuron, p.size) for p in self._circuit.populations]  # type: ignore[arg-type]
        pn_transmitter, kc_transmitter, tag = np.zeros(len(pn.v)), np.zeros(len(kc.v)), np.zeros(len(kc.v))
        amine = novelty = 0.0
        for t in range(1, self._circuit.steps + 1):
            pn_transmitter += to_kc.quantum * pn.spikes - pn_transmitter / to_kc.tau_ms  # Eq. 8.6
            kc_transmitter += to_mbon.quantum * kc.spikes - kc_transmitter / to_mbon.tau_ms
            if learning:
                paired = np.flatnonzero((kc.spikes + mbon.spikes > 0) & np.isfinite(kc.spiked_at + mbon.spiked_at))
                apart = np.abs(kc.spiked_at[paired] - mbon.spiked_at)
                tag -= tag / rule.tag_ms  # Eq. 8.9
                tag[paired] -= np.exp(-apart / rule.pairing_ms) * (apart > 0)  # Eq. 8.10
                amine += rule.amine * (t == rule.release_step) - amine / rule.amine_ms  # Eq. 8.8
                self._weights = np.maximum(self._weights + tag * amine, rule.floor)  # Eq. 8.7
            pn.step(image * (t <= DRIVEN_STEPS))
            kc.step((self._claws @ pn_transmitter) * (0 - kc.v))  # Eq. 8.5
            mbon.implicit_step(self._weights @ kc_transmitter)
            for cells in self.cells:
                cells.spiked_at[cells.spikes > 0] = t
            novelty += mbon.spikes[0]
        return novelty
