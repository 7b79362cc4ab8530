"""Runs independent pieces of a protocol on every core, with the same results as on one.

Workers are forked and are sent only a task's index. So a task need not be picklable, and it finds
the views that were already cut and the models that were registered.
"""

from __future__ import annotations

import multiprocessing
import os
import signal
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from lava_models.base.cores import CORES_VARIABLE, core_count, die_with_parent
from lava_models.base.errors import ProcessError

T = TypeVar("T")
Progress = Callable[[float], None]
"""Is told what share of the work is done."""

_inherited_tasks: Sequence[Callable[[], Any]] = ()
"""In a worker, the tasks of its pool."""


def unwatched(done: float) -> None:
    """The `Progress` of work that nobody watches."""


def in_parallel(tasks: Sequence[Callable[[], T]], progress: Progress = unwatched) -> list[T]:
    """The result of each task, in their order."""
    if min(core_count(), len(tasks)) > 1:
        return in_workers(tasks, progress)
    results = []
    for task in tasks:
        results.append(task())
        progress(len(results) / len(tasks))
    return results


def in_workers(tasks: Sequence[Callable[[], T]], progress: Progress = unwatched) -> list[T]:
    """As `in_parallel`, but even a single task gets a worker, so that its death is only a `ProcessError` here."""
    if not tasks:
        return []
    earlier_children = set(multiprocessing.active_children())
    workers = min(core_count(), len(tasks))
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start_worker, (tasks,))
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*fork.*", DeprecationWarning)
            futures = [pool.submit(_do, index) for index in range(len(tasks))]
        for done, future in enumerate(as_completed(futures), 1):
            future.result()
            progress(done / len(tasks))
        return [future.result() for future in futures]
    except BaseException as error:
        for worker in set(multiprocessing.active_children()) - earlier_children:
            worker.kill()
        if isinstance(error, BrokenProcessPool):
            raise ProcessError("a worker process died; was the machine out of memory?") from error
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(tasks: Sequence[Callable[[], Any]]) -> None:
    """A worker has one core, so a task's own `in_parallel` forks no further."""
    global _inherited_tasks
    _inherited_tasks = tasks
    die_with_parent()
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threadpool_limits(1)
    os.environ[CORES_VARIABLE] = "1"


def _do(index: int) -> Any:
    return _inherited_tasks[index]()
