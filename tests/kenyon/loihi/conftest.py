from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

import kenyon
from kenyon import INPUT, AllToAll, Circuit, Graded, Lif, Population, Projection


@pytest.fixture(scope="session")
def toy_chip():
    return Path(__file__).parents[2] / "hw_configs" / "toy.toml"


@pytest.fixture(scope="session")
def toy_memory(frames):
    """Four inputs reach nine cells, which a bias fires at each of 4 steps. They take five of the toy chip's cores.

    The output hears the first cell. The route has 5 views, over 0.8 s and 20 m. A scan has 3 headings.
    """
    populations = [Population("cells", 9, Lif(4095, 4095, 0, bias_mant=1)), Population("out", 1, Graded())]
    projections = [Projection(INPUT, "cells", AllToAll(2)), Projection("cells", "out", 3 * sparse.eye(1, 9))]
    circuit = Circuit(4, 4, populations, projections, "out")
    contents = kenyon.learn(frames[:5], "panorama", circuit, "direct", settings={"scan_deg": 180}).contents
    route = replace(contents.routes[0], times_us=10**6 + 200_000 * np.arange(5), distances_mm=5000 * np.arange(5))
    return kenyon.Memory(replace(contents, routes=(route,)))
