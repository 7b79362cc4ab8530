from contextlib import closing

import numpy as np
import pytest

import kenyon
from kenyon.backends.lava_session import LavaSession
from kenyon.backends.session import KernelSession


@pytest.fixture
def contents(memory, monkeypatch):
    monkeypatch.setattr("kenyon.backends.session.MAX_BATCH", 3)
    return memory.contents


@pytest.fixture
def grids(contents):
    """Two batches and a part of one."""
    return np.random.default_rng(0).random((7, *contents.view_settings.shape), np.float32)


@pytest.mark.parametrize("live", [False, True])
def test_responses_and_counts_are_the_kernels(contents, grids, live):
    direct = KernelSession(contents, contents.circuit, scan=True)
    with closing(LavaSession(contents, contents.circuit, scan=True, learning=False, live=live)) as session:
        batches = list(session.respond(grids))
        assert list(map(len, batches)) == ([1] * 7 if live else [3, 3, 1])
        np.testing.assert_array_equal(np.concatenate(batches), np.concatenate(list(direct.respond(grids))))
        assert session.counts() == direct.counts()
        next(session.respond(grids))  # Abandoned, with a batch under way.
        np.testing.assert_array_equal(next(session.respond(grids[-1:])), batches[-1])
    with pytest.raises(kenyon.BackendError, match="stopped"):
        session.counts()


def test_it_learns_the_kernels_weights(contents, grids):
    teacher = np.array([1, 2, 3, 1, 2, 3, 4])
    direct = KernelSession(contents, contents.circuit, scan=False)
    direct.teach(grids, teacher)
    with closing(LavaSession(contents, contents.circuit, scan=False, learning=True, live=False)) as session:
        session.teach(grids, teacher)
        for found, expected in zip(session.learned().synapses, direct.learned().synapses, strict=True):
            np.testing.assert_array_equal(found.values, expected.values)
        assert session.counts() == direct.counts()
        with pytest.raises(ValueError, match="either learns or recalls"):
            next(session.respond(grids))
