"""Training an autoencoder on a recording, and setting a model up behind one."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from encoders.autoencoder import PAPER_LAYERS, PAPER_SIZE, Autoencoder
from encoders.autoencoder_training import EPOCHS, require_torch, train
from encoders.camera import Camera, CameraLike, parse_camera
from encoders.code import Code
from encoders.readers import Source, open_recording
from encoders.views import Viewing
from kenyon.contents import Contents
from kenyon.models.model import Brief
from kenyon.viewer import Progress, Viewer, fit_camera
from lava_models.errors import SettingError

MOST_PANORAMAS = 50_000
SCAN_STEP_DEG = 6.0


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
    fitted = _all_round(fit_camera(parse_camera(camera), recording))
    assert recording.sensor
    groups = []
    for views in Viewer(recording, fitted, Viewing(recording.sensor, *size)):
        groups.append(views.grids[:, 0])
        if sum(map(len, groups)) > MOST_PANORAMAS:
            raise SettingError(
                f"training takes at most {MOST_PANORAMAS:,} views. Use --frame-step, or --start and --end."
            )
    return train(np.concatenate(groups), layers, epochs, seed, progress)


def behind_encoder(design: Callable[[Brief], Contents], brief: Brief, path: str | os.PathLike[str]) -> Contents:
    """The model is designed for a camera whose one row of pixels is the code."""
    code, camera = Code.of(path), _all_round(brief.camera)
    (columns, rows), length = code.autoencoder().size, len(code.autoencoder().code_mean)
    viewing = brief.viewing({"columns": columns, "rows": rows})
    as_row = {
        "columns": length,
        "rows": 1,
        "window": length,
        "width": length,
        "height": 1,
        "preprocessing": "plain",
        "adapt_views": 0,
    }
    contents = design(replace(brief, camera=Camera("forward", size=(length, 1)), sensor="frames", presets=as_row))
    step = max(round(SCAN_STEP_DEG * columns / 360), 1)
    shifts = tuple(shift for shift in brief.geometry(viewing)["shifts"] if shift % step == 0)
    encoder = replace(contents.encoder, code=code, shifts=shifts, column_deg=360 / columns)
    return replace(contents, camera=camera, viewing=viewing, encoder=encoder)


def _all_round(camera: Camera) -> Camera:
    if not camera.wraps:
        raise SettingError("an autoencoder takes 360 degree panoramas, which this camera does not give.")
    return camera
