"""Ways to write and read small recordings."""

import numpy as np
import pytest
from rosbags.rosbag1 import Writer

import kenyon
from encoders.events.array import EVENT, join
from encoders.recording import Frame, Recording
from encoders.ros.event_arrays import EVENT_ARRAY, event_types, pack_event_array
from encoders.writers import write_recording
from eval.bench.formats import write_ros2, write_with_faery

SIZE = (240, 180)


class Made(Recording):
    """Events, and streams of frames that begin with them."""

    sensor = "events"
    size = SIZE

    def __init__(self, events, **streams):
        super().__init__("made")
        self._events = events
        self._streams = streams
        self.frame_streams = list(streams)

    def events(self):
        return iter([self._events])

    def frames(self, wanted=None, stream="images"):
        return (Frame(image, int(self._events["t"][0]) + k) for k, image in enumerate(self._streams[stream]))


@pytest.fixture(scope="session")
def made():
    return Made


@pytest.fixture(scope="session")
def saved():
    def save(events, path):
        if path.suffix in (".mcap", ".db3"):
            write_ros2([events], SIZE, path)
        elif path.suffix in (".aedat4", ".raw"):
            write_with_faery(events, SIZE, path)
        elif path.suffix == ".npy":
            np.save(path, events)
        else:
            write_recording(Made(events), path)
        return path

    return save


@pytest.fixture(scope="session")
def read():
    def read_all(path, **options):
        return join(list(kenyon.read_events(path, **options)))

    return read_all


@pytest.fixture(scope="session")
def bag_of():
    def write_bag(path, topics, compression=None, delay_ns=0):
        """`topics` maps each name to its raw messages."""
        writer = Writer(path)
        if compression:
            writer.set_compression(Writer.CompressionFormat[compression])
        with writer:
            for topic, messages in topics.items():
                connection = writer.add_connection(topic, EVENT_ARRAY, typestore=event_types())
                for index, raw in enumerate(messages):
                    writer.write(connection, 1_700_000_000 * 10**9 + index * 10**7 + delay_ns, raw)
        return path

    return write_bag


@pytest.fixture(scope="session")
def messages():
    def pack(events, size=SIZE):
        return [pack_event_array(part, size, 0) for part in np.array_split(events, 30)]

    return pack


@pytest.fixture(scope="module")
def clean(event_memory, events):
    return event_memory.recall(events, "direct")


@pytest.fixture
def few():
    """Forty events on the Unix clock, each with its own pixel."""
    return np.array([(3 + 5 * k, 170 - 4 * k, 1_700_000_000_000_000 + 37 * k, k % 3 == 0) for k in range(40)], EVENT)
