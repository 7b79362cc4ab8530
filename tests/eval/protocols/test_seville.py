import numpy as np
import pytest
from scipy.io import savemat

import kenyon
from eval.harness import evaluate
from eval.protocols.seville import Route, Walk, taught_points, walk

EASTWARDS = Route(1, np.column_stack([np.arange(11) / 10, np.zeros(11)]))


def test_seville_and_the_recorded_run(data, tmp_path):
    headline = evaluate("seville", tmp_path, data=data, seeds=1, routes=2, models=["longrange", "ardin"])["headline"]
    errors = headline["errors_per_route"]
    assert errors["longrange"] <= 1
    assert errors["ardin"] <= 3.5
    assert errors["random"] >= 8
    matlab, ours = headline["recorded_run"].values()
    for name in ("active PNs", "active KCs", "depleted weights"):
        assert ours[name] == pytest.approx(matlab[name], rel=0.1)
    assert ours["response after / before"] < 0.15
    assert headline["renderer_correlation"] > 0.9


def test_a_made_up_habitat_with_a_registered_model(registered, tmp_path):
    with pytest.raises(kenyon.SettingError, match="needs --data DIR with seville/"):
        evaluate("seville", tmp_path, data=tmp_path)
    rng = np.random.default_rng(0)
    angles = rng.uniform(0, 2 * np.pi, (40, 1)) + np.array([-0.1, 0, 0.1])
    heights = rng.uniform(1, 4, (40, 1)) * np.array([0, 1, 0])
    blades = {"X": 4 * np.cos(angles), "Y": 4 * np.sin(angles), "Z": heights, "colp": rng.random((40, 3))}
    (tmp_path / "seville").mkdir()
    savemat(tmp_path / "seville" / "world5000_gray.mat", blades)
    savemat(tmp_path / "seville" / "AntRoutes.mat", {"Ant1_Route1": np.outer(np.arange(120), [0.6, 0.8, 0])})
    results = evaluate("seville", tmp_path, data=tmp_path, routes=1, models=[registered, "perfect", "matcher-1bit"])
    errors = results["headline"]["errors_per_route"]
    assert errors[registered] == errors["perfect"] == 0
    assert errors["random"] > 0
    kb = results["headline"]["kb_per_route"]
    assert set(kb) == set(errors) - {"random"}
    assert 1 < kb["matcher-1bit"] < kb["perfect"] < 100


def test_taught_points_are_10_cm_apart_at_even_headings():
    heading_rad = np.radians(30.8)
    path_m = np.outer([0, 0.05, 0.25, 0.33], [np.cos(heading_rad), np.sin(heading_rad)])
    points_m = taught_points(path_m)
    np.testing.assert_allclose(np.hypot(*np.diff(points_m, axis=0).T), [0.1, 0.1, 0.1])
    np.testing.assert_allclose(Route(1, points_m).headings_deg, [30, 32, 30])


def test_going_straight_makes_no_error():
    path_m = walk(EASTWARDS, lambda position_m, heading_deg: 0)
    np.testing.assert_allclose(path_m[:9], EASTWARDS.points_m[:9])
    assert Walk("model", 1, 0, path_m).errors == 0


def test_a_stray_is_put_on_the_next_point():
    turns_deg = iter([0, 90, 0, 0])
    path_m = walk(EASTWARDS, lambda position_m, heading_deg: next(turns_deg, 0))
    np.testing.assert_allclose(path_m[4:8], [[0.1, 0.3], [np.nan, np.nan], [0.2, 0], [0.3, 0]], atol=1e-9)
    assert Walk("model", 1, 0, path_m).errors == 1


def test_not_getting_on_is_an_error():
    turns_deg = iter([0, *[180] * 31])
    path_m = walk(EASTWARDS, lambda position_m, heading_deg: next(turns_deg, 0))
    assert np.flatnonzero(np.isnan(path_m[:, 0])).tolist() == [33]
