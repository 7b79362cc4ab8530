"""The fused kernel for a chain of Izhikevich neurons, in float32, in steps of 1 ms.

`arriving` holds each neuron's conductance, or for the first population its current. Synapses onto
the output are followed one by one, but only for the sources that have fired in this view.
"""

from __future__ import annotations

import math

import numpy as np
from numba import njit

from lava_models.circuit import NOBODY
from lava_models.kernels.chain import Chain, ChainState
from lava_models.kernels.counts import Tally
from lava_models.kernels.spike_lists import list_spikes
from lava_models.kernels.tables import ALL_TO_ALL, NEVER, Compiled, State, Tables

MAX_SPIKES_PER_STEP = 255
"""What a byte of `spiked` holds."""


@njit(cache=True, nogil=True)
def run(
    chain: Chain,
    within: ChainState,
    tables: Tables,
    state: State,
    tally: Tally,
    spikes: np.ndarray,
    teacher: np.ndarray,
    response: np.ndarray,
) -> None:
    """As `integer.run`. The input is a current, which acts in the same step."""
    output = len(tables.populations) - 1
    tally.steps[0] += len(spikes)
    for step in range(len(spikes)):
        phase = state.clock[0] % tables.steps
        state.clock[0] += 1
        if phase == 0:
            _reset(chain, within, tables, state)
        state.sent[0] = list_spikes(spikes[step], state.who, state.payload)
        tally.spikes[0] += state.sent[0]

        # From the output backwards, so that each population reads its source's last spikes.
        for index in range(output, 0, -1):
            source = index - 1  # Also the index of the projection from it, and of this layer.
            cells = tables.populations[index]
            layer = chain.layers[source]
            tally.neuron_updates[index] += cells.size
            if index == output:
                taught = len(teacher) > 0 and teacher[step // tables.steps] != NOBODY
                tally.synaptic_ops[source] += state.sent[source]
                tally.weight_updates[source] += _plastic_synapses(chain, within, tables, state, phase + 1, taught)
            elif layer.shared_weight:
                gain = layer.quantum * layer.shared_weight
                tally.synaptic_ops[source] += _count(tables, state, source, gain, within.hits)
            else:
                tally.synaptic_ops[source] += _deliver(tables, state, source, layer.quantum)
            if not (state.sent[source] or within.stirred[index]):
                continue  # Still exactly at rest.
            within.stirred[index] = True

            span = slice(cells.first, cells.first + cells.size)
            spiked = within.spiked[: cells.size]
            if layer.substeps:
                count = _implicit_steps(layer, state.v[span], state.u[span], state.arriving[span], spiked)
            else:
                count = _euler_step(layer, state.v[span], state.u[span], state.arriving[span], spiked, source == 0)
            state.sent[index] = list_spikes(spiked, state.who[span], state.payload[span]) if count else 0
            tally.spikes[index] += count
            for spike in range(cells.first, cells.first + state.sent[index]):
                state.last_spike[cells.first + np.int64(state.who[spike])] = state.clock[0]
            if index == output:
                response[step * len(response) // len(spikes), 0] += count


@njit(cache=True)
def _reset(chain: Chain, within: ChainState, tables: Tables, state: State) -> None:
    """Everything but the weights."""
    for index in range(1, len(tables.populations)):
        cells = tables.populations[index]
        state.v[cells.first : cells.first + cells.size] = chain.layers[index - 1].v_rest
    state.u[:] = 0
    state.arriving[:] = 0
    state.sent[:] = 0
    for neuron in within.active[: within.active_count[0]]:
        within.transmitter[neuron] = 0
        within.tag[neuron] = 0
        within.listed[neuron] = False
    within.active_count[0] = 0
    within.amine[0] = 0
    within.stirred[:] = False


@njit(cache=True, fastmath=True)
def _deliver(tables: Tables, state: State, index: int, quantum: np.float32) -> int:
    """Add the spikes of population `index` to the next one's `arriving`; returns the synapses used."""
    projection = tables.projections[index]
    source = tables.populations[index]
    arriving = state.arriving[tables.populations[index + 1].first :]
    starts = tables.starts[projection.starts :]
    targets = tables.targets[max(projection.targets, 0) :]
    weights = tables.weights[projection.weights :]
    operations: Compiled = 0
    for spike in range(source.first, source.first + state.sent[index]):
        first = starts[state.who[spike]]
        last = starts[state.who[spike] + 1]
        gain = quantum * np.float32(state.payload[spike])
        operations += np.int64(last - first)
        if projection.targets == ALL_TO_ALL:
            for k in range(last - first):
                arriving[k] += weights[first + k] * gain
        else:
            for k in range(first, last):
                arriving[targets[k]] += weights[k] * gain
    return operations


@njit(cache=True, fastmath=True)
def _count(tables: Tables, state: State, index: int, gain: np.float32, hits: np.ndarray) -> int:
    """`_deliver` for synapses of one weight. Counts in bytes fit the CPU's first cache, where floats do not."""
    projection = tables.projections[index]
    source = tables.populations[index]
    target = tables.populations[index + 1]
    starts = tables.starts[projection.starts :]
    targets = tables.targets[projection.targets :]
    operations: Compiled = 0
    for neuron in state.who[source.first : source.first + state.sent[index]]:
        operations += np.int64(starts[neuron + 1] - starts[neuron])
        for k in range(starts[neuron], starts[neuron + 1]):
            hits[targets[k]] += np.uint8(1)
    if operations:
        arriving = state.arriving[target.first : target.first + target.size]
        for k in range(len(arriving)):
            arriving[k] += gain * np.float32(hits[k])
        hits[: target.size] = 0
    return operations


@njit(cache=True, fastmath=True)
def _euler_step(
    layer: Compiled, v: np.ndarray, u: np.ndarray, drive: np.ndarray, spiked: np.ndarray, is_current: bool
) -> Compiled:
    """The authors' step: the current from the voltage before the reset, then two half steps of v."""
    # Read before the loop, or the compiler would not vectorise it.
    k = layer.k
    rest = layer.v_rest
    threshold = layer.v_threshold
    a = layer.a
    b = layer.b
    c = layer.c
    d = layer.d
    keep = layer.keep
    half = np.float32(0.5) / layer.capacitance
    count = np.int32(0)
    for n in range(len(v)):
        volts = v[n]
        spike = volts > threshold
        inflow = drive[n] if is_current else -drive[n] * volts
        recovery = u[n] + d if spike else u[n]
        volts = c if spike else volts
        net = inflow - recovery
        volts += half * (k * (volts - rest) * (volts - threshold) + net)
        volts += half * (k * (volts - rest) * (volts - threshold) + net)
        v[n] = volts
        u[n] = recovery + a * (b * (volts - rest) - recovery)
        drive[n] *= keep
        spiked[n] = spike
        count = np.int32(count + np.int32(spike))
    return count


@njit(cache=True, fastmath=True)
def _implicit_steps(layer: Compiled, v: np.ndarray, u: np.ndarray, drive: np.ndarray, spiked: np.ndarray) -> int:
    """`substeps` steps in which the conductance acts on the new voltage, so that it cannot overshoot."""
    dt = np.float32(1) / layer.substeps
    gain = dt / layer.capacitance
    total = 0
    for n in range(len(v)):
        volts = v[n]
        recovery = u[n]
        count = 0
        damping = np.float32(1) / (np.float32(1) + gain * drive[n])
        for _ in range(int(layer.substeps)):
            if volts > layer.v_threshold:
                volts = layer.c
                recovery += layer.d
                count += 1
            own_current = layer.k * (volts - layer.v_rest) * (volts - layer.v_threshold) - recovery
            volts = (volts + gain * own_current) * damping
            recovery += dt * layer.a * (layer.b * (volts - layer.v_rest) - recovery)
        v[n] = volts
        u[n] = recovery
        drive[n] *= layer.keep
        spiked[n] = min(count, MAX_SPIKES_PER_STEP)
        total += count
    return total


@njit(cache=True, fastmath=True)
def _plastic_synapses(
    chain: Chain, within: ChainState, tables: Tables, state: State, time_ms: int, taught: bool
) -> int:
    """Add last step's spikes to the output's conductance, and apply `ThreeFactor` if `taught`.

    The output is the last neuron of all. Returns the number of weights that were updated.
    """
    source = tables.populations[-2]
    layer = chain.layers[-1]
    rule = chain.rule[0]
    weights = tables.weights[tables.projections[-1].weights :]
    last_spike = state.last_spike[source.first :]
    fired = state.who[source.first : source.first + state.sent[-2]]
    if not taught:
        for spike in range(len(fired)):
            state.arriving[-1] += layer.quantum * weights[fired[spike]]
        return 0

    for neuron in fired:
        if not within.listed[neuron]:
            within.listed[neuron] = True
            within.active[within.active_count[0]] = neuron
            within.active_count[0] += 1
    just_now = state.clock[0] - 1
    output_at = last_spike[-1] if last_spike[-1] > state.clock[0] - time_ms else NEVER
    released = rule.amine if time_ms == rule.release_step else np.float32(0)
    within.amine[0] += released - within.amine[0] / rule.amine_ms
    state.arriving[-1] = 0
    for neuron in within.active[: within.active_count[0]]:
        added = layer.quantum if last_spike[neuron] == just_now else np.float32(0)
        within.transmitter[neuron] = layer.keep * within.transmitter[neuron] + added
        within.tag[neuron] -= within.tag[neuron] / rule.tag_ms
        apart = abs(last_spike[neuron] - output_at)
        if apart and max(last_spike[neuron], output_at) == just_now:
            within.tag[neuron] -= math.exp(-apart / rule.pairing_ms)
        weights[neuron] = max(weights[neuron] + within.tag[neuron] * within.amine[0], rule.floor)
        state.arriving[-1] += weights[neuron] * within.transmitter[neuron]
    return within.active_count[0] if within.amine[0] else 0
