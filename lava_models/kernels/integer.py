"""The fused kernel: a whole circuit for many steps in one call, in Loihi's integer arithmetic.

Neurons of all populations share flat arrays, the input first. Spikes are kept as lists, so a step
costs one vector pass per population and one pass per synapse that is used.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numba import njit

from lava_models.circuit import EVERYBODY

LIF, GRADED = range(2)
STATIC, TEACHER_GATED, STDP = range(3)
NEVER = -(2**40)

Compiled = Any
"""What only numba can type: a record whose fields read as attributes, or an integer of a chosen width."""

POPULATION = np.dtype([(name, "i8") for name in ("first", "size", "kind", "du", "dv", "vth", "output", "taught")])
"""`output` is the first column of the response that the population fills, or -1."""

PROJECTION = np.dtype(
    [(name, "i8") for name in ("source", "target", "exp", "starts", "targets", "values", "rule", "change", "ceiling")]
)
"""`starts`, `targets` and `values` are offsets into `Tables`; `targets` is -1 if all to all.

For `STDP`, `change` is an offset into `gains`, and `ceiling` how many of those there are.
"""


class Tables(NamedTuple):
    """A circuit, flattened."""

    steps: int
    populations: np.ndarray
    projections: np.ndarray
    starts: np.ndarray
    targets: np.ndarray
    values: np.ndarray
    bias: np.ndarray
    gains: np.ndarray


class State(NamedTuple):
    """What one step hands to the next. `sent[k]` neurons of population k are listed in `who`."""

    clock: np.ndarray
    u: np.ndarray
    v: np.ndarray
    arriving: np.ndarray
    sent: np.ndarray
    who: np.ndarray
    payload: np.ndarray
    last_spike: np.ndarray


class Tally(NamedTuple):
    """Running counts: three per population, then two per projection."""

    spikes: np.ndarray
    neuron_updates: np.ndarray
    peak_input: np.ndarray
    synaptic_ops: np.ndarray
    weight_updates: np.ndarray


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
    populations, learning = tables.populations, len(teacher) > 0
    reached = np.zeros(len(populations), np.bool_)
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
            who, payload, arriving = state.who[span], state.payload[span], state.arriving[span]
            if index == 0:
                sent = list_spikes(spikes[step], who, payload)
            else:
                tally.neuron_updates[index] += cells.size
                if reached[index]:
                    tally.peak_input[index] = max(tally.peak_input[index], _peak(arriving))
                if learning and cells.taught:
                    sent = 0
                elif cells.kind == LIF:
                    sent = _lif(cells, state.u[span], state.v[span], tables.bias[span], arriving)
                else:
                    sent = int(reached[index])
                if sent:
                    sent = list_spikes(arriving, who, payload)
                    if cells.output >= 0:
                        _add(response[step * len(response) // len(spikes), cells.output :], arriving)
                    arriving[:] = 0
            state.sent[index] = sent
            tally.spikes[index] += sent
            for spike in range(sent if learning or (index and cells.kind == LIF) else 0):
                state.last_spike[cells.first + np.int64(who[spike])] = state.clock[0]
        for index in range(len(tables.projections) if learning else 0):
            projection = tables.projections[index]
            if projection.rule == STDP and state.sent[projection.target]:
                tally.weight_updates[index] += _stdp(tables, state, projection)
            elif projection.rule == TEACHER_GATED and phase == tables.steps - 1:
                tally.weight_updates[index] += _teach(tables, state, projection, teacher[step // tables.steps])


@njit(cache=True, inline="always")
def _deliver(tables: Tables, state: State, projection: Compiled) -> int:
    """Add the weights of last step's spikes to their targets' input; returns how many."""
    source, target = tables.populations[projection.source], tables.populations[projection.target]
    arriving = state.arriving[target.first : target.first + target.size]
    starts, values = tables.starts[projection.starts :], tables.values[projection.values :]
    targets = tables.targets[max(projection.targets, 0) :]
    operations: Compiled = 0
    for spike in range(source.first, source.first + state.sent[projection.source]):
        neuron, gain = state.who[spike], np.int32(state.payload[spike] << projection.exp)
        first, last = starts[neuron], starts[neuron + 1]
        operations += np.int64(last - first)
        if projection.targets < 0:
            for k in range(np.uint64(len(arriving))):
                arriving[k] += np.int32(values[first + k] * gain)
        else:
            for k in range(first, last):
                arriving[targets[k]] += np.int32(values[k] * gain)
    return operations


@njit(cache=True, inline="always")
def _decay(x: np.int32, keep: np.int32) -> np.int32:
    """sign(x) (|x| keep >> 12), in two halves so that 32 bits suffice."""
    size = np.int32(abs(x))
    high, low = np.int32(np.int32(size >> 12) * keep), np.int32(np.int32(size & 4095) * keep)
    kept = np.int32(high + np.int32(low >> 12))
    return np.int32(-kept) if x < 0 else kept


@njit(cache=True)
def _lif(cells: Compiled, u: np.ndarray, v: np.ndarray, bias: np.ndarray, arriving: np.ndarray) -> Compiled:
    """One step of `Lif`. Replaces `arriving` by the spikes, and returns their number."""
    keep_u, keep_v = np.int32(4095 - cells.du), np.int32(4096 - cells.dv)
    threshold, limit, count = np.int32(cells.vth << 6), np.int32(2**23 - 1), np.int32(0)
    for k in range(len(u)):
        current = np.int32(_decay(u[k], keep_u) + np.int32(arriving[k] << 6))
        current = np.int32(current - 2**24) if current > 2**23 else current
        current = np.int32(current + 2**24) if current <= -(2**23) else current
        voltage = min(max(np.int32(_decay(v[k], keep_v) + current + bias[k]), np.int32(-limit)), limit)
        spike = np.int32(voltage > threshold)
        u[k], v[k], arriving[k] = current, np.int32(0) if spike else voltage, spike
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
def list_spikes(values: np.ndarray, who: np.ndarray, payload: np.ndarray) -> Compiled:
    """List the entries that are not 0, without a branch per entry, and past silent blocks."""
    count = np.uint64(0)
    for first in range(0, len(values), 64):
        block = values[first : first + 64]
        busy = np.int32(0)
        for k in range(len(block)):
            busy |= np.int32(block[k])
        if busy:
            for k in range(len(block)):
                who[count], payload[count] = first + k, block[k]
                count += np.uint64(block[k] != 0)
    return np.int64(count)


@njit(cache=True)
def _teach(tables: Tables, state: State, projection: Compiled, taught: int) -> int:
    """Apply `TeacherGated` at the end of a view; returns the number of updates."""
    source, targets = tables.populations[projection.source], tables.populations[projection.target].size
    first, last = (0, targets) if taught == EVERYBODY else (taught, taught + 1)
    updates = 0
    for neuron in range(source.size if 0 <= first < targets else 0):
        if state.last_spike[source.first + neuron] > state.clock[0] - tables.steps:
            weights = tables.values[projection.values + neuron * targets :]
            for k in range(first, last):
                weights[k] = min(max(weights[k] + projection.change, 0), projection.ceiling)
            updates += last - first
    return updates


@njit(cache=True)
def _stdp(tables: Tables, state: State, projection: Compiled) -> int:
    """Apply `Stdp` for the targets that fired in this step; returns the number of updates."""
    source, now = tables.populations[projection.source], state.clock[0]
    target_spikes = state.last_spike[tables.populations[projection.target].first :]
    starts, values = tables.starts[projection.starts :], tables.values[projection.values :]
    targets, updates = tables.targets[projection.targets :], 0
    for neuron in range(source.size):
        lag = now - state.last_spike[source.first + neuron]
        if 0 < lag <= projection.ceiling:
            gain = tables.gains[projection.change + lag - 1]
            for k in range(starts[neuron], starts[neuron + 1]):
                if target_spikes[targets[k]] == now:
                    values[k] -= (gain * (255 + values[k]) + 128) >> 8
                    updates += 1
    return updates
