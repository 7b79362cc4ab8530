"""Runs a graph in Lava's simulator so that it cannot hang or leave anything behind.

Lava waits for ever when a process fails, and its shared memory outlives a kill. The runner watches
the processes while it waits, and gives them anonymous memory, which goes when they do. This is
the only module that touches Lava's private attributes. A graph on a chip does not run through it:
`chip.py` starts that.
"""

from __future__ import annotations

import logging
import mmap
import queue
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.util import Finalize
from types import SimpleNamespace
from typing import Any

import numpy as np

from lava_models.base.cores import die_with_parent
from lava_models.base.errors import BackendError, ProcessError
from lava_models.runtime.lava_import import import_lava, start_method

import_lava()

from lava.magma.core.process.process import LogConfig, ProcessServer  # noqa: E402
from lava.magma.core.process.variable import VarServer  # noqa: E402
from lava.magma.core.run_conditions import RunContinuous, RunSteps  # noqa: E402
from lava.magma.core.run_configs import Loihi2SimCfg  # noqa: E402
from lava.magma.runtime.message_infrastructure.multiprocessing import MultiProcessing  # noqa: E402
from lava.magma.runtime.runtime import Runtime  # noqa: E402

POLL_S = 0.1
"""How often a wait looks for a failed process."""

CAUSE_WAIT_S = 2.0
"""Ample for a failing process to send its traceback, on a busy machine too."""

PIPE_DEPTH = 2
"""The messages that a pipe holds, so that the host can fill one while the graph reads another."""


class _Actors(MultiProcessing):
    """Lava's child processes, with anonymous shared memory, and tied to their parent's life."""

    def start(self) -> None:
        self._smm = SimpleNamespace(
            create_shared_memory=lambda size: SimpleNamespace(buf=memoryview(mmap.mmap(-1, size)))
        )

    def build_actor(self, target_fn: Callable[..., None], builder: Any, exception_q: Any = None) -> Any:
        def child(**arguments: Any) -> None:
            die_with_parent()
            target_fn(**arguments)

        return super().build_actor(child, builder, exception_q)


class _Runtime(Runtime):
    def _build_message_infrastructure(self) -> None:
        self._messaging_infrastructure = _Actors()
        self._messaging_infrastructure.start()

    def __del__(self) -> None:
        """Lava would wait here for processes that are gone."""


class Runner:
    """Starts the graph around `process`, with pipes from and to the host on the given ports.

    The graph runs on as data comes, or, with `stepped`, for as long as `advance` says. `models`
    maps processes to their process models, which spares Lava's search for them.
    """

    def __init__(
        self,
        process: Any,
        ports: Sequence[Any],
        models: dict[Any, type] | None = None,
        *,
        stepped: bool = False,
    ) -> None:
        for port in ports:
            port.flag_external_pipe(PIPE_DEPTH)
        config = Loihi2SimCfg(select_tag="fixed_pt", exception_proc_model_map=models)
        executable = process.compile(config)
        _remove_log_handlers()
        self._runtime = _Runtime(executable, None)
        # Runs before multiprocessing joins its children, which would wait for ever.
        self._finalise = Finalize(self, _shut_down, (self._runtime, ports, executable.process_list), exitpriority=0)
        executable.assign_runtime_to_all_processes(self._runtime)
        try:
            with start_method("fork"), warnings.catch_warnings():
                warnings.filterwarnings("ignore", ".*fork.*", DeprecationWarning)
                self._runtime.initialize()
            if not stepped:
                self._runtime.start(RunContinuous())
        except BaseException:
            self.close()
            raise

    def advance(self, steps: int) -> None:
        """Let a stepped graph run on, without waiting for it."""
        self._runtime.start(RunSteps(steps, blocking=False))

    def wait(self) -> None:
        """Wait until the steps of `advance` are done; then variables can be read."""
        for pipe in self._runtime.service_to_runtime:
            self._await(pipe)
        try:
            self._runtime.wait()
        except RuntimeError:
            self._check()
            raise

    def send(self, port: Any, data: np.ndarray) -> None:
        pipe = port.external_pipe_csp_send_port
        self._check_open()
        while not pipe._semaphore.acquire(timeout=POLL_S):
            self._check()
        pipe._semaphore.release()
        pipe.send(data)

    def receive(self, port: Any) -> np.ndarray:
        self._await(port.external_pipe_csp_recv_port)
        return port.external_pipe_csp_recv_port.recv()

    def close(self) -> None:
        self._finalise()

    def _await(self, pipe: Any) -> None:
        self._check_open()
        while True:
            try:
                pipe._queue.get(timeout=POLL_S, peek=True)
                return
            except queue.Empty:
                self._check()

    def _check_open(self) -> None:
        if not self._finalise.still_active():
            raise BackendError("the Lava processes have been stopped.")

    def _check(self) -> None:
        """Raise the cause if a process has failed or died."""
        actors = self._runtime._messaging_infrastructure.actors
        dead = [actor.exitcode for actor in actors if not (actor._is_done or actor.is_alive())]
        # Lava's own service ends, with status 0, as soon as it hears of a failure: perhaps before the cause is sent.
        failure = _first_failure(actors, CAUSE_WAIT_S if dead and not any(dead) else 0)
        if failure:
            self.close()
            error, trace = failure
            message = f"a Lava process failed: {type(error).__name__}: {error}"
            raise ProcessError(message) from RuntimeError(trace)
        if dead:
            self.close()
            raise ProcessError(f"a Lava process died, with exit code {dead[0]}.")


def _first_failure(actors: Sequence[Any], wait_s: float) -> tuple[Exception, str] | None:
    """The error and the traceback of a process that has raised, or does within `wait_s`."""
    deadline = time.monotonic() + wait_s
    while True:
        failure = next((actor.exception for actor in actors if actor.exception), None)
        if failure or time.monotonic() >= deadline:
            return failure
        time.sleep(POLL_S)


def _remove_log_handlers() -> None:
    """Lava adds one to the program's root logger for every process, and one to its own for every compiler."""
    for handler in list(logging.root.handlers):
        if handler.formatter and handler.formatter._fmt == LogConfig.format:
            logging.root.removeHandler(handler)
    logging.getLogger("lava.magma.compiler.compiler").handlers.clear()


def _shut_down(runtime: Any, ports: Sequence[Any], processes: Sequence[Any]) -> None:
    infrastructure = runtime._messaging_infrastructure
    actors = [actor for actor in getattr(infrastructure, "actors", []) if not actor._is_done]
    for actor in actors:
        actor.kill()
    for actor in actors:
        actor._pconn.poll = lambda: False  # A killed process may have left half a message.
        actor.join()
    for pipe in (*_host_pipes(ports), *runtime._open_ports):
        pipe.join()
        if pipe.thread:
            pipe.thread.join(1)
        pipe._array = []
        pipe._shm = None
    runtime._open_ports.clear()
    runtime._is_started = False
    _forget(processes)


def _host_pipes(ports: Sequence[Any]) -> Iterator[Any]:
    """A port has a pipe only once the runtime has been built."""
    for port in ports:
        for name in ("external_pipe_csp_send_port", "external_pipe_csp_recv_port"):
            if pipe := getattr(port, name, None):
                yield pipe


def _forget(processes: Sequence[Any]) -> None:
    """Lava lists every process and variable for good, and they hold their runtime and its memory."""
    gone = set(map(id, processes))
    ProcessServer().processes[:] = [p for p in ProcessServer().processes if id(p) not in gone]
    VarServer().vars[:] = [var for var in VarServer().vars if id(var.process) not in gone]
    for process in processes:
        process._runtime = None
