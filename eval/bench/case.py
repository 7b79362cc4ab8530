"""One timed use of the API, as a process of its own: `python -m eval.bench.case read|model ...`."""

from __future__ import annotations

import sys
import time

import numpy as np

import kenyon
from encoders.readers import open_recording


def read(path: str) -> list[float]:
    times = []
    for _ in range(2):  # The first pass loads the reader and its kernels.
        began, recording = time.perf_counter(), open_recording(path)
        for events in recording.events():
            events["p"].sum()  # Some formats are only mapped until they are used.
        for _frame in recording.frames() if recording.sensor == "frames" else ():
            pass
        times.append(time.perf_counter() - began)
    return times[1:]


def model(path: str, name: str, backend: str, without_scan: str) -> list[float]:
    frames, settings = np.load(path), {"scan_deg": 0} if int(without_scan) else {}
    # Stock processes cannot teach zhu, and would take minutes to teach 20,000 KCs.
    teacher = "direct" if backend == "stock" and name in ("zhu", "ardin-lif") else backend
    began = time.perf_counter()
    memory = kenyon.learn(frames, "panorama", name, teacher, settings=settings)
    learned = time.perf_counter()
    memory.recall(frames, backend)
    return [learned - began, time.perf_counter() - learned]


if __name__ == "__main__":
    print(*(read(sys.argv[2]) if sys.argv[1] == "read" else model(*sys.argv[2:])))
