from dataclasses import replace
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest
from pytest import approx

import kenyon
from encoders.optics.views import ViewBatch
from kenyon import INPUT, AllToAll, Circuit, Lif, Population, Projection
from kenyon.loihi.planning import plan, view_period_s, views_per_km

VIEWS = 3


@pytest.fixture
def ride(toy_memory):
    grids = np.random.default_rng(0).random((VIEWS, *toy_memory.contents.view_settings.shape), np.float32)
    return [ViewBatch(grids, np.zeros(VIEWS))]


def test_every_figure_against_a_count_by_hand(toy_memory, toy_chip, ride, monkeypatch):
    """At the prices of toy.toml, and by a clock for which each timed block takes 1 s."""
    monkeypatch.setattr("hw_configs.host.time", SimpleNamespace(process_time=count().__next__))
    facts = plan(toy_memory, ride, toy_chip, cpu_watts=7)

    sent = toy_memory.contents.encoder.start(True).encode(ride[0].grids)
    headings = 3
    shown = VIEWS * headings
    spikes = sent[:-1].sum() / shown  # What the very last step sends never arrives.
    heard = (4 * shown - 1) / shown
    cells_j = 36 * 5 + 9 * spikes * 2 + 5 * spikes * 11
    out_j = 4 * 5 + heard * 2 + heard * 11
    heading_j = cells_j + out_j
    km_j = {"dynamic": 250 * headings * heading_j, "static": 250 * 12 * 0.2, "host": 250 * 7 * 4 / VIEWS}
    assert "nothing was run on a chip" in facts.pop("basis")
    assert facts == {
        "model": "circuit",
        "profile": "Toy",
        "fits": True,
        "notes": [],
        "chips": 2,
        "cores": 6,
        "cores_available": 8,
        "neurons": 10,
        "synapse_bytes": 9 * 4 + 5 * 4 * 8 + 2 + 8,
        "views": VIEWS,
        "headings": headings,
        "latency_s_per_view": approx(4 * 10 + 4 * 2 * 0.2 + 2 * spikes * 0.03),
        "dynamic_energy_j_per_view": approx(heading_j),
        "dynamic_energy_range_j_per_view": approx([0.75 * (heading_j - 40 * 2), 1.25 * (heading_j + 40 * 2)]),
        "dynamic_energy_j_per_scan": approx(headings * heading_j),
        "static_power_w": 2 * 6,
        "static_energy_j_per_scan": approx(12 * 0.2),
        "host": {
            "cpu_s_per_scan": approx({"reading and pooling": 2 / VIEWS, "encoder": 1 / VIEWS, "tracker": 1 / VIEWS}),
            "watts": 7,
            "basis": "given with --cpu-watts",
            "energy_j_per_scan": approx(7 * 4 / VIEWS),
        },
        "kernel_cpu_s_per_scan": approx(1 / VIEWS),
        "energy_j_per_km": approx({**km_j, "total": sum(km_j.values())}),
        "views_per_km": 250,
        "views_per_km_basis": "as taught",
        "layers": {
            "cells": approx(layer(5, 36, 9 * spikes, 5 * spikes, 2 * sent.sum(axis=1).max(), cells_j)),
            "out": approx(layer(1, 4, heard, heard, 3, out_j)),
        },
    }


def layer(cores, neuron_updates, synaptic_ops, messages, peak_input, energy_j):
    return {
        "cores": cores,
        "neuron_updates": neuron_updates,
        "synaptic_ops": synaptic_ops,
        "weight_updates": 0,
        "messages": messages,
        "peak_input": peak_input,
        "dynamic_energy_j": energy_j,
    }


def test_a_plan_of_a_real_ride_adds_up(event_memory, events):
    facts = plan(event_memory, event_memory.views(events), cpu_watts=7)
    layers = facts["layers"]
    assert facts["dynamic_energy_j_per_view"] == approx(sum(layer["dynamic_energy_j"] for layer in layers.values()))
    assert layers["kc_front"]["neuron_updates"] == 1024 * 8
    assert facts["static_energy_j_per_scan"] == approx(0.232 * 0.1)
    assert facts["views_per_km"] == approx(2000, rel=0.03)
    assert facts["host"]["watts"] == 7
    assert set(facts["host"]["cpu_s_per_scan"]) == {"reading and pooling", "encoder", "tracker"}


def test_what_does_not_fit_says_which_limit(memory, frames):
    facts = plan(memory, memory.views(frames), "loihi1")
    assert not facts["fits"]
    assert "graded spikes" in facts["problem"]
    circuit = memory.contents.network
    loud = [
        replace(projection, weights=AllToAll(255), weight_exp=5) if "active" in projection.target else projection
        for projection in circuit.projections
    ]
    contents = replace(memory.contents, network=replace(circuit, projections=loud))
    assert "16 bits" in plan(kenyon.Memory(contents), memory.views(frames[:2]))["problem"]


def plan_with_input(memory, ride, weight, du, steps):
    """Of a neuron whose summed input is 256 x `weight` at every step."""
    populations = [Population("drive", 2, Lif(4095, 4095, 0, bias_mant=1)), Population("out", 1, Lif(du, 0, 1))]
    projections = [Projection(INPUT, "drive", AllToAll(0)), Projection("drive", "out", AllToAll(weight), weight_exp=7)]
    contents = replace(
        memory.contents,
        network=Circuit(4, steps, populations, projections, "out"),
        encoder=replace(memory.contents.encoder, steps=steps),
    )
    return plan(kenyon.Memory(contents), ride)


def test_a_sum_must_stay_below_the_chips_bits(toy_memory, ride):
    assert plan_with_input(toy_memory, ride, 127, 4095, 4)["fits"]
    problem = plan_with_input(toy_memory, ride, 128, 4095, 4)["problem"]
    assert "out reached 32,768, past the chip's 16 bits. It would fit with weights 2 times smaller" in problem


@pytest.mark.parametrize(
    ("weight", "du", "steps", "notes"),
    [
        (64, 0, 8, []),  # 64 x 256 x 64 x 8 is just 2^23.
        (65, 0, 8, ["The current of out could pass 24 bits"]),
        (64, 511, 16, []),  # This current decays in 8 steps.
        (65, 511, 16, ["The current of out could pass 24 bits"]),
        (1, 0, 6, ["this circuit's views have 6 steps"]),
    ],
)
def test_notes_say_what_might_go_wrong_on_a_chip(toy_memory, ride, weight, du, steps, notes):
    for note, expected in zip(plan_with_input(toy_memory, ride, weight, du, steps)["notes"], notes, strict=True):
        assert expected in note


def test_without_a_clock_or_positions_the_pace_is_assumed(toy_memory):
    contents = toy_memory.contents
    (route,) = contents.routes
    bare = replace(route, name="bare", times_us=None, distances_mm=None)
    assert view_period_s(replace(contents, routes=(bare,))) == 0.1
    per_km, basis = views_per_km(replace(contents, routes=(bare,)))
    assert per_km == 2000
    assert basis.startswith("assumed: 0.5 m per view")
    longer = replace(route, name="longer", distances_mm=4 * route.distances_mm)
    assert views_per_km(replace(contents, routes=(route, bare, longer))) == (10 / 0.1, "as taught")
