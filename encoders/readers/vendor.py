"""The camera makers' own formats, through faery: iniVation's AEDAT 4 and Prophesee's RAW."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from encoders.events.array import coalesce, make_events
from encoders.recording import IMAGES, IMU, Frame, ReadOptions, Recording, Wanted, every, reading
from lava_models.base.errors import RecordingError

STANDARD_GRAVITY = 9.80665
PROPHESEE_SENSORS = {"genx320": (320, 320), "gen3": (640, 480), "gen4": (1280, 720), "imx636": (1280, 720)}
_UNSTATED = (2048, 2048)


def _faery(name: str) -> Any:
    try:
        import faery
    except ImportError:
        raise RecordingError(f"reading {name} needs the package faery: pip install faery.") from None
    return faery


def _events(packet: np.ndarray, name: str) -> np.ndarray:
    return make_events(packet["x"], packet["y"], packet["t"], packet["on"], name)


class AedatRecording(Recording):
    format = "AEDAT 4"

    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(str(path))
        with path.open("rb") as file:
            version = file.read(12)[9:].decode("ascii", "replace")
        if not version.startswith("4"):
            raise RecordingError(
                f"{path} is AEDAT {version}; Kenyon reads AEDAT 4. Convert it with iniVation's "
                "DV software, or export it as text from jAER."
            )
        with _faery(self.name).aedat.Decoder(path) as decoder:
            tracks = {f"{track.data_type}:{track.id}": track for track in decoder.tracks()}
        self.topics = {name: track.data_type for name, track in tracks.items()}
        cameras = [name for name, kind in self.topics.items() if kind == "events"]
        frames = [name for name, kind in self.topics.items() if kind == "frame"]
        choices = [options.topic] if options.topic in cameras + frames else cameras or frames
        if len(choices) != 1 or options.topic not in (None, *choices):
            raise RecordingError(f"{path} has {', '.join(cameras + frames)}. Choose one with --topic.")
        self.sensor, self.video = "events" if choices[0] in cameras else "frames", True
        self.size = tracks[choices[0]].dimensions
        self._track, self._frames = choices[0], choices[0] if self.sensor == "frames" else next(iter(frames), "")
        self.frame_streams = [IMAGES] * bool(frames)
        carried = (self._track, self._frames)
        self.unread = [name for name, kind in self.topics.items() if name not in carried and kind != "imus"]

    def events(self) -> Iterator[np.ndarray]:
        packets = self._packets(self._track) if self.sensor == "events" else ()
        return coalesce(_events(packet, self.name) for packet in packets)

    def frames(self, wanted: Wanted = every, stream: str = IMAGES) -> Iterator[Frame]:
        return (Frame(frame.pixels, frame.t) for frame in self._packets(self._frames) if wanted(frame.t))

    def imu(self) -> np.ndarray:
        track = next((name for name, kind in self.topics.items() if kind == "imus"), "")
        packets = list(self._packets(track))
        if not packets:
            return super().imu()
        samples = np.concatenate(packets)
        rows = np.empty(len(samples), IMU)
        rows["t"] = samples["t"]
        for axis in "xyz":
            rows[f"a_{axis}"] = samples[f"accelerometer_{axis}"] * STANDARD_GRAVITY
            rows[f"w_{axis}"] = np.radians(samples[f"gyroscope_{axis}"])
        return rows

    def _packets(self, name: str) -> Iterator[Any]:
        if name:
            with reading(self.name, self.format), _faery(self.name).aedat.Decoder(self.name) as decoder:
                total = len(decoder.file_data_definitions()) or np.inf
                for index, (track, packet) in enumerate(decoder):
                    self.done = index / total
                    if f"{track.data_type}:{track.id}" == name:
                        yield packet


class PropheseeRecording(Recording):
    format = "Prophesee RAW"
    sensor = "events"

    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(str(path))
        with self._decoder() as decoder:
            self.size = None if decoder.dimensions == _UNSTATED else decoder.dimensions
        with path.open("rb") as file:
            plugin = re.search(rb"% plugin_name (\S+)", file.read(4096))
        sizes = (size for name, size in PROPHESEE_SENSORS.items() if plugin and name.encode() in plugin[1])
        self.size = self.size or options.size or next(sizes, None)

    def events(self) -> Iterator[np.ndarray]:
        with reading(self.name, self.format), self._decoder() as decoder:
            yield from coalesce(_events(packet["events"], self.name) for packet in decoder if "events" in packet)

    def _decoder(self) -> Any:
        return _faery(self.name).evt.Decoder(self.name, _UNSTATED, None)
