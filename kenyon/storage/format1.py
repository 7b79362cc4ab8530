"""The tables in which format 1 differs from format 2, and how each becomes what a memory holds today.

The synapses, routes, times and distances stay as they are, and so do the spikes straight ahead.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Literal

import numpy as np
from msgspec import Struct, field

from encoders.optics.camera import Camera
from encoders.optics.views import ViewSettings
from encoders.spiking.centre_surround import CentreSurround
from encoders.spiking.lobe import OpticLobe
from kenyon.contents import Contents
from kenyon.readout.tracking import Motion, Opening, Steering, Tracking, Weighing
from kenyon.storage import format2
from kenyon.storage.format2 import Array, Record

SHARED_VARIANCE = 0.1
"""Of the adaptation. Format 1 does not store it."""

FORWARD_WEIGHING = Weighing(neutral=1.1, chance=0.05, spread=0.07)
PANORAMA_WEIGHING = Weighing(neutral=1.8, rigour=0.0, chance=0.13, spread=0.04)
"""For the KC codes of centre-surround contrast. In a panorama those are swayed by clouds, so more is asked of them."""

MATCHER_CONTRAST = 1.6
"""Whole views correlate about this much more widely."""


def _lobe(*, dark: float, blur: float, surround: float, contrast: float, level_rows: bool, **rest: Any) -> OpticLobe:
    """Format 1 has only centre-surround, and keeps the adaptation by input, not by cell of the view."""
    by_input = {name: rest.pop(name) for name in ("mean", "variance")}
    contrasts = CentreSurround(dark, blur, surround, contrast, level_rows)
    lobe = OpticLobe(filter=contrasts, shared_variance=SHARED_VARIANCE, **rest)
    mean = _by_cell(lobe, by_input["mean"], unseen=0)
    variance = _by_cell(lobe, by_input["variance"], unseen=1)
    return replace(lobe, mean=mean, variance=variance)


def _by_cell(lobe: OpticLobe, by_input: np.ndarray | None, unseen: float) -> np.ndarray | None:
    if by_input is None:
        return None
    by_cell = np.full((lobe.rows, lobe.columns), unseen, np.float32)
    front = (lobe.columns - lobe.lobe_columns) // 2 + np.arange(lobe.lobe_columns)
    for index, values in enumerate(by_input.reshape(lobe.lobes, lobe.rows, lobe.lobe_columns)):
        by_cell[:, (front + index * (lobe.columns // 2)) % lobe.columns] = values
    return by_cell.ravel()


def _tracking(**old: Any) -> Tracking:
    """The gains and chances of format 1's tracker mean nothing to today's, which takes its own."""
    return Tracking(
        opening=Opening(old["novelty"], old["novelty_views"]),
        weighing=Weighing(decision=old["decision"]),
        motion=Motion(shift=old["shift"], skip=old["skip"]),
        steering=Steering(old["lead"], old["centring"], old["approach_deg"]),
        banks=old["banks"],
    )


def _contents(*, model: str, camera: Camera, tracking: Tracking | None, **rest: Any) -> Contents:
    if tracking:
        usual = FORWARD_WEIGHING if camera.kind == "forward" else PANORAMA_WEIGHING
        contrast = MATCHER_CONTRAST if model == "matcher" else 1.0
        weighing = replace(usual.scaled(contrast), decision=tracking.weighing.decision)
        tracking = replace(tracking, weighing=weighing)
    return Contents(model=model, camera=camera, tracking=tracking, **rest)


class ViewsRecord(Record, tag="Viewing"):
    holds = ViewSettings
    sensor: Literal["frames", "events"]
    columns: int
    rows: int
    view_ms: float
    slices: int
    trace: float
    horizon_ms: float
    denoising: format2.DenoisingRecord


class LobeRecord(format2.EncoderRecord, tag="OpticLobe"):
    holds = _lobe
    lobe_columns: int
    lobes: int
    dark: float
    blur: float
    surround: float
    contrast: float
    level_rows: bool
    adapt_views: float
    strobe: bool
    mean: Array | None
    variance: Array | None


class TrackingRecord(Record, tag="Tracking"):
    holds = _tracking
    novelty: float
    novelty_views: float
    spread: float
    prior_compartments: float
    sharpness: float
    hold: float
    neutral: float
    conviction: float
    surprise: float
    habituation: float
    likeness: float
    wariness: float
    leave: float
    join: float
    jump: float
    shift: float
    skip: float
    decision: float
    lead: float
    centring: float
    approach_deg: float
    banks: tuple[int, ...]


class ContentsRecord(Record, tag="Contents"):
    holds = _contents
    model: str
    camera: format2.CameraRecord
    view_settings: ViewsRecord = field(name="viewing")
    encoder: LobeRecord | format2.PixelsRecord | format2.AdaptivePnsRecord
    network: format2.CircuitRecord | format2.MatrixRecord
    routes: tuple[format2.RouteRecord, ...]
    tracking: TrackingRecord | None
    levels: format2.LevelsRecord | None


class Document(Struct, forbid_unknown_fields=True):
    contents: ContentsRecord
    wiring: list[str]
