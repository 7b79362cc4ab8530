from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from lava_models.ardin import PN, ardin_circuit
from lava_models.base.errors import SettingError
from lava_models.circuit import INPUT, Circuit, Population, Projection
from lava_models.circuit.neurons import Conductance, Graded, Lif
from lava_models.circuit.rules import Stdp, TeacherGated, ThreeFactor
from lava_models.circuit.wiring import AllToAll, OneToOne, RandomWiring, Synapses

CELLS = Population("cells", 2, Lif(1, 2, 3, bias_mant=4, bias_exp=5))
OUT = Population("out", 3, Graded())
FEED = Projection(INPUT, "cells", OneToOne(7), weight_exp=1)
RECUR = Projection("cells", "cells", sparse.csr_matrix([[0, -1], [-2, 0]]), 2, Stdp())
READ = Projection("cells", "out", AllToAll(0), rule=TeacherGated(3))
CIRCUIT = Circuit(2, 6, (CELLS, OUT), (FEED, RECUR, READ), ("out", "cells"), graded_input=True)


def test_what_a_circuit_says_of_itself():
    assert CIRCUIT.sizes == {INPUT: 2, "cells": 2, "out": 3}
    assert (CIRCUIT.output_size, CIRCUIT.taught, CIRCUIT.input_type) == (5, {"out"}, np.int16)
    assert [CIRCUIT.sends_graded(name) for name in CIRCUIT.sizes] == [True, False, True]


def test_freezing_drops_the_timing_rule_and_the_synapses_that_it_left_at_0():
    frozen = CIRCUIT.with_learned([np.array([0, -9]), np.arange(6)]).frozen()
    _, recurrent, read = frozen.plain()["projections"]
    assert (recurrent["rule"], recurrent["weight_exp"], recurrent["weights"].nnz) == (None, 2, 1)
    assert recurrent["weights"].toarray().tolist() == [[0, -9], [0, 0]]
    assert read["weights"].tolist() == [[0, 3], [1, 4], [2, 5]]
    assert read["rule"] == {"kind": "TeacherGated", "change": 3, "one_bit": False}


def test_the_plain_form():
    plain = CIRCUIT.plain(late={"out"})
    feed, recurrent, _ = plain.pop("projections")
    assert feed.pop("weights").toarray().tolist() == [[7, 0], [0, 7]]
    assert feed == {"source": INPUT, "target": "cells", "weight_exp": 1, "graded": True, "rule": None}
    assert not recurrent["graded"]
    assert plain.pop("populations") == [
        {
            "name": "cells",
            "size": 2,
            "kind": "Lif",
            "lag": 0,
            "du": 1,
            "dv": 2,
            "vth": 3,
            "bias_mant": 4,
            "bias_exp": 5,
        },
        {"name": "out", "size": 3, "kind": "Graded", "lag": 1},
    ]
    assert plain == {"inputs": 2, "graded_input": True, "steps": 6, "outputs": ["out", "cells"]}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"steps": 0}, "steps must be from 1 to 4,096"),
        ({"populations": (CELLS, OUT, OUT)}, "distinct names"),
        ({"populations": (CELLS, replace(OUT, size=0))}, "the size of out"),
        ({"populations": (replace(CELLS, neuron=Lif(0, 0, 0, np.ones(3))), OUT)}, "one bias"),
        ({"outputs": ()}, "distinct outputs"),
        ({"outputs": ("out", "out")}, "distinct outputs"),
        ({"outputs": INPUT}, "distinct outputs"),
        ({"projections": (FEED, READ, Projection("out", INPUT, AllToAll(1)))}, "no projection to its input"),
        ({"projections": (FEED, replace(READ, learned=np.ones(5)))}, "do not fit the synapses"),
        ({"projections": (FEED, replace(READ, weights=AllToAll(-1)))}, "from 0 to 255"),
        ({"projections": (FEED, replace(READ, weights=RandomWiring(1, (0,))))}, "make it dense"),
        ({"projections": (FEED, replace(READ, rule=Stdp()))}, "make it sparse"),
        ({"projections": (FEED, replace(READ, source=INPUT))}, "from plain spikes"),
        ({"projections": (FEED, replace(READ, rule=ThreeFactor()))}, "need Izhikevich"),
        ({"projections": (replace(FEED, conductance=Conductance(1, 1)), READ)}, "need Izhikevich"),
    ],
)
def test_an_ill_formed_circuit_is_refused(change, message):
    with pytest.raises(SettingError, match=message):
        replace(CIRCUIT, **change)


@pytest.mark.parametrize(
    ("field", "index", "change"),
    [
        ("populations", 1, {"neuron": Graded()}),
        ("populations", 2, {"size": 2}),
        ("projections", 0, {"conductance": Conductance(1, 1)}),
        ("projections", 1, {"conductance": None}),
        ("projections", 1, {"rule": ThreeFactor()}),
        ("projections", 1, {"source": INPUT}),
        ("projections", 2, {"rule": None}),
        ("projections", 2, {"weights": RandomWiring(1, (1,))}),
    ],
)
def test_izhikevich_neurons_form_only_ardins_chain(field, index, change):
    circuit = ardin_circuit(10, 10)
    parts = list(getattr(circuit, field))
    parts[index] = replace(parts[index], **change)
    with pytest.raises(SettingError, match="form a chain"):
        replace(circuit, **{field: parts})


@pytest.mark.parametrize(
    ("valid", "change", "message"),
    [
        (CELLS.neuron, {"du": 4096}, "du must be whole numbers from 0 to 4095"),
        (CELLS.neuron, {"vth": 2**17}, "from 0 to 131071"),
        (CELLS.neuron, {"bias_mant": 4096}, "from -4096 to 4095"),
        (PN, {"capacitance": 0}, "capacitance must be from"),
        (Conductance(1, 1), {"tau_ms": 0.5}, "tau_ms must be from 1"),
        (TeacherGated(-255), {"one_bit": True}, "from 1 to 1"),
        (Stdp(), {"rate": 1.5}, "the learning rate"),
        (Stdp(), {"tau_steps": 0}, "tau_steps must be from"),
        (ThreeFactor(), {"amine": -1}, "the learning rate"),
        (ThreeFactor(), {"tag_ms": 0}, "tag_ms must be from 1"),
        (FEED, {"weight_exp": 8}, "from 0 to 7"),
    ],
)
def test_a_constant_out_of_range_is_refused(valid, change, message):
    with pytest.raises(SettingError, match=message):
        replace(valid, **change)


def test_the_gains_of_the_timing_rule_halve_and_end():
    assert Stdp(rate=0.375, tau_steps=1 / np.log(2)).gains[:4] == [48, 24, 12, 6]
    assert Stdp(rate=0.25, tau_steps=1 / np.log(4)).gains == [16, 4, 1]


@given(st.integers(0, 10**6), st.sampled_from([np.array, sparse.csr_matrix]))
def test_a_block_of_synapses_is_that_block_of_their_matrix(seed, stored):
    rng = np.random.default_rng(seed)
    weights = rng.integers(0, 3, (5, 7))
    targets = slice(*np.sort(rng.choice(6, 2, replace=False)))
    sources = slice(*np.sort(rng.choice(8, 2, replace=False)))
    expected = weights[targets, sources]
    height, width = expected.shape
    block = Synapses.from_matrix(stored(weights)).block(sources, targets).build(width, height)
    np.testing.assert_array_equal(sparse.csr_matrix(block.matrix(height)).toarray(), expected)
