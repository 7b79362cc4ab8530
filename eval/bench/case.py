"""One timed use of the API, as a process of its own. It prints its seconds.

python -m eval.bench.case read RECORDING
python -m eval.bench.case model FRAMES.npy MODEL BACKEND scan|no-scan
"""

from __future__ import annotations

import sys
import time

import numpy as np

import kenyon
from encoders.readers import open_recording
from kenyon.models import find_model


def time_reading(path: str) -> float:
    """The second of two passes, as the first loads the reader and its kernels."""
    for _ in range(2):
        began = time.perf_counter()
        recording = open_recording(path)
        for events in recording.events():
            events["p"].sum()  # Some formats are only mapped until they are used.
        if recording.sensor == "frames":
            for _frame in recording.frames():
                pass
    return time.perf_counter() - began


def time_model(path: str, name: str, backend: str, scan: bool) -> tuple[float, float]:
    """The seconds that it takes to learn the frames, and to recall them."""
    frames = np.load(path)
    settings = {} if scan else {"scan_deg": 0}
    teaching_backend = backend_for_teaching(name, backend)
    began = time.perf_counter()
    memory = kenyon.learn(frames, "panorama", name, teaching_backend, settings=settings)
    learned = time.perf_counter()
    memory.recall(frames, backend)
    return learned - began, time.perf_counter() - learned


def backend_for_teaching(name: str, backend: str) -> str:
    """Of the models that do not track, stock processes cannot teach zhu, and would take minutes over 20,000 KCs."""
    return "direct" if backend == "stock" and not find_model(name).readout.tracks else backend


def main(arguments: list[str]) -> None:
    match arguments:
        case ["read", path]:
            print(time_reading(path))
        case ["model", path, name, backend, "scan" | "no-scan" as scan]:
            print(*time_model(path, name, backend, scan == "scan"))
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main(sys.argv[1:])
