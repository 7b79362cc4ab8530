"""Reads who is wired to whom from a circuit."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csc_matrix

from lava_models.circuit import Circuit, Projection
from lava_models.circuit.wiring import Synapses

INPUT = "input"


class Link(NamedTuple):
    """A projection with its synapses, between populations of `shape` = (targets, sources)."""

    projection: Projection
    synapses: Synapses
    shape: tuple[int, int]

    def weights(self) -> Any:
        """A new (targets, sources) matrix: a NumPy array if all to all, and else a sparse one."""
        values = self.synapses.values.astype(float)
        if len(self.synapses.targets) < len(values):
            return values.reshape(self.shape, order="F")
        return csc_matrix((values, self.synapses.targets, self.synapses.starts), self.shape).tocsr()

    def connections(self) -> Any:
        """A sparse (targets, sources) matrix with a 1 for each synapse, whatever its weight."""
        ones = np.ones(len(self.synapses.targets))
        return csc_matrix((ones, self.synapses.targets, self.synapses.starts), self.shape).tocsr()

    def learned_or(self, untaught: float) -> np.ndarray:
        """The weight of each synapse: what it has learned, or else `untaught`."""
        learned = self.projection.learned
        return np.full(len(self.synapses.values), untaught) if learned is None else learned.astype(float)


def all_links(circuit: Circuit) -> list[Link]:
    return [
        Link(projection, synapses, (circuit.sizes[projection.target], circuit.sizes[projection.source]))
        for projection, synapses in zip(circuit.projections, circuit.synapses, strict=True)
    ]


def links_between(circuit: Circuit, source: str, target: str) -> list[Link]:
    return [link for link in all_links(circuit) if (link.projection.source, link.projection.target) == (source, target)]
