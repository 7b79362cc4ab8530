"""Insect-style route memory: ride a route once, then know where you are and which way to turn."""

from encoders.camera import Camera, Mirror
from encoders.events import EVENT
from kenyon.coded import train_encoder
from kenyon.follower import Follower
from kenyon.memory import Memory, learn, load, read_events
from kenyon.readings import READING, write_csv
from lava_models.circuit import INPUT, Circuit, Population, Projection
from lava_models.errors import (
    BackendError,
    KenyonError,
    MemoryFileError,
    OutputError,
    ProcessError,
    RecordingError,
    SettingError,
)
from lava_models.lava_import import import_lava
from lava_models.neurons import Graded, Lif
from lava_models.rules import Stdp, TeacherGated
from lava_models.wiring import AllToAll, OneToOne, RandomWiring

__all__ = [
    "EVENT",
    "INPUT",
    "READING",
    "AllToAll",
    "BackendError",
    "Camera",
    "Circuit",
    "Follower",
    "Graded",
    "KenyonError",
    "Lif",
    "Memory",
    "MemoryFileError",
    "Mirror",
    "OneToOne",
    "OutputError",
    "Population",
    "ProcessError",
    "Projection",
    "RandomWiring",
    "RecordingError",
    "SettingError",
    "Stdp",
    "TeacherGated",
    "import_lava",
    "learn",
    "load",
    "read_events",
    "train_encoder",
    "write_csv",
]
