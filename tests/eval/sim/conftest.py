import numpy as np
import pytest

from eval.sim.things import SOLID, WALL
from eval.sim.track import Track
from eval.sim.world import World


@pytest.fixture(scope="session")
def world_of():
    def make(solids=(), walls=()):
        return World(np.array(list(solids), SOLID), np.array(list(walls), WALL), (), seed=0)

    return make


@pytest.fixture(scope="session")
def eastward():
    """A straight track of about 40 m from the origin."""
    return Track(np.array([[0, 0], [40.5, 0]]))


@pytest.fixture
def plain(monkeypatch):
    """Surfaces without grain, and a sky without clouds."""
    monkeypatch.setattr("eval.sim.render.make_texture", lambda seed: np.zeros((256, 256, 8), np.float32))
    monkeypatch.setattr("eval.sim.render.sky.fractal_noise", lambda seed, shape, scales: np.zeros(shape))
