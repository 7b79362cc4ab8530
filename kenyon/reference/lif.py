"""Any circuit of `Lif` and `Graded` neurons, with no rounding and no limit to any value."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from kenyon.contents import Contents
from kenyon.reference.front_end import float_input
from kenyon.reference.wiring import INPUT, all_links
from lava_models.base.errors import BackendError
from lava_models.circuit import Projection
from lava_models.circuit.neurons import Izhikevich, Lif
from lava_models.circuit.rules import Stdp, TeacherGated

EVERYBODY = -2
"""The teacher that names every target."""

# Loihi's units: decays are in 4096ths, and a bias in 64ths of a weight or a threshold.
DECAY_UNITS = 4096
BIAS_UNITS = 64
MAX_WEIGHT = 255


class _Weighted(NamedTuple):
    projection: Projection
    weights: Any


class _LifCells:
    """From rest, each step: u = (1 - du) u + input, v = (1 - dv) v + u + bias, and where v > vth a spike and v = 0."""

    def __init__(self, neuron: Lif, size: int) -> None:
        self._u_kept = 1 - (neuron.du + 1) / DECAY_UNITS
        self._v_kept = 1 - neuron.dv / DECAY_UNITS
        self._bias = neuron.bias_mant * 2.0**neuron.bias_exp / BIAS_UNITS
        self._threshold = neuron.vth
        self._u = np.zeros(size)
        self._v = np.zeros(size)

    def step(self, arriving: np.ndarray) -> np.ndarray:
        self._u = self._u_kept * self._u + arriving
        self._v = self._v_kept * self._v + self._u + self._bias
        spiking = self._v > self._threshold
        self._v[spiking] = 0
        return spiking.astype(float)


class FloatCircuit:
    """What is sent in one step arrives in the next, even if that belongs to the next view."""

    def __init__(self, contents: Contents) -> None:
        circuit = contents.circuit
        has_izhikevich = any(isinstance(population.neuron, Izhikevich) for population in circuit.populations)
        has_stdp = any(isinstance(projection.rule, Stdp) for projection in circuit.projections)
        if has_izhikevich or has_stdp:
            raise BackendError("the float reference runs Lif and Graded neurons with TeacherGated rules only.")
        self._encoder = contents.encoder
        self._circuit = circuit
        self._links = [_Weighted(link.projection, link.weights()) for link in all_links(circuit)]
        self._plastic = [link for link in self._links if link.projection.rule]
        self._sent = self._zeros()

    def run(self, features: np.ndarray, teacher: np.ndarray | None = None) -> np.ndarray:
        """What each output neuron sent, for each view and heading."""
        # While a circuit learns, the teacher alone drives the targets of its rules.
        silenced = set() if teacher is None else {link.projection.target for link in self._plastic}
        responses = []
        for index, view in enumerate(float_input(self._encoder, features)):
            totals = self._present(view, silenced)
            if teacher is not None:
                self._learn(totals, teacher[index])
            responses.append(np.concatenate([totals[name] for name in self._circuit.outputs]))
        return np.array(responses)

    def weights(self) -> list[np.ndarray]:
        return [link.weights.T.astype(np.int16).ravel() for link in self._plastic]

    def _present(self, view: np.ndarray, silenced: set[str]) -> dict[str, np.ndarray]:
        """What each population sent over the steps of a view."""
        populations = self._circuit.populations
        lifs = {p.name: _LifCells(p.neuron, p.size) for p in populations if isinstance(p.neuron, Lif)}
        totals = self._zeros()
        for spikes in view:
            arriving = self._zeros()
            for projection, weights in self._links:
                arriving[projection.target] += weights @ self._sent[projection.source] * 2**projection.weight_exp
            # Graded neurons send on what arrives.
            self._sent = arriving | {name: cells.step(arriving[name]) for name, cells in lifs.items()}
            self._sent[INPUT] = spikes
            for name in silenced:
                self._sent[name][:] = 0
            for name, sent in self._sent.items():
                totals[name] += sent
        return totals

    def _learn(self, totals: dict[str, np.ndarray], taught: int) -> None:
        for projection, weights in self._plastic:
            rule = projection.rule
            assert isinstance(rule, TeacherGated)
            targets = (np.arange(len(weights)) == taught) | (taught == EVERYBODY)
            weights += rule.change * np.outer(targets, totals[projection.source] != 0)
            weights.clip(0, 1 if rule.one_bit else MAX_WEIGHT, out=weights)

    def _zeros(self) -> dict[str, np.ndarray]:
        return {name: np.zeros(size) for name, size in self._circuit.sizes.items()}
