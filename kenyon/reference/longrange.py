"""`longrange` without spikes or rounding, and `matcher`, which keeps the views themselves."""

from __future__ import annotations

import numpy as np

from kenyon.contents import Contents
from kenyon.reference.spike_codes import SATURATION_SD, firing_steps
from kenyon.reference.wiring import INPUT, links_between
from lava_models.circuit.neurons import Lif

LOBE_NAMES = ("front", "rear")

# The circuit keeps the user's threshold, in spikes, as vth = CLAW_WEIGHT threshold + STROBE_WEIGHT.
CLAW_WEIGHT = 2
STROBE_WEIGHT = 254


class _Lobe:
    """The KCs of one lobe, and their one-bit synapses onto the compartments, as (KCs, compartments)."""

    def __init__(self, contents: Contents, name: str) -> None:
        circuit = contents.circuit
        lobe = contents.lobe
        kcs = f"kc_{name}"
        neuron = next(population.neuron for population in circuit.populations if population.name == kcs)
        assert isinstance(neuron, Lif)
        # The circuit fires above a whole number of spikes, which is half a spike more in rates.
        threshold_spikes = (neuron.vth - STROBE_WEIGHT) / CLAW_WEIGHT + 0.5
        self._threshold_sd = threshold_spikes * SATURATION_SD / firing_steps(lobe)

        on_vpns = slice(lobe.lobes * lobe.stacked_rows * lobe.lobe_columns)
        self._signs = sum(link.weights()[:, on_vpns].sign() for link in links_between(circuit, INPUT, kcs))
        (output,) = links_between(circuit, kcs, f"mbon_{name}")
        # Counts of KCs are exact in float32, whose products are twice as quick.
        self.bits = output.weights().T.astype(np.float32)

    def active(self, features_by_input: np.ndarray) -> np.ndarray:
        """From (inputs, presentations) to (presentations, KCs)."""
        return (self._signs @ features_by_input > self._threshold_sd).T


class LongRange:
    """A KC adds half of its features and subtracts the rest, each cut at SATURATION_SD. It fires above a threshold.

    The response of a lobe is the active KCs that each compartment has been taught, and then all active KCs.
    """

    def __init__(self, contents: Contents) -> None:
        self._lobes = [_Lobe(contents, name) for name in LOBE_NAMES[: contents.lobe.lobes]]

    def run(self, features: np.ndarray, teacher: np.ndarray | None = None) -> np.ndarray:
        views, headings = features.shape[:2]
        by_input = np.array(features.reshape(views * headings, -1).T, float, order="C")
        by_input.clip(-SATURATION_SD, SATURATION_SD, out=by_input)
        if teacher is not None:
            for lobe in self._lobes:
                for active, compartment in zip(lobe.active(by_input), teacher, strict=True):
                    lobe.bits[active, compartment] = 1
            return np.zeros((views * headings, 1))
        response = []
        for lobe in self._lobes:
            active = lobe.active(by_input).astype(np.float32)
            response += [active @ lobe.bits, active.sum(axis=1, keepdims=True)]
        return np.hstack(response, dtype=float)

    def weights(self) -> list[np.ndarray]:
        return [lobe.bits.astype(np.int16).ravel() for lobe in self._lobes]


class Matcher:
    """The correlation of each lobe of a view with that lobe of every stored view."""

    def __init__(self, contents: Contents) -> None:
        self._stored = contents.matrix.values.astype(float)

    def run(self, features: np.ndarray, teacher: np.ndarray | None = None) -> np.ndarray:
        views, headings, lobes, cells = features.shape
        if teacher is not None:
            self._stored[teacher] = features.reshape(-1, lobes, cells)
            return np.zeros((views * headings, 1))
        # One scan at a time: a product's rounding must not depend on how views are batched.
        scans = features.astype(float).swapaxes(1, 2)
        products = np.stack([scan @ self._stored.transpose(1, 2, 0) for scan in scans])
        return products.swapaxes(1, 2).reshape(views * headings, -1) / cells

    def weights(self) -> list[np.ndarray]:
        return [self._stored.astype(np.float32)]
