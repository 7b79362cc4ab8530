from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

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
