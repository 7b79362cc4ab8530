from itertools import pairwise

import numpy as np
import pytest
from scipy import sparse

from kenyon import INPUT, Circuit, Graded, Lif, Population, Projection

VIEWS = 5
WEIGHT_RANGES = [range(256), range(-255, 1), range(-200, 256, 2), range(2)]


def random_neuron(rng, size):
    du = int(rng.choice([0, 4095, rng.integers(4096)]))
    dv = int(rng.choice([0, 4095, rng.integers(4096)]))
    bias = rng.integers(-200, 400, size) if rng.integers(2) else 0
    return Lif(du, dv, int(rng.choice([5, 300, 20_000])), bias, int(rng.integers(8)))


def random_weights(rng, shape):
    weights = rng.choice(WEIGHT_RANGES[rng.integers(len(WEIGHT_RANGES))], shape)
    return sparse.csr_matrix(weights * (rng.random(shape) < 0.3)) if rng.integers(2) else weights


def circuit_and_spikes(seed):
    """Recurrent, of mixed sign, with biases, and strong enough to wrap and clip at 24 bits."""
    rng = np.random.default_rng(seed)
    sizes = {INPUT: int(rng.integers(1, 90))} | {f"p{k}": int(rng.integers(1, 70)) for k in range(rng.integers(1, 4))}
    names = list(sizes)
    populations = []
    projections = []
    for before, name in pairwise(names):
        populations.append(Population(name, sizes[name], random_neuron(rng, sizes[name])))
        for source in (before, str(rng.choice(names))):
            weights = random_weights(rng, (sizes[name], sizes[source]))
            projections.append(Projection(source, name, weights, int(rng.integers(4))))
    populations.append(Population("sum", 2, Graded()))
    projections.append(Projection(names[-1], "sum", rng.integers(0, 9, (2, sizes[names[-1]]))))
    circuit = Circuit(sizes[INPUT], int(rng.integers(1, 12)), populations, projections, [*names[1:], "sum"])
    return circuit, (rng.random((VIEWS * circuit.steps, circuit.inputs)) < 0.3).astype(np.uint8)


@pytest.fixture(scope="session")
def random_circuit():
    return circuit_and_spikes
