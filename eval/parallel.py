"""Runs independent pieces of a protocol on every core, with the same results as on one."""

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
_work: list[tuple[Callable[..., Any], Sequence[tuple[Any, ...]]]] = []


def in_parallel(
    function: Callable[..., T],
    tasks: Sequence[tuple[Any, ...]],
    progress: Callable[[float], None] | None = None,
    isolated: bool = False,
) -> list[T]:
    """`function(*task)` for each task. Workers are forked, so neither needs to be picklable.

    With `isolated`, even a single task gets a worker, so that its death is only an error here.
    """
    report, workers = progress or (lambda done: None), min(core_count(), len(tasks))
    if workers < 2 - isolated or _work:
        results = []
        for task in tasks:
            results.append(function(*task))
            report(len(results) / len(tasks))
        return results
    _work.append((function, tasks))
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start_worker)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*fork.*", DeprecationWarning)
            futures = [pool.submit(_do, index) for index in range(len(tasks))]
        for done, future in enumerate(as_completed(futures), 1):
            future.result()
            report(done / len(tasks))
        return [future.result() for future in futures]
    except BaseException as error:
        for worker in set(multiprocessing.active_children()) - others:
            worker.kill()
        if isinstance(error, BrokenProcessPool):
            raise ProcessError("a worker process died; was the machine out of memory?") from error
        raise
    finally:
        pool.shutdown(cancel_futures=True)
        _work.clear()


def _start_worker() -> None:
    die_with_parent()
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threadpool_limits(1)
    os.environ[CORES_VARIABLE] = "1"


def _do(index: int) -> Any:
    function, tasks = _work[0]
    return function(*tasks[index])
