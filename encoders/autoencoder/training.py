"""Trains the autoencoder, with PyTorch. Nothing else in Kenyon needs that."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from encoders.autoencoder.network import MAX_WEIGHTS, PAPER_LAYERS, Autoencoder, standardised
from lava_models.base.errors import BackendError, SettingError
from lava_models.base.settings import check_range

# The paper's.
LEARNING_RATE = 0.001
BATCH = 100
EPOCHS = 10

PLAIN_INPUTS = 256
"""A layer with up to this many inputs learns at the full rate; see `_TorchLayer`."""

CODE_SAMPLES = 500
"""About this many images give the code's mean and spread."""


def require_torch() -> Any:
    try:
        import torch
    except ImportError:
        message = "training an autoencoder needs PyTorch: `pip install torch`, or Kenyon's extra `dl`."
        raise BackendError(message) from None
    return torch


def train(
    panoramas: np.ndarray,
    layers: Sequence[int] = PAPER_LAYERS,
    epochs: int = EPOCHS,
    seed: int = 0,
    progress: Callable[[float], None] | None = None,
) -> Autoencoder:
    """Adam at 0.001, in batches of 100, on the mean squared error, for (n, height, width) images.

    Each image is turned at random whenever it is shown, as a compass will be asked about every heading.
    """
    torch = require_torch()
    count, height, width = panoramas.shape
    check_range("epochs", epochs, 1, 100_000)
    shapes = list(pairwise([width * height, *layers]))
    if not layers or min(layers) < 2 or sum(inputs * units for inputs, units in shapes) > MAX_WEIGHTS:
        raise SettingError(f"an autoencoder has layers of at least 2 units, and at most {MAX_WEIGHTS:,} weights.")

    rng = np.random.default_rng(seed)
    network = [_TorchLayer(inputs, units, rng) for inputs, units in shapes]
    optimiser = torch.optim.Adam([tensor for layer in network for tensor in layer.parameters()], LEARNING_RATE)
    batches = []
    for _ in range(epochs):
        batches += np.array_split(rng.permutation(count), max(count // BATCH, 1))
    for done, batch in enumerate(batches, 1):
        turned = np.stack([np.roll(panoramas[k], rng.integers(width), axis=1) for k in batch])
        images = torch.from_numpy(standardised(turned))
        optimiser.zero_grad()
        (_reconstruction(network, images) - images).square().mean().backward()
        optimiser.step()
        if progress:
            progress(done / len(batches))
    return _in_numpy(network, panoramas)


class _TorchLayer:
    """One tied layer.

    Adam moves every weight by about the learning rate at once, which would saturate layers as wide
    as the paper's. So the weights are kept `gain` times too large, and divided by it where they are used.
    """

    def __init__(self, inputs: int, units: int, rng: np.random.Generator) -> None:
        torch = require_torch()
        self.gain = max((inputs / PLAIN_INPUTS) ** 0.5, 1.0)
        weights = self.gain * rng.standard_normal((units, inputs), np.float32) / (inputs + units) ** 0.5
        self.weights = torch.tensor(weights, requires_grad=True)
        self.bias = torch.zeros(units, requires_grad=True)
        self.decoder_bias = torch.zeros(inputs, requires_grad=True)

    def parameters(self) -> list[Any]:
        return [self.weights, self.bias, self.decoder_bias]

    def encode(self, activity: Any) -> Any:
        return activity @ self.weights.T / self.gain + self.bias

    def decode(self, activity: Any) -> Any:
        return activity @ self.weights / self.gain + self.decoder_bias


def _reconstruction(network: list[_TorchLayer], images: Any) -> Any:
    """As in `Autoencoder`, the code and the reconstruction are linear."""
    activity = images
    for layer in network[:-1]:
        activity = layer.encode(activity).tanh()
    activity = network[-1].encode(activity)
    for layer in reversed(network[1:]):
        activity = layer.decode(activity).tanh()
    return network[0].decode(activity)


def _in_numpy(network: list[_TorchLayer], panoramas: np.ndarray) -> Autoencoder:
    """With the mean and the spread of its code on these images."""
    count, height, width = panoramas.shape
    trained = Autoencoder(
        size=(width, height),
        weights=[layer.weights.detach().numpy() / np.float32(layer.gain) for layer in network],
        biases=[layer.bias.detach().numpy() for layer in network],
        decoder_biases=[layer.decoder_bias.detach().numpy() for layer in network],
        code_mean=np.zeros(len(network[-1].bias), np.float32),
        code_spread=1.0,
    )
    codes = trained.layers(panoramas[:: max(count // CODE_SAMPLES, 1)])[-1]
    mean = codes.mean(axis=0)
    return replace(trained, code_mean=mean, code_spread=max(float((codes - mean).std()), 1e-6))
