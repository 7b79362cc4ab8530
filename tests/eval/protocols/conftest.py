from dataclasses import replace

import numpy as np
import pytest

from kenyon.models import MODELS


class Nearest:
    """A user's own model."""

    def __init__(self, seed):
        self.views = np.empty((0, 18 * 72))

    def learn(self, views):
        self.views = np.concatenate([self.views, views.reshape(len(views), -1)])

    def familiarity(self, views):
        return np.corrcoef(views.reshape(len(views), -1), self.views)[: len(views), len(views) :]


@pytest.fixture
def nearest():
    return Nearest


@pytest.fixture
def registered(monkeypatch):
    """The name of a model that was registered at run time."""
    monkeypatch.setitem(MODELS, "novel", replace(MODELS["longrange"], name="novel", sensors=("frames",)))
    return "novel"


@pytest.fixture
def own_rides(tmp_path):
    """Options for two rides of the same frames, half a metre apart eastwards."""

    def options(frames, repeat=None):
        path = tmp_path / "positions.csv"
        path.write_text("x_m,y_m\n" + "".join(f"{view / 2},0\n" for view in range(len(frames))))
        rides = {"teach": frames, "repeat": frames if repeat is None else repeat, "camera": "panorama"}
        return rides | {"teach_positions": path, "repeat_positions": path, "seeds": 1}

    return options
