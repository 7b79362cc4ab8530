from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from kenyon import (
    INPUT,
    AllToAll,
    Circuit,
    Graded,
    Lif,
    Population,
    Projection,
    Stdp,
    TeacherGated,
)
from lava_models.base.cores import CORES_VARIABLE
from lava_models.circuit import EVERYBODY, NOBODY
from lava_models.kernels.network import Network, Variables
from lava_models.longrange import longrange_circuit
from lava_models.processes.mushroom_body import MushroomBody, PyMushroomBody
from lava_models.runtime.runner import Runner
from lava_models.runtime.stock_network import StockNetwork


def through_lava(circuit, spikes):
    body = MushroomBody(circuit)
    with closing(Runner(body, [body.s_in, body.s_out], {body: PyMushroomBody})) as runner:
        output = []
        for step in spikes:
            runner.send(body.s_in, step)
            output.append(runner.receive(body.s_out))
        return output


@settings(max_examples=20)
@given(st.integers(0, 10**6))
def test_lava_direct_and_stock_agree_spike_for_spike(random_circuit, seed):
    circuit, spikes = random_circuit(seed)
    direct = Network(circuit).run(spikes, bin_steps=1)
    with closing(StockNetwork(circuit.plain())) as stock:
        np.testing.assert_array_equal(stock.run(spikes, bin_steps=1), direct)
    np.testing.assert_array_equal(through_lava(circuit, spikes), direct)


@given(st.integers(0, 10**6), st.integers(0, 40))
def test_a_run_can_be_cut_at_any_step(random_circuit, seed, cut):
    circuit, spikes = random_circuit(seed)
    network = Network(circuit)
    parts = [network.run(part, bin_steps=1) for part in (spikes[:cut], spikes[cut:])]
    np.testing.assert_array_equal(np.concatenate(parts), Network(circuit).run(spikes, bin_steps=1))


@given(st.integers(0, 10**6))
def test_threads_change_neither_spikes_nor_state_nor_counts(random_circuit, seed):
    circuit, spikes = random_circuit(seed)
    spikes = np.tile(spikes, (4, 1))
    assert run_twice(circuit, spikes, cores=1) == run_twice(circuit, spikes, cores=3)


def run_twice(circuit, spikes, cores):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(CORES_VARIABLE, str(cores))
        patch.setattr("lava_models.kernels.network.UPDATES_PER_THREAD", 1)
        variables = Variables.of(circuit)
        network = Network(circuit, variables)
        responses = [network.run(spikes).tolist() for _ in range(2)]
    fired = [network.fired_in_last_view(name) for name in circuit.sizes]
    return responses, network.counts, fired, [array.tolist() for array in variables]


@pytest.mark.parametrize("rule", [TeacherGated(one_bit=True), TeacherGated(-40), TeacherGated(90)])
def test_the_stock_graph_learns_the_same_weights(rule):
    circuit = longrange_circuit(cells=20, lobes=2, kc_count=64, fan_in=10, threshold=5, compartments=4, steps=8, seed=1)
    start = AllToAll(0 if rule.one_bit else 100)
    circuit = replace(
        circuit, projections=[replace(p, rule=rule, weights=start) if p.rule else p for p in circuit.projections]
    )
    spikes = np.random.default_rng(0).random((7, 8, circuit.inputs)) < 0.3
    spikes[:, 6:] = 0
    spikes[..., -1] = np.arange(8) == 5  # The strobe.
    spikes = spikes.reshape(56, -1).astype(np.uint8)
    teacher = np.array([0, 1, 1, NOBODY, 3, 1, EVERYBODY])
    direct = Network(circuit)
    direct.run(spikes, teacher)
    with closing(StockNetwork(circuit.plain(), learning=True)) as stock:
        stock.run(spikes, teacher)
        np.testing.assert_array_equal(stock.weights(), direct.weights())
    assert len(np.unique(direct.weights())) > 1


