"""The fused kernel: a whole circuit for many steps in one call, in Loihi's integer arithmetic.

A step costs one vector pass per population and one pass per synapse that is used. The casts to
int32 keep numba from widening to 64 bits, which would halve the neurons in each vector.
"""

from __future__ import annotations

import numpy as np
from numba import njit

from lava_models.circuit import EVERYBODY
from lava_models.kernels.counts import Tally
from lava_models.kernels.spike_lists import list_spikes
from lava_models.kernels.tables import ALL_TO_ALL, LIF, NO_OUTPUT, STDP, TEACHER_GATED, Compiled, State, Tables

DECAY_BITS = 12
DECAY_UNIT = 1 << DECAY_BITS
INPUT_SHIFT = 6
"""Loihi scales a neuron's input and its threshold by this many bits."""

STATE_LIMIT = 2**23
"""u and v have 24 bits with their sign."""

MAX_WEIGHT = 255
GAIN_BITS = 8
"""`Stdp.gains` are in 256ths."""


@njit(cache=True, nogil=True)
def run(
    tables: Tables,
    state: State,
    tally: Tally,
    spikes: np.ndarray,
    teacher: np.ndarray,
    response: np.ndarray,
) -> None:
    """Advance by `len(spikes)` steps, and add the outputs to `response`, in equal bins of steps.

    The circuit learns if `teacher` is not empty: it names the taught neuron of each view.
    """
    populations = tables.populations
    learning = len(teacher) > 0
    reached = np.zeros(len(populations), np.bool_)
    tally.steps[0] += len(spikes)
    for step in range(len(spikes)):
        phase = state.clock[0] % tables.steps
        state.clock[0] += 1
        if phase == 0:
            state.u[:] = 0
            state.v[:] = 0

        reached[:] = False
        for index, projection in enumerate(tables.projections):
            if state.sent[projection.source] and not (learning and populations[projection.target].taught):
                reached[projection.target] = True
                tally.synaptic_ops[index] += _deliver(tables, state, projection)

        for index, cells in enumerate(populations):
            span = slice(cells.first, cells.first + cells.size)
            who = state.who[span]
            payload = state.payload[span]
            arriving = state.arriving[span]
            sent = 0
            if index == 0:
                sent = list_spikes(spikes[step], who, payload)
            else:
                tally.neuron_updates[index] += cells.size
                if reached[index]:
                    tally.peak_input[index] = max(tally.peak_input[index], _peak(arriving))
                if learning and cells.taught:
                    fired = False
                elif cells.kind == LIF:
                    fired = _lif(cells, state.u[span], state.v[span], tables.bias[span], arriving) > 0
                else:
                    fired = reached[index]
                if fired:
                    sent = list_spikes(arriving, who, payload)
                    if cells.output != NO_OUTPUT:
                        _add(response[step * len(response) // len(spikes), cells.output :], arriving)
                    arriving[:] = 0
            state.sent[index] = sent
            tally.spikes[index] += sent
            # Recall does not time the spikes of inputs and graded neurons, which are many.
            if learning or (index > 0 and cells.kind == LIF):
                for spike in range(sent):
                    state.last_spike[cells.first + np.int64(who[spike])] = state.clock[0]

        if learning:
            for index, projection in enumerate(tables.projections):
                if projection.rule == STDP and state.sent[projection.target]:
                    tally.weight_updates[index] += _stdp(tables, state, projection)
                elif projection.rule == TEACHER_GATED and phase == tables.steps - 1:
                    tally.weight_updates[index] += _teach(tables, state, projection, teacher[step // tables.steps])


@njit(cache=True, inline="always")
def _deliver(tables: Tables, state: State, projection: Compiled) -> int:
    """Add the weights of last step's spikes to their targets' input; returns how many."""
    source = tables.populations[projection.source]
    target = tables.populations[projection.target]
    arriving = state.arriving[target.first : target.first + target.size]
    starts = tables.starts[projection.starts :]
    targets = tables.targets[max(projection.targets, 0) :]
    weights = tables.weights[projection.weights :]
    operations: Compiled = 0
    for spike in range(source.first, source.first + state.sent[projection.source]):
        neuron = state.who[spike]
        gain = np.int32(state.payload[spike] << projection.weight_exp)
        first = starts[neuron]
        last = starts[neuron + 1]
        operations += np.int64(last - first)
        if projection.targets == ALL_TO_ALL:
            for k in range(np.uint64(len(arriving))):
                arriving[k] += np.int32(weights[first + k] * gain)
        else:
            for k in range(first, last):
                arriving[targets[k]] += np.int32(weights[k] * gain)
    return operations


@njit(cache=True, inline="always")
def _decay(x: np.int32, keep: np.int32) -> np.int32:
    """sign(x) (|x| keep >> 12), in two halves so that 32 bits suffice."""
    size = np.int32(abs(x))
    high = np.int32(np.int32(size >> DECAY_BITS) * keep)
    low = np.int32(np.int32(size & (DECAY_UNIT - 1)) * keep)
    kept = np.int32(high + np.int32(low >> DECAY_BITS))
    return np.int32(-kept) if x < 0 else kept


@njit(cache=True)
def _lif(cells: Compiled, u: np.ndarray, v: np.ndarray, bias: np.ndarray, arriving: np.ndarray) -> Compiled:
    """One step of `Lif`. Replaces `arriving` by the spikes, and returns their number."""
    keep_u = np.int32(DECAY_UNIT - 1 - cells.du)
    keep_v = np.int32(DECAY_UNIT - cells.dv)
    threshold = np.int32(cells.vth << INPUT_SHIFT)
    limit = np.int32(STATE_LIMIT - 1)
    count = np.int32(0)
    for k in range(len(u)):
        current = np.int32(_decay(u[k], keep_u) + np.int32(arriving[k] << INPUT_SHIFT))
        current = np.int32(current - 2 * STATE_LIMIT) if current > STATE_LIMIT else current
        current = np.int32(current + 2 * STATE_LIMIT) if current <= -STATE_LIMIT else current
        voltage = np.int32(_decay(v[k], keep_v) + current + bias[k])
        voltage = min(max(voltage, np.int32(-limit)), limit)
        spike = np.int32(voltage > threshold)
        u[k] = current
        v[k] = np.int32(0) if spike else voltage
        arriving[k] = spike
        count = np.int32(count + spike)
    return count


@njit(cache=True)
def _peak(values: np.ndarray) -> Compiled:
    peak = np.int32(0)
    for k in range(len(values)):
        peak = max(peak, np.int32(abs(values[k])))
    return peak


@njit(cache=True)
def _add(total: np.ndarray, values: np.ndarray) -> None:
    for k in range(len(values)):
        total[k] += values[k]


@njit(cache=True)
def _teach(tables: Tables, state: State, projection: Compiled, taught: int) -> int:
    """Apply `TeacherGated` at the end of a view; returns the number of updates."""
    source = tables.populations[projection.source]
    target_count = tables.populations[projection.target].size
    if taught != EVERYBODY and not 0 <= taught < target_count:
        return 0
    first = 0 if taught == EVERYBODY else taught
    last = target_count if taught == EVERYBODY else taught + 1
    updates = 0
    for neuron in range(source.size):
        if state.last_spike[source.first + neuron] > state.clock[0] - tables.steps:
            weights = tables.weights[projection.weights + neuron * target_count :]
            for k in range(first, last):
                weights[k] = min(max(weights[k] + projection.change, 0), projection.ceiling)
            updates += last - first
    return updates


@njit(cache=True)
def _stdp(tables: Tables, state: State, projection: Compiled) -> int:
    """Apply `Stdp` for the targets that fired in this step; returns the number of updates."""
    source = tables.populations[projection.source]
    now = state.clock[0]
    target_spikes = state.last_spike[tables.populations[projection.target].first :]
    starts = tables.starts[projection.starts :]
    targets = tables.targets[projection.targets :]
    weights = tables.weights[projection.weights :]
    half = 1 << (GAIN_BITS - 1)
    updates = 0
    for neuron in range(source.size):
        lag = now - state.last_spike[source.first + neuron]
        if 0 < lag <= projection.longest_lag:
            gain = tables.gains[projection.gains + lag - 1]
            for k in range(starts[neuron], starts[neuron + 1]):
                if target_spikes[targets[k]] == now:
                    weights[k] -= (gain * (MAX_WEIGHT + weights[k]) + half) >> GAIN_BITS
                    updates += 1
    return updates
