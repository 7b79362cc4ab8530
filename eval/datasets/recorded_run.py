"""Our renderer and our Ardin model, against the views and the run that the authors recorded."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from eval.metrics import correlation
from eval.sim.seville import CAMERA, Habitat, load
from kenyon import Memory
from lava_models.circuit import EVERYBODY
from lava_models.kernels.network import Network

DEPLETED = 2e-4
"""A weight from a KC to the output neuron is taken to be spent below this."""


@dataclass(frozen=True)
class Activity:
    """Of Ardin's network on a route's views. `response_ratio` is its response after teaching, over that before."""

    active_pns: float
    active_kcs: float
    depleted_share: float
    response_ratio: float


@dataclass(frozen=True)
class AgainstTheAuthors:
    renderer_correlation: float
    matlab: Activity
    ours: Activity


def against_the_authors(folder: Path, habitat: Habitat) -> AgainstTheAuthors | None:
    """None if the folder lacks the recorded run."""
    views_file = folder / "Raw_images_ant1_route1.mat"
    run_file = folder / "Record1_route1.mat"
    if not (views_file.exists() and run_file.exists()):
        return None
    raw = load(views_file)["Raw_images"]
    their_views = np.array([place["origin"] for place in raw["position"]])
    our_views = views_along(habitat, raw["img_pos"], raw["heading"])
    return AgainstTheAuthors(
        renderer_correlation=correlation(our_views.ravel(), their_views.ravel()),
        matlab=recorded_activity(load(run_file)["Record"], len(their_views)),
        ours=ardin_activity(their_views),
    )


def views_along(habitat: Habitat, points_m: np.ndarray, headings_deg: np.ndarray) -> np.ndarray:
    """The view straight ahead at each point that has a heading; the last point has none."""
    poses = zip(points_m, headings_deg, strict=False)
    return np.array([habitat.views(point_m, heading_deg, np.zeros(1))[0] for point_m, heading_deg in poses])


def recorded_activity(record: dict[str, Any], views: int) -> Activity:
    """The record begins with the views as they were taught, and ends with the same views afterwards."""
    return Activity(
        active_pns=record["PN_activity"][:views].mean(),
        active_kcs=record["KC_activity"][:views].mean(),
        depleted_share=np.mean(record["weight_matrix_KC_EN"] < DEPLETED),
        response_ratio=record["EN_activity"][-views:].mean() / record["EN_activity"][:views].mean(),
    )


def ardin_activity(frames: np.ndarray) -> Activity:
    """What the fused kernel does with these views, before and after it is taught them."""
    contents = Memory.untaught(frames, CAMERA, "ardin").contents
    spikes = contents.encoder.start(scan=False).encode(frames.astype(np.float32))
    network = Network(contents.circuit)
    responses = []
    active_pns = []
    active_kcs = []
    for view in np.split(spikes, len(frames)):
        responses.append(network.run(view)[0, 0])
        active_pns.append(network.fired_in_last_view("pn"))
        active_kcs.append(network.fired_in_last_view("kc"))
    network.run(spikes, np.full(len(frames), EVERYBODY))
    return Activity(
        active_pns=float(np.mean(active_pns)),
        active_kcs=float(np.mean(active_kcs)),
        depleted_share=float(np.mean(network.weights()[0] < DEPLETED)),
        response_ratio=float(network.run(spikes).mean() / np.mean(responses)),
    )
