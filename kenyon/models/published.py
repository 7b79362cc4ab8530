"""The published models, each with its paper's sizes and preprocessing as defaults."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from encoders.adaptive_pns import AdaptivePns
from encoders.pixels import Pixels
from encoders.views import Viewing
from kenyon.contents import Contents, Matrix
from kenyon.models.model import Brief, Model
from kenyon.reference.ardin import Ardin
from kenyon.reference.baddeley import Infomax, Perfect
from kenyon.reference.lif import FloatCircuit
from kenyon.reference.zhu import Zhu
from lava_models import ardin, zhu
from lava_models.circuit import Circuit
from lava_models.settings import check_range

EYE_PIXEL_DEG, EYE_ROWS, ARDIN_FOV_DEG = 4.0, 19, 296.0
ARDIN_NORM, KCS_PER_PN = 5250.0, 20_000 / 360


@dataclass(frozen=True)
class Sizes:
    kc_count: int
    fan_in: int
    learning_rate: float

    def __post_init__(self) -> None:
        check_range("kc_count", self.kc_count, 2, 1_000_000)
        check_range("learning_rate", self.learning_rate, 0, 100)


@dataclass(frozen=True)
class InfomaxSettings:
    """`units` is the number of novelty units, M."""

    units: int
    learning_rate: float = 0.97

    def __post_init__(self) -> None:
        check_range("units", self.units, 1, 16_384)
        check_range("learning_rate", self.learning_rate, 0, 1000)


def _eye(brief: Brief, fov_deg: float, fixed: dict[str, Any] | None = None, **defaults: Any) -> tuple[Viewing, Pixels]:
    """Ardin's eye of 4 degrees per pixel, cut to `fov_deg`. A forward view is taken whole."""
    seen_deg = ARDIN_FOV_DEG if brief.camera.kind == "forward" else brief.camera.fov_deg or 360
    viewing = brief.viewing(columns=max(round(seen_deg / EYE_PIXEL_DEG), 1), rows=EYE_ROWS)
    share = 1 if brief.camera.kind == "forward" else min(fov_deg / seen_deg, 1)
    window = max(round(viewing.columns * share), 1)
    fixed = {"steps": 1, "spike_unit": 1, "driven_steps": 1, **brief.geometry(viewing), **(fixed or {})}
    return viewing, brief.take(Pixels, fixed, **{"window": window, "width": window, **defaults})


def _ardin(build: Callable[..., Circuit], brief: Brief) -> Contents:
    timing = {"steps": ardin.STEPS, "driven_steps": ardin.DRIVEN_STEPS, "spike_unit": ardin.CURRENT_STEP}
    # Inverted, as Ardin's views are, sparse events make so even an image that hardly a KC fires.
    preprocessing = "thesis" if brief.sensor == "events" else "ardin"
    viewing, eye = _eye(brief, ARDIN_FOV_DEG, timing, width=36, height=10, preprocessing=preprocessing)
    if not eye.norm:
        published = eye.inputs == 360 and eye.preprocessing == "ardin"
        eye = replace(eye, norm=ARDIN_NORM if published else 267.14 * math.sqrt(eye.inputs) + 240)  # Eq. 8.11
    sizes = brief.take(
        Sizes, kc_count=round(KCS_PER_PN * eye.inputs), fan_in=min(10, eye.inputs), learning_rate=ardin.LEARNING_RATE
    )
    return Contents(brief.model, brief.camera, viewing, eye, build(eye.inputs, **asdict(sizes), seed=brief.seed))


def _zhu(brief: Brief) -> Contents:
    viewing = brief.viewing(columns=32, rows=7)
    steps, frames = round(viewing.view_ms), brief.sensor == "frames"
    viewing = replace(viewing, slices=1 if frames else steps)
    pns = AdaptivePns(**brief.geometry(viewing), steps=steps, from_frames=frames)
    sizes = brief.take(Sizes, kc_count=10_000, fan_in=min(zhu.FAN_IN, pns.inputs), learning_rate=zhu.LEARNING_RATE)
    circuit = zhu.zhu_circuit(pns.inputs, steps, **asdict(sizes), seed=brief.seed)
    return Contents(brief.model, brief.camera, viewing, pns, circuit)


def _infomax(brief: Brief) -> Contents:
    viewing, eye = _eye(brief, 360, height=17, preprocessing="plain")
    # Views of one length: otherwise the darkest heading is the most familiar, unless all 360 degrees are seen.
    eye = replace(eye, norm=eye.norm or math.sqrt(eye.inputs / 3))
    settings = brief.take(InfomaxSettings, units=eye.inputs)
    weights = np.random.default_rng(brief.seed).uniform(-0.5, 0.5, (settings.units, eye.inputs))
    weights = (weights - weights.mean(axis=1, keepdims=True)) / weights.std(axis=1, keepdims=True)
    return Contents(brief.model, brief.camera, viewing, eye, Matrix(weights, settings.learning_rate))


def _perfect(brief: Brief) -> Contents:
    viewing, eye = _eye(brief, 360, width=36, height=10, preprocessing="thesis")
    return Contents(brief.model, brief.camera, viewing, eye, Matrix(np.zeros((0, eye.inputs))))


ARDIN = Model(partial(_ardin, ardin.ardin_circuit), Ardin, ("lava", "direct", "reference"))
ARDIN_LIF = Model(partial(_ardin, ardin.ardin_lif_circuit), FloatCircuit)
ZHU = Model(_zhu, Zhu)
INFOMAX = Model(_infomax, Infomax, ("reference",))
PERFECT = Model(_perfect, Perfect, ("reference",))
