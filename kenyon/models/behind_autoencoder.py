"""Any model, with an autoencoder's code in place of the view's pixels."""

from __future__ import annotations

import os
from dataclasses import replace

from encoders.autoencoder.code import Code
from encoders.optics.camera import Camera
from kenyon.contents import Contents
from kenyon.models.brief import Brief, Scan
from kenyon.models.model import Model
from lava_models.base.errors import SettingError

SCAN_STEP_DEG = 6.0
"""Each heading costs a pass through the autoencoder, so the scan is coarser than its columns."""


def design_behind_autoencoder(model: Model, brief: Brief, path: str | os.PathLike[str]) -> Contents:
    """The model is designed for a camera whose one row of pixels is the code."""
    code = Code.of(path)
    require_full_panorama(brief.camera)
    autoencoder = code.autoencoder()
    columns, rows = autoencoder.size
    contents = model.design(_for_one_row(model, brief, len(autoencoder.code_mean)))

    step = max(round(SCAN_STEP_DEG * columns / 360), 1)
    shifts = tuple(shift for shift in brief.build(Scan).shifts(brief.camera, columns) if shift % step == 0)
    return replace(
        contents,
        camera=brief.camera,
        view_settings=replace(brief.view_settings(columns, rows), columns=columns, rows=rows),
        encoder=replace(contents.encoder, code=code, shifts=shifts, column_deg=360 / columns),
    )


def require_full_panorama(camera: Camera) -> None:
    if not camera.wraps:
        raise SettingError("an autoencoder takes 360 degree panoramas, which this camera does not give.")


def _for_one_row(model: Model, brief: Brief, length: int) -> Brief:
    """The code reaches the model as it is: not resized, equalised or adapted."""
    as_it_is = {
        "columns": length,
        "rows": 1,
        "window": length,
        "width": length,
        "height": 1,
        "preprocessing": "plain",
        "adapt_views": 0,
    }
    settings = dict(brief.settings) | {name: value for name, value in as_it_is.items() if name in model.settings}
    return replace(brief, camera=Camera("forward", size=(length, 1)), sensor="frames", settings=settings)
