"""ROS 1 and ROS 2 bags. Topics are found by their type of message, whatever they are called."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from encoders.events.array import coalesce
from encoders.recording import IMAGES, Frame, ReadOptions, Recording, Wanted, every, reading
from encoders.ros import sensor_messages
from encoders.ros.bagfile import BagFile
from encoders.ros.event_messages import EventMessages, holds_events
from lava_models.base.errors import RecordingError


class BagRecording(Recording):
    format = "a ROS bag"
    video = True

    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(str(path))
        bag = self._bag = BagFile(path)
        self.topics = {topic: c.msgtype.replace("/msg/", "/") for topic, c in bag.connections.items()}
        cameras = [topic for topic, connection in bag.connections.items() if holds_events(connection)]
        images = _topics(bag, lambda kind: kind in (sensor_messages.IMAGE, sensor_messages.COMPRESSED_IMAGE))
        plain = [topic for topic in images if "depth" not in topic.lower()]
        self._topic = self._choose(options.topic, cameras, plain, images)
        main = self._topic if self._topic in images else next(iter(plain), None)
        self._streams = {IMAGES if topic == main else _stream_name(topic): topic for topic in images}
        self.frame_streams = list(self._streams)
        carried = _topics(bag, sensor_messages.holds_fixes)[:1] + _topics(bag, _is_imu)[:1] + images
        self.unread = [topic for topic in self.topics if topic not in (self._topic, *carried)]
        self._clock_shift_us = 0
        if self._topic in cameras:
            self.sensor = "events"
            self._inspect_events()
        elif self._topic:
            height, width = next(self.frames()).image.shape[:2]
            self.sensor, self.size = "frames", (width, height)

    def events(self) -> Iterator[np.ndarray]:
        return coalesce(chunk for _, _, chunk in self._decoded()) if self.sensor == "events" else iter(())

    def frames(self, wanted: Wanted = every, stream: str = IMAGES) -> Iterator[Frame]:
        if topic := self._streams.get(stream):
            with reading(self.name, self.format):
                for index, (t_us, message) in enumerate(self._bag.decoded(topic)):
                    self.done, t_us = index / self._bag.counts[topic], t_us + self._clock_shift_us
                    if wanted(t_us):
                        yield Frame(sensor_messages.image_of(message, self.name), t_us)

    def fixes(self) -> np.ndarray:
        bag, topic = self._find(sensor_messages.holds_fixes, "GPS")
        return self._shifted(sensor_messages.read_fixes(bag, topic)) if topic else super().fixes()

    def imu(self) -> np.ndarray:
        bag, topic = self._find(_is_imu, "IMU")
        return self._shifted(sensor_messages.read_imu(bag, topic)) if topic else super().imu()

    def _choose(self, wish: str | None, cameras: list[str], plain: list[str], images: list[str]) -> str:
        if wish is not None:
            for topic in cameras + images:
                if topic.strip("/") == wish.strip("/"):
                    return topic
            raise RecordingError(
                f"{self.name} has no camera at {wish}; it has {', '.join(cameras + images) or 'none'}."
            )
        choices = cameras or plain or images
        if len(choices) > 1:
            raise RecordingError(
                f"{self.name} has {'events' if cameras else 'frames'} from several cameras: "
                f"{', '.join(choices)}. Choose one with --topic."
            )
        return next(iter(choices), "")

    def _decoded(self) -> Iterator[tuple[EventMessages, int, np.ndarray]]:
        with reading(self.name, self.format):
            messages = EventMessages(self._bag.connections[self._topic], self._bag.ros1)
            for index, (time_ns, raw) in enumerate(self._bag.messages(self._topic)):
                self.done = index / self._bag.counts[self._topic]
                yield messages, time_ns, messages.decode(raw)

    def _inspect_events(self) -> None:
        for messages, time_ns, chunk in self._decoded():
            self.size = messages.size
            if len(chunk):
                self._clock_shift_us = messages.on_sensor_clock * int(chunk["t"][-1] - time_ns // 1000)
                return

    def _find(self, fits: Callable[[str], bool], sibling: str) -> tuple[BagFile, str]:
        """A topic in this bag or, as the Delft set has it, in the bag of that sensor beside it."""
        bag, path = self._bag, self._bag.path
        beside = path.with_name(path.name.replace("DVS.bag", f"{sibling}.bag"))
        if not _topics(bag, fits) and beside != path and beside.exists():
            bag = BagFile(beside)
        return bag, next(iter(_topics(bag, fits)), "")

    def _shifted(self, rows: np.ndarray) -> np.ndarray:
        rows["t"] += self._clock_shift_us
        return rows


def _is_imu(kind: str) -> bool:
    return kind == sensor_messages.IMU_MESSAGE


def _topics(bag: BagFile, fits: Callable[[str], bool]) -> list[str]:
    return [topic for topic, connection in bag.connections.items() if fits(connection.msgtype)]


def _stream_name(topic: str) -> str:
    return re.sub(r"\W+", "_", topic).strip("_")
