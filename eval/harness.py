"""Runs a protocol, and writes its results, report, tables and plots."""

from __future__ import annotations

import importlib
import json
import math
import os
import platform
from collections.abc import Mapping
from dataclasses import fields
from importlib import metadata
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np

from eval.reports.page import STYLE
from eval.setup import Result, Setup
from lava_models.base.errors import SettingError
from lava_models.base.files import check_writable, replacing

PROTOCOLS = ("capacity", "parity", "places", "seville", "inputs", "follow", "energy", "compass", "corridor")


def evaluate(protocol: str, out: str | os.PathLike[str], **options: Any) -> dict[str, Any]:
    """Run `protocol` with the options of `Setup`. Returns what it writes to `results.json` in `out`."""
    if protocol not in PROTOCOLS:
        raise SettingError(f"there is no protocol {protocol!r}; choose from {', '.join(PROTOCOLS)}.")
    setup = Setup(**options)
    check_writable(Path(out) / "results.json")
    with matplotlib.rc_context(STYLE):
        result = importlib.import_module(f"eval.protocols.{protocol}").run(setup)
    given = {f.name: getattr(setup, f.name) for f in fields(setup) if f.name != "progress"}
    return write_result(protocol, result, given, Path(out))


def write_result(protocol: str, result: Result, settings: Mapping[str, Any], out: Path) -> dict[str, Any]:
    results = plain(
        {
            "protocol": protocol,
            "headline": result.headline,
            "settings": settings,
            "seeds": result.seeds,
            "versions": versions(),
            **result.details,
        }
    )
    result.report.write(out / "report.html", with_files=True)
    with replacing(out / "results.json") as partial:
        partial.write_text(json.dumps(results, indent=2, allow_nan=False) + "\n", encoding="utf-8")
    return results


def versions() -> dict[str, str]:
    installed = {d.name.lower(): d.version for d in metadata.distributions()}
    names = ("kenyon", "lava-nc", "numpy", "numba", "scipy")
    return {"python": platform.python_version()} | {name: installed[name] for name in names if name in installed}


def plain(value: Any) -> Any:
    """`value` as JSON holds it: NaN becomes null, and any other object its name."""
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, np.generic):
        return plain(value.item())
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    return str(value) if isinstance(value, os.PathLike) else type(value).__name__
