"""Using an autoencoder, which needs no torch. Training is tested in `tests/dl`."""

import os
from dataclasses import replace

import numpy as np
import pytest

import kenyon
from encoders.autoencoder.code import Code, as_views
from encoders.autoencoder.network import Autoencoder
from encoders.spiking.lobe import OpticLobe
from kenyon.reference.autoencoder import FloatCode
from kenyon.reference.front_end import float_features


def random_encoder(path, seed):
    weights = np.random.default_rng(seed).standard_normal((48, 60 * 8)).astype(np.float32) / 22
    zeros = np.zeros(48, np.float32)
    Autoencoder((60, 8), [weights], [zeros], [np.zeros(480, np.float32)], zeros, 1.0).save(path)
    return path


def test_a_view_s_log_brightness_is_half_the_standardised_code_cut_at_four():
    """The panorama is standardised to (-1, 1), so the code is (2, -3, 21)."""
    weights = np.array([[0, 1], [4, 0], [0, 20]])
    autoencoder = Autoencoder((2, 1), [weights], [np.ones(3)], [np.zeros(2)], np.array([1, 0, 0]), 2.0)
    panorama = np.array([[[[3, 8]]]])
    expected = np.exp([[[[0.25, -0.75, 2]]]])
    np.testing.assert_allclose(as_views(autoencoder, panorama), expected, rtol=1e-6)
    np.testing.assert_allclose(FloatCode(autoencoder, (0,))(panorama)[:, 0], expected)


def test_behind_an_autoencoder_it_agrees_with_the_float_reference_in_any_batches(tiny, tmp_path):
    unsaturated = replace(tiny, weights=[tiny.weights[0] / 3, tiny.weights[1] / 3], code_spread=2.0)
    unsaturated.save(tmp_path / "e.h5")
    lobe = OpticLobe(columns=2, rows=1, lobe_columns=2, shifts=(-1, 0, 1), code=Code.of(tmp_path / "e.h5"))
    lobe = replace(lobe, adapt_views=3, mean=np.array([0.5, 0.1]))
    views = np.random.default_rng(1).random((8, 1, 2, 3), np.float32)
    expected = float_features(lobe, scan=True)(views)
    np.testing.assert_allclose(lobe.start(scan=True).features(views), expected, atol=1e-3)
    one_by_one = float_features(lobe, scan=True)
    np.testing.assert_array_equal(np.concatenate([one_by_one(view[None]) for view in views]), expected)


def test_an_encoder_is_found_beside_the_memory_or_where_it_was(tiny, tmp_path):
    beside = tmp_path / "memories"
    beside.mkdir()
    tiny.save(tmp_path / "e.h5")
    code = Code.of(tmp_path / "e.h5")
    replace(tiny, code_spread=9.0).save(beside / "e.h5")
    assert code.found(None, beside).path == str(tmp_path / "e.h5")
    tiny.save(beside / "e.h5")
    os.utime(beside / "e.h5", ns=(1, 1))  # Both saves may fall into one tick of the file system's clock.
    assert code.found(None, beside).path == str(beside / "e.h5")


@pytest.mark.parametrize("model", ["longrange", "matcher", "infomax", "perfect", "ardin", "ardin-lif", "zhu"])
def test_the_code_feeds_any_model(model, frames, tmp_path):
    encoder = random_encoder(tmp_path / "e.h5", 0)
    settings = {"scan_deg": 12} | ({"kc_count": 1000} if model == "zhu" else {})
    memory = kenyon.learn(frames[:30], "panorama", model, encoder=encoder, settings=settings)
    readings = memory.recall(np.roll(frames[:30:3], 6, axis=2))
    assert np.isfinite(readings["familiarity"]).all()
    if model != "zhu":
        assert np.median(readings["turn_deg"]) == pytest.approx(-12, abs=4)


def test_the_memory_keeps_the_hash_and_not_the_weights(frames, tmp_path, same):
    memory = kenyon.learn(frames, "panorama", backend="direct", encoder=random_encoder(tmp_path / "e.h5", 0))
    memory.save(tmp_path / "route.h5")
    expected = memory.recall(frames[:9], "direct")
    assert (tmp_path / "route.h5").stat().st_size < (tmp_path / "e.h5").stat().st_size / 4
    (tmp_path / "e.h5").rename(tmp_path / "moved.h5")
    with pytest.raises(kenyon.SettingError, match="--encoder"):
        kenyon.load(tmp_path / "route.h5")
    with pytest.raises(kenyon.SettingError, match="is another"):
        kenyon.load(tmp_path / "route.h5", random_encoder(tmp_path / "other.h5", 1))
    same(kenyon.load(tmp_path / "route.h5", tmp_path / "moved.h5").recall(frames[:9]), expected)
