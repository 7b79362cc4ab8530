"""A whole circuit as one Lava process, run by the fused kernel."""

import numpy as np
from lava.magma.core.decorator import implements, requires, tag
from lava.magma.core.model.py.model import PyLoihiProcessModel
from lava.magma.core.model.py.ports import PyInPort, PyOutPort
from lava.magma.core.model.py.type import LavaPyType
from lava.magma.core.process.ports.ports import InPort, OutPort
from lava.magma.core.process.process import AbstractProcess
from lava.magma.core.resources import CPU
from lava.magma.core.sync.protocols.loihi_protocol import LoihiProtocol

from lava_models.circuit import Circuit
from lava_models.kernels.counts import Counts
from lava_models.kernels.network import Network

RECALL, LEARN, REPORT = range(3)


class MushroomBody(AbstractProcess):
    """A circuit that takes one step per Lava step.

    `s_in` takes the input spikes, and `s_out` sends those of the circuit's outputs, side by side.
    The neurons are reset every `steps_per_view` steps, starting with the first.
    """

    def __init__(self, circuit: Circuit) -> None:
        super().__init__(circuit=circuit)
        self.steps_per_view = circuit.steps
        self.s_in = InPort(shape=(circuit.inputs,))
        self.s_out = OutPort(shape=(circuit.output_size,))


@implements(proc=MushroomBody, protocol=LoihiProtocol)
@requires(CPU)
@tag("fixed_pt", "floating_pt", "bit_accurate_loihi")
class PyMushroomBody(PyLoihiProcessModel):
    s_in = LavaPyType(PyInPort.VEC_DENSE, np.int32)
    s_out = LavaPyType(PyOutPort.VEC_DENSE, np.int32)

    def __init__(self, proc_params: dict) -> None:
        super().__init__(proc_params)
        self.network = Network(proc_params["circuit"])

    def run_spk(self) -> None:
        self.s_out.send(self.network.run(self.s_in.recv()[None], bin_steps=1)[0])


class BatchMushroomBody(AbstractProcess):
    """A circuit that is shown up to `capacity` whole views per Lava step.

    `s_in` takes the bytes of their spikes. `order_in` takes what to do, for how many views, and then the taught
    neuron of each. `RECALL` and `LEARN` send each view's response on `s_out`. `REPORT` sends the counts and
    plastic weights.
    """

    def __init__(self, circuit: Circuit, capacity: int, bin_steps: int | None = None) -> None:
        bin_steps = bin_steps or circuit.steps
        super().__init__(circuit=circuit, bin_steps=bin_steps)
        plastic = [s for p, s in zip(circuit.projections, circuit.synapses, strict=True) if p.rule]
        self.weight_counts = [len(synapses.values) for synapses in plastic]
        self.order_in = InPort(shape=(2 + capacity,))
        self.s_in = InPort(shape=(capacity * circuit.steps, circuit.inputs * np.dtype(circuit.input_type).itemsize))
        self.s_out = OutPort(shape=(capacity * circuit.steps // bin_steps, circuit.output_size))
        self.counts_out = OutPort(shape=(Counts.length(circuit),))
        self.weights_out = OutPort(shape=(max(sum(self.weight_counts), 1),))


@implements(proc=BatchMushroomBody, protocol=LoihiProtocol)
@requires(CPU)
class PyBatchMushroomBody(PyLoihiProcessModel):
    order_in = LavaPyType(PyInPort.VEC_DENSE, np.int64)
    s_in = LavaPyType(PyInPort.VEC_DENSE, np.uint8)
    s_out = LavaPyType(PyOutPort.VEC_DENSE, np.int32)
    counts_out = LavaPyType(PyOutPort.VEC_DENSE, np.int64)
    weights_out = LavaPyType(PyOutPort.VEC_DENSE, np.float32)

    def __init__(self, proc_params: dict) -> None:
        super().__init__(proc_params)
        self.network = Network(proc_params["circuit"])

    def run_spk(self) -> None:
        order, spikes = self.order_in.recv(), self.s_in.recv()
        task, count = order[:2]
        if task == REPORT:
            self.counts_out.send(self.network.count_vector)
            self.weights_out.send(np.concatenate(self.network.weights() or [np.zeros(1, int)]))
            return
        response = self.network.run(
            spikes[: count * self.network.circuit.steps].view(self.network.circuit.input_type),
            order[2 : 2 + count] if task == LEARN else None,
            self.proc_params["bin_steps"],
        )
        self.s_out.send(padded(response, self.s_out.shape[0]))


def padded(rows: np.ndarray, length: int) -> np.ndarray:
    """`rows` with zeros after it, as a port's shape is fixed."""
    if len(rows) == length:
        return rows
    full = np.zeros((length, *rows.shape[1:]), rows.dtype)
    full[: len(rows)] = rows
    return full
