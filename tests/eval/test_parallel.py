import multiprocessing
import os
import threading
import time
from functools import partial

import pytest

from eval.parallel import in_parallel, in_workers
from lava_models.base.cores import core_count
from lava_models.base.errors import ProcessError


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setenv("KENYON_CORES", "2")


@pytest.mark.parametrize("cores", ["1", "2"])
def test_unpicklable_tasks_give_their_results_in_order(cores, monkeypatch):
    monkeypatch.setenv("KENYON_CORES", cores)
    lock = threading.Lock()
    done = []
    results = in_parallel([partial(lambda n: (n * n, lock.locked()), n) for n in range(4)], done.append)
    assert results == [(0, False), (1, False), (4, False), (9, False)]
    assert done == [0.25, 0.5, 0.75, 1]


def test_a_worker_has_one_core_and_forks_no_further():
    def task():
        return core_count(), os.getpid(), in_parallel([os.getpid, os.getpid])

    for cores, pid, inner_pids in in_parallel([task, task]):
        assert cores == 1
        assert inner_pids == [pid, pid]
        assert pid != os.getpid()


def test_a_single_task_gets_a_worker_only_if_it_must():
    assert in_parallel([os.getpid]) == [os.getpid()]
    assert in_workers([os.getpid]) != [os.getpid()]
    assert in_workers([]) == []


def test_a_dead_worker_is_an_error():
    with pytest.raises(ProcessError, match="worker process died"):
        in_workers([lambda: os._exit(1)])


def test_an_error_or_ctrl_c_ends_the_other_workers():
    def interrupt(done):
        raise KeyboardInterrupt

    before = set(multiprocessing.active_children())
    endless = partial(time.sleep, 3600)
    with pytest.raises(ZeroDivisionError):
        in_parallel([endless, lambda: 1 / 0])
    with pytest.raises(KeyboardInterrupt):
        in_parallel([endless, int], interrupt)
    assert set(multiprocessing.active_children()) <= before
