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

END_S = 0.5

if __name__ == "__main__":
    ride = Scene.along(Track.winding(30)).ride()
    memory = kenyon.learn(ride, camera="navdataset")
    encoder, network = memory.processes()

    # The start of the ride, as what each of the encoder's ports takes in each step.
    port_data = encoder.port_data(ride, end_s=END_S)
    for port, data in port_data.items():
        source.RingBuffer(data=data).s_out.connect(port)
    steps = port_data[encoder.on_in].shape[-1]

    dense = Dense(weights=np.random.default_rng(0).integers(0, 4, (10, *encoder.s_out.shape)))
    lif = LIF(shape=(10,), du=4095, dv=1024, vth=400)
    own_sink = sink.RingBuffer(shape=lif.s_out.shape, buffer=steps)
    network_sink = sink.RingBuffer(shape=network.s_out.shape, buffer=steps)
    encoder.s_out.connect([network.s_in, dense.s_in])
    dense.a_out.connect(lif.a_in)
    lif.s_out.connect(own_sink.a_in)
    network.s_out.connect(network_sink.a_in)

    encoder.run(RunSteps(steps), Loihi2SimCfg(select_tag="fixed_pt"))
    own_spikes = own_sink.data.get()
    output = network_sink.data.get()
    matrices = network.weight_matrices()
    encoder.stop()

    # A view's response is the sum over its steps, and comes one view late.
    responses = output.T.reshape(-1, encoder.steps_per_view, len(output)).sum(axis=1)[1:]
    as_in_recall = np.array_equal(responses, memory.responses(memory.views(ride, end_s=END_S)))

    names = [projection.name for projection in network.circuit.projections]
    taught = matrices[names.index("kc_front -> mbon_front")]  # (compartments, KCs)
    place = memory.contents.routes[0].starts[responses[4, : len(taught)].argmax()]

    right = as_in_recall and own_spikes.any() and taught.any() and place <= 6
    print(f"{'ok' if right else 'wrong'}: the responses {'equal' if as_in_recall else 'differ from'} those of recall.")
    print(f"View 4 is near taught view {place}, of {len(taught)} compartments with {taught.sum()} taught synapses.")
    print(f"Our own layer sent {own_spikes.sum():.0f} spikes.")
