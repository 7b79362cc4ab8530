"""`kenyon eval` and `kenyon bench`."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Context, Option

from kenyon_cli.console import progress_bar, say

PASS_EVERYTHING_ON = {"allow_extra_args": True, "ignore_unknown_options": True, "help_option_names": []}
"""For `evaluate`. Declaring the protocols' flags at once would slow the start of every command."""


def evaluate(context: Context) -> None:
    """Run a protocol on the public sets, on your own rides, or in simulation."""
    from kenyon_cli.protocol_command import app

    app(context.args, prog_name=context.command_path, standalone_mode=False)


def bench(
    out: Annotated[Path, Option(help="The folder for results.json, report.html and tables.")] = Path("out/bench"),
    only: Annotated[
        list[str] | None, Option(help="Run only this part: peers, live, readers, models or commands.")
    ] = None,
    scale: Annotated[float, Option(min=0.001, max=100, help="Multiply every size by this.")] = 1.0,
) -> None:
    """Time Kenyon beside its peers, and every reader, model and command at two sizes."""
    from eval.bench import run_bench

    with progress_bar("Timing") as progress:
        results = run_bench(out, only or (), scale, progress)
    say_written(results, out)


def say_written(results: dict[str, Any], out: Path) -> None:
    print(json.dumps(results["headline"], indent=2))
    say(f"wrote {out / 'results.json'} and {out / 'report.html'}")
