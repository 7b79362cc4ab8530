"""Insect-style route memory: ride a route once, then know where you are and which way to turn."""

from encoders.events.array import EVENT
from encoders.optics.camera import Camera, Mirror
from kenyon.follower import Follower
from kenyon.learning.autoencoder import train_encoder
from kenyon.memory import Memory, learn, load, read_events
from kenyon.readings import READING, write_csv
from lava_models.base.errors import (
    BackendError,
    KenyonError,
    MemoryFileError,
    OutputError,
    ProcessError,
    RecordingError,
    SettingError,
)
from lava_models.circuit import INPUT, Circuit, Population, Projection
from lava_models.circuit.neurons import Graded, Lif
from lava_models.circuit.rules import Stdp, TeacherGated
from lava_models.circuit.wiring import AllToAll, OneToOne, RandomWiring
from lava_models.runtime.lava_import import import_lava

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
