"""The schema of format 2: every table of the file's JSON, with its keys and their types.

A record's `tag` and keys are the format, and never change. `holds` makes what stands for it in memory
today. When a field of that class is renamed, rename the record's attribute too, and keep the key with
`field(name=...)`.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar, Literal

from msgspec import Struct, field

from encoders.autoencoder.code import Code
from encoders.events.denoise import Denoising
from encoders.optics.camera import Camera, Mirror
from encoders.optics.views import ViewSettings
from encoders.spiking.adaptive_pns import AdaptivePns
from encoders.spiking.centre_surround import CentreSurround
from encoders.spiking.edges import Edges
from encoders.spiking.lobe import OpticLobe
from encoders.spiking.pixels import Pixels
from kenyon.contents import Contents, Levels, Matrix, Route
from kenyon.readout.tracking import Motion, Opening, Steering, Tracking, Weighing
from lava_models.circuit import Circuit, Population, Projection
from lava_models.circuit.neurons import Conductance, Graded, Izhikevich, Lif
from lava_models.circuit.rules import Stdp, TeacherGated, ThreeFactor
from lava_models.circuit.wiring import AllToAll, OneToOne, RandomWiring, Synapses


class Array(Struct, forbid_unknown_fields=True):
    """Stands for an array, which is the HDF5 `dataset` of that name, flattened."""

    dataset: str
    coding: Literal["plain", "bits", "differences"]
    dtype: str
    shape: tuple[int, ...]


class Record(Struct, tag_field="type", forbid_unknown_fields=True):
    holds: ClassVar[Callable[..., Any]]


class MirrorRecord(Record, tag="Mirror"):
    holds = Mirror
    centre: tuple[float, float]
    inner_radius: float
    outer_radius: float
    ahead_deg: float
    clockwise: bool
    outer_is_top: bool


class CameraRecord(Record, tag="Camera"):
    holds = Camera
    kind: Literal["forward", "panorama", "mirror"]
    fov_deg: float | None
    size: tuple[int, int] | None
    mirror: MirrorRecord | None


class DenoisingRecord(Record, tag="Denoising"):
    holds = Denoising
    background_ms: float
    refractory_ms: float
    hot_ratio: float
    flash_ratio: float


class ViewsRecord(Record, tag="Viewing"):
    holds = ViewSettings
    sensor: Literal["frames", "events"]
    columns: int
    rows: int
    view_ms: float
    slices: int
    trace: float
    polarity: bool
    horizon_ms: float
    denoising: DenoisingRecord


class CodeRecord(Record, tag="Code"):
    holds = Code
    digest: str
    path: str


class EncoderRecord(Record):
    columns: int
    rows: int
    wraps: bool
    shifts: tuple[int, ...]
    column_deg: float | None
    steps: int
    code: CodeRecord | None


class EdgesRecord(Record, tag="Edges"):
    holds = Edges
    cell_px: int
    dark: float
    blur: float
    contrast: float
    surround: float
    signed: float
    sky: float


class CentreSurroundRecord(Record, tag="CentreSurround"):
    holds = CentreSurround
    dark: float
    blur: float
    surround: float
    contrast: float
    level_rows: bool


class LobeRecord(EncoderRecord, tag="OpticLobe"):
    holds = OpticLobe
    filter: EdgesRecord | CentreSurroundRecord | None
    lobe_columns: int
    lobes: int
    adapt_views: float
    shared_variance: float
    strobe: bool
    mean: Array | None
    variance: Array | None


class PixelsRecord(EncoderRecord, tag="Pixels"):
    holds = Pixels
    window: int
    width: int
    height: int
    preprocessing: Literal["ardin", "thesis", "plain"]
    norm: float
    spike_unit: float
    driven_steps: int


class AdaptivePnsRecord(EncoderRecord, tag="AdaptivePns"):
    holds = AdaptivePns
    from_frames: bool


class LifRecord(Record, tag="Lif"):
    holds = Lif
    du: int
    dv: int
    vth: int
    bias_mant: int | Array
    bias_exp: int


class GradedRecord(Record, tag="Graded"):
    holds = Graded


class IzhikevichRecord(Record, tag="Izhikevich"):
    holds = Izhikevich
    capacitance: float
    k: float
    v_rest: float
    v_threshold: float
    a: float
    b: float
    c: float
    d: float
    substeps: int


class PopulationRecord(Record, tag="Population"):
    holds = Population
    name: str
    size: int
    neuron: LifRecord | GradedRecord | IzhikevichRecord


class SynapsesRecord(Record, tag="Synapses"):
    holds = Synapses
    starts: Array
    targets: Array
    values: Array


class AllToAllRecord(Record, tag="AllToAll"):
    holds = AllToAll
    weight: float


class OneToOneRecord(Record, tag="OneToOne"):
    holds = OneToOne
    weight: float


class RandomWiringRecord(Record, tag="RandomWiring"):
    holds = RandomWiring
    fan_in: int
    weights: tuple[float, ...]
    seed: int
    first: int
    count: int | None
    opponent: int


class TeacherGatedRecord(Record, tag="TeacherGated"):
    holds = TeacherGated
    change: int
    one_bit: bool


class StdpRecord(Record, tag="Stdp"):
    holds = Stdp
    rate: float
    tau_steps: float


class ThreeFactorRecord(Record, tag="ThreeFactor"):
    holds = ThreeFactor
    amine: float
    release_step: int
    pairing_ms: float
    tag_ms: float
    amine_ms: float
    floor: float


class ConductanceRecord(Record, tag="Conductance"):
    holds = Conductance
    quantum: float
    tau_ms: float


class ProjectionRecord(Record, tag="Projection"):
    holds = Projection
    source: str
    target: str
    weights: SynapsesRecord | AllToAllRecord | OneToOneRecord | RandomWiringRecord
    weight_exp: int
    rule: TeacherGatedRecord | StdpRecord | ThreeFactorRecord | None
    learned: Array | None
    conductance: ConductanceRecord | None


class CircuitRecord(Record, tag="Circuit"):
    holds = Circuit
    inputs: int
    steps: int
    populations: tuple[PopulationRecord, ...]
    projections: tuple[ProjectionRecord, ...]
    outputs: tuple[str, ...]
    graded_input: bool


class MatrixRecord(Record, tag="Matrix"):
    holds = Matrix
    values: Array
    learning_rate: float = field(name="rate")


class RouteRecord(Record, tag="Route"):
    holds = Route
    name: str
    views: int
    starts: Array | None
    times_us: Array | None
    distances_mm: Array | None


class OpeningRecord(Record, tag="Opening"):
    holds = Opening
    novelty: float
    novelty_views: float
    least_views: int


class WeighingRecord(Record, tag="Weighing"):
    holds = Weighing
    sharpness: float
    conviction: float
    neutral: float
    rigour: float
    chance: float
    spread: float
    decision: float


class MotionRecord(Record, tag="Motion"):
    holds = Motion
    leave: float
    join: float
    jump: float
    shift: float
    skip: float


class SteeringRecord(Record, tag="Steering"):
    holds = Steering
    lead: float
    centring: float
    approach_deg: float


class TrackingRecord(Record, tag="Tracking"):
    holds = Tracking
    opening: OpeningRecord
    weighing: WeighingRecord
    motion: MotionRecord
    steering: SteeringRecord
    banks: tuple[int, ...]


class LevelsRecord(Record, tag="Levels"):
    holds = Levels
    familiar: float
    unfamiliar: float
    spread: float


class ContentsRecord(Record, tag="Contents"):
    holds = Contents
    model: str
    camera: CameraRecord
    view_settings: ViewsRecord = field(name="viewing")
    encoder: LobeRecord | PixelsRecord | AdaptivePnsRecord
    network: CircuitRecord | MatrixRecord
    routes: tuple[RouteRecord, ...]
    tracking: TrackingRecord | None
    levels: LevelsRecord | None


class Document(Struct, forbid_unknown_fields=True):
    """The whole JSON. `wiring` has a hash of each projection's synapses."""

    contents: ContentsRecord
    wiring: list[str]


RECORDS = {
    record.holds: record
    for record in (*Record.__subclasses__(), *EncoderRecord.__subclasses__())
    if record is not EncoderRecord
}
"""The record of each class."""
