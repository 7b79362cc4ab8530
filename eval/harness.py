"""Runs a protocol, and writes its results, report, tables and plots."""

from __future__ import annotations

import importlib
import os
from pathlib import Path
from typing import Any

import matplotlib

from eval.options.protocols import options_of
from eval.parallel import Progress, unwatched
from eval.reports.page import STYLE
from lava_models.base.files import check_writable


def evaluate(
    protocol: str, out: str | os.PathLike[str], *, progress: Progress | None = None, **options: Any
) -> dict[str, Any]:
    """Run `protocol`, and return what it writes to `results.json` in `out`.

    `eval.options.protocols` has the options of each. One that would have no effect is a `SettingError`.
    """
    taken = options_of(protocol).of(options)
    check_writable(Path(out) / "results.json")
    results = importlib.import_module(f"eval.protocols.{protocol}").run(taken, progress or unwatched)
    with matplotlib.rc_context(STYLE):
        write_up = importlib.import_module(f"eval.reports.{protocol}").write_up(results)
    return write_up.save(protocol, taken.given(), Path(out))
