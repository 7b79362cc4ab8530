"""A circuit that is running: its weights, its state and what it has cost so far."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from lava_models.base.cores import core_count, in_threads
from lava_models.circuit import Circuit
from lava_models.kernels import integer, izhikevich
from lava_models.kernels.chain import Chain, chain_of, find_shared_weights, resting_chain_state
from lava_models.kernels.counts import Counts, as_tally, blank_count_vector
from lava_models.kernels.tables import NEVER, Tables, flat_weights, flatten, neuron_span, plastic_weights, resting_state

UPDATES_PER_THREAD = 400_000
"""Less work than this many neuron updates is not worth starting a thread for."""

LEAST_VIEWS_PER_THREAD = 3
"""A thread runs one view more than its share."""

_NO_TEACHER = np.empty(0, np.int64)


class Variables(NamedTuple):
    """The arrays of a running circuit that others may look at: see `flat_weights`, `State` and `Tally`."""

    weights: np.ndarray
    u: np.ndarray
    v: np.ndarray
    counts: np.ndarray

    @classmethod
    def of(cls, circuit: Circuit, weights: np.ndarray | None = None) -> Variables:
        """As they are before the first step."""
        u = np.zeros(sum(circuit.sizes.values()), np.int32 if circuit.integer else np.float32)
        weights = flat_weights(circuit) if weights is None else weights
        return cls(weights, u, np.zeros_like(u), blank_count_vector(circuit))


class Network:
    """Runs a circuit in the fused kernel, and keeps its state from one call to the next.

    Given `variables`, it works in those very arrays.
    """

    def __init__(self, circuit: Circuit, variables: Variables | None = None) -> None:
        self.circuit = circuit
        variables = variables or Variables.of(circuit)
        self._tables = flatten(circuit, variables.weights)
        self._chain = None if circuit.integer else chain_of(circuit)
        self._main = _Lane(circuit, self._tables, self._chain, variables)
        self._lanes = [self._main]
        views_per_thread = math.ceil(UPDATES_PER_THREAD / (circuit.steps * len(variables.u)))
        self._views_per_thread = max(views_per_thread, LEAST_VIEWS_PER_THREAD)
        self.reread_weights()

    def run(self, spikes: np.ndarray, teacher: np.ndarray | None = None, bin_steps: int | None = None) -> np.ndarray:
        """The response to (steps, inputs) spikes, in bins of a view or of `bin_steps`.

        With a `teacher`, the index of the taught neuron for each view, the circuit learns.
        """
        steps = self.circuit.steps
        bin_steps = bin_steps or steps
        bins, rest = divmod(len(spikes), bin_steps)
        if rest or spikes.shape[1:] != (self.circuit.inputs,):
            raise ValueError(f"expected whole bins of {self.circuit.inputs} inputs: {spikes.shape}")
        if teacher is not None and len(teacher) * steps != len(spikes):
            raise ValueError("expected one lesson for each view")
        whole_views = bin_steps == steps and self._main.state.clock[0] % steps == 0
        if teacher is None and whole_views and bins >= 2 * self._views_per_thread:
            return self._recall_in_threads(spikes)
        return self._run(spikes, teacher, bins)

    def step(self, spikes: np.ndarray, taught: int | None = None) -> np.ndarray:
        """The response to one step's spikes. To learn, name the view's `taught` neuron in each of its steps."""
        return self._run(spikes[None], None if taught is None else np.array([taught]), bins=1)[0]

    def reread_weights(self) -> None:
        """Call this if anyone else may have written to the weights."""
        if self._chain:
            find_shared_weights(self._chain, self.circuit, self._tables.weights)

    def weights(self) -> list[np.ndarray]:
        """The weights of each plastic projection, as they are now."""
        return plastic_weights(self.circuit, self._tables.weights)

    def fired_in_last_view(self, population: str) -> int:
        """How many neurons of a population spiked in the latest view."""
        state = self._main.state
        latest = state.last_spike[neuron_span(self.circuit, population)]
        return int(np.count_nonzero(latest > state.clock[0] - self.circuit.steps))

    @property
    def counts(self) -> Counts:
        return Counts.from_vector(self.circuit, self._main.counts)

    def _run(self, spikes: np.ndarray, teacher: np.ndarray | None, bins: int) -> np.ndarray:
        response = np.zeros((bins, self.circuit.output_size), np.int32)
        lessons = _NO_TEACHER if teacher is None else np.ascontiguousarray(teacher, np.int64)
        self._main.run(np.ascontiguousarray(spikes, self.circuit.input_type), lessons, response)
        return response

    def _recall_in_threads(self, spikes: np.ndarray) -> np.ndarray:
        """Each further lane first runs the view before its part, to guess the spikes that are still in flight.

        A part whose guess proves wrong is run again by the main lane, so the result is exact.
        """
        circuit = self.circuit
        views: np.ndarray = np.ascontiguousarray(spikes, circuit.input_type).reshape(-1, circuit.steps, circuit.inputs)
        response = np.zeros((len(views), circuit.output_size), np.int32)
        while len(self._lanes) < min(core_count(), len(views)):
            self._lanes.append(_Lane(circuit, self._tables, self._chain, Variables.of(circuit, self._tables.weights)))

        def recall(index: int, span: slice) -> _Part:
            lane = self._lanes[index]
            if lane is not self._main:
                lane.start_after(views[span.start - 1], np.zeros_like(response[:1]))
            part = _Part(lane, span, lane.in_flight())
            lane.run(views[span].reshape(-1, circuit.inputs), _NO_TEACHER, response[span])
            return part

        _, *later_parts = in_threads(recall, len(views), self._views_per_thread)
        for part in later_parts:
            if part.guess == self._main.in_flight():
                self._main.take_over(part.lane)
            else:
                response[part.span] = 0
                recall(0, part.span)
        return response


class _Lane:
    """The state and the counts of one run of a circuit. Lanes share the circuit's tables."""

    def __init__(self, circuit: Circuit, tables: Tables, chain: Chain | None, variables: Variables) -> None:
        self.counts = variables.counts
        self.tally = as_tally(circuit, self.counts)
        self.state = resting_state(circuit, variables.u, variables.v)
        kernel = partial(izhikevich.run, chain, resting_chain_state(circuit)) if chain else integer.run
        self.run: Callable[..., None] = partial(kernel, tables, self.state, self.tally)
        self._firsts = tables.populations["first"]
        # A chain drops the spikes that are in flight when a view begins.
        self._sources = set() if chain else set(tables.projections["source"].tolist())

    def in_flight(self) -> list[bytes]:
        """The spikes that the next view will receive, which is all that it inherits."""
        spans = [slice(self._firsts[k], self._firsts[k] + self.state.sent[k]) for k in sorted(self._sources)]
        return [self.state.who[span].tobytes() + self.state.payload[span].tobytes() for span in spans]

    def start_after(self, view: np.ndarray, unused_response: np.ndarray) -> None:
        """Start anew, with nothing but the spikes that `view` leaves in flight."""
        self.state.sent[:] = 0
        self.run(view, _NO_TEACHER, unused_response)
        self.state.clock[0] = 0
        self.state.last_spike[:] = NEVER
        self.counts[:] = 0

    def take_over(self, later: _Lane) -> None:
        """Become what running the views of the `later` lane would have made of this one."""
        clock = int(self.state.clock[0])
        for mine, theirs in zip(self.state, later.state, strict=True):
            mine[:] = theirs
        self.state.clock[0] += clock
        self.state.last_spike[:] += clock
        peaks = np.maximum(self.tally.peak_input, later.tally.peak_input)
        self.counts += later.counts
        self.tally.peak_input[:] = peaks


class _Part(NamedTuple):
    """The views that a lane ran, and the spikes that it took to be in flight before them."""

    lane: _Lane
    span: slice
    guess: list[bytes]
