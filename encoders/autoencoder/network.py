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
PAPER_SIZE, PAPER_LAYERS = (180, 45), (4096, 2048, 512, 128, 64)
MAX_WEIGHTS = 500_000_000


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
        widths = [self.size[0] * self.size[1], *map(len, self.weights)]
        for k, arrays in enumerate(zip(self.weights, self.biases, self.decoder_biases, strict=True)):
            if [a.shape for a in arrays] != [(widths[k + 1], widths[k]), (widths[k + 1],), (widths[k],)]:
                raise SettingError(f"layer {k} of the autoencoder does not fit the one before it.")

    def layers(self, images: np.ndarray) -> list[np.ndarray]:
        """The activity of each layer of the encoder, the code last."""
        activity = [standardised(images)]
        for k, (weights, bias) in enumerate(zip(self.weights, self.biases, strict=True), 1):
            summed = activity[-1] @ weights.T + bias
            activity.append(np.tanh(summed) if k < len(self.weights) else summed)
        return activity[1:]

    def reconstruct(self, code: np.ndarray) -> np.ndarray:
        for k in reversed(range(len(self.weights))):
            code = code @ self.weights[k] + self.decoder_biases[k]
            code = np.tanh(code) if k else code
        return code.reshape(-1, *self.size[::-1])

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
            for name in ("weights", "biases", "decoder_biases"):
                for k, array in enumerate(getattr(self, name)):
                    file[f"{name}/{k}"] = array

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Autoencoder:
        if not Path(path).is_file():
            raise SettingError(f"{path}: no such encoder. Make one with `kenyon train`.")
        with reading(str(path), "an encoder"), h5py.File(path) as file:
            if file.attrs.get("kenyon_autoencoder") != FORMAT_VERSION:
                raise SettingError(f"{path} is not an encoder from `kenyon train`, or is from a later Kenyon.")
            groups = [
                [file[f"{n}/{k}"] for k in range(len(file["weights"]))] for n in ("weights", "biases", "decoder_biases")
            ]
            if sum(dataset.size for group in groups for dataset in group) + file["code_mean"].size > MAX_WEIGHTS:
                raise SettingError(f"{path} is past the limit of {MAX_WEIGHTS:,} weights.")
            weights, biases, decoder_biases = (
                [np.asarray(dataset, np.float32) for dataset in group] for group in groups
            )
            width, height = map(int, file.attrs["size"])
            return cls(
                (width, height),
                weights,
                biases,
                decoder_biases,
                file["code_mean"][()],
                float(file.attrs["code_spread"]),
            )
