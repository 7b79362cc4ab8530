"""A job: a folder that runs a circuit on given spikes, wherever there is Python 3.10 and Lava."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

import lava_models
from hw_configs.jobs import run_job
from lava_models.base.errors import OutputError, SettingError
from lava_models.base.plain import PlainCircuit

JOB_FORMAT = 1
MAX_INPUT_BYTES = 2 << 30

CARRIED_MODULES = (
    "__init__",
    "base/__init__",
    "base/errors",
    "base/cores",
    "base/plain",
    "runtime/__init__",
    "runtime/lava_import",
    "runtime/runner",
    "runtime/stock",
    "runtime/stock_network",
    "runtime/chip",
)
"""Of `lava_models`. They import only each other, NumPy, SciPy and Lava. A job lists its own in job.json."""

UNLISTED_MODULES = ("__init__", "errors", "cores", "lava_import", "runner", "stock", "stock_network", "chip")
"""What a job carries if it has no such list: those of Kenyon's first release."""

Exchanges = Iterable[tuple[np.ndarray, np.ndarray]]
"""Batches of input spikes, each with its expected response."""


def write_job(
    folder: Path, circuit: PlainCircuit, exchanges: Exchanges, finish: Callable[[Path], dict[str, Any]]
) -> None:
    """`finish` may add files to the folder that it is given, and returns facts for job.json."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise OutputError(f"{folder} exists and is not empty. Name a new folder.")
    partial = folder.absolute().with_name(f".{os.getpid()}-{folder.absolute().name}")
    try:
        _copy_code(partial)
        _write_exchanges(partial, exchanges)
        described = _write_network(partial, circuit)
        facts = {"format": JOB_FORMAT, **finish(partial), "modules": CARRIED_MODULES, "circuit": described}
        (partial / "job.json").write_text(json.dumps(facts, indent=1), encoding="utf-8")
        partial.replace(folder)
    except OSError as error:
        raise OutputError(f"{folder} cannot be written: {error.strerror}.") from error
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def read_facts(folder: Path, name: str = "job.json") -> dict[str, Any]:
    try:
        return json.loads((folder / name).read_text(encoding="utf-8"))
    except (OSError, ValueError):
        raise SettingError(
            f"{folder} is not a whole job: its {name} cannot be read. Make one with `kenyon loihi pack`."
        ) from None


def files_to_send(folder: Path) -> list[str]:
    """What the far side needs of a job, whichever version of Kenyon packed it."""
    modules = read_facts(folder).get("modules", UNLISTED_MODULES)
    names = ["job.json", "network.npz", "input.npz", "expected.npz", "run_job.py"]
    names += [f"lava_models/{module}.py" for module in modules]
    for name in names:
        if ".." in name or not (folder / name).is_file():
            raise SettingError(f"{folder} is not a whole job: it lacks {name}.")
    return names


def _copy_code(folder: Path) -> None:
    for module in CARRIED_MODULES:
        copy = folder / "lava_models" / f"{module}.py"
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(Path(lava_models.__file__).parent / f"{module}.py", copy)
    shutil.copy(run_job.__file__, folder)


def _write_exchanges(folder: Path, exchanges: Exchanges) -> None:
    inputs = []
    responses = []
    size = 0
    for spikes, response in exchanges:
        inputs.append(spikes)
        responses.append(response)
        size += spikes.nbytes + response.nbytes
        if size > MAX_INPUT_BYTES:
            raise SettingError(
                f"a job holds at most {MAX_INPUT_BYTES >> 30} GiB of spikes. Choose a part with --start and --end."
            )
    np.savez_compressed(folder / "input.npz", spikes=np.concatenate(inputs))
    np.savez_compressed(folder / "expected.npz", response=np.concatenate(responses))


def _write_network(folder: Path, circuit: PlainCircuit) -> dict[str, Any]:
    """Saves the circuit's arrays, and returns the rest, with their names in their place. `run_job.py` undoes it."""
    arrays: dict[str, Any] = {}

    def stand_in(value: Any) -> Any:
        if sparse.issparse(value):
            rows = value.tocsr()
            return {"csr": [rows.data, rows.indices, rows.indptr], "shape": rows.shape}
        if np.ndim(value) == 0:
            return value.item()
        name = f"a{len(arrays)}"
        arrays[name] = value
        return {"array": name}

    described = json.loads(json.dumps(circuit, default=stand_in))
    np.savez_compressed(folder / "network.npz", **arrays)
    return described
