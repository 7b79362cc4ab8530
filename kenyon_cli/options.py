"""Options that several commands share."""

from __future__ import annotations

import functools
import inspect
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from lava_models.base.errors import SettingError

Recording = Annotated[
    Path, Argument(help="A bag, HDF5, AEDAT 4, RAW, text, NumPy or video file, or a folder of images.")
]
MemoryFile = Annotated[Path, Argument(help="A memory file from `kenyon learn`.")]
CAMERA_HELP = "forward[:FOV], panorama[:FOV], navdataset, or a TOML file from `kenyon calibrate`."
Backend = Annotated[str | None, Option(help="lava, direct, stock, loihi or reference. Default: the model's first.")]
Seed = Annotated[int, Option(min=0, max=2**31, help="Picks everything that is random.")]
Settings = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="Change a model's setting, as in kc_count=4000.")
]
Encoder = Annotated[Path | None, Option(help="An autoencoder from `kenyon train`, whose code replaces the pixels.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]

_READING = {
    "topic": (str, "--topic", "Which camera, where there are several."),
    "size": (str, "--size", "The sensor's WIDTHxHEIGHT, where the file does not say."),
    "columns": (str, "--columns", "The columns of a table without names, as in t,x,y,p."),
    "time_unit": (str, "--time-unit", "The unit of a table's times: s, ms, us or ns."),
    "start_s": (float, "--start", "Read from this many seconds into the recording."),
    "end_s": (float, "--end", "Read up to this many seconds into the recording."),
    "offset_s": (float, "--offset", "Seconds to add to the times of frames."),
    "frame_step": (int, "--frame-step", "Read every so-manyth frame."),
}


def reads_recording(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options for reading a recording; it gets those that are set as `reading`."""

    @functools.wraps(command)
    def wrapped(**arguments: Any) -> None:
        reading = {name: value for name in _READING if (value := arguments.pop(name)) is not None}
        if "size" in reading:
            size = re.fullmatch(r"(\d+)\s*[xX,]\s*(\d+)", reading["size"])
            if not size:
                raise SettingError(f"--size is WIDTHxHEIGHT, as in 346x260, not {reading['size']!r}.")
            reading["size"] = int(size[1]), int(size[2])
        command(**arguments, reading=reading)

    own = [p for p in inspect.signature(command, eval_str=True).parameters.values() if p.name != "reading"]
    added = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[kind | None, Option(flag, help=text)],
        )
        for name, (kind, flag, text) in _READING.items()
    ]
    wrapped.__signature__ = inspect.Signature(own + added)  # type: ignore[attr-defined]
    wrapped.__annotations__ = {parameter.name: parameter.annotation for parameter in own + added}
    return wrapped


def parse_settings(pairs: list[str] | None) -> dict[str, Any]:
    """NAME=VALUE pairs. A value is JSON, such as a number or true, or else text."""
    settings = {}
    for pair in pairs or ():
        name, equals, text = pair.partition("=")
        if not equals:
            raise SettingError(f"--set takes NAME=VALUE, not {pair!r}.")
        try:
            settings[name.strip()] = json.loads(re.sub(r"^(-?)\.", r"\g<1>0.", text.strip().lower()))
        except ValueError:
            settings[name.strip()] = text
    return settings
