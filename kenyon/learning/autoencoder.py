"""Training an autoencoder on a recording."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from encoders.autoencoder.network import PAPER_LAYERS, PAPER_SIZE, Autoencoder
from encoders.autoencoder.training import EPOCHS, require_torch, train
from encoders.optics.camera import CameraLike, parse_camera
from encoders.optics.views import ViewSettings
from encoders.readers import Source, open_recording
from encoders.view_stream import Progress, ViewStream, fit_camera
from kenyon.models.behind_autoencoder import require_full_panorama
from lava_models.base.errors import SettingError

MOST_PANORAMAS = 50_000
"""Training holds them all in memory: 1.6 GB at the paper's size."""


def train_encoder(
    source: Source,
    camera: CameraLike,
    layers: Sequence[int] = PAPER_LAYERS,
    size: tuple[int, int] = PAPER_SIZE,
    epochs: int = EPOCHS,
    seed: int = 0,
    *,
    progress: Progress | None = None,
    **options: Any,
) -> Autoencoder:
    """Train on a ride's views, each brought to `size`. `save` the result, and give the file to `learn`."""
    require_torch()
    recording = open_recording(source, **options)
    fitted = fit_camera(parse_camera(camera), recording)
    require_full_panorama(fitted)
    assert recording.sensor
    batches = []
    for views in ViewStream(recording, fitted, ViewSettings(recording.sensor, *size)):
        batches.append(views.grids[:, 0])
        if sum(map(len, batches)) > MOST_PANORAMAS:
            raise SettingError(
                f"training takes at most {MOST_PANORAMAS:,} views. Use --frame-step, or --start and --end."
            )
    return train(np.concatenate(batches), layers, epochs, seed, progress)
