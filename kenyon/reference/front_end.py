"""The encoders in float64."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from encoders.spiking.scanning import ScanningEncoder


def float_features(encoder: ScanningEncoder, scan: bool) -> Callable[[np.ndarray], np.ndarray]:
    """Starts an encoder: a function from the next views to (views, headings, ...) features."""
    return encoder.start(scan).features
