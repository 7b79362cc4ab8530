"""The operations that a run took, as the kernels count them."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lava_models.circuit import Circuit


class Tally(NamedTuple):
    """Running counts, as parts of one vector: the steps, three for each population, two for each projection."""

    steps: np.ndarray
    spikes: np.ndarray
    neuron_updates: np.ndarray
    peak_input: np.ndarray
    synaptic_ops: np.ndarray
    weight_updates: np.ndarray


def blank_count_vector(circuit: Circuit) -> np.ndarray:
    return np.zeros(sum(_lengths(circuit)), np.int64)


def as_tally(circuit: Circuit, vector: np.ndarray) -> Tally:
    """The parts of `vector`, not copied."""
    return Tally(*np.split(vector, np.cumsum(_lengths(circuit))[:-1]))


def _lengths(circuit: Circuit) -> list[int]:
    populations = len(circuit.sizes)
    projections = len(circuit.projections)
    return [1, populations, populations, populations, projections, projections]


@dataclass(frozen=True)
class Counts:
    """Operations of a run, by population or by (source, target).

    `presentations` is views times headings. `peak_input` is the largest summed input of any one
    step, which must fit the chip's 16 bits. A run that worked out only some outputs leaves out what it cannot
    know: the MBONs from `spikes`, and everything from `peak_input`.
    """

    presentations: int
    spikes: dict[str, int]
    neuron_updates: dict[str, int]
    peak_input: dict[str, int]
    synaptic_ops: dict[tuple[str, str], int]
    weight_updates: dict[tuple[str, str], int]

    @classmethod
    def from_vector(cls, circuit: Circuit, vector: np.ndarray) -> Counts:
        tally = as_tally(circuit, vector)
        return cls(
            presentations=int(tally.steps[0]) // circuit.steps,
            spikes=_by_population(circuit, tally.spikes),
            neuron_updates=_by_population(circuit, tally.neuron_updates),
            peak_input=_by_population(circuit, tally.peak_input),
            synaptic_ops=_by_link(circuit, tally.synaptic_ops),
            weight_updates=_by_link(circuit, tally.weight_updates),
        )

    def per_presentation(self, kind: str) -> float:
        """The total of one kind of operation, for one view at one heading; NaN if a part is not known."""
        if kind in ("spikes", "peak_input") and len(getattr(self, kind)) < len(self.neuron_updates):
            return math.nan
        return sum(getattr(self, kind).values()) / max(self.presentations, 1)


def _by_population(circuit: Circuit, counts: np.ndarray) -> dict[str, int]:
    return dict(zip(circuit.sizes, counts.tolist(), strict=True))


def _by_link(circuit: Circuit, counts: np.ndarray) -> dict[tuple[str, str], int]:
    """Projections between the same two populations are added up."""
    totals: dict[tuple[str, str], int] = {}
    for projection, count in zip(circuit.projections, counts.tolist(), strict=True):
        link = (projection.source, projection.target)
        totals[link] = totals.get(link, 0) + count
    return totals
