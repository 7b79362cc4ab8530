"""The code of a trained autoencoder, as a view."""

from __future__ import annotations

import numpy as np

from encoders.autoencoder.network import Autoencoder

CODE_LIMIT_SD = 4


class FloatCode:
    """A panorama x is turned to each heading, and then

    x = (x - mean(x)) / sd(x)
    x = tanh(W x + b)                      for each layer but the last
    z = (W x + b - code_mean) / code_spread

    The result is a view one row high, of brightness exp(z / 2), with z cut at CODE_LIMIT_SD.
    """

    def __init__(self, trained: Autoencoder, shifts: tuple[int, ...]) -> None:
        self._trained = trained
        self._shifts = shifts
        self._weights = [weights.astype(float) for weights in trained.weights]

    def __call__(self, views: np.ndarray) -> np.ndarray:
        """(views, headings, 1, 1, code size). Each view has its own products, whatever the batch."""
        trained = self._trained
        turned = np.stack([np.roll(views, shift, axis=-1) for shift in self._shifts], axis=1)
        x = turned.reshape(len(views), len(self._shifts), -1).astype(float)
        x -= x.mean(axis=-1, keepdims=True)
        sd = x.std(axis=-1, keepdims=True)
        x /= np.where(sd > 0, sd, 1)
        for weights, bias in zip(self._weights[:-1], trained.biases[:-1], strict=True):
            x = np.tanh(x @ weights.T + bias)
        z = (x @ self._weights[-1].T + trained.biases[-1] - trained.code_mean) / trained.code_spread
        return np.exp(z.clip(-CODE_LIMIT_SD, CODE_LIMIT_SD) / 2)[:, :, None, None]
