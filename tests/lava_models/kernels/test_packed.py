import math
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from encoders.spiking.lobe import OpticLobe
from kenyon import Lif
from lava_models.circuit.rules import TeacherGated
from lava_models.circuit.wiring import AllToAll
from lava_models.kernels.network import Network
from lava_models.kernels.packed import PackedNetwork
from lava_models.kernels.strobed import strobed_lobes
from lava_models.longrange import longrange_circuit

SMALL = {"cells": 12, "lobes": 2, "kc_count": 40, "fan_in": 4, "threshold": 2, "compartments": 3, "steps": 8, "seed": 0}


def taught(**changes):
    circuit = longrange_circuit(**SMALL | changes)
    rng = np.random.default_rng(changes.get("seed", 0))
    sizes = [len(synapses.values) for projection, synapses in circuit.wired() if projection.rule]
    return circuit.with_learned([rng.integers(0, 2, size, np.int16) for size in sizes])


def trains(circuit, counts):
    cells = counts.shape[1]
    encoder = OpticLobe(columns=cells, rows=1, lobe_columns=cells, steps=circuit.steps)
    return encoder.spike_trains(counts).reshape(-1, circuit.inputs)


def random_counts(circuit, presentations, seed):
    """The first is blank, and the others are often saturated."""
    levels = circuit.steps - 2
    counts = np.random.default_rng(seed).integers(-2 * levels, 2 * levels + 1, (presentations, circuit.inputs // 2))
    counts[0] = 0
    return counts.clip(-levels, levels).astype(np.int8)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    lobes=st.integers(1, 2),
    kc_count=st.sampled_from([2, 126, 128, 514, 700]),
    fan_in=st.integers(1, 12),
    threshold=st.integers(-5, 12),
    compartments=st.sampled_from([1, 5, 127, 300]),
    steps=st.integers(3, 12),
    seed=st.integers(0, 1000),
    presentations=st.integers(1, 35),
)
def test_outputs_and_counts_are_the_general_kernels(presentations, **design):
    circuit = taught(**design)
    counts = random_counts(circuit, presentations, design["seed"])
    general = Network(circuit)
    expected = general.run(trains(circuit, counts))
    packed = PackedNetwork(circuit, strobed_lobes(circuit))
    codes = np.concatenate([packed.codes(counts[:1]), packed.codes(counts[1:])])
    shuffled = np.random.default_rng(0).integers(circuit.output_size, size=20)
    for chosen in (np.arange(circuit.output_size), shuffled, shuffled[:0]):
        np.testing.assert_array_equal(packed.outputs(codes, chosen), expected[:, chosen])
    known_spikes = {name: count for name, count in general.counts.spikes.items() if name not in circuit.taught}
    assert packed.counts == replace(general.counts, spikes=known_spikes, peak_input={})
    assert math.isnan(packed.counts.per_presentation("spikes"))


def test_outputs_are_the_stock_graphs():
    from lava_models.runtime.stock_network import StockNetwork

    circuit = taught()
    counts = random_counts(circuit, 6, seed=1)
    with closing(StockNetwork(circuit.plain(), False)) as stock:
        expected = stock.run(trains(circuit, counts))
    packed = PackedNetwork(circuit, strobed_lobes(circuit))
    assert expected.any()
    np.testing.assert_array_equal(packed.outputs(packed.codes(counts), np.arange(circuit.output_size)), expected)


def test_counts_and_outputs_that_the_circuit_lacks_are_refused():
    circuit = taught()
    packed = PackedNetwork(circuit, strobed_lobes(circuit))
    with pytest.raises(ValueError, match="24 cells"):
        packed.codes(np.zeros((1, 23), np.int8))
    for output in (-1, circuit.output_size):
        with pytest.raises(IndexError):
            packed.outputs(packed.codes(np.zeros((1, 24), np.int8)), np.array([0, output]))


def test_kcs_that_could_fire_before_the_strobe_are_not_strobed():
    """26 claws of weight 2 can bring 260 in the five steps before it, and the threshold is 254 + 2 x threshold."""
    assert strobed_lobes(taught(cells=30, fan_in=26, threshold=3))
    assert strobed_lobes(taught(cells=30, fan_in=26, threshold=2)) is None


def with_part(circuit, field, index, **changes):
    parts = list(getattr(circuit, field))
    parts[index] = replace(parts[index], **changes)
    return replace(circuit, **{field: parts})


def rewired(circuit, index, **changes):
    return with_part(circuit, "projections", index, weights=replace(circuit.projections[index].weights, **changes))


OTHER_FORMS = {
    "leak": lambda c: with_part(c, "populations", 3, neuron=Lif(4095, 1, 258)),
    "lasting current": lambda c: with_part(c, "populations", 0, neuron=Lif(4000, 0, 258)),
    "bias": lambda c: with_part(c, "populations", 0, neuron=Lif(4095, 0, 258, 1)),
    "spiking MBONs": lambda c: with_part(c, "populations", 1, neuron=Lif(4095, 0, 2)),
    "unequal lobes": lambda c: with_part(c, "populations", 1, size=4),
    "two counters": lambda c: with_part(c, "populations", 2, size=2),
    "exponent": lambda c: with_part(c, "projections", 2, weight_exp=1),
    "wide synapses": lambda c: with_part(c, "projections", 2, rule=TeacherGated()),
    "counts double": lambda c: with_part(c, "projections", 3, weights=AllToAll(2)),
    "crossed lobes": lambda c: with_part(c, "projections", 2, source="kc_rear"),
    "no opponents": lambda c: rewired(c, 0, opponent=0),
    "other opponents": lambda c: rewired(c, 0, opponent=25),
    "a vPN as strobe": lambda c: rewired(c, 1, first=47, count=1),
    "other outputs": lambda c: replace(c, outputs=c.outputs[::-1]),
    "graded input": lambda c: replace(c, graded_input=True),
    "no time to answer": lambda c: replace(c, steps=2),
}


@pytest.mark.parametrize("change", OTHER_FORMS)
def test_any_other_circuit_is_not_strobed(change):
    circuit = longrange_circuit(**SMALL)
    assert strobed_lobes(circuit)
    assert strobed_lobes(OTHER_FORMS[change](circuit)) is None
