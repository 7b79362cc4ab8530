"""A whole model in one module, which no other file knows of."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pytest

import kenyon
from eval.harness import evaluate
from kenyon.contents import Matrix
from kenyon.learning.compartments import CompartmentTeacher
from kenyon.models import MODELS, front_end, longrange, register
from kenyon.models.model import Model, settings_of
from kenyon.readout.places import PlaceReadout
from kenyon.readout.tracking import TRACKING_GROUPS
from lava_models.base.settings import Settings, setting


@dataclass(frozen=True)
class SketchSettings(Settings):
    kept_cells: Annotated[int, setting("How many cells of each lobe are kept.", 8, 360)] = 180


class Sketch:
    """Keeps the sign of some cells of each compartment's view."""

    def __init__(self, contents):
        self._signs = contents.matrix.values.copy()

    def run(self, features, teacher=None):
        _, lobes, kept = self._signs.shape
        signs = np.sign(features[..., :kept]).astype(np.int8).reshape(-1, lobes, kept)
        if teacher is not None:
            self._signs[teacher] = signs
        return np.einsum("vlk,clk->vlc", signs, self._signs, dtype=float).reshape(len(signs), -1) / kept

    def weights(self):
        return [self._signs]


def design(brief):
    view_settings, lobe = front_end.design(brief)
    nothing = Matrix(np.zeros((0, lobe.lobes, brief.build(SketchSettings).kept_cells), np.int8))
    return brief.contents(view_settings, lobe, nothing, longrange.tracking(brief))


SKETCH = Model(
    name="sketch",
    settings=settings_of(*front_end.GROUPS, *TRACKING_GROUPS, SketchSettings),
    design=design,
    teacher=CompartmentTeacher(
        blank=lambda like, count: Matrix(np.zeros((count, *like.values.shape[1:]), np.int8)),
        join=lambda first, second: Matrix(np.concatenate([first.values, second.values])),
    ),
    readout=PlaceReadout,
    reference=Sketch,
    backends=("reference",),
)


@pytest.fixture
def registered():
    register(SKETCH)
    yield
    del MODELS["sketch"]


def test_it_learns_recalls_saves_and_loads(registered, frames, tmp_path, same):
    memory = kenyon.learn(frames, "panorama", "sketch", settings={"kept_cells": 300})
    readings = memory.recall(np.roll(frames, 6, axis=2))
    assert readings["on_route"][5:].all()
    assert np.median(np.abs(readings["place"] - readings["view"])) <= 1
    assert np.median(readings["turn_deg"]) == pytest.approx(-12, abs=1)
    memory.save(tmp_path / "route.h5")
    loaded = kenyon.load(tmp_path / "route.h5")
    assert loaded.contents.matrix.values.shape[2] == 300
    same(loaded.recall(np.roll(frames, 6, axis=2)), readings)


def test_it_runs_in_places_beside_a_model_with_other_settings(registered, frames, tmp_path):
    views = np.arange(len(frames))
    np.save(tmp_path / "truth.npy", np.abs(views[:, None] - views) <= 8)
    rides = {"teach": frames, "repeat": frames, "camera": "panorama", "ground_truth": tmp_path / "truth.npy"}
    settings = {"kept_cells": 200, "kc_count": 512}
    results = evaluate("places", tmp_path, models=["sketch", "longrange"], settings=settings, seeds=1, **rides)
    assert results["headline"]["tracked_recall"]["own"]["sketch"] > 0.9


def test_its_settings_are_checked_by_their_declaration(registered, frames):
    with pytest.raises(kenyon.SettingError, match="kept_cells must be from 8 to 360"):
        kenyon.learn(frames, "panorama", "sketch", settings={"kept_cells": 4})
    with pytest.raises(kenyon.SettingError, match=r"no setting 'kc_count'.*kept_cells"):
        kenyon.learn(frames, "panorama", "sketch", settings={"kc_count": 400})


def test_a_name_is_taken_once_and_a_memory_needs_its_model(frames, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setitem(MODELS, "sketch", SKETCH)
        kenyon.learn(frames[:5], "panorama", "sketch").save(tmp_path / "route.h5")
        with pytest.raises(kenyon.SettingError, match="already is"):
            register(SKETCH)
    with pytest.raises(kenyon.MemoryFileError, match="'sketch', which is not registered"):
        kenyon.load(tmp_path / "route.h5")
