"""How many cores to use, and child processes that do not outlive their parent."""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from lava_models.base.errors import SettingError

CORES_VARIABLE = "KENYON_CORES"
PARENT_POLL_S = 0.5
T = TypeVar("T")


def core_count() -> int:
    """`KENYON_CORES`, or else every core that this process may run on."""
    if text := os.environ.get(CORES_VARIABLE):
        if not text.isdecimal() or not int(text):
            raise SettingError(f"{CORES_VARIABLE} must be a whole number from 1, not {text!r}.")
        return int(text)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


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
            time.sleep(PARENT_POLL_S)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def in_threads(function: Callable[[int, slice], T], count: int, least: int) -> list[T]:
    """`function(k, span)` on equal parts of range(count), a thread per core, but no part shorter than `least`.

    The function must release the GIL to gain anything. No thread outlives the call, so forks are safe.
    """
    threads = max(min(core_count(), count // max(least, 1)), 1)
    spans = [slice(count * k // threads, count * (k + 1) // threads) for k in range(threads)]
    if threads == 1:
        return [function(0, spans[0])]
    with ThreadPoolExecutor(threads - 1) as pool:
        others = [pool.submit(function, k, spans[k]) for k in range(1, threads)]
        return [function(0, spans[0]), *(future.result() for future in others)]
