"""What needs the extra `dl`: training the autoencoder, and lava-dl's own loader."""

from contextlib import closing

import numpy as np
import pytest

import kenyon
from encoders.autoencoder.network import Autoencoder, standardised
from eval.harness import evaluate
from hw_configs.export import export
from lava_models.kernels.network import Network

pytestmark = pytest.mark.slow


def test_a_small_autoencoder_learns_and_serves_as_a_compass(cli, tmp_path, frames):
    np.save(tmp_path / "ride.npy", frames)
    cli(
        "train",
        "ride.npy",
        "--camera",
        "panorama",
        "--layers",
        "256,128,64",
        "--width",
        90,
        "--height",
        12,
        "--epochs",
        300,
        "-o",
        "e.h5",
    )
    encoder, small = Autoencoder.load(tmp_path / "e.h5"), frames.reshape(-1, 12, 2, 90, 2).mean(axis=(2, 4))
    assert (
        np.square(encoder.reconstruct(encoder.layers(small)[-1]).reshape(len(small), -1) - standardised(small)).mean()
        < 0.3
    )
    headline = evaluate("compass", tmp_path, encoder=tmp_path / "e.h5", length_m=60, models=["longrange"])["headline"]
    errors = headline["median_heading_error_deg"]["simulated frames"]
    assert errors["code 64"] <= errors["pixels"] + 5 and headline["v_shaped"]["code 64"] == 1


@pytest.mark.parametrize("model", ["longrange", "ardin-lif"])
def test_netx_runs_an_export_with_the_same_spikes(model, frames, second_frames, tmp_path):
    from lava_models.runtime.runner import Runner

    # isort: split
    from lava.lib.dl import netx
    from lava.proc.graded.process import GradedVec

    memory = kenyon.learn(frames[:20], "panorama", model, "direct", settings={"kc_count": 2000})
    circuit = memory.contents.network
    path = tmp_path / "route.net"
    export(circuit, path, "netx")
    views = next(iter(memory.views(second_frames[::40])))
    spikes = memory.contents.encoder.start(scan=False).encode(views.grids)
    input_bits = 16 if circuit.graded_input else 0
    net = netx.hdf5.Network(str(path), reset_interval=circuit.steps, input_message_bits=input_bits)
    for layer in net.layers:
        layer.neuron.proc_params.overwrite("reset_offset", 1)
    source = GradedVec(shape=net.inp.shape, vth=0)
    sink = GradedVec(shape=net.out.shape, vth=0)
    source.s_out.connect(net.inp)
    net.out.connect(sink.a_in)
    with closing(Runner(source, [source.a_in, sink.s_out])) as runner:
        sent = []
        for step in spikes:
            runner.send(source.a_in, step)
            sent.append(runner.receive(sink.s_out))
    expected = Network(circuit).run(spikes, bin_steps=1)
    np.testing.assert_array_equal(sent, np.cumsum(expected, axis=0) if model == "longrange" else expected)
    assert expected.any()
