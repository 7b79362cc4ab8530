"""Kenyon's processes in a Lava graph of one's own: the encoder feeds the taught network and a stock layer."""

import numpy as np

import kenyon
from eval.sim.scenes import Scene
from eval.sim.track import Track

kenyon.import_lava()  # Before any import from Lava.

from lava.magma.core.run_conditions import RunSteps  # noqa: E402
from lava.magma.core.run_configs import Loihi2SimCfg  # noqa: E402
from lava.proc.dense.process import Dense  # noqa: E402
from lava.proc.io import sink, source  # noqa: E402
from lava.proc.lif.process import LIF  # noqa: E402

from encoders.cleaning import Cleaned  # noqa: E402

if __name__ == "__main__":
    ride = Scene.along(Track.winding(30)).ride()
    memory = kenyon.learn(ride, camera="navdataset")
    encoder, network = memory.processes()
    steps = encoder.steps_per_view

    # Five views of 100 ms, as images of the unwrapped events in each step; then a view to flush them.
    events = np.concatenate(list(Cleaned(ride, ride.camera, mask=True, denoise=True, unwrap=True).events()))
    step = (events["t"] - events["t"][0]) * steps // 100_000
    events, step = events[step < 5 * steps], step[step < 5 * steps]
    images = np.zeros((*encoder.events_in.shape, 6 * steps), np.int32)
    np.add.at(images, (events["y"], events["x"], step), 1)

    camera = source.RingBuffer(data=images)
    dense = Dense(weights=np.random.default_rng(0).integers(0, 4, (10, *encoder.s_out.shape)))
    lif = LIF(shape=(10,), du=4095, dv=1024, vth=400)
    own_spikes, response = (sink.RingBuffer(shape=p.s_out.shape, buffer=6 * steps) for p in (lif, network))
    camera.s_out.connect(encoder.events_in)
    encoder.s_out.connect([network.s_in, dense.s_in])
    dense.a_out.connect(lif.a_in)
    lif.s_out.connect(own_spikes.a_in)
    network.s_out.connect(response.a_in)

    camera.run(RunSteps(6 * steps), Loihi2SimCfg(select_tag="fixed_pt"))
    spikes, overlaps = own_spikes.data.get(), response.data.get()
    camera.stop()

    compartments = len(memory.contents.routes[0].starts)
    best = overlaps[:compartments, -steps:].sum(axis=1).argmax()
    place = memory.contents.routes[0].starts[best]
    print(
        f"{'ok' if spikes.any() and place <= 6 else 'wrong'}: {spikes.sum():.0f} spikes of our own; view 4 is near "
        f"taught view {place}"
    )
