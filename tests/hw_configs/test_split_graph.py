import runpy
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from hw_configs.mapping import fit
from hw_configs.profile import load_profile
from lava_models.kernels.network import Network
from lava_models.runtime.stock_network import StockNetwork

KERNEL_HELPERS = Path(__file__).parents[1] / "lava_models" / "kernels" / "conftest.py"
random_circuit = runpy.run_path(str(KERNEL_HELPERS))["circuit_and_spikes"]


@settings(max_examples=4)
@given(st.integers(0, 10**6))
def test_a_graph_split_over_cores_gives_the_same_spikes(seed):
    circuit, spikes = random_circuit(seed)
    chip = load_profile()
    small = replace(chip, limits=replace(chip.limits, neurons_per_core=replace(chip.limits.neurons_per_core, value=30)))
    with closing(StockNetwork(fit(circuit, small).plain())) as split:
        np.testing.assert_array_equal(split.run(spikes, bin_steps=1), Network(circuit).run(spikes, bin_steps=1))
