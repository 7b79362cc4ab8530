"""One view at each stage on its way from the scene to the Kenyon cells."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from encoders.events.array import join
from encoders.optics.pooling import FramePooler
from eval.sim.render import Renderer
from eval.sim.ride import TICK_S, Ride
from eval.sim.world import World
from kenyon import Memory, read_events
from lava_models.circuit import Circuit
from lava_models.kernels.network import Network

SCENE_COLUMNS = 720
SCENE_ROWS = 120


@dataclass(frozen=True)
class Stages:
    """
    scene: the radiance all round.
    ring, unwrapped, pooled: the events in each pixel of the sensor, of the panorama, and of the denoised view.
    vpn_spikes: (steps, vPNs).
    kc_spikes: how often each KC fired.
    """

    scene: np.ndarray
    ring: np.ndarray
    unwrapped: np.ndarray
    pooled: np.ndarray
    vpn_spikes: np.ndarray
    kc_spikes: np.ndarray


def stages_of(memory: Memory, world: World, ride: Ride, bag: Path, time_s: float) -> Stages:
    """The view that starts at `time_s` in `bag`, which holds the events of `ride`."""
    contents = memory.contents
    camera = contents.camera
    assert camera.size
    width, height = camera.size
    events = join(list(read_events(bag, start_s=time_s, end_s=time_s + contents.view_settings.view_ms / 1000)))
    ring, _, _ = np.histogram2d(events["y"], events["x"], [np.arange(height + 1), np.arange(width + 1)])
    view = next(iter(memory.views(events))).grids[:1]
    vpn_spikes = contents.encoder.start(scan=False).encode(view)
    renderer = Renderer(world, ride.conditions.light, SCENE_COLUMNS, SCENE_ROWS)
    return Stages(
        scene=renderer.render(ride.poses[round(time_s / TICK_S)]),
        ring=ring,
        unwrapped=FramePooler(camera, *camera.unwrapped_size, "the ring").pool(ring),
        pooled=view[0, 0],
        vpn_spikes=vpn_spikes,
        kc_spikes=_kc_spikes(contents.circuit, vpn_spikes),
    )


def _kc_spikes(circuit: Circuit, vpn_spikes: np.ndarray) -> np.ndarray:
    """The KCs are the neurons whose outgoing synapses learn."""
    kcs = tuple(projection.source for projection in circuit.projections if projection.rule)
    (response,) = Network(replace(circuit, outputs=kcs)).run(vpn_spikes)
    return response
