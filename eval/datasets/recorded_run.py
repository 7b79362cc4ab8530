"""Our renderer and our Ardin model, against the views and the run that the authors recorded."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

from eval.metrics import correlation
from eval.sim.seville import CAMERA, Habitat, load
from kenyon import Memory
from lava_models.circuit import EVERYBODY, Circuit
from lava_models.kernels.network import Network

DEPLETED = 2e-4


def against_the_authors(folder: Path, habitat: Habitat) -> dict[str, Any]:
    """The figures of both; empty if the folder lacks the recorded run."""
    views_file, run_file = folder / "Raw_images_ant1_route1.mat", folder / "Record1_route1.mat"
    if not (views_file.exists() and run_file.exists()):
        return {}
    raw, record = load(views_file)["Raw_images"], load(run_file)["Record"]
    theirs = np.array([place["origin"] for place in raw["position"]])
    ours = np.array([habitat.views(p, h, np.zeros(1))[0] for p, h in zip(raw["img_pos"], raw["heading"], strict=False)])
    count = len(theirs)
    matlab = {
        "active PNs": record["PN_activity"][:count].mean(),
        "active KCs": record["KC_activity"][:count].mean(),
        "depleted weights": np.mean(record["weight_matrix_KC_EN"] < DEPLETED),
        "response after / before": record["EN_activity"][-count:].mean() / record["EN_activity"][:count].mean(),
    }
    return {
        "renderer_correlation": correlation(ours.ravel(), theirs.ravel()),
        "recorded_run": {"matlab": matlab, "ardin": ardin_on(theirs)},
    }


def ardin_on(frames: np.ndarray) -> dict[str, float]:
    """What the fused kernel does with these views, before and after it is taught them."""
    contents = Memory.untaught(frames, CAMERA, "ardin").contents
    assert isinstance(contents.network, Circuit)
    spikes = contents.encoder.start(scan=False).encode(frames.astype(np.float32))
    network, active = Network(contents.network), []
    for view in np.split(spikes, len(frames)):
        active.append((network.run(view)[0, 0], *map(network.fired_in_last_view, ("pn", "kc"))))
    network.run(spikes, np.full(len(frames), EVERYBODY))
    before, pns, kcs = np.mean(active, axis=0)
    return {
        "active PNs": pns,
        "active KCs": kcs,
        "depleted weights": float(np.mean(network.weights()[0] < DEPLETED)),
        "response after / before": network.run(spikes).mean() / before,
    }
