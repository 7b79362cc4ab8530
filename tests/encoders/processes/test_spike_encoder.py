"""`SpikeEncoder` and `MushroomBody`, step by step, against what recall has straight ahead.

The quick tests call the process models in turn. The slow ones, and one quick one, run them in Lava.
"""

from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import kenyon
from encoders.autoencoder.network import Autoencoder
from encoders.cleaning import Cleaned
from encoders.events.array import EVENT, join
from encoders.optics.camera import NAVDATASET
from encoders.processes.spike_encoder import PySpikeEncoder, SpikeEncoder
from encoders.readers import open_recording
from encoders.recording import Frame, Recording
from eval.sim.ride import SECOND_RIDE
from kenyon import INPUT, AllToAll, Circuit, Graded, Lif, Population, Projection, RandomWiring, TeacherGated
from kenyon.backends.session import KernelSession
from lava_models.processes.mushroom_body import PyMushroomBody

kenyon.import_lava()

from lava.magma.core.run_conditions import RunSteps  # noqa: E402
from lava.magma.core.run_configs import Loihi2SimCfg  # noqa: E402
from lava.proc.io import sink, source  # noqa: E402

STORED = Path(__file__).parents[2] / "stored"
VIEW_MS = 20
CAMERAS = {
    "mirror": NAVDATASET,
    "panorama": kenyon.Camera("panorama", size=(100, 21)),
    "forward": kenyon.Camera("forward", 60, size=(81, 23)),
}


def own_circuit(bias):
    return Circuit(
        60,
        7,
        [Population("kc", 50, Lif(4095, 0, 20, bias)), Population("mbon", 1, Graded())],
        [
            Projection(INPUT, "kc", RandomWiring(10, (2,))),
            Projection("kc", "mbon", AllToAll(9), rule=TeacherGated(-1)),
        ],
        "mbon",
    )


MODELS = {
    "longrange": ("longrange", {"kc_count": 64}),
    "opponent": ("opponent", {"kc_count": 64}),
    "ardin": ("ardin", {"kc_count": 500, "learning_rate": 0.001, "norm": 6500}),
    "ardin-lif": ("ardin-lif", {"kc_count": 500, "learning_rate": 0.01, "norm": 6500}),
    "zhu": ("zhu", {"kc_count": 200, "learning_rate": 0.01}),
    "own": (own_circuit(bias=0), {}),
}


def call_models(encoder, body, port_data):
    """Each step's spikes and output, without Lava's runtime."""
    spikes = []
    output = []
    encoder_model = wired(PySpikeEncoder, encoder, spikes)
    body_model = wired(PyMushroomBody, body, output)
    body_model.s_in = SimpleNamespace(recv=lambda: spikes[-1])
    for port, data in port_data.items():
        getattr(encoder_model, port.name).recv = iter(np.moveaxis(data, -1, 0)).__next__
    for _ in range(data.shape[-1]):
        for model in (encoder_model, body_model):
            model.time_step += 1
            model.run_spk()
    return np.array(spikes), np.array(output)


def wired(model_class, process, sent):
    model = model_class(process.proc_params)
    for variable in process.vars:
        setattr(model, variable.name, variable.init)
    for port in process.in_ports:
        setattr(model, port.name, SimpleNamespace(recv=np.zeros(port.shape, np.float32).view))
    model.s_out = SimpleNamespace(shape=process.s_out.shape, send=sent.append)
    model.prepare()
    return model


def run_in_lava(encoder, body, port_data):
    for port, data in port_data.items():
        source.RingBuffer(data=data).s_out.connect(port)
    steps = data.shape[-1]
    spikes = sink.RingBuffer(shape=encoder.s_out.shape, buffer=steps)
    output = sink.RingBuffer(shape=body.s_out.shape, buffer=steps)
    encoder.s_out.connect([body.s_in, spikes.a_in])
    body.s_out.connect(output.a_in)
    encoder.run(RunSteps(steps), Loihi2SimCfg())
    try:
        return spikes.data.get().T, output.data.get().T
    finally:
        encoder.stop()


@pytest.fixture(params=[call_models, pytest.param(run_in_lava, marks=pytest.mark.slow)])
def run(request):
    return request.param


