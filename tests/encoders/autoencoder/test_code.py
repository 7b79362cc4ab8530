"""Using an autoencoder, which needs no torch. Training is tested in `tests/dl`."""

import numpy as np
import pytest

import kenyon
from encoders.autoencoder.network import Autoencoder


def random_encoder(path, seed):
    weights = np.random.default_rng(seed).standard_normal((48, 60 * 8)).astype(np.float32) / 22
    Autoencoder(
        (60, 8), [weights], [np.zeros(48, np.float32)], [np.zeros(480, np.float32)], np.zeros(48, np.float32), 1.0
    ).save(path)
    return path


@pytest.mark.parametrize("model", ["longrange", "matcher", "infomax", "perfect", "ardin", "ardin-lif", "zhu"])
def test_the_code_feeds_any_model(model, frames, tmp_path):
    memory = kenyon.learn(
        frames[:30], "panorama", model, encoder=random_encoder(tmp_path / "e.h5", 0), settings={"scan_deg": 12}
    )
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
