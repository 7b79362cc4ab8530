"""The main job from end to end: simulate two rides, learn the first, and recall it on the second."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import kenyon
from encoders.writers import write_recording
from eval.sim.recording import SimulatedRecording
from eval.sim.scenes import Scene, second_ride
from eval.sim.track import Track
from kenyon.loihi.planning import plan

LENGTH_M = 400.0
ON_ROUTE_M, OFF_ROUTE_M = 2.5, 10.0
PLACED_M = 4.0
PLANNED_S = 30.0
CLEAR_HEADING_ERROR_DEG = 5.0


@dataclass(frozen=True)
class Demo:
    """The second ride's readings, from the spiking model and its float reference, and the truth."""

    scene: Scene
    second: SimulatedRecording
    memory: kenyon.Memory
    backend: str
    memory_bytes: int
    readings: np.ndarray
    reference: np.ndarray
    plan: dict[str, Any]

    def truth(self, values: np.ndarray) -> np.ndarray:
        """One of the second ride's series, in the middle of each view."""
        return self.second.ride.at(values, self.readings["time_s"] - self.memory.contents.view_settings.view_ms / 2000)

    @property
    def on_route(self) -> np.ndarray:
        return np.abs(self.truth(self.second.ride.left_m)) < ON_ROUTE_M

    def figures(self) -> dict[str, float]:
        """`right_turn` counts the views on the route whose heading is clearly off."""
        ride, on = self.second.ride, self.on_route
        error_m = np.abs(self.readings["distance_m"] - self.truth(ride.along_m))
        heading_deg = self.truth(ride.heading_error_deg)
        askew = on & (np.abs(heading_deg) > CLEAR_HEADING_ERROR_DEG)
        off = np.abs(self.truth(ride.left_m)) > OFF_ROUTE_M
        return {
            "placed": float(np.mean(error_m[on] <= PLACED_M)),
            "median_error_m": float(np.median(error_m[on])),
            "right_turn": float(np.mean(self.readings["turn_deg"][askew] * heading_deg[askew] < 0)),
            "recognised": float(self.readings["on_route"][on].mean()),
            "false_alarms": float(self.readings["on_route"][off].mean()),
            "parity": float(np.corrcoef(self.readings["familiarity"], self.reference["familiarity"])[0, 1]),
        }


def run_demo(out: Path, backend: str | None = None, seed: int = 0, say: Callable[[str], object] = str) -> Demo:
    """Writes both rides as bags, the memory and the readings into `out`."""
    scene = Scene.along(Track.winding(LENGTH_M, seed), seed, detour=True)
    first, second = scene.ride(), scene.ride(second_ride(detour=True))
    say("Simulating two rides")
    write_recording(first, out / "first.bag")
    write_recording(second, out / "second.bag")
    say("Learning the first")
    kenyon.learn(out / "first.bag", "navdataset", backend=backend, positions="gnss").save(out / "route.h5")
    say("Recalling on the second")
    memory = kenyon.load(out / "route.h5")
    readings = memory.recall(out / "second.bag", backend)
    kenyon.write_csv(readings, out / "readings.csv")
    say("Doing both again with the float reference")
    floats = kenyon.learn(out / "first.bag", "navdataset", backend="reference", positions="gnss")
    reference = floats.recall(out / "second.bag", "reference")
    costs = plan(memory, memory.views(out / "second.bag", end_s=PLANNED_S))
    size = (out / "route.h5").stat().st_size
    return Demo(scene, second, memory, str(memory.backend), size, readings, reference, costs)
