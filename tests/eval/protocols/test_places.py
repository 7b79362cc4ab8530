import json
from collections import Counter

import numpy as np
import pytest

import kenyon
from encoders.readers import open_recording
from eval.candidates import Candidate
from eval.datasets.footage import Footage
from eval.datasets.pair import Pair
from eval.datasets.public import PUBLIC_SETS
from eval.datasets.truth import Truth
from eval.harness import evaluate
from eval.protocols.paces import PACES
from eval.protocols.places import (
    baseline,
    by_length,
    log_standardised,
    measure,
    median_error_m,
    taught_and_untaught,
    turned_left,
)
from eval.subjects import MemorySubject


@pytest.mark.slow
def test_places_on_the_public_sets(data, tmp_path):
    headline = evaluate("places", tmp_path, data=data, seeds=1, models=["longrange"])["headline"]

    def ours(measure, name):
        return headline[measure][name]["longrange"]

    placed = {"gardens": 0.97, "stromovka": 0.9, "qcr": 0.95, "speck": 0.97, "nordland": 0.97, "brisbane": 0.92}
    for name, least in placed.items():
        assert ours("tracked_recall", name) >= least
        assert ours("tracked_recall_with_fov", name) == ours("tracked_recall", name)
        assert ours("on_route_right", name) >= 0.85
        assert ours("on_route_wrong", name) <= 0.015
        assert ours("on_route_untaught", name) <= 0.05
        assert ours("on_off_auc", name) >= 0.95
    assert ours("recall_at_1", "brisbane")["4"] >= 0.70
    assert ours("recall_at_1", "brisbane")["10"] >= 0.85
    assert ours("median_error_m", "sussex") <= 0.25
    assert ours("rotation_error_deg", "sussex") <= 3
    normalised = headline["recall_at_1"]["brisbane"]["normalised SAD"]
    assert [normalised["4"], normalised["10"]] == pytest.approx([0.78, 0.90], abs=0.01)


@pytest.mark.parametrize(
    ("name", "shape", "most_matches", "recall"),
    [("gardens", (200, 200), 7, 0.60), ("stromovka", (101, 101), 5, 0.30), ("speck", (1270, 1188), 21, None)],
)
def test_the_truths_and_the_baseline_of_the_other_public_sets(data, name, shape, most_matches, recall):
    (pair,) = [public.open(data) for public in PUBLIC_SETS if public.name == name]
    assert pair.matrix.shape == shape
    assert pair.matrix.sum(axis=1).max() == most_matches
    if recall:
        assert baseline(pair, "normalised SAD", 100).sequences[0].recall_at[1] == pytest.approx(recall, abs=0.01)


def test_places_takes_own_rides_and_an_own_model(frames, nearest, tmp_path):
    np.save(tmp_path / "truth.npy", np.eye(len(frames)))
    own = {"teach": frames, "repeat": frames, "camera": "panorama", "ground_truth": tmp_path / "truth.npy", "seeds": 2}
    results = evaluate("places", tmp_path, models={"=mine": lambda seed: nearest(seed)}, **own)
    for model in ("=mine", "SAD", "normalised SAD"):
        assert results["headline"]["recall_at_1"]["own"][model]["1"] == 1
    assert results["headline"]["on_off_auc"]["own"]["=mine"] == 1
    assert results["seeds"] == [0, 1]
    assert set(results["settings"]) == {*own, "models", "seed"}
    assert "numpy" in results["versions"]
    assert results == json.loads((tmp_path / "results.json").read_text())
    assert ",'=mine," in (tmp_path / "sequences.csv").read_text()
    assert (tmp_path / "places.svg").exists()
    with pytest.raises(kenyon.RecordingError, match="has the shape"):
        evaluate("places", tmp_path, **own | {"repeat": frames[:50]})


def test_a_replayed_ride_is_tracked_and_its_untaught_half_is_not(frames, own_rides, registered, tmp_path):
    before, after = np.array_split(frames, 2)
    ride = np.concatenate([before, after[:, ::-1]])  # Upside down, the second half looks like nowhere in the first.
    results = evaluate("places", tmp_path, models=[registered], seed=5, **own_rides(ride))
    (tracked,) = results["tracked"]
    (half,) = results["half_taught"]
    assert results["seeds"] == [5]
    assert tracked["tracked recall"] > 0.9
    assert tracked["median error (m)"] <= 0.5
    assert tracked["rotation error (deg)"] < 3
    assert 1 < tracked["memory (kB)"] < 30
    assert half["AUC"] > 0.8
    assert half["on route, taught"] > 0.85
    assert half["on route, untaught"] < 0.4


