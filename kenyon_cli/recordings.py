"""The commands that work on a recording alone: `info`, `convert`, `calibrate` and `train`."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from kenyon_cli.console import progress_bar, say, say_notes
from kenyon_cli.options import CAMERA_HELP, AsJson, Recording, Seed, reads_recording
from lava_models.base.errors import SettingError
from lava_models.base.files import check_writable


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
    from encoders.optics.pictures import write_picture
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
    else:
        _print_facts(facts)


def _print_facts(facts: dict[str, Any]) -> None:
    """A line for each fact that has a value. The checksums are only for JSON."""
    for name, value in facts.items():
        text = _size_in_words(value, facts["sensor"]) if name == "size" else _in_words(value)
        if text and not name.startswith("sum_"):
            print(f"{name.replace('_', ' '):16}{text}")


def _size_in_words(size: tuple[int, int] | None, sensor: str | None) -> str:
    if size:
        width, height = size
        return f"{width} x {height}"
    return "not stated" if sensor else ""


def _in_words(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}: {item}" for key, item in value.items())
    if isinstance(value, list):
        return ", ".join(value)
    return "" if value is None else str(value)


@reads_recording
def convert(
    recording: Recording,
    target: Annotated[Path | None, Argument(help="The file to write: .h5 (Delft layout), .bag, .txt or .csv.")] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="The same as TARGET.")] = None,
    camera: Annotated[str, Option(help=f"For --mask and --unwrap: {CAMERA_HELP}")] = "forward",
    mask: Annotated[bool, Option("--mask", help="Keep only the events on the mirror's ring.")] = False,
    unwrap: Annotated[bool, Option("--unwrap", help="Turn the ring into a panorama.")] = False,
    denoise: Annotated[
        bool, Option("--denoise", help="Drop background activity, hot pixels, bursts and flashes.")
    ] = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Write a recording in another format, with its GNSS, IMU and frames where that can hold them."""
    path = target or output
    if not path or (target and output):
        raise SettingError("name the file to write, once.")
    check_writable(path, recording, camera)
    from encoders.cleaning import Cleaned
    from encoders.optics.camera import parse_camera
    from encoders.readers import open_recording
    from encoders.view_stream import fit_camera, report_dropped
    from encoders.writers import write_recording

    source = open_recording(recording, **reading)
    cleaning = mask or unwrap or denoise
    if cleaning or camera != "forward":
        fitted = fit_camera(parse_camera(camera), source)
        source.size = fitted.size
        if cleaning:
            source = Cleaned(source, fitted, mask=mask, denoise=denoise, unwrap=unwrap)
    with progress_bar("Converting") as progress:
        lost = write_recording(source, path, masked=mask or unwrap, progress=progress)
    if isinstance(source, Cleaned):
        report_dropped(source.dropped, source.name)
    say_notes()
    say(f"wrote {path}; not carried: {', '.join(lost)}" if lost else f"wrote {path}")


@reads_recording
def calibrate(
    recording: Recording,
    output: Annotated[Path, Option("--output", "-o", help="The camera file to write, as TOML.")],
    picture: Annotated[Path | None, Option(help="The picture to check it by. Default: the same name, in .png.")] = None,
    ahead_deg: Annotated[float, Option(help="Where straight ahead is in the image, clockwise from up.")] = 0.0,
    *,
    reading: dict[str, Any],
) -> None:
    """Find a mirror's ring in events or frames, and write a camera file."""
    picture = picture or output.with_suffix(".png")
    if picture == output:
        raise SettingError("the camera file and the picture need a name each.")
    for target in (output, picture):
        check_writable(target, recording)
    from encoders.optics import calibration
    from encoders.optics.pictures import write_picture
    from encoders.readers import open_recording
    from encoders.survey import survey

    with progress_bar("Reading") as progress:
        facts, image = survey(open_recording(recording, **reading), progress)
    if image is None:
        raise SettingError(f"{recording} has no events or frames.")
    camera = calibration.find_mirror(image, facts["sensor"] == "events", str(recording), ahead_deg)
    calibration.write_camera(camera, output)
    write_picture(calibration.check_picture(image, camera), picture)
    say(f"wrote {output}. Check it in {picture}: ahead must be in the middle of the panorama, and left on the left.")


@reads_recording
def train(
    recording: Recording,
    camera: Annotated[str, Option(help="panorama, navdataset, or a TOML file: it must see 360 degrees.")],
    output: Annotated[Path, Option("--output", "-o", help="The encoder file to write.")],
    layers: Annotated[str, Option(help="Units in each layer, the code last.")] = "4096,2048,512,128,64",
    width: Annotated[int, Option(help="Of the panoramas that the network takes.")] = 180,
    height: int = 45,
    epochs: int = 10,
    seed: Seed = 0,
    *,
    reading: dict[str, Any],
) -> None:
    """Train an autoencoder on a panoramic recording, for `learn --encoder`. Needs PyTorch."""
    check_writable(output, recording, camera)
    if not all(units.strip().isdecimal() for units in layers.split(",")):
        raise SettingError(f"--layers is a list of numbers, as in 512,128,64, not {layers!r}.")
    sizes = [int(units) for units in layers.split(",")]
    from kenyon import train_encoder

    with progress_bar("Training") as progress:
        encoder = train_encoder(recording, camera, sizes, (width, height), epochs, seed, progress=progress, **reading)
    encoder.save(output)
    say_notes()
    say(f"wrote {output}, with the hash {encoder.digest[:12]}")
