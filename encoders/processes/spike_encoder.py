"""From events or frames to vPN spikes, as a Lava process."""

from typing import Any

import numpy as np
from lava.magma.core.decorator import implements, requires, tag
from lava.magma.core.model.py.ports import PyInPort, PyOutPort
from lava.magma.core.model.py.type import LavaPyType
from lava.magma.core.process.ports.ports import InPort, OutPort
from lava.magma.core.process.process import AbstractProcess
from lava.magma.core.resources import CPU
from lava.magma.core.sync.protocols.loihi_protocol import LoihiProtocol

from encoders.optics.camera import Camera
from encoders.optics.steps import EventAssembler, FrameAssembler, event_steps, frame_steps
from encoders.optics.views import ViewSettings
from encoders.readers import Source, open_recording
from encoders.spiking.rates import RateCoded
from encoders.spiking.scanning import ScanningEncoder
from lava_models.base.errors import SettingError
from lava_models.processes.ports import in_port, padded
from lava_models.processes.shared_state import SHARED, SharedStateModel, SharedVar


class _NeedsPolarity(InPort):
    """Stands where events would come without their polarity, from which no right view can be made."""

    def _add_inputs(self, inputs: Any) -> None:
        raise SettingError(
            "this memory sees by the events' polarity, which events_in does not carry. Send the ON events to "
            'on_in and the OFF events to off_in, or teach the route with settings={"polarity": False}.'
        )


