"""`longrange` without spikes or rounding, and `matcher`, which keeps the views themselves."""

from __future__ import annotations

import numpy as np

from encoders.spiking.lobe import SATURATION_SD, OpticLobe
from kenyon.contents import Contents, Matrix
from lava_models.circuit import Circuit
from lava_models.circuit.neurons import Lif
from lava_models.longrange import STROBE


class LongRange:
    """A KC is active if its weighted sum of rates passes the threshold."""

    def __init__(self, contents: Contents) -> None:
        circuit, lobe = contents.network, contents.encoder
        assert isinstance(circuit, Circuit) and isinstance(lobe, OpticLobe)
        neuron = circuit.populations[0].neuron
        assert isinstance(neuron, Lif)
        # The circuit fires above a whole number of spikes, which is half a spike more in rates.
        self._threshold = (neuron.vth - STROBE) / 2 + 0.5
        self._rate = lobe.levels / SATURATION_SD
        matrices = [p["weights"] for p in circuit.plain()["projections"]]
        self._claws = [m[:, : lobe.size].astype(float) / 2 for m in matrices[0::4]]
        self._bits = [m.T.astype(float) for m in matrices[2::4]]

    def run(self, features: np.ndarray, teacher: np.ndarray | None = None) -> np.ndarray:
        rates = features.reshape(-1, self._claws[0].shape[1]).astype(float)
        rates = self._rate * np.clip(rates, -SATURATION_SD, SATURATION_SD)
        response = []
        for claws, bits in zip(self._claws, self._bits, strict=True):
            active = self._threshold < (claws @ rates.T).T
            if teacher is None:
                response += [active @ bits, active.sum(axis=1, keepdims=True)]
                continue
            for code, compartment in zip(active, teacher, strict=True):
                bits[code, compartment] = 1
        return np.hstack(response or [np.zeros((len(rates), 1))])

    def weights(self) -> list[np.ndarray]:
        return [bits.astype(np.int16).ravel() for bits in self._bits]


class Matcher:
    """The correlation of each lobe of a view with that lobe of every stored view."""

    def __init__(self, contents: Contents) -> None:
        assert isinstance(contents.network, Matrix)
        self._views = contents.network.values.astype(float)

    def run(self, features: np.ndarray, teacher: np.ndarray | None = None) -> np.ndarray:
        views = features.reshape(-1, *features.shape[2:]).astype(float)
        if teacher is not None:
            self._views[teacher] = views
            return np.zeros((len(views), 1))
        # One scan at a time: a product's rounding must not depend on how views are batched.
        scans = views.reshape(features.shape).swapaxes(1, 2)
        products = np.stack([scan @ self._views.transpose(1, 2, 0) for scan in scans])
        return products.swapaxes(1, 2).reshape(len(views), -1) / views.shape[2]

    def weights(self) -> list[np.ndarray]:
        return [self._views.astype(np.float32)]
