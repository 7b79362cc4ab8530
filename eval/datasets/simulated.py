"""Simulated rides, which a protocol falls back on when it is given no recordings."""

from __future__ import annotations

import tempfile
from functools import partial
from pathlib import Path

from encoders.optics.views import Sensor
from encoders.positions.files import own_positions
from encoders.readers import open_recording
from encoders.writers import write_recording
from eval.datasets.footage import Footage
from eval.datasets.own import own_pair
from eval.datasets.pair import Pair
from eval.options.groups import Simulation
from eval.options.protocols import OpenLoop
from eval.parallel import in_parallel
from eval.sim.recording import SimulatedRecording
from eval.sim.ride import SECOND_RIDE
from eval.sim.scenes import Scene, choose_track
from eval.sim.track import Track

SIMULATED_TOLERANCE_M = 4.0
EVALUATION_WORLDS = 1000
"""Added to a seed to make a world. The models' defaults were chosen in worlds below this."""


class RenderedFootage(Footage):
    """A ride in a bag, in a temporary `folder` that lasts as long as the footage does."""

    def __init__(self, ride: SimulatedRecording, bag: Path, folder: tempfile.TemporaryDirectory[str]) -> None:
        super().__init__(open_recording(bag), ride.camera, own_positions(ride))
        self._folder = folder


def render(*rides: SimulatedRecording) -> list[RenderedFootage]:
    """Each ride is rendered once, however many ways it is then cut."""
    folder = tempfile.TemporaryDirectory(prefix="kenyon-")
    rides_by_bag = {Path(folder.name) / f"{index}.bag": ride for index, ride in enumerate(rides)}
    in_parallel([partial(write_recording, ride, bag) for bag, ride in rides_by_bag.items()])
    return [RenderedFootage(ride, bag, folder) for bag, ride in rides_by_bag.items()]


def simulated_scene(options: Simulation, usual_length_m: float) -> Scene:
    """Along the user's track, or else a winding one."""
    seed = EVALUATION_WORLDS + options.seed
    track = choose_track(options.track, 0) if options.track else Track.winding(options.length_m or usual_length_m, seed)
    return Scene.along(track, seed, options.sky)


def scene_elsewhere(options: Simulation, length_m: float, worlds_away: int) -> Scene:
    """Another world than that of `simulated_scene`, under the same sky."""
    seed = EVALUATION_WORLDS + options.seed + worlds_away
    return Scene.along(Track.winding(length_m, seed), seed, options.sky)


def simulated_pair(scene: Scene, sensor: Sensor) -> Pair:
    teach, repeat = render(scene.ride(sensor=sensor), scene.ride(SECOND_RIDE, sensor))
    return Pair(f"simulated {sensor}", teach, repeat, tolerance_m=SIMULATED_TOLERANCE_M, simulated=True)


def pairs_by_sensor(options: OpenLoop, usual_length_m: float) -> dict[Sensor, Pair]:
    """The user's own rides, or else a simulated pair for each sensor."""
    if options.teach is not None:
        pair = own_pair(options)
        return {pair.teach.sensor: pair}
    scene = simulated_scene(options, usual_length_m)
    return {sensor: simulated_pair(scene, sensor) for sensor in options.sensors}
