"""How many cores to use, and child processes that do not outlive their parent."""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from lava_models.errors import SettingError

CORES_VARIABLE = "KENYON_CORES"


def core_count() -> int:
    """`KENYON_CORES`, or else every core that this process may run on."""
    if text := os.environ.get(CORES_VARIABLE):
        if not text.isdecimal() or not int(text):
            raise SettingError(f"{CORES_VARIABLE} must be a whole number from 1, not {text!r}.")
        return int(text)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def one_core() -> Iterator[None]:
    """Within the block, Kenyon starts no threads or workers of its own."""
    before = os.environ.get(CORES_VARIABLE, "")
    os.environ[CORES_VARIABLE] = "1"
    try:
        yield
    finally:
        os.environ[CORES_VARIABLE] = before


def die_with_parent() -> None:
    """Call in a forked child. It leaves Ctrl-C and SIGTERM to its parent, and ends when that has."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    parent = multiprocessing.parent_process()

    def watch() -> None:
        while parent and os.getppid() == parent.pid:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
