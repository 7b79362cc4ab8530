"""Any circuit of `Lif` neurons in float64, with no rounding and no limit to any value."""

from __future__ import annotations

import numpy as np

from kenyon.contents import Contents
from lava_models.base.errors import BackendError
from lava_models.circuit import EVERYBODY, INPUT, Circuit
from lava_models.circuit.rules import Stdp


class FloatCircuit:
    """Each step: u = (1 - du) u + input, v = (1 - dv) v + u + bias, and a spike where v > vth."""

    def __init__(self, contents: Contents) -> None:
        assert isinstance(contents.network, Circuit)
        if not contents.network.integer or any(isinstance(p.rule, Stdp) for p in contents.network.projections):
            raise BackendError("the float reference runs Lif and Graded neurons with TeacherGated rules only.")
        self._encoder, self._circuit = contents.encoder, contents.network
        plain = self._circuit.plain()
        self._populations, self._projections = plain["populations"], plain["projections"]
        for projection in self._projections:
            projection["weights"] = projection["weights"].astype(float)
        self._sent = {name: np.zeros(size) for name, size in self._circuit.sizes.items()}

    def run(self, features: np.ndarray, teacher: np.ndarray | None = None) -> np.ndarray:
        views = self._encoder.float_input(features)
        lessons = [None] * len(views) if teacher is None else teacher
        return np.array([self._present(*pair) for pair in zip(views, lessons, strict=True)])

    def weights(self) -> list[np.ndarray]:
        return [p["weights"].T.astype(np.int16).ravel() for p in self._projections if p["rule"]]

    def _present(self, view: np.ndarray, taught: int | None) -> np.ndarray:
        sizes = self._circuit.sizes
        u, v, total = ({name: np.zeros(size) for name, size in sizes.items()} for _ in range(3))
        silenced = set() if taught is None else self._circuit.taught
        for spikes in view:
            arriving = {name: np.zeros(size) for name, size in sizes.items()}
            for p in self._projections:
                arriving[p["target"]] += p["weights"] @ self._sent[p["source"]] * 2 ** p["weight_exp"]
            self._sent[INPUT] = spikes
            for cells in self._populations:
                name = cells["name"]
                sent = arriving[name]
                if cells["kind"] == "Lif":
                    u[name] = (1 - (cells["du"] + 1) / 4096) * u[name] + arriving[name]
                    bias = cells["bias_mant"] * 2.0 ** cells["bias_exp"] / 64
                    v[name] = (1 - cells["dv"] / 4096) * v[name] + u[name] + bias
                    sent = v[name] > cells["vth"]
                    v[name][sent] = 0
                self._sent[name] = sent * float(name not in silenced)
            for name in sizes:
                total[name] += self._sent[name]
        for p in self._projections:
            if p["rule"] and taught is not None:
                targets = (np.arange(sizes[p["target"]]) == taught) | (taught == EVERYBODY)
                change = p["rule"]["change"] * np.outer(targets, total[p["source"]] != 0)
                p["weights"] = np.clip(p["weights"] + change, 0, 1 if p["rule"]["one_bit"] else 255)
        return np.concatenate([total[name] for name in self._circuit.outputs])
