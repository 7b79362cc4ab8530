"""A circuit that is running: its weights, its state and what it has cost so far."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from lava_models.base.cores import core_count, in_threads
from lava_models.circuit import Circuit
from lava_models.circuit.neurons import Lif
from lava_models.circuit.rules import Stdp, TeacherGated
from lava_models.kernels import integer as kernel
from lava_models.kernels import izhikevich
from lava_models.kernels.counts import Counts, as_tally

UPDATES_PER_THREAD = 400_000
"""Less work than this many neuron updates is not worth starting a thread for."""


class _Lane:
    """The state and the counts of one run of a circuit. Lanes share the circuit's tables."""

    def __init__(self, circuit: Circuit, tables: kernel.Tables) -> None:
        self.counts = np.zeros(Counts.length(circuit), np.int64)
        self.tally, neurons = as_tally(circuit, self.counts), len(tables.bias)
        u, v, arriving = (np.zeros(neurons, np.int32 if circuit.integer else np.float32) for _ in range(3))
        self.state = kernel.State(
            clock=self.counts[:1],
            u=u,
            v=v,
            arriving=arriving,
            sent=np.zeros(len(circuit.sizes), np.int64),
            who=np.zeros(neurons, np.uint32),
            payload=np.zeros(neurons, np.int32),
            last_spike=np.full(neurons, kernel.NEVER),
        )
        run = kernel.run if circuit.integer else partial(izhikevich.run, izhikevich.constants(circuit))
        self.run: Callable[..., None] = partial(run, tables, self.state, self.tally)
        self._sources: Any = np.unique(tables.projections["source"]) if circuit.integer else []
        self._firsts = tables.populations["first"]

    def in_flight(self) -> list[bytes]:
        """The spikes that the next view will receive, which is all that it inherits."""
        spans = (slice(self._firsts[k], self._firsts[k] + self.state.sent[k]) for k in self._sources)
        return [self.state.who[span].tobytes() + self.state.payload[span].tobytes() for span in spans]


