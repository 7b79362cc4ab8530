"""What a run leaves in its folder: `results.json`, and the report with its tables and plots."""

from __future__ import annotations

import json
import math
import os
import platform
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np

from eval.reports.page import Report
from lava_models.base.files import replacing

RECORDED_PACKAGES = ("kenyon", "lava-nc", "numpy", "numba", "scipy")


@dataclass(frozen=True)
class WriteUp:
    """`headline` has the main figures, and `details` the rest; both are plain data."""

    headline: dict[str, Any]
    report: Report
    seeds: list[int]
    details: dict[str, Any] = field(default_factory=dict)

    def save(self, protocol: str, settings: Mapping[str, Any], out: Path) -> dict[str, Any]:
        """Returns what `results.json` holds."""
        results = plain(
            {
                "protocol": protocol,
                "headline": self.headline,
                "settings": settings,
                "seeds": self.seeds,
                "versions": versions(),
                **self.details,
            }
        )
        self.report.write(out / "report.html", with_files=True)
        with replacing(out / "results.json") as partial:
            partial.write_text(json.dumps(results, indent=2, allow_nan=False) + "\n", encoding="utf-8")
        return results


def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for name in RECORDED_PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found


def plain(value: Any) -> Any:
    """`value` as JSON holds it: NaN becomes null, and any other object its type's name."""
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
