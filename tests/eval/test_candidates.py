import math
from dataclasses import replace

import numpy as np
import pytest

import kenyon
from eval.candidates import Candidate, choose_candidates, for_sensor
from eval.options.protocols import PlacesOptions
from kenyon.models import MODELS

FRAMES = np.random.default_rng(0).integers(0, 255, (6, 24, 180)).astype(np.uint8)


class Brightest:
    view_size = (4, 2)

    def __init__(self, seed):
        self.seed = seed

    def learn(self, views):
        pass

    def familiarity(self, views):
        return views.reshape(len(views), -1) + self.seed


def subject_of(spec, settings=None, backend=None, **defaults):
    return Candidate("one", spec, settings or {}, backend).subject(FRAMES, "panorama", 3, **defaults)


def taught(subject):
    grids = np.concatenate([batch.grids for batch in subject.memory.views(FRAMES)])
    subject.teach(grids)
    subject.familiarity(grids[:1])
    return subject


def test_models_are_named_by_the_user_or_after_themselves():
    def names(models):
        return [candidate.name for candidate in choose_candidates(PlacesOptions(models=models), ["perfect"])]

    assert names([]) == ["perfect"]
    assert names(["zhu", Brightest]) == ["zhu", "Brightest"]
    assert names({"mine": "zhu"}) == ["mine"]
    with pytest.raises(kenyon.SettingError, match="a model is a name, a Circuit, or a function of a seed, not 3"):
        names([3])


def test_a_model_says_which_sensor_it_gets(monkeypatch):
    monkeypatch.setitem(MODELS, "novel", replace(MODELS["perfect"], name="novel", sensors=("events",)))
    on_events = {name for name in MODELS if Candidate(name, name).finest_sensor == "events"}
    assert on_events == {"longrange", "opponent", "matcher", "matcher-1bit", "zhu", "novel"}
    assert Candidate("own", Brightest).finest_sensor == "frames"
    assert for_sensor({"frames": 1, "events": 2}, "events") == 2
    assert for_sensor({"frames": 1}, "events") == 1


def test_the_users_settings_outrank_the_protocols_and_a_model_takes_only_its_own():
    subject = subject_of("matcher", {"rows": 5, "kc_count": 64}, columns=20, rows=7, width=3)
    assert subject.view_settings.shape == (1, 3 * 5, 3 * 20)


def test_only_a_spiking_model_runs_on_the_chosen_back_end():
    assert subject_of("longrange").backend == "direct"
    assert subject_of("longrange", backend="stock").backend == "stock"
    assert subject_of("matcher", backend="stock").backend == "reference"


def test_an_own_model_gets_its_seed_and_its_size_of_view():
    subject = subject_of(Brightest)
    grids = np.arange(300 * 8, dtype=np.float32).reshape(300, 1, 2, 4)
    assert subject.view_settings.shape == (1, 2, 4)
    np.testing.assert_array_equal(subject.familiarity(grids), 8 * np.arange(300) + 7 + 3)
    assert subject.readings(grids) is None
    assert math.isnan(subject.operations_per_heading())


def test_operations_in_floats_are_every_weight_at_every_pass():
    assert taught(subject_of("perfect", {"width": 4, "height": 2})).operations_per_heading() == 6 * 4 * 2
    small = {"width": 4, "height": 2, "kc_count": 10, "fan_in": 3}
    subject = taught(subject_of("ardin-lif", small, "reference"))
    synapses = 8 + 10 * 3 + 10
    neurons = 8 + 10 + 1
    assert subject.operations_per_heading() == (synapses + neurons) * subject.memory.contents.circuit.steps


def test_operations_in_spikes_are_those_counted():
    subject = taught(subject_of("longrange"))
    counts = subject.counts
    assert counts.presentations == 1
    assert subject.operations_per_heading() == sum(counts.synaptic_ops.values()) + sum(counts.neuron_updates.values())


@pytest.mark.parametrize(
    ("spec", "seeds"), [("matcher-1bit", [4]), ("infomax", [4, 5]), ("longrange", [4, 5]), (Brightest, [4, 5])]
)
def test_only_a_model_that_no_seed_changes_is_run_once(spec, seeds):
    candidate = Candidate("any", spec, {"units": 4})
    assert candidate.distinct_seeds(np.zeros((1, 12, 60)), "panorama", [4, 5]) == seeds
