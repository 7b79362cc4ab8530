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
from lava_models.base.errors import OutputError, SettingError

JOB_FORMAT = 1
CARRIED_MODULES = (
    "__init__",
    "base/__init__",
    "base/errors",
    "base/cores",
    "runtime/__init__",
    "runtime/lava_import",
    "runtime/runner",
    "runtime/stock",
    "runtime/stock_network",
    "runtime/chip",
)
MAX_INPUT_BYTES = 2 << 30


def write_job(
    folder: Path,
    circuit: dict[str, Any],
    batches: Iterable[tuple[np.ndarray, np.ndarray]],
    finish: Callable[[Path], dict[str, Any]],
) -> None:
    """`batches` are input spikes with their expected response. `finish` may add files, and returns facts."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise OutputError(f"{folder} exists and is not empty. Name a new folder.")
    partial = folder.absolute().with_name(f".{os.getpid()}-{folder.absolute().name}")
    try:
        for module in CARRIED_MODULES:
            carried = partial / "lava_models" / f"{module}.py"
            carried.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(Path(lava_models.__file__).parent / f"{module}.py", carried)
        shutil.copy(Path(__file__).with_name("run_job.py"), partial)
        spikes, expected = _gathered(batches)
        np.savez_compressed(partial / "input.npz", spikes=spikes)
        np.savez_compressed(partial / "expected.npz", response=expected)
        arrays: dict[str, Any] = {}
        described = json.loads(json.dumps(circuit, default=lambda value: _stored(value, arrays)))
        np.savez_compressed(partial / "network.npz", **arrays)
        facts = {"format": JOB_FORMAT, **finish(partial), "circuit": described}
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


def _gathered(batches: Iterable[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    held, size = [], 0
    for spikes, response in batches:
        held.append((spikes, response))
        size += spikes.nbytes + response.nbytes
        if size > MAX_INPUT_BYTES:
            raise SettingError(
                f"a job holds at most {MAX_INPUT_BYTES >> 30} GiB of spikes. Choose a part with --start and --end."
            )
    return np.concatenate([spikes for spikes, _ in held]), np.concatenate([response for _, response in held])


def _stored(value: Any, arrays: dict[str, Any]) -> Any:
    """What stands in JSON for an array or a sparse matrix; `run_job.py` undoes it."""
    if sparse.issparse(value):
        value = value.tocsr()
        return {"csr": [value.data, value.indices, value.indptr], "shape": value.shape}
    if np.ndim(value) == 0:
        return value.item()
    arrays[f"a{len(arrays)}"] = value
    return {"array": f"a{len(arrays) - 1}"}
