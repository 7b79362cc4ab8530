"""A circuit that is running: its weights, its state and what it has cost so far."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from lava_models import izhikevich, kernel
from lava_models.circuit import Circuit
from lava_models.counts import Counts, as_tally
from lava_models.neurons import Lif
from lava_models.rules import Stdp, TeacherGated


class Network:
    """Runs a circuit in the fused kernel, and keeps its state from one call to the next."""

    def __init__(self, circuit: Circuit) -> None:
        self.circuit = circuit
        self.count_vector = np.zeros(Counts.length(circuit), np.int64)
        self._tally = as_tally(circuit, self.count_vector)
        self._tables = _flatten(circuit)
        neurons = len(self._tables.bias)
        number = np.int32 if circuit.integer else np.float32
        u, v, arriving = (np.zeros(neurons, number) for _ in range(3))
        self._state = kernel.State(
            clock=self.count_vector[:1], u=u, v=v, arriving=arriving,
            sent=np.zeros(len(circuit.sizes), np.int64), who=np.zeros(neurons, np.uint32),
            payload=np.zeros(neurons, np.int32), last_spike=np.full(neurons, kernel.NEVER),
        )  # fmt: skip
        self._kernel: Callable[..., None] = kernel.run
        if not circuit.integer:
            self._kernel = partial(izhikevich.run, izhikevich.constants(circuit))

    def run(
        self, spikes: np.ndarray, teacher: np.ndarray | None = None, bin_steps: int | None = None
    ) -> np.ndarray:
        """The response to (steps, inputs) spikes, in bins of a view or of `bin_steps`.

        With a `teacher`, the index of the taught neuron for each view, the circuit learns.
        """
        bins, rest = divmod(len(spikes), bin_steps or self.circuit.steps)
        lessons = np.ascontiguousarray([] if teacher is None else teacher, np.int64)
        if rest or spikes.shape[1:] != (self.circuit.inputs,):
            raise ValueError(f"expected whole bins of {self.circuit.inputs} inputs: {spikes.shape}")
        if teacher is not None and len(lessons) * self.circuit.steps != len(spikes):
            raise ValueError("expected one lesson for each view")
        response = np.zeros((bins, self.circuit.output_size), np.int32)
        spikes = np.ascontiguousarray(spikes, self.circuit.input_type)
        self._kernel(self._tables, self._state, self._tally, spikes, lessons, response)
        return response

    def weights(self) -> list[np.ndarray]:
        """The weights of each plastic projection, as they are now."""
        parts = np.split(self._tables.values, self._tables.projections["values"][1:])
        plastic = zip(self.circuit.projections, parts, strict=True)
        return [values.copy() for projection, values in plastic if projection.rule]

    def fired_in_last_view(self, population: str) -> int:
        """How many neurons of a population spiked in the latest view."""
        cells = self._tables.populations[list(self.circuit.sizes).index(population)]
        latest = self._state.last_spike[cells["first"] :][: cells["size"]]
        return int(np.count_nonzero(latest > self.count_vector[0] - self.circuit.steps))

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
    flat, gains = [], []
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
