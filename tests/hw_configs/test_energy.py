"""Energy and time against counts by hand, at the prices of toy.toml."""

import numpy as np
import pytest
from scipy import sparse

from hw_configs import energy
from hw_configs.energy import Operations
from hw_configs.mapping import fit
from hw_configs.profile import load_profile
from kenyon import INPUT, AllToAll, Circuit, Graded, Lif, Population, Projection, TeacherGated
from lava_models.kernels.network import Network

STEPS = 5
CIRCUIT = Circuit(
    2,
    STEPS,
    [Population("cells", 3, Lif(4095, 4095, 5)), Population("out", 2, Graded())],
    [
        Projection(INPUT, "cells", sparse.csr_matrix([[10, 0], [10, 0], [10, 1]])),
        Projection("cells", "out", AllToAll(2), rule=TeacherGated()),
    ],
    "out",
)


def counts_of(*fired, teacher=None):
    """Of two like views, with the (step, input) spikes that `fired`. Input 0 fires all three cells; 1 fires none."""
    view = np.zeros((STEPS, 2), np.uint8)
    for spike in fired:
        view[spike] = 1
    network = Network(CIRCUIT)
    network.run(np.tile(view, (2, 1)), teacher)
    return network.counts


@pytest.fixture
def counts():
    return counts_of((0, 0), (1, 0), (1, 1))


@pytest.mark.parametrize(
    ("operation", "joules"),
    [
        ("synaptic_ops", (2 * 0.75, 2, 2 * 1.25)),
        ("weight_updates", (50 * 0.75, 50, 50 * 1.25)),
        ("messages", (11 * 0.75, 11, 11 * 1.25)),
        ("neuron_updates", (3 * 0.75, 5, 7 * 1.25)),
    ],
)
def test_each_operation_has_its_price(toy_chip, operation, joules):
    assert energy.dynamic_energy(toy_chip().costs, **{operation: 10}) == pytest.approx(10 * np.array(joules))


def test_operations_are_per_view_and_a_spike_goes_to_each_core_of_a_layer(toy_chip, counts):
    assert energy.operations_by_layer(counts, fit(CIRCUIT, toy_chip())) == {
        "cells": Operations(neuron_updates=3 * STEPS, synaptic_ops=3 + 3 + 1, weight_updates=0, messages=3 * 2),
        "out": Operations(neuron_updates=2 * STEPS, synaptic_ops=6 * 2, weight_updates=0, messages=6 * 1),
    }


def test_a_spike_goes_to_no_more_cores_than_it_has_synapses(toy_chip):
    assert energy.operations_by_layer(counts_of((0, 1)), fit(CIRCUIT, toy_chip()))["cells"].messages == 1


def test_learning_is_counted_in_the_taught_layer(toy_chip):
    layers = energy.operations_by_layer(counts_of((0, 0), teacher=np.array([0, 1])), fit(CIRCUIT, toy_chip()))
    assert [layer.weight_updates for layer in layers.values()] == [0, 3]


def test_partial_sums_are_taken_to_send_at_every_step(toy_chip, counts):
    layers = energy.operations_by_layer(counts, fit(CIRCUIT, toy_chip(input_axons_per_core=2)))
    updates = 2 * 2 * STEPS  # Two sums for each of two outputs.
    assert layers["out_sums"] == Operations(updates, updates, 0, updates)


def test_energy_by_layer_and_in_all(toy_chip, counts):
    layers = energy.energy_by_layer(counts, toy_chip().costs, fit(CIRCUIT, toy_chip()))
    assert layers["cells"].mid == 15 * 5 + 7 * 2 + 6 * 11
    assert layers["out"].mid == 10 * 5 + 12 * 2 + 6 * 11
    spikes_j = 19 * 2 + 12 * 11
    assert energy.total(layers) == (0.75 * (spikes_j + 25 * 3), spikes_j + 25 * 5, 1.25 * (spikes_j + 25 * 7))


def test_latency_is_the_barriers_and_the_busiest_core(toy_chip, counts):
    costs = toy_chip().costs
    busiest_is_out = STEPS * 2 * 0.2 + 12 * 0.03
    assert energy.latency_s(counts, costs, fit(CIRCUIT, toy_chip())) == pytest.approx(STEPS * 10 + busiest_is_out)
    # The first core of cells has two of their four synapses, and so half of their one operation.
    quiet = energy.latency_s(counts_of((0, 1)), costs, fit(CIRCUIT, toy_chip()))
    assert quiet == pytest.approx(STEPS * 10 + STEPS * 2 * 0.2 + 0.5 * 0.03)


def test_the_estimator_is_within_30_percent_of_the_pilotnet_measurement():
    estimate = energy.dynamic_energy(load_profile().costs, synaptic_ops=2.3e6, neuron_updates=158_509)
    assert estimate.mid == pytest.approx(68e-6, rel=0.3)
    assert estimate.low < 68e-6 < estimate.high
