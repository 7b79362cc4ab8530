from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from hw_configs.mapping import fit
from hw_configs.profile import load_profile
from kenyon import (
    INPUT,
    AllToAll,
    Circuit,
    Graded,
    Lif,
    Population,
    Projection,
    RandomWiring,
    SettingError,
    Stdp,
    TeacherGated,
)
from lava_models.base.cores import CORES_VARIABLE
from lava_models.circuit import EVERYBODY, NOBODY
from lava_models.kernels.network import Network
from lava_models.longrange import longrange_circuit
from lava_models.processes.mushroom_body import RECALL, BatchMushroomBody, PyBatchMushroomBody
from lava_models.runtime.runner import Runner
from lava_models.runtime.stock_network import StockNetwork

VIEWS = 5


def random_circuit(seed):
    """Recurrent, of mixed sign, with biases, and strong enough to wrap and clip at 24 bits."""
    rng = np.random.default_rng(seed)
    sizes = {INPUT: int(rng.integers(1, 90))} | {f"p{k}": int(rng.integers(1, 70)) for k in range(rng.integers(1, 4))}
    names, populations, projections = list(sizes), [], []
    for index, name in enumerate(names[1:], 1):
        du, dv = (int(rng.choice([0, 4095, rng.integers(4096)])) for _ in range(2))
        bias = rng.integers(-200, 400, sizes[name]) * rng.integers(2)
        neuron = Lif(du, dv, int(rng.choice([5, 300, 20_000])), bias, int(rng.integers(8)))
        populations.append(Population(name, sizes[name], neuron))
        for source in (names[index - 1], str(rng.choice(names))):
            low, high, step = [(0, 256, 1), (-255, 1, 1), (-100, 128, 2), (0, 2, 1)][rng.integers(4)]
            weights = step * rng.integers(low, high, (sizes[name], sizes[source]))
            if rng.integers(2):
                weights = sparse.csr_matrix(weights * (rng.random(weights.shape) < 0.3))
            projections.append(Projection(source, name, weights, int(rng.integers(4))))
    populations.append(Population("sum", 2, Graded()))
    projections.append(Projection(names[-1], "sum", rng.integers(0, 9, (2, sizes[names[-1]]))))
    circuit = Circuit(sizes[INPUT], int(rng.integers(1, 12)), populations, projections, [*names[1:], "sum"])
    return circuit, (rng.random((VIEWS * circuit.steps, circuit.inputs)) < 0.3).astype(np.uint8)


def through_lava(circuit, spikes):
    body = BatchMushroomBody(circuit, VIEWS, bin_steps=1)
    with closing(Runner(body, [body.order_in, body.s_in, body.s_out], {body: PyBatchMushroomBody})) as runner:
        runner.send(body.order_in, np.array([RECALL, VIEWS] + [0] * VIEWS))
        runner.send(body.s_in, spikes)
        return runner.receive(body.s_out)


@settings(max_examples=20)
@given(st.integers(0, 10**6))
def test_lava_direct_and_stock_agree_spike_for_spike(seed):
    circuit, spikes = random_circuit(seed)
    direct = Network(circuit).run(spikes, bin_steps=1)
    with closing(StockNetwork(circuit.plain())) as stock:
        np.testing.assert_array_equal(stock.run(spikes, bin_steps=1), direct)
    np.testing.assert_array_equal(through_lava(circuit, spikes), direct)


@settings(max_examples=4)
@given(st.integers(0, 10**6))
def test_a_graph_split_over_cores_gives_the_same_spikes(seed):
    circuit, spikes = random_circuit(seed)
    chip = load_profile()
    small = replace(chip, limits=replace(chip.limits, neurons_per_core=replace(chip.limits.neurons_per_core, value=30)))
    with closing(StockNetwork(fit(circuit, small).plain())) as split:
        np.testing.assert_array_equal(split.run(spikes, bin_steps=1), Network(circuit).run(spikes, bin_steps=1))


@given(st.integers(0, 10**6), st.integers(0, 40))
def test_a_run_can_be_cut_at_any_step(seed, cut):
    circuit, spikes = random_circuit(seed)
    network = Network(circuit)
    parts = [network.run(part, bin_steps=1) for part in (spikes[:cut], spikes[cut:])]
    np.testing.assert_array_equal(np.concatenate(parts), Network(circuit).run(spikes, bin_steps=1))


@given(st.integers(0, 10**6))
def test_threads_change_neither_spikes_nor_counts(seed):
    circuit, spikes = random_circuit(seed)
    spikes, results = np.tile(spikes, (4, 1)), []
    for cores in ("1", "3"):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv(CORES_VARIABLE, cores)
            patch.setattr("lava_models.kernels.network.UPDATES_PER_THREAD", 1)
            network = Network(circuit)
            results.append(([network.run(spikes).tolist() for _ in range(2)], network.counts))
    assert results[0] == results[1]


@pytest.mark.parametrize("rule", [TeacherGated(one_bit=True), TeacherGated(-40), TeacherGated(90)])
def test_the_stock_graph_learns_the_same_weights(rule):
    circuit = longrange_circuit(cells=20, lobes=2, kc_count=64, fan_in=10, threshold=5, compartments=4, steps=8, seed=1)
    start = AllToAll(0 if rule.one_bit else 100)
    circuit = replace(
        circuit, projections=[replace(p, rule=rule, weights=start) if p.rule else p for p in circuit.projections]
    )
    spikes = np.random.default_rng(0).random((7, 8, circuit.inputs)) < 0.3
    spikes[:, 6:], spikes[..., -1], spikes[:, 5, -1] = 0, 0, 1
    spikes, teacher = spikes.reshape(56, -1).astype(np.uint8), np.array([0, 1, 1, NOBODY, 3, 1, EVERYBODY])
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
    circuit, spikes = Circuit(2, 6, populations, projections, "out"), np.zeros((6, 2), np.uint8)
    spikes[[0, 2], 0], spikes[1, 1] = 1, 1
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


def test_wiring_from_a_seed_never_changes():
    synapses = RandomWiring(10, (2, -2), seed=7).build(100, 50)
    assert synapses.digest() == "23b6cbc261cb1c5b"
    assert np.all((synapses.matrix(50) != 0).sum(axis=1) == 10)


@pytest.mark.parametrize(
    ("projection", "message"),
    [
        (Projection(INPUT, "a", np.full((2, 3), 300)), "from -255 to 255"),
        (Projection(INPUT, "a", np.full((2, 3), 0.5)), "whole numbers"),
        (Projection(INPUT, "a", [[1, -1, 0], [0, 0, 0]]), "must be even"),
        (Projection(INPUT, "a", np.ones((3, 2))), r"shape \(2, 3\)"),
        (Projection(INPUT, "b", AllToAll(1)), "no population 'b'"),
        (Projection("a", "a", AllToAll(1)), "no path"),
    ],
)
def test_what_loihi_would_silently_change_is_refused(projection, message):
    with pytest.raises(SettingError, match=message):
        Circuit(3, 4, [Population("a", 2, Lif(0, 0, 1))], [projection], "a")
