"""The operations that a run took, as the kernels count them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from lava_models.circuit import Circuit
from lava_models.kernels.integer import Tally


@dataclass(frozen=True)
class Counts:
    """Operations of a run, by population or by (source, target).

    `presentations` is views times headings. `peak_input` is the largest summed input of any one
    step, which must fit the chip's 16 bits.
    """

    presentations: int
    spikes: dict[str, int]
    neuron_updates: dict[str, int]
    peak_input: dict[str, int]
    synaptic_ops: dict[tuple[str, str], int]
    weight_updates: dict[tuple[str, str], int]

    @staticmethod
    def length(circuit: Circuit) -> int:
        """Of the vector that holds a circuit's clock and tally."""
        return 1 + 3 * len(circuit.sizes) + 2 * len(circuit.projections)

    @classmethod
    def from_vector(cls, circuit: Circuit, vector: np.ndarray) -> Counts:
        tally = as_tally(circuit, vector)
        by_population = [dict(zip(circuit.sizes, row.tolist(), strict=True)) for row in tally[:3]]
        by_projection: list[dict[tuple[str, str], int]] = [{}, {}]
        for totals, row in zip(by_projection, tally[3:], strict=True):
            for projection, count in zip(circuit.projections, row.tolist(), strict=True):
                link = projection.source, projection.target
                totals[link] = totals.get(link, 0) + count
        spikes, neuron_updates, peak_input = by_population
        return cls(int(vector[0]) // circuit.steps, spikes, neuron_updates, peak_input, *by_projection)

    def per_presentation(self, kind: str) -> float:
        """The total of one kind of operation, for one view at one heading."""
        return sum(getattr(self, kind).values()) / max(self.presentations, 1)


def as_tally(circuit: Circuit, vector: np.ndarray) -> Tally:
    lengths = [len(circuit.sizes)] * 3 + [len(circuit.projections)]
    return Tally(*np.split(vector[1:], np.cumsum(lengths)))
