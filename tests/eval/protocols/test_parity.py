from dataclasses import replace

import numpy as np
import pytest

import kenyon
from eval.harness import evaluate
from eval.protocols.parity import Comparison, ParityResults, Responses, compare
from eval.reports.parity import write_up

SPIKES = Responses(
    model="ardin-lif",
    seed=0,
    backend="direct",
    sensor="frames",
    known=np.array([True, False, False]),
    familiarity=np.array([3.0, 1, 2]),
    counts=None,
    turns_deg=np.array([0, 4, 5, -9]),
    step_deg=4,
)
FLOATS = replace(SPIKES, backend="reference", familiarity=np.array([1.0, 2, 3]), turns_deg=np.array([0, 0, 0, -8]))


def test_parity(tmp_path):
    results = evaluate("parity", tmp_path, length_m=40, seeds=1, settings={"kc_count": 5000, "scan_deg": 4})
    for model, least in (("ardin", 0.997), ("ardin-lif", 0.95), ("zhu", 0.85), ("longrange", 0.995)):
        assert least <= results["headline"]["correlation"][model] < 1, model
    for model in ("ardin", "longrange"):
        assert results["headline"]["size"][model] == pytest.approx(1, abs=0.04), model
    assert [row["sensor"] for row in results["models"][:4]] == ["frames", "frames", "events", "events"]
    assert {row["backend"] for row in results["models"]} == {"lava"}


def test_a_comparison_by_hand():
    (row,) = write_up(ParityResults([Comparison(SPIKES, FLOATS)], [0])).details["models"]
    assert row["correlation"] == pytest.approx(-0.5)
    assert (row["same heading"], row["AUC"], row["reference AUC"]) == (0.75, 1, 0)
    assert Comparison(replace(SPIKES, step_deg=None), FLOATS).same_heading is None


def test_the_lif_model_is_also_set_against_the_published_one():
    comparisons = compare([replace(SPIKES, model="ardin"), SPIKES], [replace(FLOATS, model="ardin"), FLOATS])
    names = [(comparison.spiking.model, comparison.floats.model) for comparison in comparisons]
    assert names == [("ardin", "ardin"), ("ardin-lif", "ardin-lif"), ("ardin-lif", "ardin")]


def test_a_registered_model(frames, own_rides, registered, tmp_path):
    results = evaluate("parity", tmp_path, models=[registered], backend="direct", **own_rides(frames[:30]))
    assert results["headline"]["correlation"][registered] > 0.95


def test_there_must_be_spikes_to_compare(nearest, tmp_path):
    for model in ("matcher", nearest):
        with pytest.raises(kenyon.SettingError, match="is not a spiking model"):
            evaluate("parity", tmp_path, models=[model])
    with pytest.raises(kenyon.SettingError, match="choose one that spikes"):
        evaluate("parity", tmp_path, backend="reference")
