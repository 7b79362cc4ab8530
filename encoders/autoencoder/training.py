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

LEARNING_RATE, BATCH, EPOCHS = 0.001, 100, 10


def require_torch() -> Any:
    try:
        import torch
    except ImportError:
        raise BackendError(
            "training an autoencoder needs PyTorch: `pip install torch`, or Kenyon's extra `dl`."
        ) from None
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
    torch, (count, height, width) = require_torch(), panoramas.shape
    check_range("epochs", epochs, 1, 100_000)
    widths = [width * height, *layers]
    if not layers or min(layers) < 2 or sum(a * b for a, b in pairwise(widths)) > MAX_WEIGHTS:
        raise SettingError(f"an autoencoder has layers of at least 2 units, and at most {MAX_WEIGHTS:,} weights.")
    rng = np.random.default_rng(seed)
    # Adam moves every weight by about the learning rate at once, which would saturate layers this
    # wide. So the parameters are kept at unit scale times `gain`, and divided by it where they are used.
    gains = [max((inputs / 256) ** 0.5, 1.0) for inputs in widths[:-1]]
    parameters = [
        torch.tensor(gain * rng.standard_normal((out, inputs), np.float32) / (inputs + out) ** 0.5, requires_grad=True)
        for gain, (inputs, out) in zip(gains, pairwise(widths), strict=True)
    ]
    biases, decoder_biases = ([torch.zeros(n, requires_grad=True) for n in part] for part in (widths[1:], widths[:-1]))
    optimiser = torch.optim.Adam([*parameters, *biases, *decoder_biases], LEARNING_RATE)
    batches = [batch for _ in range(epochs) for batch in np.array_split(rng.permutation(count), max(count // BATCH, 1))]
    for done, batch in enumerate(batches, 1):
        images = np.stack([np.roll(panoramas[k], rng.integers(width), axis=1) for k in batch])
        activity = target = torch.from_numpy(standardised(images))
        for k, weights in enumerate(parameters):
            activity = activity @ weights.T / gains[k] + biases[k]
            activity = activity.tanh() if k < len(layers) - 1 else activity
        for k in reversed(range(len(layers))):
            activity = activity @ parameters[k] / gains[k] + decoder_biases[k]
            activity = activity.tanh() if k else activity
        optimiser.zero_grad()
        (activity - target).square().mean().backward()
        optimiser.step()
        if progress:
            progress(done / len(batches))
    weights, forward, backward = ([t.detach().numpy() for t in part] for part in (parameters, biases, decoder_biases))
    scaled = [matrix / np.float32(gain) for matrix, gain in zip(weights, gains, strict=True)]
    trained = Autoencoder((width, height), scaled, forward, backward, np.zeros(layers[-1], np.float32), 1.0)
    codes = trained.layers(panoramas[:: max(count // 500, 1)])[-1]
    return replace(
        trained, code_mean=codes.mean(axis=0), code_spread=max(float((codes - codes.mean(axis=0)).std()), 1e-6)
    )
