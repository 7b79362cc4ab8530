"""The trained autoencoder and its file."""

from dataclasses import replace

import h5py
import numpy as np
import pytest

from encoders.autoencoder import network
from encoders.autoencoder.network import Autoencoder, standardised
from kenyon import RecordingError, SettingError

IMAGE = np.array([[[1, 5, 5], [1, 1, 5]]])
STANDARDISED = np.array([-1, 1, 1, -1, -1, 1])


def test_each_image_is_standardised_alone():
    found = standardised(np.concatenate([IMAGE, 10 * IMAGE + 3, 0 * IMAGE + 3]))
    np.testing.assert_allclose(found, [STANDARDISED, STANDARDISED, np.zeros(6)])


def test_hidden_layers_are_tanh_and_the_code_is_linear(tiny):
    hidden = np.tanh(tiny.weights[0] @ STANDARDISED + tiny.biases[0])
    found_hidden, found_code = tiny.layers(IMAGE)
    np.testing.assert_allclose(found_hidden, [hidden], atol=1e-5)
    np.testing.assert_allclose(found_code, [tiny.weights[1] @ hidden + tiny.biases[1]], atol=1e-5)


def test_the_decoder_is_the_transposed_encoder(tiny):
    code = np.array([0.3, -0.7])
    hidden = np.tanh(tiny.weights[1].T @ code + tiny.decoder_biases[1])
    image = tiny.weights[0].T @ hidden + tiny.decoder_biases[0]
    np.testing.assert_allclose(tiny.reconstruct(code[None]), image.reshape(1, 2, 3))


@pytest.mark.parametrize("field", ["weights", "biases", "decoder_biases"])
def test_a_layer_that_does_not_fit_is_refused(tiny, field):
    first, second = getattr(tiny, field)
    with pytest.raises(SettingError, match="layer 1 "):
        replace(tiny, **{field: [first, second[..., 1:]]})


def test_the_digest_covers_all_that_the_code_depends_on(tiny):
    others = [
        replace(tiny, size=(2, 3)),
        replace(tiny, weights=[-weights for weights in tiny.weights]),
        replace(tiny, biases=[-bias for bias in tiny.biases]),
        replace(tiny, code_mean=-tiny.code_mean),
        replace(tiny, code_spread=2.0),
    ]
    assert tiny.digest not in [other.digest for other in others]
    assert replace(tiny, decoder_biases=[-bias for bias in tiny.decoder_biases]).digest == tiny.digest


def test_the_digest_that_memories_keep_does_not_change():
    ones = np.ones(2, np.float32)
    assert Autoencoder((2, 1), [np.eye(2)], [ones], [ones], ones, 0.5).digest.startswith("0164d7bc13b0c95f")


def test_the_file_keeps_everything(tiny, tmp_path):
    tiny.save(tmp_path / "e.h5")
    loaded = Autoencoder.load(tmp_path / "e.h5")
    assert loaded.digest == tiny.digest
    np.testing.assert_array_equal(loaded.reconstruct(np.ones((1, 2))), tiny.reconstruct(np.ones((1, 2))))


def test_files_that_are_no_encoder_are_refused(tiny, tmp_path):
    path = tmp_path / "e.h5"
    with pytest.raises(SettingError, match="no such encoder"):
        Autoencoder.load(path)
    path.write_text("not HDF5")
    with pytest.raises(RecordingError, match="cannot be read as an encoder"):
        Autoencoder.load(path)
    h5py.File(path, "w").close()
    with pytest.raises(SettingError, match="not an encoder from"):
        Autoencoder.load(path)
    tiny.save(path)
    with h5py.File(path, "a") as file:
        del file["biases/1"]
    with pytest.raises(RecordingError, match="cannot be read as an encoder"):
        Autoencoder.load(path)


def test_a_file_past_the_limit_is_refused(tiny, tmp_path, monkeypatch):
    """It holds 32 weights, 16 biases and a mean of 2."""
    tiny.save(tmp_path / "e.h5")
    monkeypatch.setattr(network, "MAX_WEIGHTS", 50)
    Autoencoder.load(tmp_path / "e.h5")
    monkeypatch.setattr(network, "MAX_WEIGHTS", 49)
    with pytest.raises(SettingError, match="past the limit of 49"):
        Autoencoder.load(tmp_path / "e.h5")
