"""Each protocol's options, and the rules for when they have an effect. A docstring is the command's help."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from eval.options.base import Options, Rule, flag, not_with, only_with
from eval.options.groups import (
    MATRIX_IS_THE_WHOLE_TRUTH,
    OWN_OR_SIMULATED,
    SIMULATION,
    TRACK_SETS_THE_LENGTH,
    TRUTH,
    BackendChoice,
    ChipChoice,
    EncoderChoice,
    Models,
    OwnRides,
    PublicData,
    RouteCount,
    Seeded,
    SensorChoice,
    Simulation,
)
from eval.options.worlds import CameraChoice, WorldChoice
from lava_models.base.errors import SettingError

if TYPE_CHECKING:
    from encoders.readers import Source


@dataclass(frozen=True, kw_only=True)
class OpenLoop(EncoderChoice, Models, SensorChoice, Simulation, OwnRides):
    """Models are shown two rides: one's own, or else simulated ones."""

    rules: ClassVar[tuple[Rule, ...]] = (*OWN_OR_SIMULATED, TRACK_SETS_THE_LENGTH, MATRIX_IS_THE_WHOLE_TRUTH)


@dataclass(frozen=True, kw_only=True)
class CapacityOptions(BackendChoice, OpenLoop):
    """How much route a model can hold."""

    protocol = "capacity"
    # Beside a track, the length is still that of the other routes.
    rules = (
        *OWN_OR_SIMULATED,
        MATRIX_IS_THE_WHOLE_TRUTH,
        only_with("teach", "others", "video"),
        only_with("repeat", *TRUTH),
        only_with("video", "other_videos", "offset_s"),
    )

    others: Sequence[Source] = field(
        default=(), metadata=flag("--other", "A ride elsewhere, to splice in.", list[Path], metavar="<path>")
    )
    video: Path | None = field(
        default=None, metadata=flag("--video", "Forward video beside the taught events; see --offset.")
    )
    other_videos: Sequence[Path] = field(
        default=(), metadata=flag("--other-video", "Video of a ride elsewhere.", list[Path], metavar="<path>")
    )
    offset_s: float | None = None  # Of the video's clock. The command line gives it as it gives a reading option.


@dataclass(frozen=True, kw_only=True)
class ParityOptions(BackendChoice, OpenLoop):
    """Each spiking model against its float reference."""

    protocol = "parity"


@dataclass(frozen=True, kw_only=True)
class PlacesOptions(BackendChoice, OpenLoop, PublicData):
    """Place recognition, on the public sets or on other rides."""

    protocol = "places"
    # Beside a matrix, positions still give the error in metres.
    rules = (
        *OWN_OR_SIMULATED,
        not_with("teach", "data"),
        not_with("data", *SIMULATION),
        TRACK_SETS_THE_LENGTH,
        not_with("ground_truth", "tolerance_m"),
    )


@dataclass(frozen=True, kw_only=True)
class HeadingOptions(BackendChoice, Models, PublicData):
    """The reported turn, against the shifts of Stromovka's frames."""

    protocol = "heading"


@dataclass(frozen=True, kw_only=True)
class SevilleOptions(BackendChoice, Models, RouteCount, PublicData):
    """Ardin's protocol on the routes of desert ants."""

    protocol = "seville"


@dataclass(frozen=True, kw_only=True)
class InputsOptions(BackendChoice, OpenLoop, PublicData):
    """Contrast, spectrum, and the size and number of views."""

    protocol = "inputs"


@dataclass(frozen=True, kw_only=True)
class FollowOptions(BackendChoice, EncoderChoice, Models, CameraChoice, RouteCount, WorldChoice, PublicData):
    """Steering along whole tracks, in simulation."""

    protocol = "follow"
    rules = (not_with("track", "data"), not_with("worlds", "data"), only_with("worlds", "second_sky"))

    carries: int | None = field(
        default=None,
        metadata=flag("--carries", "How often the agent is carried elsewhere; 0 saves time.", int, limits=(0, 10**5)),
    )


@dataclass(frozen=True, kw_only=True)
class EnergyOptions(ChipChoice, OpenLoop):
    """Familiarity against energy."""

    protocol = "energy"

    cpu_watts: float | None = field(
        default=None,
        metadata=flag("--cpu-watts", "A busy core's power, where RAPL cannot be read.", float, limits=(0.001, 10_000)),
    )


@dataclass(frozen=True, kw_only=True)
class CompassOptions(BackendChoice, EncoderChoice, Models, Simulation, OwnRides, PublicData):
    """An autoencoder as a visual compass."""

    protocol = "compass"
    # Beside a matrix, positions still give the headings, and the tolerance the distances.
    rules = (*OWN_OR_SIMULATED, not_with("teach", "data"), TRACK_SETS_THE_LENGTH)


@dataclass(frozen=True, kw_only=True)
class CorridorOptions(ChipChoice, Seeded, PublicData):
    """Following a corridor by learned optic flow."""

    protocol = "corridor"
    rules = (not_with("test_texture", "data"),)

    test_texture: Path | None = field(default=None, metadata=flag("--test-texture", "An image for the unseen walls."))


PROTOCOLS: dict[str, type[Options]] = {
    kind.protocol: kind
    for kind in (
        CapacityOptions,
        ParityOptions,
        PlacesOptions,
        HeadingOptions,
        SevilleOptions,
        InputsOptions,
        FollowOptions,
        EnergyOptions,
        CompassOptions,
        CorridorOptions,
    )
}
"""Each has a module of its name in `eval.protocols`, which measures, and one in `eval.reports`."""


def options_of(protocol: str) -> type[Options]:
    if protocol not in PROTOCOLS:
        raise SettingError(f"there is no protocol {protocol!r}; choose from {', '.join(PROTOCOLS)}.")
    return PROTOCOLS[protocol]
