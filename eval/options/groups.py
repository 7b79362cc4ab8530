"""Groups of options that several protocols share. A protocol's options inherit those that it takes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from eval.options.base import Options, flag, not_with, only_with
from lava_models.base.errors import SettingError

if TYPE_CHECKING:
    from encoders.optics.camera import CameraLike
    from encoders.optics.views import Sensor
    from encoders.readers import Source
    from eval.subjects import ModelSpec

SENSORS: tuple[Sensor, ...] = ("frames", "events")
POSITIONS = ("teach_positions", "repeat_positions")
TRUTH = ("ground_truth", *POSITIONS, "tolerance_m")
SIMULATION = ("length_m", "track", "sky", "sensor")

OWN_OR_SIMULATED = (only_with("teach", "repeat", "camera", *TRUTH, "reading"), not_with("teach", *SIMULATION))
TRACK_SETS_THE_LENGTH = not_with("track", "length_m")
MATRIX_IS_THE_WHOLE_TRUTH = not_with("ground_truth", *POSITIONS, "tolerance_m")


@dataclass(frozen=True, kw_only=True)
class Seeded(Options):
    """For whatever draws random numbers."""

    seed: int = field(
        default=0, metadata=flag("--seed", "Picks everything that is random.", int, limits=(0, 2**32 - 1))
    )


@dataclass(frozen=True, kw_only=True)
class Models(Seeded):
    """`models` are names, circuits or one's own models; a mapping gives them names."""

    models: Sequence[ModelSpec] | Mapping[str, ModelSpec] = field(
        default=(), metadata=flag("--model", "A model to test; give it again for more.", list[str], metavar="NAME")
    )
    settings: Mapping[str, Any] = field(
        default_factory=dict,
        metadata=flag("--set", "Change a model's setting, as in kc_count=4000.", list[str], metavar="NAME=VALUE"),
    )
    seeds: int | None = field(
        default=None, metadata=flag("--seeds", "How many seeds, counted from --seed.", int, limits=(1, 1000))
    )

    def seed_list(self, usual_count: int) -> list[int]:
        return list(range(self.seed, self.seed + (self.seeds or usual_count)))


@dataclass(frozen=True, kw_only=True)
class BackendChoice(Options):
    """For protocols that can run the models on any back end."""

    backend: str | None = field(
        default=None, metadata=flag("--backend", "Where the spiking models run. Default: direct; lava for parity.", str)
    )


@dataclass(frozen=True, kw_only=True)
class EncoderChoice(Options):
    """For protocols whose camera can be a full panorama."""

    encoder: Path | None = field(
        default=None, metadata=flag("--encoder", "A trained autoencoder to feed the models; compass then trains none.")
    )


@dataclass(frozen=True, kw_only=True)
class ChipChoice(Options):
    """For protocols that estimate energy."""

    profile: str = field(
        default="oheo-gulch", metadata=flag("--profile", "A chip's profile, by name or as a TOML file.", str)
    )


@dataclass(frozen=True, kw_only=True)
class RouteCount(Options):
    """For protocols that ride several routes."""

    routes: int | None = field(default=None, metadata=flag("--routes", "Only so many routes.", int, limits=(1, 1000)))


@dataclass(frozen=True, kw_only=True)
class OwnRides(Options):
    """Recordings with GNSS need no other truth. `reading` has the keywords of `ReadOptions`."""

    teach: Source | None = field(default=None, metadata=flag("--teach", "Your own ride to teach."))
    repeat: Source | None = field(default=None, metadata=flag("--repeat", "Your own second ride."))
    camera: CameraLike | None = field(
        default=None,
        metadata=flag("--camera", "forward[:FOV], panorama[:FOV], navdataset, or a file from `kenyon calibrate`.", str),
    )
    ground_truth: Path | None = field(
        default=None, metadata=flag("--ground-truth", "A .npy matrix, with a row for each view of the second ride.")
    )
    teach_positions: Path | None = field(
        default=None, metadata=flag("--teach-positions", "Positions of the taught ride.")
    )
    repeat_positions: Path | None = field(
        default=None, metadata=flag("--repeat-positions", "Positions of the second ride.")
    )
    tolerance_m: float | None = field(
        default=None,
        metadata=flag("--tolerance-m", "Positions this close are the same place.", float, limits=(1e-6, 10**8)),
    )
    reading: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.teach is not None and self.camera is None:
            raise SettingError("say which camera made the recordings, with --camera.")


@dataclass(frozen=True, kw_only=True)
class Simulation(Seeded):
    """The world in which rides are simulated."""

    length_m: float | None = field(
        default=None, metadata=flag("--length-m", "The length of a simulated route.", float, limits=(0.001, 10**8))
    )
    track: Path | None = field(
        default=None, metadata=flag("--track", "Simulate along the tracks of this GPX, KML, KMZ or CSV file.")
    )
    sky: Path | None = field(default=None, metadata=flag("--sky", "A 360 degree photograph for the simulated sky."))


@dataclass(frozen=True, kw_only=True)
class SensorChoice(Options):
    """For protocols that can simulate either sensor."""

    sensor: Sensor | None = field(default=None, metadata=flag("--sensor", "Simulate only frames, or only events.", str))

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.sensor not in (None, *SENSORS):
            raise SettingError(f"the sensor is frames or events, not {self.sensor!r}.")

    @property
    def sensors(self) -> tuple[Sensor, ...]:
        return (self.sensor,) if self.sensor else SENSORS


@dataclass(frozen=True, kw_only=True)
class PublicData(Options):
    """For protocols that read some of the public sets."""

    data: Path | None = field(
        default=None, metadata=flag("--data", "The folder with seville/, brisbane/ and the other public sets.")
    )

    def data_folder(self) -> Path | None:
        if self.data is None:
            return None
        if not Path(self.data).is_dir():
            raise SettingError(f"the data folder {self.data} does not exist.")
        return Path(self.data)

    def data_files(self, pattern: str) -> list[Path]:
        """What the data folder has of this pattern. A folder that has none is refused."""
        folder = self.data_folder()
        files = sorted(folder.glob(pattern)) if folder else []
        if not files:
            self.refuse(["data"], f"as {folder} has no {pattern}")
        return files
