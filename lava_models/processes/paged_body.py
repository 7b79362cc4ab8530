"""A strobed circuit as a Lava process that sends only the outputs that it is asked for."""

import numpy as np
from lava.magma.core.decorator import implements, requires, tag
from lava.magma.core.model.py.ports import PyInPort, PyOutPort
from lava.magma.core.model.py.type import LavaPyType
from lava.magma.core.process.ports.ports import InPort, OutPort
from lava.magma.core.process.process import AbstractProcess
from lava.magma.core.resources import CPU
from lava.magma.core.sync.protocols.loihi_protocol import LoihiProtocol

from lava_models.kernels.counts import Counts
from lava_models.kernels.packed import PackedNetwork
from lava_models.processes.shared_state import SHARED, SharedStateModel, SharedVar

NO_OUTPUT = -1


class PagedMushroomBody(AbstractProcess):
    """In each Lava step it takes `batch` presentations, and then answers requests about them until one is empty.

    Ports:
        s_in: signed spike counts, as a `SpikeEncoder` sends with `counts`; (batch, cells).
        padding_in: how many presentations at the batch's end are to be skipped; (1,).
        request_in: the indices of some outputs, and `NO_OUTPUT` after them; (page,).
        s_out: the answer to a request that is not empty; (batch, page).

    Variables:
        totals: what the operations so far follow from; see `operations`.
    """

    def __init__(self, network: PackedNetwork, *, batch: int, page: int) -> None:
        super().__init__(network=network)
        self.s_in = InPort(shape=(batch, network.circuit.inputs // 2))
        self.padding_in = InPort(shape=(1,))
        self.request_in = InPort(shape=(page,))
        self.s_out = OutPort(shape=(batch, page))
        self.totals = SharedVar(network.totals)

    def operations(self) -> Counts:
        """Those of every batch about which it has answered a request."""
        network = self.proc_params["network"]
        network.totals = self.totals.get()
        return network.counts


@implements(proc=PagedMushroomBody, protocol=LoihiProtocol)
@requires(CPU)
@tag("fixed_pt", "floating_pt", "bit_accurate_loihi")
class PyPagedMushroomBody(SharedStateModel):
    s_in = LavaPyType(PyInPort.VEC_DENSE, np.int32)
    padding_in = LavaPyType(PyInPort.VEC_DENSE, np.int32)
    request_in = LavaPyType(PyInPort.VEC_DENSE, np.int64)
    s_out = LavaPyType(PyOutPort.VEC_DENSE, np.uint16)
    totals = SHARED

    def prepare(self) -> None:
        self._network = self.proc_params["network"]
        self._network.totals = self.totals
        self._answer = np.zeros(self.s_out.shape, np.uint16)

    def run_spk(self) -> None:
        count = max(len(self._answer) - int(self.padding_in.recv()[0]), 0)
        codes = self._network.codes(self.s_in.recv()[:count])
        while len(chosen := self._next_request()):
            self._answer[:count, : len(chosen)] = self._network.outputs(codes, chosen)
            self.s_out.send(self._answer)

    def _next_request(self) -> np.ndarray:
        request = self.request_in.recv()
        return request[request != NO_OUTPUT]