class SpikeEncoder(AbstractProcess):
    """Takes events or frames and sends vPN spikes: one step per Lava step, or with `batch`, that many views.

    Without `batch`, the images of `steps_per_view` steps make a view, whose spikes leave during the next
    `steps_per_view` steps. Events add up. A frame may come in one of the steps or in each: the view is the mean
    of the images that are not black. `port_data` gives what to send for a recording.
        on_in, off_in: where views have polarity, the ON and the OFF events in each pixel of the unwrapped view.
        events_in: otherwise, all the events in each such pixel, or its brightness; (height, width).
        background_in: for events, how many the background filter dropped, which the trace needs in a stop; (1,).
        frame_in: for frames, the camera's own grey image, not unwrapped; (height, width).
        s_out: the spikes; (inputs,).

    With `batch`, views come pooled and traced, as `Memory.views` gives them, and leave in the same Lava step.
    With `scan`, each is encoded at every heading.
        views_in: (batch, slices, rows, columns).
        padding_in: how many views at the batch's end are to be skipped; (1,).
        s_out: (batch x headings, steps, inputs); or with `counts`, each cell's signed count, (batch x headings, cells).

    A port that is not connected reads zeros.

    Variables:
        view: the latest view that was encoded.
        trace: what the next view of events keeps a share of. Set it to 0 to begin another ride.
    """

    def __init__(
        self,
        encoder: ScanningEncoder,
        view_settings: ViewSettings,
        camera: Camera,
        *,
        batch: int | None = None,
        scan: bool = False,
        counts: bool = False,
    ) -> None:
        super().__init__(batch=batch, counts=counts)
        if batch is not None and batch < 1:
            raise SettingError(f"a batch has at least one view, not {batch}.")
        if scan and not batch:
            raise SettingError("a scan needs a batch, as a view's steps leave no time for other headings.")
        if counts and not (batch and isinstance(encoder, RateCoded)):
            raise SettingError("spike counts need a batch, and an encoder with a rate code.")
        assert camera.size
        self.steps_per_view = encoder.steps
        self._view_settings = view_settings
        self._camera = camera
        takes_events = not batch and view_settings.sensor == "events"
        takes_frames = not batch and view_settings.sensor == "frames"

        # Whatever can fail does so here: Lava would wait for ever for a process model that has failed.
        running = encoder.start(scan)
        self.proc_params["running"] = running
        if takes_events:
            self.proc_params["assembler"] = EventAssembler(camera, view_settings, encoder.steps)
        if takes_frames:
            self.proc_params["assembler"] = FrameAssembler(camera, view_settings)

        image_shape = camera.unwrapped_size[::-1]
        takes_polarity = takes_events and view_settings.polarity
        self.proc_params["takes_polarity"] = takes_polarity
        self.events_in = _NeedsPolarity(image_shape) if takes_polarity else in_port(image_shape, used=not batch)
        self.on_in = in_port(image_shape, used=takes_polarity)
        self.off_in = in_port(image_shape, used=takes_polarity)
        self.background_in = in_port((1,), used=takes_events)
        self.frame_in = in_port(camera.size[::-1], used=takes_frames)
        self.views_in = in_port((batch or 0, *view_settings.shape), used=bool(batch))
        self.padding_in = in_port((1,), used=bool(batch))
        presentations = (batch * running.headings, encoder.steps) if batch else ()
        counts_shape = (*presentations[:1], encoder.inputs // 2)
        self.s_out = OutPort(shape=counts_shape if counts else (*presentations, encoder.inputs))

        self.view = SharedVar(np.zeros(view_settings.shape, np.float32))
        self.trace = SharedVar(np.zeros(view_settings.trace_shape, np.float32))

    def port_data(self, source: Source, **options: Any) -> dict[InPort, np.ndarray]:
        """What to send to each port, so that the spikes are exactly those that `recall` has straight ahead.

        Time is the last axis, as Lava's `RingBuffer` has it. A blank view at the end lets the last spikes out.
        It is all held in memory, so read a long ride in parts; keyword `options` are those of `ReadOptions`.
        Under Lava's tag `fixed_pt` a `RingBuffer` sends whole numbers, which frames in colour or floats are not.
        """
        if self.proc_params["batch"]:
            raise SettingError("an encoder with a batch takes the views of `Memory.views`.")
        ride = (open_recording(source, **options), self._camera, self._view_settings, self.steps_per_view)
        if self._view_settings.sensor == "frames":
            return {self.frame_in: self._for_ring_buffer(frame_steps(*ride))}
        images, background = event_steps(*ride)
        ports = (self.off_in, self.on_in) if self._view_settings.polarity else (self.events_in,)
        data = {port: self._for_ring_buffer(images[:, plane]) for plane, port in enumerate(ports)}
        return data | {self.background_in: self._for_ring_buffer(background)}

    def _for_ring_buffer(self, steps: np.ndarray) -> np.ndarray:
        return np.moveaxis(padded(steps, len(steps) + self.steps_per_view), 0, -1)


@implements(proc=SpikeEncoder, protocol=LoihiProtocol)
@requires(CPU)
@tag("fixed_pt", "floating_pt", "bit_accurate_loihi")
class PySpikeEncoder(SharedStateModel):
    events_in = LavaPyType(PyInPort.VEC_DENSE, np.float32)
    on_in = LavaPyType(PyInPort.VEC_DENSE, np.float32)
    off_in = LavaPyType(PyInPort.VEC_DENSE, np.float32)
    background_in = LavaPyType(PyInPort.VEC_DENSE, np.int32)
    frame_in = LavaPyType(PyInPort.VEC_DENSE, np.float32)
    views_in = LavaPyType(PyInPort.VEC_DENSE, np.float32)
    padding_in = LavaPyType(PyInPort.VEC_DENSE, np.int32)
    s_out = LavaPyType(PyOutPort.VEC_DENSE, np.int32)
    view = SHARED
    trace = SHARED

    def prepare(self) -> None:
        self._batch = self.proc_params["batch"]
        self._sends_counts = self.proc_params["counts"]
        self._running = self.proc_params["running"]
        self._assembler = self.proc_params.get("assembler")
        self._event_ports = (self.off_in, self.on_in) if self.proc_params["takes_polarity"] else (self.events_in,)
        settings = self._running.settings
        self._spikes = np.zeros((settings.steps, settings.inputs), np.uint8)

    def run_spk(self) -> None:
        if self._batch:
            self._run_batch()
        else:
            self._run_step()

    def _run_batch(self) -> None:
        count = max(self._batch - int(self.padding_in.recv()[0]), 0)
        spikes = self._encode(self.views_in.recv()[:count])
        self.s_out.send(padded(spikes, self.s_out.shape[0]))

    def _run_step(self) -> None:
        steps = len(self._spikes)
        step = (self.time_step - 1) % steps
        self.s_out.send(self._spikes[step])
        takes_events = isinstance(self._assembler, EventAssembler)
        if takes_events:
            images = [port.recv() for port in self._event_ports]
            self._assembler.add(step, images, float(self.background_in.recv()[0]))
        else:
            self._assembler.add(self.frame_in.recv(), self.events_in.recv())
        if step == steps - 1:
            view = self._assembler.finish(self.trace) if takes_events else self._assembler.finish()
            (self._spikes,) = self._encode(view[None])

    def _encode(self, views: np.ndarray) -> np.ndarray:
        """(views x headings, steps, inputs) spikes, or their counts."""
        if not len(views):
            return np.zeros((0, *self.s_out.shape[1:]), np.uint8)
        self.view[:] = views[-1]
        views = np.ascontiguousarray(views, np.float32)
        if self._sends_counts:
            return self._running.spike_counts(views)
        return self._running.encode(views).reshape(-1, *self._spikes.shape)