def test_travel_the_other_way_counts_as_untaught(frames, own_rides, tmp_path):
    back = tmp_path / "back.csv"
    back.write_text("x_m,y_m\n" + "".join(f"{view / 2},0\n" for view in reversed(range(len(frames)))))
    with pytest.raises(kenyon.RecordingError, match="no view"):
        evaluate("places", tmp_path, **own_rides(frames) | {"repeat_positions": back})


def test_the_positions_of_one_ride_add_nothing_to_a_matrix(frames, own_rides, tmp_path):
    np.save(tmp_path / "truth.npy", np.eye(len(frames)))
    options = own_rides(frames) | {"teach_positions": None, "ground_truth": tmp_path / "truth.npy"}
    with pytest.raises(kenyon.SettingError, match="`repeat_positions` has no effect unless both"):
        evaluate("places", tmp_path, **options)


def test_a_sequence_outvotes_one_wrong_view():
    similarity = np.eye(10)
    similarity[5, 0] = 1.5
    single, double, of_four = by_length(similarity, Truth(np.eye(10, dtype=bool)))
    assert (single.length, double.length, of_four.length) == (1, 2, 4)
    assert single.recall_at == {1: 0.9, 5: 1, 20: 1}
    assert double.recall_at[1] == 1
    np.testing.assert_allclose(single.curve.precision, np.arange(10) / np.arange(1, 11))
    assert single.curve.recall[-1] == 0.9


def test_a_view_without_a_position_is_neither_taught_nor_untaught():
    match = np.array([[1, 0], [0, 1], [0, 0]], bool)
    known, unknown = taught_and_untaught(Truth(match, np.array([[0, 9], [9, 0], [np.nan, np.nan]])), 1)
    assert known.tolist() == [True, False, False]
    assert unknown.tolist() == [False, True, False]
    assert taught_and_untaught(Truth(match), 1)[1].tolist() == [False, True, True]


def test_the_error_in_metres_leaves_out_unmatched_views_only_if_they_are_many():
    apart_m = np.array([[0, 1], [0, 2], [0, 4], [0, 50]])
    places = np.ones(4, int)
    assert median_error_m(Truth(np.array([[1, 0], [1, 0], [1, 0], [0, 0]], bool), apart_m), places) == 3
    assert median_error_m(Truth(np.array([[1, 0], [1, 0], [0, 0], [0, 0]], bool), apart_m), places) == 1.5


def test_turning_left_moves_the_scene_to_the_right():
    view = np.array([[[[1, 5, 2, 0, 0, 0, 0, 0]]]], np.float32)
    np.testing.assert_allclose(turned_left(view, 90), np.roll(view, 2), atol=1e-5)


def test_the_normalised_baseline_standardises_logarithms():
    np.testing.assert_allclose(log_standardised(np.expm1([[1, 2, 3]])), [[-(1.5**0.5), 0, 1.5**0.5]], atol=1e-5)


def test_recall_and_false_alarms_follow_the_truth_and_the_other_set(frames):
    footage = Footage(open_recording(frames[:40]), "panorama")
    upside_down = Footage(open_recording(frames[:40, ::-1]), "panorama")
    right_for_ten = np.eye(40, dtype=bool)
    right_for_ten[10:20] = np.roll(right_for_ten[10:20], 1, axis=1)
    right_for_ten[20:] = False
    pair = Pair("own", footage, footage, right_for_ten)
    assert measure(Candidate("perfect", "perfect"), pair, 0).tracked.placing.recall == 0.5

    def false_alarms(*others):
        strange = [Pair("other", other, other) for other in others]
        return measure(Candidate("matcher", "matcher"), pair, 0, strange).half_taught.on_route_other_sets

    assert false_alarms(upside_down) == 0
    assert false_alarms(upside_down, footage) > 0.8


@pytest.mark.parametrize(("camera", "fovs_deg"), [("forward", [None, None, 30]), ("forward:90", [90, 90])])
def test_each_memory_recalls_once_at_each_pace(frames, monkeypatch, camera, fovs_deg):
    recalls = []
    readings = MemorySubject.readings

    def recorded(subject, grids):
        recalls.append((subject.camera.fov_deg, subject.memory.contents.routes[0].views, len(grids)))
        return readings(subject, grids)

    monkeypatch.setattr(MemorySubject, "readings", recorded)
    footage = Footage(open_recording(frames[:10, :, :60]), camera)
    pair = Pair("own", footage, footage, np.eye(10, dtype=bool), fov_deg=30)
    measure(Candidate("matcher", "matcher"), pair, 0, paces=PACES)
    memories = zip(fovs_deg, (10, 5, 10), strict=False)
    assert Counter(recalls) == Counter((*memory, shown) for memory in memories for shown in (10, 20, 5))
