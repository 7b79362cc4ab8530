"""The main job from end to end: simulate two rides, learn the first, and recall it on the second."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import kenyon
from encoders.writers import write_recording
from eval.demo.figures import Figures, Truth
from eval.sim.ride import Ride
from eval.sim.scenes import Scene, second_ride
from eval.sim.track import Track
from kenyon.loihi.planning import plan

LENGTH_M = 400.0
CAMERA = "navdataset"
SECOND_BAG = "second.bag"
PLANNED_S = 30.0
"""The cost on Loihi is estimated from this much of the second ride."""


@dataclass(frozen=True)
class Demo:
    """The second ride, and its readings from the spiking model and from that model's float reference."""

    scene: Scene
    ride: Ride
    memory: kenyon.Memory
    backend: str
    readings: np.ndarray
    reference: np.ndarray
    plan: dict[str, Any]

    def truth(self) -> Truth:
        return Truth.of(self.ride, self.readings["time_s"], self.memory.contents.view_settings.view_ms)

    def figures(self) -> Figures:
        return Figures.of(self.readings, self.reference, self.truth())


def run_demo(out: Path, backend: str | None = None, seed: int = 0, say: Callable[[str], object] = str) -> Demo:
    """Writes both rides as bags, the memory and the readings into `out`. `say` is told of each stage."""
    first_bag = out / "first.bag"
    second_bag = out / SECOND_BAG
    memory_file = out / "route.h5"
    scene = Scene.along(Track.winding(LENGTH_M, seed), seed, detour=True)
    second = scene.ride(second_ride(detour=True))

    say("Simulating two rides")
    write_recording(scene.ride(), first_bag)
    write_recording(second, second_bag)

    say("Learning the first")
    kenyon.learn(first_bag, CAMERA, backend=backend, positions="gnss").save(memory_file)

    say("Recalling on the second")
    memory = kenyon.load(memory_file)
    readings = memory.recall(second_bag, backend)
    kenyon.write_csv(readings, out / "readings.csv")

    say("Doing both again with the float reference")
    in_floats = kenyon.learn(first_bag, CAMERA, backend="reference", positions="gnss")
    reference = in_floats.recall(second_bag, "reference")
    costs = plan(memory, memory.views(second_bag, end_s=PLANNED_S))
    return Demo(scene, second.ride, memory, str(memory.backend), readings, reference, costs)
