"""The fused kernel for a chain of Izhikevich neurons, in float32.

It runs on the tables and state of the integer kernel. `arriving` holds each neuron's conductance,
or for the first population its current. Synapses onto the output are followed one by one, but only
for the sources that have fired in this view.
"""

from __future__ import annotations

import math
from dataclasses import astuple, fields
from typing import NamedTuple

import numpy as np
from numba import njit

from lava_models.circuit import NOBODY, Circuit
from lava_models.circuit.neurons import Izhikevich
from lava_models.circuit.rules import ThreeFactor
from lava_models.circuit.wiring import Synapses
from lava_models.kernels.integer import NEVER, Compiled, State, Tables, Tally, list_spikes

CELLS = np.dtype([(name, "f4") for name in (*(f.name for f in fields(Izhikevich)), "quantum", "keep", "alike")])
"""`alike` is the weight of every synapse onto the population, if they share one, else 0."""
RULE = np.dtype([(f.name, "f4") for f in fields(ThreeFactor)])


class Constants(NamedTuple):
    """`cells` has a row for each population after the input. The rest is state within a view."""

    cells: np.ndarray
    rule: np.ndarray
    spiked: np.ndarray
    hits: np.ndarray
    stirred: np.ndarray
    listed: np.ndarray
    active: np.ndarray
    active_count: np.ndarray
    transmitter: np.ndarray
    tag: np.ndarray
    amine: np.ndarray


def _countable(synapses: Synapses) -> bool:
    listed = len(synapses.targets) == len(synapses.values) > 0
    return bool(listed and not np.ptp(synapses.values) and np.bincount(synapses.targets).max() < 256)


def constants(circuit: Circuit) -> Constants:
    rows = [
        (
            *astuple(cells.neuron),
            *((c.quantum, 1 - 1 / c.tau_ms) if (c := link.conductance) else (1, 0)),
            synapses.values[0] if link.conductance and _countable(synapses) else 0,
        )
        for cells, link, synapses in zip(circuit.populations, circuit.projections, circuit.synapses, strict=True)
    ]
    last = circuit.projections[-1]
    assert last.rule
    sources = circuit.sizes[last.source]
    return Constants(  # type: ignore[call-arg]
        np.array(rows, CELLS),
        np.array([astuple(last.rule)], RULE),
        *np.zeros((2, max(circuit.sizes.values())), np.uint8),
        np.zeros(len(circuit.sizes), bool),
        np.zeros(sources, bool),
        np.zeros(sources, np.int64),
        np.zeros(1, np.int64),
        *np.zeros((2, sources), np.float32),
        np.zeros(1, np.float32),
    )


