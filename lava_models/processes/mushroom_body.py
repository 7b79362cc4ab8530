"""A whole circuit as one Lava process, run by the fused kernel."""

from dataclasses import replace
from typing import Any

import numpy as np
from lava.magma.core.decorator import implements, requires, tag
from lava.magma.core.model.py.ports import PyInPort, PyOutPort
from lava.magma.core.model.py.type import LavaPyType
from lava.magma.core.process.ports.ports import InPort, OutPort
from lava.magma.core.process.process import AbstractProcess
from lava.magma.core.resources import CPU
from lava.magma.core.sync.protocols.loihi_protocol import LoihiProtocol

from lava_models.base.errors import SettingError
from lava_models.circuit import Circuit
from lava_models.kernels.counts import Counts
from lava_models.kernels.network import Network, Variables
from lava_models.kernels.tables import neuron_span, plastic_weights, split_weights
from lava_models.processes.ports import in_port, padded
from lava_models.processes.shared_state import SHARED, SharedStateModel, SharedVar


class MushroomBody(AbstractProcess):
    """A circuit that takes one step per Lava step, or with `batch`, that many whole views.

    The neurons are reset every `steps_per_view` steps, starting with the first. For the first
    `idle_steps` Lava steps the circuit does not run; behind a `SpikeEncoder`, which has no spikes
    yet, that is `steps_per_view`. It matters where neurons fire without input, or the circuit learns.

    Ports, without and with `batch`:
        s_in: the input spikes; (inputs,), or (batch, steps, inputs).
        s_out: the spikes of the circuit's outputs, side by side; (outputs,), or each view's sum, (batch, outputs).
        teacher_in: with `learning`, the index of the neuron to teach, `NOBODY` or `EVERYBODY`;
            (1,) in every step of the view, or (batch,). Unconnected, neuron 0 is taught.
        padding_in: with `batch`, how many views at its end are to be skipped; (1,). Unconnected, none is.

    Variables:
        weights: those of every projection in turn; see `weight_matrices`.
        u, v: the state of every neuron; see `neurons_of`.
        counts: the operations so far; see `operations`.
    """

    def __init__(
        self, circuit: Circuit, *, learning: bool = False, batch: int | None = None, idle_steps: int = 0
    ) -> None:
        super().__init__(circuit=circuit, learning=learning, batch=batch, idle_steps=idle_steps)
        if batch is not None and batch < 1:
            raise SettingError(f"a batch has at least one view, not {batch}.")
        self.circuit = circuit
        self.steps_per_view = circuit.steps

        self.s_in = InPort(shape=(batch, circuit.steps, circuit.inputs) if batch else (circuit.inputs,))
        self.s_out = OutPort(shape=(batch, circuit.output_size) if batch else (circuit.output_size,))
        self.teacher_in = in_port((batch or 1,), used=learning)
        self.padding_in = in_port((1,), used=bool(batch))

        variables = Variables.of(circuit)
        self.weights = SharedVar(variables.weights)
        self.u = SharedVar(variables.u)
        self.v = SharedVar(variables.v)
        self.counts = SharedVar(variables.counts)

    def weight_matrices(self) -> list[Any]:
        """The (targets, sources) weights of each of `circuit.projections`, as they are now.

        Each is a NumPy array if all to all, and otherwise a SciPy sparse matrix.
        """
        circuit = self.circuit
        parts = split_weights(circuit, self.weights.get())
        return [
            replace(synapses, values=part).matrix(circuit.sizes[projection.target])
            for projection, synapses, part in zip(circuit.projections, circuit.synapses, parts, strict=True)
        ]

    def learned(self) -> Circuit:
        """The circuit with its plastic weights as they are now."""
        return self.circuit.with_learned(plastic_weights(self.circuit, self.weights.init.array))

    def neurons_of(self, population: str) -> slice:
        """Where a population is in `u` and `v`."""
        if population not in self.circuit.sizes:
            raise SettingError(f"the circuit has no population {population!r}.")
        return neuron_span(self.circuit, population)

    def operations(self) -> Counts:
        """`counts`, by population and by projection."""
        return Counts.from_vector(self.circuit, self.counts.get())


@implements(proc=MushroomBody, protocol=LoihiProtocol)
@requires(CPU)
@tag("fixed_pt", "floating_pt", "bit_accurate_loihi")
class PyMushroomBody(SharedStateModel):
    s_in = LavaPyType(PyInPort.VEC_DENSE, np.int32)
    s_out = LavaPyType(PyOutPort.VEC_DENSE, np.int32)
    teacher_in = LavaPyType(PyInPort.VEC_DENSE, np.int32)
    padding_in = LavaPyType(PyInPort.VEC_DENSE, np.int32)
    weights = SHARED
    u = SHARED
    v = SHARED
    counts = SHARED

    def prepare(self) -> None:
        self._network = Network(self.proc_params["circuit"], Variables(self.weights, self.u, self.v, self.counts))
        self._learning = self.proc_params["learning"]
        self._batch = self.proc_params["batch"]
        self._idle_steps = self.proc_params["idle_steps"]

    def run_spk(self) -> None:
        teacher = self.teacher_in.recv() if self._learning else None
        padding = int(self.padding_in.recv()[0]) if self._batch else 0
        spikes = self.s_in.recv()
        self._network.reread_weights()
        if self.time_step <= self._idle_steps:
            response = np.zeros(self.s_out.shape, np.int32)
        elif self._batch:
            response = self._run_views(spikes, teacher, max(self._batch - padding, 0))
        else:
            response = self._network.step(spikes, None if teacher is None else teacher[0])
        self.s_out.send(response)

    def _run_views(self, spikes: np.ndarray, teacher: np.ndarray | None, count: int) -> np.ndarray:
        steps = spikes[:count].reshape(-1, spikes.shape[-1])
        return padded(self._network.run(steps, None if teacher is None else teacher[:count]), self._batch)
