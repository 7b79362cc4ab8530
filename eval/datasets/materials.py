"""A ride to teach and rides elsewhere, for each sensor: what `capacity` splices together."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from encoders.optics.views import Sensor
from encoders.readers import open_recording
from eval.datasets.footage import Footage
from eval.datasets.own import own_footage, own_pair
from eval.datasets.pair import Pair
from eval.datasets.simulated import render, scene_elsewhere, simulated_pair, simulated_scene
from eval.options.protocols import CapacityOptions

LEAST_ELSEWHERE_M = 200

SPAN = ("start_s", "end_s")
"""These reading options choose a part of the taught ride and its video. Rides elsewhere are read whole."""


@dataclass(frozen=True)
class Material:
    """What one sensor saw: the taught ride, other routes, and perhaps a second ride."""

    teach: Footage
    others: Sequence[Footage]
    pair: Pair | None = None


def simulated_materials(options: CapacityOptions, usual_length_m: float) -> dict[Sensor, Material]:
    scene = simulated_scene(options, usual_length_m)
    elsewhere_m = max((options.length_m or usual_length_m) / 2, LEAST_ELSEWHERE_M)
    elsewhere = scene_elsewhere(options, elsewhere_m, worlds_away=500)
    materials = {}
    for sensor in options.sensors:
        pair = simulated_pair(scene, sensor)
        materials[sensor] = Material(pair.teach, render(elsewhere.ride(sensor=sensor)), pair)
    return materials


def own_materials(options: CapacityOptions, wanted: Collection[Sensor]) -> dict[Sensor, Material]:
    """The user's recordings, and their video as frames. What none of the `wanted` sensors would be given is refused."""
    recorded = _recorded(options)
    materials = {recorded.teach.sensor: recorded}
    if options.video is None:
        return materials
    if recorded.teach.sensor == "frames" or "events" not in wanted:
        options.refuse(["repeat", "others"], "as every model is given the `video`")
    elif "frames" not in wanted:
        options.refuse(["video"], "as every model is given the events")
    span = {name: value for name, value in options.reading.items() if name in SPAN}
    video = Footage(open_recording(options.video, offset_s=options.offset_s or 0.0, **span), "forward")
    materials["frames"] = Material(video, [Footage(open_recording(other), "forward") for other in options.other_videos])
    return materials


def _recorded(options: CapacityOptions) -> Material:
    assert options.teach is not None
    pair = None if options.repeat is None else own_pair(options)
    teach = pair.teach if pair else own_footage(options, options.teach)
    whole = {name: value for name, value in options.reading.items() if name not in SPAN}
    return Material(teach, [Footage(open_recording(other, **whole), teach.camera) for other in options.others], pair)