def test_counts_equal_a_count_by_hand():
    """Input 0 reaches both cells and fires them, twice; input 1 reaches one, too weakly, once."""
    weights = sparse.csr_matrix([[10, 0], [10, 1]])
    populations = [Population("cells", 2, Lif(4095, 4095, 5)), Population("out", 3, Graded())]
    projections = [Projection(INPUT, "cells", weights), Projection("cells", "out", AllToAll(0), rule=TeacherGated())]
    circuit = Circuit(2, 6, populations, projections, "out")
    spikes = np.array([[1, 0], [0, 1], [1, 0], [0, 0], [0, 0], [0, 0]])
    taught = Network(circuit)
    taught.run(spikes, np.array([1]))
    assert taught.counts.weight_updates == {(INPUT, "cells"): 0, ("cells", "out"): 2}
    network = Network(circuit.with_learned(taught.weights()))
    assert network.run(spikes).tolist() == [[0, 4, 0]]
    assert network.counts.spikes == {INPUT: 3, "cells": 4, "out": 2}
    assert network.counts.synaptic_ops == {(INPUT, "cells"): 2 * 2 + 1, ("cells", "out"): 4 * 3}
    assert network.counts.neuron_updates == {INPUT: 0, "cells": 6 * 2, "out": 6 * 3}
    assert network.counts.peak_input == {INPUT: 0, "cells": 10, "out": 2}


def test_a_cell_that_fires_first_comes_to_inhibit_the_next():
    mutual = sparse.csr_matrix(([0, 0], ([0, 1], [1, 0])))
    projections = [Projection(INPUT, "kc", 10 * np.eye(2)), Projection("kc", "kc", mutual, rule=Stdp(0.3, 1.25))]
    network = Network(Circuit(2, 4, [Population("kc", 2, Lif(4095, 4095, 5))], projections, "kc"))
    network.run(np.eye(4, 2), np.array([EVERYBODY]))
    assert network.weights()[0].tolist() == [round(-255 * 0.3 * np.exp(-1 / 1.25)) - 1, 0]
    assert network.counts.weight_updates == {(INPUT, "kc"): 0, ("kc", "kc"): 1}


def test_a_neuron_follows_loihis_equations():
    """An input of 10 is 640. Each step keeps half of u and three quarters of v, and adds a bias of 3 << 2."""
    neuron = Lif(du=2047, dv=1024, vth=13, bias_mant=3, bias_exp=2)
    circuit = Circuit(1, 5, [Population("cell", 1, neuron)], [Projection(INPUT, "cell", [[5]], weight_exp=1)], "cell")
    variables = Variables.of(circuit)
    network = Network(circuit, variables)
    history = []
    for spike in (1, 0, 0, 0, 0, 0):
        (output,) = network.step(np.array([spike]))
        history.append((variables.u[1], variables.v[1], output))
    assert history == [(0, 12, 0), (640, 661, 0), (320, 827, 0), (160, 792, 0), (80, 686, 0), (0, 12, 0)]


@pytest.mark.parametrize(("vth", "spikes"), [(9, 1), (10, 0)])
def test_a_neuron_fires_above_its_threshold_and_not_at_it(vth, spikes):
    circuit = Circuit(1, 2, [Population("cell", 1, Lif(0, 0, vth))], [Projection(INPUT, "cell", [[10]])], "cell")
    network = Network(circuit)
    assert network.run(np.array([[1], [0]])).tolist() == [[spikes]]
    assert network.fired_in_last_view("cell") == spikes
    network.run(np.zeros((2, 1)))
    assert network.fired_in_last_view("cell") == 0


def test_counts_add_up_parallel_projections_and_divide_by_the_views():
    projections = [Projection(INPUT, "out", AllToAll(1)), Projection(INPUT, "out", AllToAll(2))]
    network = Network(Circuit(1, 2, [Population("out", 3, Graded())], projections, "out"))
    assert network.run(np.array([[1], [0]] * 4)).tolist() == [[3, 3, 3]] * 4
    assert network.counts.presentations == 4
    assert network.counts.synaptic_ops == {(INPUT, "out"): 4 * 2 * 3}
    assert network.counts.per_presentation("synaptic_ops") == 6


def test_parts_of_views_and_missing_lessons_are_refused(random_circuit):
    circuit, spikes = random_circuit(0)
    with pytest.raises(ValueError, match="whole bins"):
        Network(circuit).run(spikes, bin_steps=len(spikes) - 1)
    with pytest.raises(ValueError, match="one lesson"):
        Network(circuit).run(spikes, np.array([0]))
