"""What the command prints beside its results, all on standard error."""

from __future__ import annotations

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def say(text: str) -> None:
    """One line, whatever a file's name may hold."""
    print("".join(c if c.isprintable() else repr(c)[1:-1] for c in text), file=sys.stderr, flush=True)


class _Notes(logging.Handler):
    """Notes and warnings wait for `say_notes`, so that an error stands alone. Each is said once."""

    def __init__(self) -> None:
        super().__init__()
        self.waiting: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        note = prefix + record.getMessage()
        if note not in self.waiting:
            self.waiting.append(note)


NOTES = _Notes()


def say_notes() -> None:
    for note in NOTES.waiting:
        say(note)
    NOTES.waiting.clear()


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
