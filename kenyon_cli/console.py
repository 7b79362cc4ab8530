"""What the command prints beside its results, all on standard error."""

from __future__ import annotations

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def say(text: str) -> None:
    """One line, whatever a file's name may hold."""
    print("".join(c if c.isprintable() else repr(c)[1:-1] for c in text), file=sys.stderr, flush=True)


class LogHandler(logging.Handler):
    """Notes and warnings wait for `say_notes`, so that an error stands alone."""

    notes: dict[str, None] = {}  # noqa: RUF012

    def emit(self, record: logging.LogRecord) -> None:
        LogHandler.notes[("warning: " if record.levelno >= logging.WARNING else "") + record.getMessage()] = None


def say_notes() -> None:
    for note in LogHandler.notes:
        say(note)
    LogHandler.notes.clear()


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """Yields a function to call with the share done. The bar shows only on a terminal."""
    if not sys.stderr.isatty():
        yield lambda done: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=1.0)
        yield lambda done: bar.update(task, completed=done)
