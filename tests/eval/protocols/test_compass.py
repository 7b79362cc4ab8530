import numpy as np
import pytest

import kenyon
from encoders.autoencoder.network import Autoencoder
from eval.harness import evaluate
from eval.protocols.compass import all_round, is_v_shaped


@pytest.fixture
def encoder(tmp_path):
    """An untrained one: a random projection keeps distances well enough for a compass."""
    rng = np.random.default_rng(0)
    widths = [36 * 6, 64, 32]
    shapes = list(zip(widths[1:], widths, strict=False))
    weights = [rng.normal(0, inputs**-0.5, (outputs, inputs)).astype(np.float32) for outputs, inputs in shapes]
    biases = [np.zeros(width, np.float32) for width in widths]
    Autoencoder((36, 6), weights, biases[1:], biases[:-1], biases[-1], 0.6).save(tmp_path / "encoder.h5")
    return tmp_path / "encoder.h5"


@pytest.mark.parametrize(("travel", "error_deg"), [((1, 0), 40), ((np.cos(0.7), np.sin(0.7)), 0.1)])
def test_the_compass_finds_a_known_turn(travel, error_deg, frames, own_rides, encoder, registered, tmp_path):
    """The second camera faces 40 degrees left of the first. That is an error, unless its ride goes that way too."""
    taught = frames[:24]
    turned = tmp_path / "turned.csv"
    turned.write_text("x_m,y_m\n" + "".join(f"{view * travel[0] / 2},{view * travel[1] / 2}\n" for view in range(24)))
    same_view = np.broadcast_to(taught[0], taught.shape)
    options = own_rides(same_view, np.roll(same_view, 20, axis=2)) | {"repeat_positions": turned, "tolerance_m": 2}
    results = evaluate("compass", tmp_path, encoder=encoder, models=[registered], **options)
    errors_deg = results["headline"]["median_heading_error_deg"]["own"]
    assert errors_deg == pytest.approx(dict.fromkeys(["pixels", "code 64", "code 32"], error_deg), abs=0.05)
    assert results["headline"]["v_shaped"]["original"] == 1
    distances_m = {row["further"]: row["distance (m)"] for row in results["errors"]}
    assert distances_m[4] == pytest.approx(8.25, abs=0.25)
    assert [row["input"] for row in results["as_input"]] == ["pixels", "code"]


def test_a_compass_needs_a_panorama(frames, own_rides, encoder, tmp_path):
    with pytest.raises(kenyon.SettingError, match="needs 360 degree rides"):
        evaluate("compass", tmp_path, encoder=encoder, **own_rides(frames) | {"camera": "forward"})


def test_turning_left_all_round():
    assert all_round(np.array([[1, 2, 3, 4]]))[:, 0].tolist() == [
        [3, 4, 1, 2],
        [2, 3, 4, 1],
        [1, 2, 3, 4],
        [4, 1, 2, 3],
    ]


def test_a_v_has_its_point_ahead_and_rises_on_both_sides():
    turns_deg = np.arange(-180, 180, 2)
    assert is_v_shaped(np.abs(turns_deg - 4))
    assert not is_v_shaped(np.abs(turns_deg - 6))
    assert not is_v_shaped(np.abs(np.maximum(turns_deg, -10)))
    assert not is_v_shaped(np.abs(np.minimum(turns_deg, 10)))
    assert not is_v_shaped(np.where(turns_deg == 90, -1, np.abs(turns_deg)))


def test_a_model_knows_the_taught_half_in_pixels_and_in_code(own_rides, encoder, tmp_path):
    noise = np.random.default_rng(0).random((12, 6, 36), np.float32)
    results = evaluate("compass", tmp_path, encoder=encoder, models=["perfect"], tolerance_m=0.1, **own_rides(noise))
    assert [(row["AUC"], row["placed"]) for row in results["as_input"]] == [(1, 1), (1, 1)]


def test_a_model_that_gives_no_place_is_not_scored_on_places(own_rides, encoder, tmp_path):
    noise = np.random.default_rng(0).random((12, 6, 36), np.float32)
    options = own_rides(noise) | {"models": ["infomax"], "settings": {"units": 8}, "tolerance_m": 0.1}
    results = evaluate("compass", tmp_path, encoder=encoder, **options)
    assert ["placed" in row for row in results["as_input"]] == [False, False]
