"""`kenyon info`, `kenyon convert` and `kenyon calibrate`."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from kenyon_cli.console import progress_bar, say, say_notes
from kenyon_cli.options import CAMERA_HELP, AsJson, Recording, reads_recording
from lava_models.errors import SettingError
from lava_models.files import check_writable


@reads_recording
def info(
    recording: Recording,
    as_json: AsJson = False,
    preview: Annotated[Path | None, Option(help="Write a picture of the recording, as PNG.")] = None,
    *,
    reading: dict[str, Any],
) -> None:
    """Say what a recording holds, and what is wrong with it."""
    if preview:
        check_writable(preview, recording)
    from encoders.pictures import write_picture
    from encoders.readers import open_recording
    from encoders.survey import survey

    with progress_bar("Reading") as progress:
        facts, picture = survey(open_recording(recording, **reading), progress)
    if preview:
        if picture is None:
            raise SettingError(f"{recording} has no events or frames to show.")
        write_picture(picture, preview)
    if as_json:
        print(json.dumps(facts, indent=2))
        return
    for name, value in facts.items():
        if name == "size":
            value = f"{value[0]} x {value[1]}" if value else facts["sensor"] and "not stated"
        elif isinstance(value, dict | list):
            value = ", ".join(f"{k}: {value[k]}" if isinstance(value, dict) else k for k in value)
        if value not in ("", None) and not name.startswith("sum_"):
            print(f"{name.replace('_', ' '):16}{value}")


@reads_recording
def convert(
    recording: Recording,
    target: Annotated[Path | None, Argument(help="The file to write: .h5 (Delft layout), .bag, .txt or .csv.")] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="The same as TARGET.")] = None,
    camera: Annotated[str, Option(help=f"For --mask and --unwrap: {CAMERA_HELP}")] = "forward",
    mask: Annotated[bool, Option("--mask", help="Keep only the events on the mirror's ring.")] = False,
    unwrap: Annotated[bool, Option("--unwrap", help="Turn the ring into a panorama.")] = False,
    denoise: Annotated[bool, Option("--denoise", help="Drop background activity, hot pixels, bursts and flashes.")] = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Write a recording in another format, with its GNSS, IMU and frames where that can hold them."""
    path = target or output
    if not path or (target and output):
        raise SettingError("name the file to write, once.")
    check_writable(path, recording, camera)
    from encoders.camera import parse_camera
    from encoders.cleaning import Cleaned
    from encoders.readers import open_recording
    from encoders.writers import write_recording
    from kenyon.viewer import fit_camera, report_dropped

    source = open_recording(recording, **reading)
    if mask or unwrap or denoise or camera != "forward":
        fitted = fit_camera(parse_camera(camera), source)
        source.size = fitted.size
        if mask or unwrap or denoise:
            source = Cleaned(source, fitted, mask=mask, denoise=denoise, unwrap=unwrap)
    with progress_bar("Converting") as progress:
        lost = write_recording(source, path, masked=mask or unwrap, progress=progress)
    if isinstance(source, Cleaned):
        report_dropped(source.dropped, source.name)
    say_notes()
    say(f"wrote {path}" + (f"; not carried: {', '.join(lost)}" if lost else ""))
