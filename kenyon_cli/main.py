"""The command's entry point: its subcommands, its errors and its signals."""

from __future__ import annotations

import gc
import logging
import os
import signal
import sys
from types import FrameType

import typer

from kenyon_cli import evaluation, loihi, recordings, routes, simulation
from kenyon_cli.console import NOTES, say
from lava_models.base.errors import KenyonError, ProcessError

app = typer.Typer(
    help="Insect-style route memory: ride a route once, then know where you are and which way to turn.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    simulation.demo,
    recordings.info,
    routes.learn,
    routes.recall,
    simulation.simulate,
    recordings.convert,
    recordings.calibrate,
    recordings.train,
    evaluation.bench,
):
    app.command()(command)
app.command("eval", context_settings=evaluation.PASS_EVERYTHING_ON)(evaluation.evaluate)
app.add_typer(loihi.app, name="loihi")


@app.callback(invoke_without_command=True)
def _top(context: typer.Context, version: bool = typer.Option(False, "--version", help="Show the version.")) -> None:
    if version:
        from importlib import metadata

        print(f"kenyon {metadata.version('kenyon')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


class Stopped(BaseException):
    """A signal has asked the command to end. Unwinding stops Lava and removes partial files."""


def _stop(number: int, frame: FrameType | None) -> None:
    # A library's callback can swallow the exception, so it is raised again until it arrives.
    signal.signal(signal.SIGALRM, lambda *_: _stop(number, None))
    signal.alarm(2)
    raise Stopped(number)


def main() -> None:
    """Exit status 2 is a mistake that the user can mend, 1 a failure, and 128 + n the signal n."""
    gc.set_threshold(200_000)  # Importing numba and Lava makes many objects and no garbage.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _stop)
    logger = logging.getLogger("kenyon")
    logger.addHandler(NOTES)
    logger.setLevel(logging.INFO)
    try:
        status = app(prog_name="kenyon", standalone_mode=False) or 0
    except Stopped as stop:
        signal.alarm(0)
        say("error: interrupted (Ctrl-C)." if stop.args[0] == signal.SIGINT else "error: terminated (SIGTERM).")
        status = 128 + stop.args[0]
    except KenyonError as error:
        say(f"error: {error}")
        status = 1 if isinstance(error, ProcessError) else 2
    except typer.TyperException as error:
        say(f"error: {error.format_message()}")
        status = 2
    except MemoryError:
        say("error: out of memory.")
        status = 1
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 128 + signal.SIGPIPE
    gc.freeze()  # Nor need they be searched for garbage at exit.
    sys.exit(status)
