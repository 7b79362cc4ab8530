"""Zhu et al. 2020, by Appendix A of Verheyen 2022, in mV and ms. It takes the adaptive PNs' spikes."""

from __future__ import annotations

import numpy as np

from kenyon.contents import Contents
from lava_models import zhu
from lava_models.circuit import INPUT, Circuit
from lava_models.circuit.rules import Stdp

V_REST, V_THRESHOLD, V_RESET = -60.0, -45.0, -50.0
MBON_REST, MBON_RESET, MBON_TAU_MS = -55.0, -50.0, 20.0
# The table's MBON threshold of +15 mV and gain of -10 would never let it fire. Here the threshold
# is 15 mV above rest, and the gain is calibrated.
MBON_THRESHOLD = MBON_REST + 15
MBON_GAIN = 10.0
WINDOW_MS = 6


class Zhu:
    """Unlike the integer circuit, it runs on from view to view, with a state for each heading."""

    def __init__(self, contents: Contents) -> None:
        circuit = contents.network
        assert isinstance(circuit, Circuit)
        rule = circuit.projections[1].rule
        assert isinstance(rule, Stdp)
        self._rule, self._size = rule, circuit.sizes[zhu.GROUPS[0]]
        synapses = {(p.source, p.target): s for p, s in zip(circuit.projections, circuit.synapses, strict=True)}
        self._claws = [synapses[INPUT, group].matrix(self._size) / zhu.MILLIVOLT for group in zhu.GROUPS]
        self._recurrent = [synapses[group, group] for group in zhu.GROUPS]
        self._inhibition = [-synapses.values / 255 for synapses in self._recurrent]
        self._bound_mv = (255 << zhu.RECURRENT_EXP) / zhu.MILLIVOLT
        self._mbon_gain = MBON_GAIN * 10_000 / (2 * self._size)
        self._states: dict[int, dict[str, np.ndarray]] = {}

    def run(self, features: np.ndarray, teacher: np.ndarray | None = None) -> np.ndarray:
        novelty = np.zeros(features.shape[:2])
        for view, heading in np.ndindex(novelty.shape):
            state = self._states.setdefault(heading, self._at_rest())
            for pn_spikes in features[view, heading].reshape(features.shape[2], -1):
                novelty[view, heading] += self._step(state, pn_spikes, teacher is not None)
        return novelty.reshape(-1, 1)

    def weights(self) -> list[np.ndarray]:
        """Rounded to the circuit's 8 bits, in which a memory keeps them."""
        return [np.rint(-255 * inhibition).astype(np.int16) for inhibition in self._inhibition]

    def _at_rest(self) -> dict[str, np.ndarray]:
        return {
            "kc": np.full((2, self._size), V_REST),
            "since_spike": np.full((2, self._size), np.inf),
            "apl": np.array([V_REST, 0.0]),
            "mbon": np.array([MBON_REST, 0.0]),
        }

    def _step(self, state: dict[str, np.ndarray], pn_spikes: np.ndarray, learning: bool) -> bool:
        (apl_v, apl_spiked), (mbon_v, mbon_current) = state["apl"], state["mbon"]
        kc_spikes = np.count_nonzero(state["since_spike"] == 0)
        for group, (v, since_spike) in enumerate(zip(state["kc"], state["since_spike"], strict=True)):
            v += (V_REST - v + zhu.GAIN_MV * zhu.APL_TO_KC * apl_spiked) / zhu.TAU_V_MS  # Eq. A.1
            v += self._claws[group] @ pn_spikes
            for kc in np.flatnonzero(since_spike == 0):
                targets, inhibition = self._synapses_of(group, kc)
                v[targets] -= self._bound_mv * inhibition
            firing = v > V_THRESHOLD
            v[firing] = V_RESET
            since_spike += 1
            since_spike[firing] = 0
            if learning and firing.any():
                self._learn(group, since_spike)
        apl_v += (V_REST - apl_v + zhu.GAIN_MV * kc_spikes) / zhu.TAU_V_MS
        state["apl"][:] = (V_RESET, 1) if apl_v > V_THRESHOLD else (apl_v, 0)
        mbon_current += self._mbon_gain * kc_spikes - mbon_current / MBON_TAU_MS  # Eq. A.6
        mbon_v += (MBON_REST - mbon_v + mbon_current) / MBON_TAU_MS  # Eq. A.5, with v for its dv
        state["mbon"][:] = (MBON_RESET, 0) if mbon_v > MBON_THRESHOLD else (mbon_v, mbon_current)
        return bool(mbon_v > MBON_THRESHOLD)

    def _synapses_of(self, group: int, kc: int) -> tuple[np.ndarray, np.ndarray]:
        row = slice(*self._recurrent[group].starts[kc : kc + 2])
        return self._recurrent[group].targets[row], self._inhibition[group][row]

    def _learn(self, group: int, since_spike: np.ndarray) -> None:
        """The authors' 2023 rule. Its depression decays in 0.1 ms, and is nil at steps of 1 ms."""
        for kc in np.flatnonzero((since_spike > 0) & (since_spike <= WINDOW_MS)):
            targets, inhibition = self._synapses_of(group, kc)
            followed = since_spike[targets] == 0
            gain = self._rule.rate * np.exp(-since_spike[kc] / self._rule.tau_steps)
            inhibition[followed] += gain * (1 - inhibition[followed])
