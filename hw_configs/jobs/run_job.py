"""Runs the job in this file's folder. It needs Python 3.10 and Lava, and nothing else of Kenyon.

python run_job.py run [--simulate] [--time-limit SECONDS]    run it and wait
python run_job.py start ...                                  the same, detached from the login
python run_job.py report                                     print its state, log and results
"""

from __future__ import annotations

import argparse
import base64
import contextlib
import fcntl
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
REPORT_MARK = "KENYON-REPORT "
RESULTS = ("result.npz", "result.json")
LOG_TAIL_BYTES = 200_000
START_POLL_S = 0.05
REPLAYED_PRESENTATIONS = 16
"""A profile replays the first so many views and headings. Each of their steps takes a neuron on the chip."""


def read_job(folder: Path) -> dict[str, Any]:
    """job.json, with the arrays of network.npz back in their places."""
    import numpy as np
    from scipy.sparse import csr_matrix

    def restored(node: dict[str, Any]) -> Any:
        if "csr" in node:
            return csr_matrix(tuple(node["csr"]), tuple(node["shape"]))
        return arrays[node["array"]] if "array" in node else node

    with np.load(folder / "network.npz") as arrays:
        return json.loads((folder / "job.json").read_text(encoding="utf-8"), object_hook=restored)


def work(simulate: bool) -> None:
    import numpy as np

    from lava_models.runtime import chip, stock_network

    job = read_job(HERE)
    circuit = job["circuit"]
    spikes = np.load(HERE / "input.npz")["spikes"]
    print(f"running {len(spikes):,} steps", "in Lava's simulator" if simulate else "on Loihi", flush=True)
    network = stock_network.StockNetwork(circuit) if simulate else chip.ChipNetwork(circuit)
    began = time.monotonic()
    response = network.run(spikes)
    facts: dict[str, Any] = {"ran_on": "simulator" if simulate else "loihi", "seconds": time.monotonic() - began}
    network.close()
    np.savez_compressed(HERE / "result.npz", response=response)
    if job["profile"] and not simulate:
        print("measuring power and time", flush=True)
        facts["measured"] = chip.measure(circuit, spikes[: REPLAYED_PRESENTATIONS * circuit["steps"]])
    (HERE / "result.json").write_text(json.dumps(facts))


def supervise(arguments: list[str], time_limit_s: float) -> bool:
    """Run the work in a process group of its own, since Lava can hang and leave children behind.

    Returns whether it succeeded.
    """
    with (HERE / "lock").open("w") as lock, (HERE / "log.txt").open("w") as log:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for stale in RESULTS:
            (HERE / stale).unlink(missing_ok=True)
        _set_state("running")
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
        command = [sys.executable, __file__, "work", *arguments]
        worker = subprocess.Popen(command, stdout=log, stderr=log, stdin=subprocess.DEVNULL, start_new_session=True)
        state = "stopped"
        try:
            state = "failed" if worker.wait(time_limit_s) else "done"
        except subprocess.TimeoutExpired:
            state = "timed out"
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(worker.pid, signal.SIGKILL)
            _set_state(state)
    return state == "done"


def detach(arguments: list[str]) -> bool:
    """Start the supervisor in a session of its own. Returns whether it got as far as to set a state."""
    quiet = subprocess.DEVNULL
    command = [sys.executable, __file__, "run", *arguments]
    supervisor = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)
    while not (HERE / "state").exists() and supervisor.poll() is None:
        time.sleep(START_POLL_S)
    return (HERE / "state").exists()


def report(folder: Path = HERE) -> dict[str, str]:
    """The state, the end of the log, and the results in Base64 once there are some."""
    answer = {"state": _state(folder), "log": _log_tail(folder)}
    if answer["state"] == "done":
        for name in RESULTS:
            answer[name] = base64.b64encode((folder / name).read_bytes()).decode()
    return answer


def _state(folder: Path) -> str:
    path = folder / "state"
    if not path.exists():
        return "not started"
    state = path.read_text()
    if state != "running":
        return state
    with (folder / "lock").open() as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return "running"
        state = path.read_text()  # The supervisor is gone, but may have ended well since the first look.
    return "lost" if state == "running" else state


def _set_state(state: str) -> None:
    (HERE / "state.new").write_text(state)
    (HERE / "state.new").replace(HERE / "state")


def _log_tail(folder: Path) -> str:
    path = folder / "log.txt"
    return path.read_bytes()[-LOG_TAIL_BYTES:].decode(errors="replace") if path.exists() else ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("action", nargs="?", default="run", choices=("run", "start", "report", "work"))
    parser.add_argument("--simulate", action="store_true", help="run in Lava's simulator, not on Loihi")
    parser.add_argument("--time-limit", type=float, default=3600.0, help="seconds")
    options = parser.parse_args()
    passed_on = ["--time-limit", str(options.time_limit)]
    if options.simulate:
        passed_on.append("--simulate")
    succeeded = True
    if options.action == "work":
        work(options.simulate)
    elif options.action == "report":
        print(f"\n{REPORT_MARK}{json.dumps(report())}")
    elif options.action == "start":
        succeeded = detach(passed_on)
    else:
        succeeded = supervise(passed_on, options.time_limit)
        print(_log_tail(HERE), end="")
    return 0 if succeeded else 1


if __name__ == "__main__":
    sys.exit(main())
