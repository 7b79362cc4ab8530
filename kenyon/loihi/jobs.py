"""Packs the recall of a ride as a job, and turns a job's results into readings."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from encoders.view_stream import ViewStream
from hw_configs import energy
from hw_configs.jobs.folder import read_facts, write_job
from hw_configs.jobs.run_job import REPLAYED_PRESENTATIONS
from hw_configs.mapping import fit
from hw_configs.profile import DEFAULT_PROFILE, load_profile
from kenyon.backends.session import KernelSession
from kenyon.memory import Memory
from kenyon.storage import memory_file
from lava_models.base.errors import ProcessError
from lava_models.kernels.network import Network


def pack(
    memory: Memory,
    ride: ViewStream,
    folder: Path,
    chip: str | os.PathLike[str] = DEFAULT_PROFILE,
    profile: bool = False,
) -> None:
    """With `profile`, the job also measures power and time, on the first views replayed on the chip."""
    contents = memory.contents
    circuit = contents.circuit.frozen()
    board = load_profile(chip)
    placement = fit(circuit, board)
    session = KernelSession(contents, circuit, scan=True)
    replayed = Network(circuit)

    def batches() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for views in ride:
            for spikes, response in session.exchanges(views.grids):
                unplayed = REPLAYED_PRESENTATIONS - replayed.counts.presentations
                replayed.run(spikes[: unplayed * circuit.steps])
                yield spikes, response

    def finish(partial: Path) -> dict[str, Any]:
        """The memory and the times stay on this machine, for `results`."""
        memory_file.write(contents, partial / "route.h5")
        np.save(partial / "times.npy", ride.times_s)
        estimate = energy.total(
            energy.energy_by_layer(replayed.counts if profile else session.counts(), board.costs, placement)
        )
        return {"model": contents.model, "profile": profile, "estimated_energy_j_per_view": estimate._asdict()}

    write_job(folder, placement.plain(), batches(), finish)


def results(folder: Path) -> tuple[np.ndarray, dict[str, Any]]:
    """The readings from a finished job's own spikes, and how those compare with what was expected."""
    job, outcome, contents = (
        read_facts(folder),
        read_facts(folder, "result.json"),
        memory_file.read(folder / "route.h5"),
    )
    try:
        response, expected = (np.load(folder / name)["response"] for name in ("result.npz", "expected.npz"))
        times_s, differing = np.load(folder / "times.npy"), np.any(response.reshape(expected.shape) != expected, axis=1)
    except (OSError, ValueError, KeyError, EOFError) as error:
        raise ProcessError(f"the results in {folder} are damaged, or not this job's: {error}") from error
    scans = response.astype(np.int32).reshape(len(times_s), -1, expected.shape[1])
    readings = Memory(contents).model.readout(contents).readings(scans, times_s)
    comparison = {"presentations": len(expected), "differing": int(differing.sum())}
    return readings, outcome | comparison | {"estimated_energy_j_per_view": job["estimated_energy_j_per_view"]}
