"""Packs the recall of a ride as a job, and turns a job's results into readings."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from hw_configs import energy
from hw_configs.job import read_facts, write_job
from hw_configs.mapping import fit
from hw_configs.profile import DEFAULT_PROFILE, load_profile
from hw_configs.run_job import REPLAYED_PRESENTATIONS
from kenyon import memory_file
from kenyon.contents import Contents
from kenyon.interpreters import make_interpreter
from kenyon.planning import circuit_of
from kenyon.readings import READING
from kenyon.viewer import Viewer
from lava_models.errors import ProcessError
from lava_models.network import Network


def pack(
    contents: Contents,
    ride: Viewer,
    folder: Path,
    chip: str | os.PathLike[str] = DEFAULT_PROFILE,
    profile: bool = False,
) -> None:
    """With `profile`, the job also measures power and time, on the first views replayed on the chip."""
    circuit, board = circuit_of(contents), load_profile(chip)
    placement, encoder, network, replayed = (
        fit(circuit, board),
        contents.encoder.start(scan=True),
        Network(circuit),
        Network(circuit),
    )

    def batches() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for views in ride:
            spikes = encoder.encode(views.grids)
            if not replayed.counts.presentations:
                replayed.run(spikes[: REPLAYED_PRESENTATIONS * circuit.steps])
            yield spikes, network.run(spikes)

    def finish(partial: Path) -> dict[str, Any]:
        """The memory and the times stay on this machine, for `results`."""
        memory_file.write(contents, partial / "route.h5")
        np.save(partial / "times.npy", ride.times_s)
        estimate = energy.total(
            energy.energy_by_layer((replayed if profile else network).counts, board.costs, placement)
        )
        return {"model": contents.model, "profile": profile, "estimated_energy_j_per_view": estimate._asdict()}

    write_job(folder, placement.circuit, batches(), finish)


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
    interpreter, scans = (
        make_interpreter(contents),
        response.astype(np.int32).reshape(len(times_s), -1, expected.shape[1]),
    )
    readings = np.array([(view, times_s[view], *interpreter.read(scan)) for view, scan in enumerate(scans)], READING)
    comparison = {"presentations": len(expected), "differing": int(differing.sum())}
    return readings, outcome | comparison | {"estimated_energy_j_per_view": job["estimated_energy_j_per_view"]}
