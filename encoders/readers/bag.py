"""ROS 1 and ROS 2 bags. Topics are found by their type of message, whatever they are called."""

from __future__ import annotations

import io
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from encoders.events.array import coalesce
from encoders.recording import IMAGES, Frame, ReadOptions, Recording, Wanted, every, first_frame_size
from encoders.ros.bagfile import FORMAT, BagFile
from encoders.ros.event_messages import EventMessages, holds_events
from encoders.ros.sensor_messages import (
    COMPRESSED_IMAGE,
    holds_fixes,
    holds_images,
    holds_imu,
    image_of,
    read_fixes,
    read_imu,
)
from lava_models.base.errors import RecordingError


class BagRecording(Recording):
    """Where the events are on the sensor's own clock, the times of all else are shifted onto it."""

    format = FORMAT
    video = True

    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(str(path))
        self._bag = BagFile(path)
        self.topics = {name: topic.kind.replace("/msg/", "/") for name, topic in self._bag.topics.items()}
        cameras = _topics(self._bag, holds_events)
        images = _topics(self._bag, holds_images)
        self._topic = self._choose(options.topic, cameras, images)
        self._streams = _frame_streams(images, self._topic)
        self.frame_streams = list(self._streams)
        carried = [self._topic, *images, _first_topic(self._bag, holds_fixes), _first_topic(self._bag, holds_imu)]
        self.unread = [topic for topic in self.topics if topic not in carried]
        self._clock_shift_us = 0
        if self._topic in cameras:
            self.sensor = "events"
            self._inspect_events()
        elif self._topic:
            self.sensor = "frames"
            self.size = first_frame_size(self)

    def events(self) -> Iterator[np.ndarray]:
        if self.sensor != "events":
            return iter(())
        decoder = EventMessages(self._bag, self._bag.topics[self._topic])
        return coalesce(decoder.decode(raw) for raw in self._event_messages())

    def frames(self, wanted: Wanted = every, stream: str = IMAGES) -> Iterator[Frame]:
        if stream not in self._streams:
            return
        topic = self._streams[stream]
        for index, (stamp_us, message) in enumerate(self._bag.decoded(topic)):
            self.done = index / self._bag.topics[topic].messages
            t_us = stamp_us + self._clock_shift_us
            if wanted(t_us):
                yield Frame(self._image(message, topic), t_us)

    def fixes(self) -> np.ndarray:
        bag, topic = self._find(holds_fixes, "GPS")
        return self._shifted(read_fixes(bag, topic)) if topic else super().fixes()

    def imu(self) -> np.ndarray:
        bag, topic = self._find(holds_imu, "IMU")
        return self._shifted(read_imu(bag, topic)) if topic else super().imu()

    def _choose(self, wish: str | None, cameras: list[str], images: list[str]) -> str:
        """The topic to learn from: the one asked for; else events, else frames, else depth; else none."""
        if wish is not None:
            for topic in cameras + images:
                if topic.strip("/") == wish.strip("/"):
                    return topic
            listing = ", ".join(cameras + images) or "none"
            raise RecordingError(f"{self.name} has no camera at {wish}; it has {listing}.")
        choices = cameras or _without_depth(images) or images
        if len(choices) > 1:
            sensor = "events" if cameras else "frames"
            raise RecordingError(
                f"{self.name} has {sensor} from several cameras: {', '.join(choices)}. Choose one with --topic."
            )
        return next(iter(choices), "")

    def _event_messages(self) -> Iterator[memoryview]:
        count = self._bag.topics[self._topic].messages
        for index, (_, raw) in enumerate(self._bag.messages(self._topic)):
            self.done = index / count
            yield raw

    def _inspect_events(self) -> None:
        """Take the size and the clock from the first message that has events."""
        decoder = EventMessages(self._bag, self._bag.topics[self._topic])
        for recorded_ns, raw in self._bag.messages(self._topic):
            events = decoder.decode(raw)
            self.size = decoder.size
            if len(events):
                if decoder.on_sensor_clock:
                    self._clock_shift_us = int(events["t"][-1]) - recorded_ns // 1000
                return

    def _image(self, message: Any, topic: str) -> np.ndarray:
        if self._bag.topics[topic].kind != COMPRESSED_IMAGE:
            return image_of(message, self.name)
        from encoders.readers.images import read_image

        return read_image(io.BytesIO(message.data.tobytes()), self.name)

    def _find(self, fits: Callable[[str], bool], sensor: str) -> tuple[BagFile, str | None]:
        """A topic in this bag or, as the Delft set has it, in the bag of that sensor beside it."""
        bag = self._bag
        beside = bag.path.with_name(bag.path.name.replace("DVS.bag", f"{sensor}.bag"))
        if not _topics(bag, fits) and beside != bag.path and beside.exists():
            bag = BagFile(beside)
        return bag, _first_topic(bag, fits)

    def _shifted(self, rows: np.ndarray) -> np.ndarray:
        rows["t"] += self._clock_shift_us
        return rows


def _topics(bag: BagFile, fits: Callable[[str], bool]) -> list[str]:
    return [name for name, topic in bag.topics.items() if fits(topic.kind)]


def _first_topic(bag: BagFile, fits: Callable[[str], bool]) -> str | None:
    return next(iter(_topics(bag, fits)), None)


def _without_depth(images: list[str]) -> list[str]:
    return [topic for topic in images if "depth" not in topic.lower()]


def _frame_streams(images: list[str], chosen: str) -> dict[str, str]:
    """The topic of each stream. `IMAGES` is the chosen one, or else the first that is not depth."""
    main = chosen if chosen in images else next(iter(_without_depth(images)), None)
    streams = {}
    for topic in images:
        stream = IMAGES if topic == main else re.sub(r"\W+", "_", topic).strip("_")
        streams[stream] = topic
    return streams
