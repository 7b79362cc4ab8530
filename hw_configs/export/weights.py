"""A circuit's weights as both formats store them: one dense matrix for each pair of populations."""

from __future__ import annotations

import numpy as np

from lava_models.base.errors import SettingError
from lava_models.circuit import Circuit

MAX_DENSE_WEIGHTS = 200_000_000

DenseWeights = dict[tuple[str, str], np.ndarray]
"""(target, source) matrices, by the names of (source, target)."""


def dense_weights(circuit: Circuit) -> DenseWeights:
    """Projections between the same two populations are added up, each scaled by its exponent."""
    sizes = circuit.sizes
    pairs = {(projection.source, projection.target) for projection in circuit.projections}
    if sum(sizes[source] * sizes[target] for source, target in pairs) > MAX_DENSE_WEIGHTS:
        raise SettingError(f"stored densely, this circuit would be past the limit of {MAX_DENSE_WEIGHTS:,} weights.")
    summed: DenseWeights = {}
    for projection, synapses in circuit.wired():
        matrix = synapses.matrix(sizes[projection.target]).astype(np.int32)
        weights = matrix if synapses.dense else matrix.toarray()
        pair = (projection.source, projection.target)
        summed[pair] = summed.get(pair, 0) + (weights << projection.weight_exp)
    return summed