class Network:
    """Runs a circuit in the fused kernel, and keeps its state from one call to the next."""

    def __init__(self, circuit: Circuit) -> None:
        self.circuit, self._tables = circuit, _flatten(circuit)
        self._lanes = [_Lane(circuit, self._tables)]
        self._views_per_thread = -(-UPDATES_PER_THREAD // (circuit.steps * len(self._tables.bias)))

    def run(self, spikes: np.ndarray, teacher: np.ndarray | None = None, bin_steps: int | None = None) -> np.ndarray:
        """The response to (steps, inputs) spikes, in bins of a view or of `bin_steps`.

        With a `teacher`, the index of the taught neuron for each view, the circuit learns.
        """
        steps = self.circuit.steps
        bins, rest = divmod(len(spikes), bin_steps or steps)
        lessons = np.ascontiguousarray([] if teacher is None else teacher, np.int64)
        if rest or spikes.shape[1:] != (self.circuit.inputs,):
            raise ValueError(f"expected whole bins of {self.circuit.inputs} inputs: {spikes.shape}")
        if teacher is not None and len(lessons) * steps != len(spikes):
            raise ValueError("expected one lesson for each view")
        response = np.zeros((bins, self.circuit.output_size), np.int32)
        spikes = np.ascontiguousarray(spikes, self.circuit.input_type)
        least = max(self._views_per_thread, 3)
        if teacher is None and bin_steps in (None, steps) and bins >= 2 * least and not self.count_vector[0] % steps:
            self._recall_in_threads(spikes.reshape(bins, steps, -1), lessons, response, least)
        else:
            self._lanes[0].run(spikes, lessons, response)
        return response

    def _recall_in_threads(self, views: np.ndarray, no_lessons: np.ndarray, response: np.ndarray, least: int) -> None:
        """Each lane first runs the view before its part, to guess the spikes that are still in flight.

        A part whose guess proves wrong is run again by the lane before it, so the result is exact.
        """
        self._lanes += [
            _Lane(self.circuit, self._tables) for _ in range(min(core_count(), len(views)) - len(self._lanes))
        ]

        def recall(k: int, span: slice) -> tuple[slice, list[bytes]]:
            lane = self._lanes[k]
            if k:
                lane.state.sent[:] = 0
                lane.run(views[span.start - 1], no_lessons, np.zeros_like(response[:1]))
                lane.counts[:], lane.state.last_spike[:] = 0, kernel.NEVER
            guess = lane.in_flight()
            lane.run(views[span].reshape(-1, views.shape[2]), no_lessons, response[span])
            return span, guess

        for k, (span, guess) in enumerate(in_threads(recall, len(views), least)[1:], 1):
            first, lane = self._lanes[0], self._lanes[k]
            if guess != first.in_flight():
                response[span] = 0
                recall(0, span)
                continue
            peaks = np.maximum(first.tally.peak_input, lane.tally.peak_input)
            lane.state.last_spike[:] += first.counts[0]
            lane.counts += first.counts
            lane.tally.peak_input[:] = peaks
            self._lanes[0], self._lanes[k] = lane, first

    def weights(self) -> list[np.ndarray]:
        """The weights of each plastic projection, as they are now."""
        parts = np.split(self._tables.values, self._tables.projections["values"][1:])
        plastic = zip(self.circuit.projections, parts, strict=True)
        return [values.copy() for projection, values in plastic if projection.rule]

    def fired_in_last_view(self, population: str) -> int:
        """How many neurons of a population spiked in the latest view."""
        cells = self._tables.populations[list(self.circuit.sizes).index(population)]
        latest = self._lanes[0].state.last_spike[cells["first"] :][: cells["size"]]
        return int(np.count_nonzero(latest > self.count_vector[0] - self.circuit.steps))

    @property
    def count_vector(self) -> np.ndarray:
        return self._lanes[0].counts

    @property
    def counts(self) -> Counts:
        return Counts.from_vector(self.circuit, self.count_vector)


def weight_type(circuit: Circuit) -> type:
    return np.int16 if circuit.integer else np.float32


def _offsets(lengths: list[int]) -> np.ndarray:
    return np.cumsum([0, *lengths[:-1]])


def _flatten(circuit: Circuit) -> kernel.Tables:
    names, sizes = list(circuit.sizes), list(circuit.sizes.values())
    populations = np.zeros(len(names), kernel.POPULATION)
    populations["size"], populations["first"], populations["output"] = sizes, _offsets(sizes), -1
    outputs = [names.index(name) for name in circuit.outputs]
    populations["output"][outputs] = _offsets([sizes[k] for k in outputs])
    bias = np.zeros(sum(sizes), np.int32)
    for row, population in zip(populations[1:], circuit.populations, strict=True):
        neuron = population.neuron
        row["taught"] = population.name in circuit.taught
        row["kind"] = kernel.LIF if isinstance(neuron, Lif) else kernel.GRADED
        if isinstance(neuron, Lif):
            row["du"], row["dv"], row["vth"] = neuron.du, neuron.dv, neuron.vth
            mantissa = np.asarray(neuron.bias_mant, np.int32)
            bias[row["first"] :][: population.size] = mantissa << int(neuron.bias_exp)

    projections = np.zeros(len(circuit.projections), kernel.PROJECTION)
    flat: list[np.ndarray] = []
    gains: list[Any] = []
    for field, dtype in (("starts", np.uint64), ("targets", np.uint32), ("values", weight_type(circuit))):
        parts = [getattr(synapses, field) for synapses in circuit.synapses]
        projections[field] = _offsets([len(part) for part in parts])
        flat.append(np.concatenate(parts, dtype=dtype, casting="unsafe"))
    for row, projection, synapses in zip(projections, circuit.projections, circuit.synapses, strict=True):
        row["source"], row["target"] = names.index(projection.source), names.index(projection.target)
        row["exp"] = projection.weight_exp
        if len(synapses.targets) < len(synapses.values):
            row["targets"] = -1
        if isinstance(rule := projection.rule, TeacherGated):
            row["rule"], row["change"], row["ceiling"] = kernel.TEACHER_GATED, rule.change, rule.bounds[1]
        elif isinstance(rule, Stdp):
            row["rule"], row["change"], row["ceiling"] = kernel.STDP, len(gains), len(rule.gains)
            gains += rule.gains
    return kernel.Tables(
        circuit.steps, populations, projections, flat[0], flat[1], flat[2], bias, np.array(gains, np.int64)
    )
