"""Every model and back end against stored outputs. `python tests/integration/test_regression.py` stores them anew.

The input in `tests/stored/` is never made again.
"""

from pathlib import Path

import numpy as np
import pytest

import kenyon
from kenyon.models import MODELS

STORED = Path(__file__).parents[1] / "stored"
COLUMNS = ["familiarity", "confidence", "place", "turn_deg"]
SMALL = {
    "ardin": {"kc_count": 4000},
    "ardin-lif": {"kc_count": 4000},
    "zhu": {"kc_count": 2000, "view_ms": 50},
    "infomax": {"units": 20},
}
CASES = [(model, backend) for model in MODELS for backend in MODELS[model].backends if backend != "loihi"]


def outputs(model, backend):
    """Stock processes only recall here: they cannot teach zhu, and are slow to teach thousands of KCs."""
    rides = np.load(STORED / "rides.npz")
    settings = {"scan_deg": 6} | SMALL.get(model, {})
    memory = kenyon.learn(
        rides["first"], "panorama", model, "direct" if backend == "stock" else backend, settings=settings
    )
    return np.array(memory.recall(rides["second"][::5], backend)[COLUMNS].tolist())


def key(model, backend):
    return f"{model} {'reference' if backend == 'reference' else 'spiking'}"


@pytest.mark.parametrize(("model", "backend"), CASES)
def test_outputs_are_as_stored(model, backend):
    """Integer circuits are exact but for the host's float32. Float models may move a spike or two."""
    expected, found = np.load(STORED / "outputs.npz")[key(model, backend)], outputs(model, backend)
    if model == "ardin" or (backend == "reference" and model in ("ardin-lif", "zhu")):
        np.testing.assert_allclose(found[:, 0], expected[:, 0], atol=2)
    else:
        np.testing.assert_allclose(found, expected, rtol=1e-3 if backend == "reference" else 1e-4, atol=1e-4)


if __name__ == "__main__":
    np.savez_compressed(
        STORED / "outputs.npz", **{key(*case): outputs(*case) for case in CASES if case[1] in ("direct", "reference")}
    )
