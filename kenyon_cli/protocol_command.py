"""`kenyon eval` itself, which is loaded only when it is run."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option, Typer

from eval.options.base import OptionError, is_given
from eval.options.protocols import PROTOCOLS, options_of
from kenyon_cli.console import progress_bar
from kenyon_cli.evaluation import say_written
from kenyon_cli.options import parse_settings, reads_recording
from kenyon_cli.protocol_flags import SWEEP, in_flags, show_help, takes_protocol_flags
from lava_models.base.errors import ProcessError, SettingError

app = Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
Out = Annotated[Path, Option("--out", help="The folder for results.json, report.html, tables and plots.")]


@app.command()
@reads_recording
@takes_protocol_flags
def evaluate(
    context: Context,
    # Optional and read first, so that --help can depend on it.
    protocol: Annotated[str | None, Argument(metavar="PROTOCOL", help="What to run.", is_eager=True)] = None,
    file: Annotated[Path | None, Argument(help="For sweep: its TOML file.")] = None,
    *,
    out: Out,
    help: Annotated[bool, Option("--help", help="Show this message and exit.", callback=show_help)] = False,
    scheduler: Annotated[str | None, Option(help="For sweep: the address of a Dask scheduler.")] = None,
    reading: dict[str, Any],
    **flags: Any,
) -> None:
    """Run a protocol on the public sets, on your own rides, or in simulation.

    Each takes only some of the options, and `kenyon eval PROTOCOL --help` lists those.
    """
    if protocol is None:
        raise SettingError(f"name a protocol: {', '.join(PROTOCOLS)} or {SWEEP}.")
    given = {keyword: value for keyword, value in (flags | {"scheduler": scheduler}).items() if is_given(value)}
    if (protocol == SWEEP) != (file is not None):
        raise SettingError("a TOML file goes with the protocol sweep, and only with that.")
    try:
        results = _sweep(file, out, given, reading) if file else _run(protocol, out, given, reading)
    except OptionError as error:
        raise SettingError(in_flags(context, error, reading)) from None
    say_written(results, out)
    if failed := results["headline"].get("failed"):
        raise ProcessError(f"{failed} cells failed; the report lists them. Run again to retry those.")


def _run(protocol: str, out: Path, given: dict[str, Any], reading: dict[str, Any]) -> dict[str, Any]:
    kind = options_of(protocol)
    options = dict(given)
    if "models" in given:
        options["models"] = [name for names in given["models"] for name in names.split(",")]
    if "settings" in given:
        options["settings"] = parse_settings(given["settings"])
    # A protocol may have an option of its own by the name of a reading option, and then the flag is for that.
    options |= {keyword: reading.pop(keyword) for keyword in kind.keywords() if keyword in reading}
    if reading:
        options["reading"] = reading
    kind.of(options)  # A mistake is refused before the slow imports.

    from eval import harness

    with progress_bar(protocol) as progress:
        return harness.evaluate(protocol, out, progress=progress, **options)


def _sweep(file: Path, out: Path, given: dict[str, Any], reading: dict[str, Any]) -> dict[str, Any]:
    others = [keyword for keyword in (*given, *reading) if keyword != "scheduler"]
    if others:
        raise OptionError(f"`{others[0]}` is not an option of sweep, whose file says what to run", SWEEP, ["scheduler"])

    from eval.sweep import sweep

    with progress_bar(SWEEP) as progress:
        return sweep(file, out, given.get("scheduler"), progress)
