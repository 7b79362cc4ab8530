"""The camera makers' own formats, through faery: iniVation's AEDAT 4 and Prophesee's RAW."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from encoders.events.array import coalesce, make_events
from encoders.recording import IMAGES, IMU, Frame, ReadOptions, Recording, Wanted, every, reading
from lava_models.base.errors import RecordingError

STANDARD_GRAVITY = 9.80665
PROPHESEE_SENSORS = {"genx320": (320, 320), "gen3": (640, 480), "gen4": (1280, 720), "imx636": (1280, 720)}
FAERY_ERRORS = (OSError, RuntimeError, ValueError)

_AEDAT_MAGIC = b"#!AER-DAT"
_RAW_HEADER_BYTES = 4096
_UNSTATED = (2048, 2048)
"""The size that faery is told to assume where a file states none: the most that the encodings can address."""


def _faery(name: str) -> Any:
    try:
        import faery
    except ImportError:
        raise RecordingError(f"reading {name} needs the package faery: pip install faery.") from None
    return faery


def _events(packet: np.ndarray, name: str) -> np.ndarray:
    return make_events(packet["x"], packet["y"], packet["t"], packet["on"], name)


def _head(path: Path, length: int) -> bytes:
    with path.open("rb") as file:
        return file.read(length)


class AedatRecording(Recording):
    """Its topics are the file's tracks, such as `events:0`."""

    format = "AEDAT 4"
    video = True

    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(str(path))
        version = _head(path, len(_AEDAT_MAGIC) + 3).removeprefix(_AEDAT_MAGIC).decode("ascii", "replace")
        if not version.startswith("4"):
            raise RecordingError(
                f"{path} is AEDAT {version}; Kenyon reads AEDAT 4. "
                "Convert it with iniVation's DV software, or export it as text from jAER."
            )
        with self._decoder() as decoder:
            listed = decoder.tracks()
        tracks = {_topic_of(track): track for track in listed}
        self.topics = {topic: track.data_type for topic, track in tracks.items()}
        self._topic = self._choose(options.topic)
        self.size = tracks[self._topic].dimensions
        self.sensor = "events" if self.topics[self._topic] == "events" else "frames"
        self._frame_topic = self._topic if self.sensor == "frames" else self._first_topic("frame")
        if self._frame_topic:
            self.frame_streams = [IMAGES]
        carried = [self._topic, self._frame_topic, *self._topics("imus")]
        self.unread = [topic for topic in self.topics if topic not in carried]

    def events(self) -> Iterator[np.ndarray]:
        if self.sensor != "events":
            return iter(())
        return coalesce(_events(packet, self.name) for packet in self._packets(self._topic))

    def frames(self, wanted: Wanted = every, stream: str = IMAGES) -> Iterator[Frame]:
        return (Frame(frame.pixels, frame.t) for frame in self._packets(self._frame_topic) if wanted(frame.t))

    def imu(self) -> np.ndarray:
        packets = list(self._packets(self._first_topic("imus")))
        if not packets:
            return super().imu()
        samples = np.concatenate(packets)
        rows = np.empty(len(samples), IMU)
        rows["t"] = samples["t"]
        for axis in "xyz":
            rows[f"a_{axis}"] = samples[f"accelerometer_{axis}"] * STANDARD_GRAVITY
            rows[f"w_{axis}"] = np.radians(samples[f"gyroscope_{axis}"])
        return rows

    def _topics(self, kind: str) -> list[str]:
        return [topic for topic in self.topics if self.topics[topic] == kind]

    def _first_topic(self, kind: str) -> str | None:
        return next(iter(self._topics(kind)), None)

    def _choose(self, wish: str | None) -> str:
        cameras = self._topics("events")
        frames = self._topics("frame")
        if wish in cameras + frames:
            return wish
        choices = cameras or frames
        if wish is not None or len(choices) != 1:
            raise RecordingError(f"{self.name} has {', '.join(cameras + frames)}. Choose one with --topic.")
        return choices[0]

    def _packets(self, topic: str | None) -> Iterator[Any]:
        if topic is None:
            return
        for done, track, packet in self._all_packets():
            self.done = done
            if _topic_of(track) == topic:
                yield packet

    def _all_packets(self) -> Iterator[tuple[float, Any, Any]]:
        with self._decoder() as decoder:
            count = len(decoder.file_data_definitions()) or math.inf
            for index, (track, packet) in enumerate(decoder):
                yield index / count, track, packet

    @contextmanager
    def _decoder(self) -> Iterator[Any]:
        """The block counts as the library's."""
        faery = _faery(self.name)
        with reading(self.name, self.format, FAERY_ERRORS), faery.aedat.Decoder(self.name) as decoder:
            yield decoder


def _topic_of(track: Any) -> str:
    return f"{track.data_type}:{track.id}"


class PropheseeRecording(Recording):
    format = "Prophesee RAW"
    sensor = "events"

    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(str(path))
        with self._decoder() as decoder:
            self.size = decoder.dimensions
        if self.size == _UNSTATED:
            self.size = options.size or _size_by_plugin(path)

    def events(self) -> Iterator[np.ndarray]:
        return coalesce(_events(packet["events"], self.name) for packet in self._packets() if "events" in packet)

    def _packets(self) -> Iterator[dict[str, np.ndarray]]:
        with self._decoder() as decoder:
            yield from decoder

    @contextmanager
    def _decoder(self) -> Iterator[Any]:
        """The block counts as the library's."""
        faery = _faery(self.name)
        with reading(self.name, self.format, FAERY_ERRORS), faery.evt.Decoder(self.name, _UNSTATED, None) as decoder:
            yield decoder


def _size_by_plugin(path: Path) -> tuple[int, int] | None:
    """Older files state no size, but name the driver that recorded them."""
    plugin = re.search(rb"% plugin_name (\S+)", _head(path, _RAW_HEADER_BYTES))
    if plugin is None:
        return None
    return next((size for sensor, size in PROPHESEE_SENSORS.items() if sensor.encode() in plugin[1]), None)
