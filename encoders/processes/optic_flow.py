"""The banded fixed-point flow estimator, as a Lava process."""

import numpy as np
from lava.magma.core.decorator import implements, requires, tag
from lava.magma.core.model.py.model import PyLoihiProcessModel
from lava.magma.core.model.py.ports import PyInPort, PyOutPort
from lava.magma.core.model.py.type import LavaPyType
from lava.magma.core.process.ports.ports import InPort, OutPort
from lava.magma.core.process.process import AbstractProcess
from lava.magma.core.resources import CPU
from lava.magma.core.sync.protocols.loihi_protocol import LoihiProtocol

from encoders.flow.estimators import Normalised
from encoders.flow.fixed_point import FixedPointFlow


class OpticFlow(AbstractProcess):
    """Each step takes 12-bit pixels and the robot's rotation, and sends its heading and position.

    The units are those of `FixedPointFlow`.
    """

    def __init__(self, estimator: Normalised, rays: int) -> None:
        super().__init__(estimator=estimator)
        self.pixels_in = InPort(shape=(rays,))
        self.rotation_in = InPort(shape=(1,))
        self.pose_out = OutPort(shape=(2,))


@implements(proc=OpticFlow, protocol=LoihiProtocol)
@requires(CPU)
@tag("fixed_pt", "floating_pt", "bit_accurate_loihi")
class PyOpticFlow(PyLoihiProcessModel):
    pixels_in = LavaPyType(PyInPort.VEC_DENSE, np.int32)
    rotation_in = LavaPyType(PyInPort.VEC_DENSE, np.int32)
    pose_out = LavaPyType(PyOutPort.VEC_DENSE, np.int32)

    def __init__(self, proc_params: dict) -> None:
        super().__init__(proc_params)
        self.flow = FixedPointFlow(proc_params["estimator"])

    def run_spk(self) -> None:
        self.pose_out.send(self.flow.step(self.pixels_in.recv(), int(self.rotation_in.recv()[0])))
