"""From unwrapped events to vPN spikes, as a Lava process."""

import numpy as np
from lava.magma.core.decorator import implements, requires, tag
from lava.magma.core.model.py.model import PyLoihiProcessModel
from lava.magma.core.model.py.ports import PyInPort, PyOutPort
from lava.magma.core.model.py.type import LavaPyType
from lava.magma.core.process.ports.ports import InPort, OutPort
from lava.magma.core.process.process import AbstractProcess
from lava.magma.core.resources import CPU
from lava.magma.core.sync.protocols.loihi_protocol import LoihiProtocol

from encoders.optics.camera import Camera
from encoders.optics.pooling import area_resize
from encoders.optics.views import ViewSettings
from encoders.spiking.scanning import ScanningEncoder
from lava_models.processes.mushroom_body import padded


class SpikeEncoder(AbstractProcess):
    """Takes unwrapped events and sends vPN spikes, one step per Lava step.

    `events_in` takes a (height, width) image of the events in each pixel, or of brightness. The
    images of `steps_per_view` steps add up to a view, whose spikes leave `s_out` during the next
    `steps_per_view` steps.
    """

    def __init__(self, encoder: ScanningEncoder, view_settings: ViewSettings, camera: Camera) -> None:
        super().__init__(encoder=encoder, view_settings=view_settings)
        self.steps_per_view = encoder.steps
        self.events_in = InPort(shape=camera.unwrapped_size[::-1])
        self.s_out = OutPort(shape=(encoder.inputs,))


@implements(proc=SpikeEncoder, protocol=LoihiProtocol)
@requires(CPU)
@tag("fixed_pt", "floating_pt", "bit_accurate_loihi")
class PySpikeEncoder(PyLoihiProcessModel):
    events_in = LavaPyType(PyInPort.VEC_DENSE, np.float32)
    s_out = LavaPyType(PyOutPort.VEC_DENSE, np.int32)

    def __init__(self, proc_params: dict) -> None:
        super().__init__(proc_params)
        encoder, view_settings = proc_params["encoder"], proc_params["view_settings"]
        self.running = encoder.start(scan=False)
        self.view = np.zeros(view_settings.shape, np.float32)
        self.spikes = np.zeros((encoder.steps, encoder.inputs), np.uint8)

    def run_spk(self) -> None:
        steps = len(self.spikes)
        phase = (self.time_step - 1) % steps
        self.s_out.send(self.spikes[phase])
        image = self.events_in.recv().astype(np.float32)
        self.view[phase * len(self.view) // steps] += area_resize(image, (self.view.shape[2], self.view.shape[1]))
        if phase == steps - 1:
            self.spikes = self.running.encode(self.view[None])
            self.view[:] = 0


class BatchSpikeEncoder(AbstractProcess):
    """Encodes up to `capacity` pooled views per Lava step; `count_in` says how many.

    `s_out` sends the bytes of their spikes, whose type depends on the encoder.
    """

    def __init__(self, encoder: ScanningEncoder, view_settings: ViewSettings, capacity: int, scan: bool) -> None:
        running = encoder.start(scan)
        super().__init__(running=running)
        self.count_in = InPort(shape=(1,))
        self.views_in = InPort(shape=(capacity, *view_settings.shape))
        spike_bytes = encoder.start(scan=False).encode(np.zeros((1, *view_settings.shape), np.float32)).itemsize
        self.s_out = OutPort(shape=(capacity * running.headings * encoder.steps, encoder.inputs * spike_bytes))


@implements(proc=BatchSpikeEncoder, protocol=LoihiProtocol)
@requires(CPU)
class PyBatchSpikeEncoder(PyLoihiProcessModel):
    count_in = LavaPyType(PyInPort.VEC_DENSE, np.int64)
    views_in = LavaPyType(PyInPort.VEC_DENSE, np.float32)
    s_out = LavaPyType(PyOutPort.VEC_DENSE, np.uint8)

    def run_spk(self) -> None:
        views = self.views_in.recv()[: self.count_in.recv()[0]]
        spikes = (
            self.proc_params["running"].encode(views).view(np.uint8)
            if len(views)
            else np.zeros((0, self.s_out.shape[1]))
        )
        self.s_out.send(padded(spikes, self.s_out.shape[0]))