@njit(cache=True, nogil=True)
def run(
    extra: Constants,
    tables: Tables,
    state: State,
    tally: Tally,
    spikes: np.ndarray,
    teacher: np.ndarray,
    response: np.ndarray,
) -> None:
    """As `kernel.run`. The input is a current, which acts in the same step."""
    populations, last = tables.populations, len(tables.populations) - 1
    for step in range(len(spikes)):
        phase = state.clock[0] % tables.steps
        state.clock[0] += 1
        if phase == 0:
            _reset(extra, tables, state)
        state.sent[0] = list_spikes(spikes[step], state.who, state.payload)
        tally.spikes[0] += state.sent[0]
        # From the output backwards, so that each population reads its source's last spikes.
        for index in range(last, 0, -1):
            cells, kind = populations[index], extra.cells[index - 1]
            span = slice(cells.first, cells.first + cells.size)
            tally.neuron_updates[index] += cells.size
            if index == last:
                taught = len(teacher) > 0 and teacher[step // tables.steps] != NOBODY
                tally.synaptic_ops[index - 1] += state.sent[index - 1]
                tally.weight_updates[index - 1] += _plastic_synapses(extra, tables, state, phase + 1, taught)
            elif kind.alike and index > 1:
                tally.synaptic_ops[index - 1] += _count(tables, state, index - 1, kind.quantum * kind.alike, extra.hits)
            else:
                tally.synaptic_ops[index - 1] += _deliver(tables, state, index - 1, kind.quantum)
            if not (state.sent[index - 1] or extra.stirred[index]):
                continue  # Still exactly at rest.
            extra.stirred[index], spiked = True, extra.spiked[: cells.size]
            if kind.substeps:
                count = _implicit_steps(kind, state.v[span], state.u[span], state.arriving[span], spiked)
            else:
                count = _euler_step(kind, state.v[span], state.u[span], state.arriving[span], spiked, index == 1)
            state.sent[index] = list_spikes(spiked, state.who[span], state.payload[span]) if count else 0
            tally.spikes[index] += count
            for spike in range(cells.first, cells.first + state.sent[index]):
                state.last_spike[cells.first + np.int64(state.who[spike])] = state.clock[0]
            if index == last:
                response[step * len(response) // len(spikes), 0] += count


@njit(cache=True)
def _reset(extra: Constants, tables: Tables, state: State) -> None:
    """Everything but the weights."""
    for index in range(1, len(tables.populations)):
        cells = tables.populations[index]
        state.v[cells.first : cells.first + cells.size] = extra.cells[index - 1].v_rest
    state.u[:], state.arriving[:], state.sent[:] = 0, 0, 0
    for neuron in extra.active[: extra.active_count[0]]:
        extra.transmitter[neuron], extra.tag[neuron], extra.listed[neuron] = 0, 0, False
    extra.active_count[0], extra.amine[0], extra.stirred[:] = 0, 0, False


@njit(cache=True, fastmath=True)
def _deliver(tables: Tables, state: State, index: int, quantum: np.float32) -> int:
    projection, source = tables.projections[index], tables.populations[index]
    arriving = state.arriving[tables.populations[index + 1].first :]
    starts, values = tables.starts[projection.starts :], tables.values[projection.values :]
    targets = tables.targets[max(projection.targets, 0) :]
    operations: Compiled = 0
    for spike in range(source.first, source.first + state.sent[index]):
        first, last = starts[state.who[spike]], starts[state.who[spike] + 1]
        gain, operations = quantum * np.float32(state.payload[spike]), operations + np.int64(last - first)
        if projection.targets < 0:
            for k in range(last - first):
                arriving[k] += values[first + k] * gain
        else:
            for k in range(first, last):
                arriving[targets[k]] += values[k] * gain
    return operations


@njit(cache=True, fastmath=True)
def _count(tables: Tables, state: State, index: int, gain: np.float32, hits: np.ndarray) -> int:
    """`_deliver` for synapses of one weight. Counts in bytes fit the CPU's first cache, where floats do not."""
    projection, source, target = tables.projections[index], tables.populations[index], tables.populations[index + 1]
    starts, targets = tables.starts[projection.starts :], tables.targets[projection.targets :]
    operations: Compiled = 0
    for neuron in state.who[source.first : source.first + state.sent[index]]:
        operations += np.int64(starts[neuron + 1] - starts[neuron])
        for k in range(starts[neuron], starts[neuron + 1]):
            hits[targets[k]] += np.uint8(1)
    arriving = state.arriving[target.first : target.first + target.size * (operations > 0)]
    for k in range(len(arriving)):
        arriving[k] += gain * np.float32(hits[k])
    hits[: len(arriving)] = 0
    return operations


@njit(cache=True, fastmath=True)
def _euler_step(
    kind: Compiled, v: np.ndarray, u: np.ndarray, drive: np.ndarray, spiked: np.ndarray, current: bool
) -> Compiled:
    """The authors' step: the current from the voltage before the reset, then two half steps of v."""
    k, rest, threshold, a, b, c, d = kind.k, kind.v_rest, kind.v_threshold, kind.a, kind.b, kind.c, kind.d
    half, keep, count = np.float32(0.5) / kind.capacitance, kind.keep, np.int32(0)
    for n in range(len(v)):
        volts, spike = v[n], v[n] > threshold
        inflow = drive[n] if current else -drive[n] * volts
        recovery = u[n] + d if spike else u[n]
        volts, net = c if spike else volts, inflow - recovery
        volts += half * (k * (volts - rest) * (volts - threshold) + net)
        volts += half * (k * (volts - rest) * (volts - threshold) + net)
        v[n], u[n] = volts, recovery + a * (b * (volts - rest) - recovery)
        drive[n], spiked[n], count = drive[n] * keep, spike, np.int32(count + np.int32(spike))
    return count


@njit(cache=True, fastmath=True)
def _implicit_steps(kind: Compiled, v: np.ndarray, u: np.ndarray, drive: np.ndarray, spiked: np.ndarray) -> int:
    dt, total = np.float32(1) / kind.substeps, 0
    for n in range(len(v)):
        volts, recovery, count = v[n], u[n], 0
        gain = dt / kind.capacitance
        damping = np.float32(1) / (np.float32(1) + gain * drive[n])
        for _ in range(int(kind.substeps)):
            if volts > kind.v_threshold:
                volts, recovery, count = kind.c, recovery + kind.d, count + 1
            volts = (volts + gain * (kind.k * (volts - kind.v_rest) * (volts - kind.v_threshold) - recovery)) * damping
            recovery += dt * kind.a * (kind.b * (volts - kind.v_rest) - recovery)
        v[n], u[n], drive[n], spiked[n], total = volts, recovery, drive[n] * kind.keep, min(count, 255), total + count
    return total


@njit(cache=True, fastmath=True)
def _plastic_synapses(extra: Constants, tables: Tables, state: State, time_ms: int, taught: bool) -> int:
    """Add last step's spikes to the output's conductance, and apply `ThreeFactor` if `taught`."""
    source, kind, rule = tables.populations[-2], extra.cells[-1], extra.rule[0]
    weights, last_spike = tables.values[tables.projections[-1].values :], state.last_spike[source.first :]
    if not taught:
        for spike in range(source.first, source.first + state.sent[-2]):
            state.arriving[-1] += kind.quantum * weights[state.who[spike]]
        return 0
    for neuron in state.who[source.first : source.first + state.sent[-2]]:
        if not extra.listed[neuron]:
            extra.active[extra.active_count[0]], extra.listed[neuron] = neuron, True
            extra.active_count[0] += 1
    just_now = state.clock[0] - 1
    output_at = last_spike[-1] if last_spike[-1] > state.clock[0] - time_ms else NEVER
    extra.amine[0] += rule.amine * (time_ms == rule.release_step) - extra.amine[0] / rule.amine_ms
    state.arriving[-1] = 0
    for neuron in extra.active[: extra.active_count[0]]:
        extra.transmitter[neuron] = kind.keep * extra.transmitter[neuron] + kind.quantum * (
            last_spike[neuron] == just_now
        )
        extra.tag[neuron] -= extra.tag[neuron] / rule.tag_ms
        apart = abs(last_spike[neuron] - output_at)
        if apart and max(last_spike[neuron], output_at) == just_now:
            extra.tag[neuron] -= math.exp(-apart / rule.pairing_ms)
        weights[neuron] = max(weights[neuron] + extra.tag[neuron] * extra.amine[0], rule.floor)
        state.arriving[-1] += weights[neuron] * extra.transmitter[neuron]
    return extra.active_count[0] if extra.amine[0] else 0
