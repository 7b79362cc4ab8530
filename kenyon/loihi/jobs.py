"""Packs the recall of a ride as a job, and turns a job's results into readings."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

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


@dataclass(frozen=True, eq=False)
class Results:
    """Of a finished job. The `readings` come from its own spikes.

    Of its responses to `presentations` views and headings, `differing` were not as expected.
    `measured` is what `chip.measure` gave, if the job was profiled on a chip.
    """

    readings: np.ndarray
    on_chip: bool
    presentations: int
    differing: int
    estimated_energy_j_per_view: energy.Estimate
    measured: dict[str, float] | None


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

    def exchanges() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for views in ride:
            for spikes, response in session.exchanges(views.grids):
                unplayed = REPLAYED_PRESENTATIONS - replayed.counts.presentations
                replayed.run(spikes[: unplayed * circuit.steps])
                yield spikes, response

    def finish(partial: Path) -> dict[str, Any]:
        """The memory and the times stay on this machine, for `results`."""
        memory_file.write(contents, partial / "route.h5")
        np.save(partial / "times.npy", ride.times_s)
        counts = replayed.counts if profile else session.counts()
        estimate = energy.total(energy.energy_by_layer(counts, board.costs, placement))
        return {"model": contents.model, "profile": profile, "estimated_energy_j_per_view": estimate._asdict()}

    write_job(folder, placement.plain(), exchanges(), finish)


def results(folder: Path) -> Results:
    job = read_facts(folder)
    outcome = read_facts(folder, "result.json")
    contents = memory_file.read(folder / "route.h5")
    try:
        times_s = np.load(folder / "times.npy")
        expected = _response(folder / "expected.npz")
        response = _response(folder / "result.npz").reshape(expected.shape)
    except (OSError, ValueError, KeyError, EOFError, BadZipFile) as error:
        raise ProcessError(f"the results in {folder} are damaged, or not this job's: {error}") from error
    presentations, outputs = expected.shape
    scans = response.astype(np.int32).reshape(len(times_s), -1, outputs)
    return Results(
        readings=Memory(contents).model.readout(contents).readings(scans, times_s),
        on_chip=outcome["ran_on"] == "loihi",
        presentations=presentations,
        differing=int(np.any(response != expected, axis=1).sum()),
        estimated_energy_j_per_view=energy.Estimate(**job["estimated_energy_j_per_view"]),
        measured=outcome.get("measured"),
    )


def _response(path: Path) -> np.ndarray:
    with path.open("rb") as file:
        return np.load(file)["response"]
