"""Chooses the float64 counterpart of an encoder."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from encoders.spiking.adaptive_pns import AdaptivePns
from encoders.spiking.lobe import OpticLobe
from encoders.spiking.pixels import Pixels
from encoders.spiking.scanning import ScanningEncoder
from kenyon.reference.adaptive_pns import FloatPns
from kenyon.reference.autoencoder import FloatCode
from kenyon.reference.optic_lobe import FloatLobe
from kenyon.reference.pixels import FloatPixels
from kenyon.reference.spike_codes import held, rate_code
from lava_models.base.errors import BackendError

Features = Callable[[np.ndarray], np.ndarray]
"""From the next views of a ride to their (views, headings, ...) features."""


def float_features(encoder: ScanningEncoder, scan: bool) -> Features:
    """Starts the counterpart of `encoder`. With `scan`, each view is encoded at every heading."""
    shifts = encoder.shifts if scan else (0,)
    if encoder.code is None:
        return _at(encoder, shifts)
    code = FloatCode(encoder.code.autoencoder(), shifts)
    return partial(_behind_autoencoder, code, [_at(encoder, (0,)) for _ in shifts])


def float_input(encoder: ScanningEncoder, features: np.ndarray) -> np.ndarray:
    """(presentations, steps, inputs): what a circuit is sent for these features."""
    if isinstance(encoder, OpticLobe):
        return rate_code(encoder, features)
    if isinstance(encoder, Pixels):
        return held(encoder, features)
    # The features of adaptive PNs are their spikes.
    return features.reshape(-1, encoder.steps, encoder.rows * encoder.columns).astype(float)


def _at(encoder: ScanningEncoder, shifts: tuple[int, ...]) -> Features:
    if isinstance(encoder, OpticLobe):
        return FloatLobe(encoder, shifts)
    if isinstance(encoder, Pixels):
        return FloatPixels(encoder, shifts)
    if isinstance(encoder, AdaptivePns):
        return FloatPns(encoder, shifts)
    raise BackendError(f"the encoder {type(encoder).__name__} has no float reference.")


def _behind_autoencoder(code: FloatCode, by_heading: list[Features], views: np.ndarray) -> np.ndarray:
    """A code cannot be shifted, so each heading has an encoder of its own."""
    codes = code(views)
    return np.concatenate([features(codes[:, heading]) for heading, features in enumerate(by_heading)], axis=1)