def random_ride(sensor, camera, seed, views=3):
    """Events in blocks that switch on and off, or colour frames, whose grey is not a whole number."""
    rng = np.random.default_rng(seed)
    width, height = camera.size
    if sensor == "frames":
        blocks = rng.integers(0, 200, (views, 9, 20, 3))
        frames = blocks[:, np.arange(height) * 9 // height][:, :, np.arange(width) * 20 // width]
        return (frames + rng.integers(0, 50, frames.shape)).astype(np.uint8)
    events = np.zeros(views * width * height, EVENT)
    events["x"] = rng.integers(0, width, len(events))
    events["y"] = rng.integers(0, height, len(events))
    events["p"] = rng.integers(0, 2, len(events))
    view, within_us = np.divmod(np.sort(rng.integers(0, views * VIEW_MS * 1000, len(events))), VIEW_MS * 1000)
    events["t"] = 12_345 + view * VIEW_MS * 1000 + within_us
    busy = rng.random((views, 9, 20)) < 0.5
    return events[busy[view, events["y"].astype(int) * 9 // height, events["x"].astype(int) * 20 // width]]


def taught(model, sensor, camera, **options):
    name, settings = MODELS[model]
    ride = random_ride(sensor, camera, seed=0, views=2)
    return kenyon.learn(ride, camera, name, "direct", view_ms=VIEW_MS, settings=settings | {"scan_deg": 7}, **options)


def in_recall(memory, ride, scan):
    """(views, steps, inputs) spikes and (views, outputs) responses, straight ahead."""
    contents = memory.contents
    session = KernelSession(contents, contents.circuit.frozen(), scan)
    grids = np.concatenate([batch.grids for batch in memory.views(ride)])
    spikes, responses = map(np.concatenate, zip(*session.exchanges(grids), strict=True))
    ahead = contents.encoder.shifts.index(0) if scan else 0
    spikes = spikes.reshape(len(grids), session.headings, contents.encoder.steps, -1)
    return spikes[:, ahead], responses.reshape(len(grids), session.headings, -1)[:, ahead]


def by_view(steps, encoder):
    """Without the first view's steps, in which nothing has been encoded yet."""
    return steps.reshape(-1, encoder.steps_per_view, steps.shape[-1])[1:]


def assert_as_in_recall(run, memory, ride, port_data=None, processes=None):
    """Zhu's spikes reach from one heading into the next, so its responses are those of a recall without a scan."""
    encoder, body = processes or memory.processes()
    spikes, output = run(encoder, body, port_data or encoder.port_data(ride))
    expected_spikes, responses = in_recall(memory, ride, scan=memory.contents.model != "zhu")
    assert expected_spikes.any() and responses.any()
    np.testing.assert_array_equal(memory.responses(memory.views(ride), "direct"), responses)
    assert not spikes[: encoder.steps_per_view].any()
    np.testing.assert_array_equal(by_view(spikes, encoder), expected_spikes)
    np.testing.assert_array_equal(by_view(output, encoder).sum(axis=1), responses)


@pytest.mark.parametrize("camera", CAMERAS)
@pytest.mark.parametrize("sensor", ["events", "frames"])
@pytest.mark.parametrize("model", MODELS)
def test_spikes_and_responses_are_those_of_recall(run, model, sensor, camera):
    assert_as_in_recall(run, taught(model, sensor, CAMERAS[camera]), random_ride(sensor, CAMERAS[camera], seed=1))


@pytest.mark.parametrize("sensor", ["events", "frames"])
@pytest.mark.parametrize("model", ["longrange", "ardin-lif"])
def test_behind_an_autoencoder_whose_grid_is_finer_than_the_ring(run, model, sensor, tmp_path):
    weights = np.random.default_rng(0).standard_normal((24, 180 * 45)).astype(np.float32) / 90
    zeros = np.zeros(24, np.float32)
    Autoencoder((180, 45), [weights], [zeros], [np.zeros(180 * 45, np.float32)], zeros, 1.0).save(tmp_path / "e.h5")
    memory = taught(model, sensor, NAVDATASET, encoder=tmp_path / "e.h5")
    assert_as_in_recall(run, memory, random_ride(sensor, NAVDATASET, seed=1))


def test_in_lava_itself_with_the_view_and_the_trace_as_variables():
    settings = {"kc_count": 32, "columns": 16, "rows": 2}
    ride = random_ride("events", NAVDATASET, seed=1)
    memory = kenyon.learn(ride, NAVDATASET, backend="direct", view_ms=VIEW_MS, settings=settings)
    encoder, body = memory.processes()
    assert_as_in_recall(run_in_lava, memory, ride, processes=(encoder, body))
    (views,) = memory.views(ride)
    np.testing.assert_array_equal(encoder.view.get(), views.grids[-1])  # A blank view fades nothing.
    _, _, level = encoder.trace.get()
    np.testing.assert_allclose(np.exp(0.2 * level), views.grids[-1, 0], rtol=1e-5)


@pytest.fixture(scope="module")
def stop():
    """A memory, and a ride that after its first view has only noise, and a little that is real."""
    ride = random_ride("events", NAVDATASET, seed=1, views=5)
    stopped = ride["t"] > ride["t"][0] + VIEW_MS * 1000
    remains = (np.arange(len(ride)) % 20 == 0) | ((ride["x"] < 70) & (abs(ride["y"] - 74) < 2))
    return taught("longrange", "events", NAVDATASET), ride[~stopped | remains]


def per_view(data):
    return data.reshape(-1, data.shape[-1] // 8, 8).sum(axis=(0, 2))


def test_a_stop_needs_the_background_count(run, stop):
    memory, ride = stop
    assert_as_in_recall(run, memory, ride)
    encoder, body = memory.processes()
    port_data = encoder.port_data(ride)
    kept = port_data[encoder.on_in] + port_data[encoder.off_in]
    moving = per_view(kept) >= per_view(port_data.pop(encoder.background_in))
    spikes, _ = call_models(encoder, body, port_data)
    as_in_recall = (by_view(spikes, encoder) == in_recall(memory, ride, scan=False)[0]).all(axis=(1, 2))
    first_stopped = moving.argmin()
    assert first_stopped > 0 and as_in_recall[:first_stopped].all() and not as_in_recall[first_stopped:].any()


@pytest.mark.slow
def test_a_simulated_second_ride_with_its_stop(scene, event_memory):
    ride = scene.ride(replace(SECOND_RIDE, stops_per_km=20))
    encoder, _ = event_memory.processes()
    off, on, background = encoder.port_data(ride).values()
    assert (per_view(off + on) < per_view(background)).sum() > 5
    assert_as_in_recall(run_in_lava, event_memory, ride)


def cleaned_images(ride):
    """The OFF and the ON events of each step, as a user would count them."""
    events = join(list(Cleaned(open_recording(ride), NAVDATASET, mask=True, denoise=True, unwrap=True).events()))
    images = np.zeros((2, 66, 360, 4 * 8), np.int32)
    steps = (events["t"] - ride["t"][0]) * 8 // (VIEW_MS * 1000)
    np.add.at(images, (events["p"].astype(int), events["y"], events["x"], steps), 1)
    return images


def test_plain_images_of_cleaned_events_are_enough_while_moving():
    ride = random_ride("events", NAVDATASET, seed=1)
    memory = kenyon.learn(ride, NAVDATASET, backend="direct", view_ms=VIEW_MS, settings={"background_ms": 30})
    encoder, body = memory.processes()
    off, on = cleaned_images(ride)
    np.testing.assert_array_equal(encoder.port_data(ride)[encoder.on_in], on)
    assert_as_in_recall(call_models, memory, ride, {encoder.off_in: off, encoder.on_in: on}, (encoder, body))


def test_a_graph_that_sends_no_polarity_is_told_what_to_change():
    encoder, _ = taught("longrange", "events", NAVDATASET).processes()
    with pytest.raises(kenyon.SettingError, match=r"on_in.*off_in.*polarity"):
        source.RingBuffer(data=np.zeros((66, 360, 8))).s_out.connect(encoder.events_in)


@pytest.mark.parametrize("released", [True, False], ids=["format 1", "polarity off"])
def test_such_a_graph_goes_on_with_a_memory_that_counts_events(released):
    ride = random_ride("events", NAVDATASET, seed=1)
    if released:
        contents = kenyon.load(STORED / "format1-longrange-events.h5").contents
        memory = kenyon.Memory(replace(contents, view_settings=replace(contents.view_settings, view_ms=VIEW_MS)))
    else:
        memory = kenyon.learn(ride, NAVDATASET, backend="direct", view_ms=VIEW_MS, settings={"polarity": False})
    encoder, body = memory.processes()
    images = cleaned_images(ride).sum(axis=0)
    assert_as_in_recall(call_models, memory, ride, {encoder.events_in: images}, (encoder, body))


@pytest.mark.parametrize("port", ["frame_in", "events_in"])
@pytest.mark.parametrize("held_steps", [1, 7])
def test_a_frame_may_come_once_or_in_every_step(port, held_steps):
    memory = taught("own", "frames", CAMERAS["panorama"])
    ride = random_ride("frames", CAMERAS["panorama"], seed=1)
    encoder, body = memory.processes()
    once = encoder.port_data(ride)[encoder.frame_in]
    images = sum(np.roll(once, step, axis=-1) for step in range(held_steps))
    assert_as_in_recall(call_models, memory, ride, {getattr(encoder, port): images}, (encoder, body))
    encoder, body = memory.processes()
    call_models(encoder, body, {getattr(encoder, port): images[..., :-7]})
    np.testing.assert_array_equal(encoder.view.get(), next(iter(memory.views(ride))).grids[-1])


def test_a_circuit_that_fires_without_input_waits_for_the_first_spikes(run):
    ride = random_ride("frames", CAMERAS["panorama"], seed=1)
    memory = kenyon.learn(ride, "panorama", own_circuit(bias=190), "direct", settings={"scan_deg": 0})
    assert_as_in_recall(run, memory, ride)


def test_a_batchs_padding_does_not_reach_the_encoder():
    """Zhu's PNs would adapt to it."""
    contents = taught("zhu", "events", CAMERAS["panorama"]).contents
    views = np.random.default_rng(0).integers(0, 2, (3, *contents.view_settings.shape)).astype(np.float32)
    encoder = SpikeEncoder(contents.encoder, contents.view_settings, contents.camera, batch=2)
    sent = []
    model = wired(PySpikeEncoder, encoder, sent)
    model.views_in.recv = iter([views[[0, 2]], views[[2, 2]], views[[1, 2]]]).__next__
    model.padding_in.recv = iter([[1], [2], [0]]).__next__
    for _ in range(3):
        model.run_spk()
    spikes = np.concatenate(sent)
    assert not spikes[1:4].any()
    np.testing.assert_array_equal(np.concatenate(spikes[[0, 4, 5]]), contents.encoder.start(scan=False).encode(views))


class Video(Recording):
    """Frame n has the brightness n + 1."""

    sensor = "frames"
    size = (100, 21)
    video = True

    def frames(self, wanted, stream=None):
        for index, time_ms in enumerate([500, 500, 507, 514, 521, 528, 535, 542]):
            if wanted(1000 * time_ms):
                yield Frame(np.full((21, 100), index + 1), 1000 * time_ms)


def test_a_video_gives_the_frames_that_recall_takes():
    encoder, _ = taught("own", "frames", CAMERAS["panorama"]).processes()
    brightness = encoder.port_data(Video("video"))[encoder.frame_in][0, 0].reshape(-1, 7)
    assert brightness[:, 0].tolist() == [1, 5, 8, 0] and not brightness[:, 1:].any()


def test_mistakes_are_refused_before_lava_starts():
    memory = taught("own", "frames", CAMERAS["panorama"])
    parts = (memory.contents.encoder, memory.contents.view_settings, memory.contents.camera)
    with pytest.raises(kenyon.SettingError, match="needs a batch"):
        SpikeEncoder(*parts, scan=True)
    with pytest.raises(kenyon.SettingError, match="at least one view"):
        SpikeEncoder(*parts, batch=0)
    with pytest.raises(kenyon.SettingError, match="takes the views"):
        SpikeEncoder(*parts, batch=2).port_data(np.ones((1, 21, 100)))
    with pytest.raises(kenyon.RecordingError, match="30 x 20 pixels"):
        SpikeEncoder(*parts).port_data(np.ones((1, 20, 30)))
