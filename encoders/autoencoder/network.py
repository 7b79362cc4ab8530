"""A trained deep autoencoder with tied weights, in NumPy, and its file."""

from __future__ import annotations

import hashlib
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import h5py
import numpy as np

from encoders.recording import reading
from lava_models.base.errors import SettingError
from lava_models.base.files import replacing

FORMAT_VERSION = 1
PAPER_SIZE = (180, 45)
PAPER_LAYERS = (4096, 2048, 512, 128, 64)

MAX_WEIGHTS = 500_000_000
"""2 GB in float32, and over ten times the paper's network."""

PER_LAYER = ("weights", "biases", "decoder_biases")
"""The fields with an array for each layer. Each is a group in the file."""


def standardised(images: np.ndarray) -> np.ndarray:
    """Each image as a row with mean 0 and standard deviation 1, whatever the light."""
    rows = images.reshape(len(images), -1).astype(np.float32)
    rows = rows - rows.mean(axis=1, keepdims=True)
    return rows / (rows.std(axis=1, keepdims=True) + np.float32(1e-12))


@dataclass(frozen=True, eq=False)
class Autoencoder:
    """Layer k maps through `weights[k]`, of shape (out, in), and back through its transpose.

    Hidden layers are tanh; the code and the reconstruction are linear. `size` is the panorama's
    (width, height), and `code_spread` the code's standard deviation over the training images.
    """

    size: tuple[int, int]
    weights: list[np.ndarray]
    biases: list[np.ndarray]
    decoder_biases: list[np.ndarray]
    code_mean: np.ndarray
    code_spread: float

    def __post_init__(self) -> None:
        inputs = self.size[0] * self.size[1]
        layers = zip(self.weights, self.biases, self.decoder_biases, strict=True)
        for k, (weights, bias, decoder_bias) in enumerate(layers):
            units = len(weights)
            if weights.shape != (units, inputs) or bias.shape != (units,) or decoder_bias.shape != (inputs,):
                raise SettingError(f"layer {k} of the autoencoder does not fit the one before it.")
            inputs = units

    def layers(self, images: np.ndarray) -> list[np.ndarray]:
        """The activity of each layer of the encoder, the code last."""
        activity = standardised(images)
        hidden = []
        for weights, bias in zip(self.weights[:-1], self.biases[:-1], strict=True):
            activity = np.tanh(activity @ weights.T + bias)
            hidden.append(activity)
        return [*hidden, activity @ self.weights[-1].T + self.biases[-1]]

    def reconstruct(self, code: np.ndarray) -> np.ndarray:
        """(n, height, width) standardised images."""
        activity = code
        for k in range(len(self.weights) - 1, 0, -1):
            activity = np.tanh(activity @ self.weights[k] + self.decoder_biases[k])
        width, height = self.size
        return (activity @ self.weights[0] + self.decoder_biases[0]).reshape(-1, height, width)

    @cached_property
    def digest(self) -> str:
        """Of everything that the code depends on."""
        digest = hashlib.sha256(repr((*self.size, self.code_spread)).encode())
        for array in (*self.weights, *self.biases, self.code_mean):
            digest.update(np.ascontiguousarray(array, "<f4").data)
        return digest.hexdigest()

    def save(self, path: str | os.PathLike[str]) -> None:
        with replacing(path) as partial, h5py.File(partial, "w") as file:
            file.attrs.update(kenyon_autoencoder=FORMAT_VERSION, size=self.size, code_spread=self.code_spread)
            file["code_mean"] = self.code_mean
            for name in PER_LAYER:
                for k, array in enumerate(getattr(self, name)):
                    file[f"{name}/{k}"] = array

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Autoencoder:
        if not Path(path).is_file():
            raise SettingError(f"{path}: no such encoder. Make one with `kenyon train`.")
        with reading(str(path), "an encoder"), h5py.File(path) as file:
            if file.attrs.get("kenyon_autoencoder") != FORMAT_VERSION:
                raise SettingError(f"{path} is not an encoder from `kenyon train`, or is from a later Kenyon.")
            depth = len(file["weights"])
            names = [f"{group}/{k}" for group in PER_LAYER for k in range(depth)]
            if sum(file[name].size for name in (*names, "code_mean")) > MAX_WEIGHTS:
                raise SettingError(f"{path} is past the limit of {MAX_WEIGHTS:,} weights.")
            width, height = file.attrs["size"]
            return cls(
                size=(int(width), int(height)),
                weights=_read_layers(file["weights"], depth),
                biases=_read_layers(file["biases"], depth),
                decoder_biases=_read_layers(file["decoder_biases"], depth),
                code_mean=file["code_mean"][()],
                code_spread=float(file.attrs["code_spread"]),
            )


def _read_layers(group: h5py.Group, depth: int) -> list[np.ndarray]:
    return [np.asarray(group[str(k)], np.float32) for k in range(depth)]
