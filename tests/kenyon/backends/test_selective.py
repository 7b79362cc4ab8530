from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

import kenyon
from hw_configs.energy import energy_by_layer
from hw_configs.mapping import fit
from hw_configs.profile import load_profile
from kenyon.backends import choose_backend, paged_session, selective
from kenyon.backends.session import KernelSession


@pytest.fixture
def grids(memory, frames):
    (views,) = memory.views(frames[:7])
    return views.grids


@pytest.mark.parametrize(("backend", "live"), [("direct", False), ("lava", False), ("lava", True)])
def test_whatever_is_asked_for_is_what_the_general_kernel_gives(memory, grids, monkeypatch, backend, live):
    monkeypatch.setattr(selective, "BATCH_VIEWS", 3)
    for name, value in {"BATCH_VIEWS": 3, "PAGE": 5, "LIVE_PAGE": 5, "READ_AHEAD": 2}.items():
        monkeypatch.setattr(paged_session, name, value)
    contents = memory.contents
    general = KernelSession(contents, contents.circuit, scan=True)
    expected = iter(np.concatenate(list(general.respond(grids))))
    outputs = contents.circuit.output_size
    rng = np.random.default_rng(0)
    with closing(choose_backend(memory.model, backend).open_selective(contents, live=live)) as session:
        for batch in session.respond(grids):
            for response in batch:
                whole = next(expected)
                assert response.shape == whole.shape
                for chosen in (np.array([outputs - 1]), *(rng.permutation(outputs)[:count] for count in (2, 17))):
                    np.testing.assert_array_equal(response.outputs(chosen), whole[:, chosen])
        assert next(expected, None) is None
        for responder in (session, general):
            next(responder.respond(grids[:1]))  # Abandoned, with nothing asked.
        assert session.counts().synaptic_ops == general.counts().synaptic_ops
        assert session.counts().presentations == general.counts().presentations


def test_an_encoder_of_other_steps_than_the_circuit_runs_the_general_kernel(memory):
    contents = replace(memory.contents, encoder=replace(memory.contents.encoder, steps=16))
    assert isinstance(choose_backend(memory.model, "direct").open_selective(contents), KernelSession)


@pytest.mark.parametrize("camera", ["panorama", "panorama:180", "forward", "forward:70"])
@pytest.mark.parametrize("sensor", ["frames", "events"])
def test_every_default_circuit_is_packed(frames, events, sensor, camera):
    """Otherwise recall is still right, but a step costs as much as the route is long."""
    memory = kenyon.Memory.untaught(frames[:1] if sensor == "frames" else events, camera)
    assert selective.packed_network(memory.contents)


def test_readings_are_the_stock_graphs(frames, second_frames):
    memory = kenyon.learn(frames[:20], "panorama", backend="direct", settings={"kc_count": 128, "scan_deg": 12})
    memory.add(frames[60:80], "second", backend="direct")
    ride = second_frames[62:67]
    stock = memory.recall(ride, "stock", route="second")
    assert stock["familiarity"].all()
    for backend in ("direct", "lava"):
        assert memory.recall(ride, backend, route="second").tobytes() == stock.tobytes()


@pytest.mark.parametrize(("backend", "live"), [("direct", True), ("lava", False), ("lava", True)])
def test_the_energy_is_that_of_every_mbon_though_one_is_asked_for(memory, grids, backend, live):
    contents = memory.contents
    general = KernelSession(contents, contents.circuit, scan=True)
    list(general.respond(grids))
    with closing(choose_backend(memory.model, backend).open_selective(contents, live=live)) as session:
        for batch in session.respond(grids):
            batch[0].outputs(np.array([0]))
        counts = session.counts()
    chip = load_profile()
    placement = fit(contents.circuit.frozen(), chip)
    assert energy_by_layer(counts, chip.costs, placement) == energy_by_layer(general.counts(), chip.costs, placement)


def test_a_response_on_lava_is_refused_after_its_batch(memory, grids):
    """It would otherwise give the outputs of a later view."""
    with closing(choose_backend(memory.model, "lava").open_selective(memory.contents, live=True)) as session:
        batches = session.respond(grids)
        (earlier,) = next(batches)
        next(batches)
        with pytest.raises(kenyon.BackendError, match="too late"):
            earlier.outputs(np.array([0]))
