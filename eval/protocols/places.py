"""Place recognition: is the right taught view found, and is an untaught one known to be so?"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.spatial.distance import cdist

from encoders.optics.camera import Camera
from encoders.optics.pooling import area_resize
from eval.candidates import Candidate, choose_candidates
from eval.datasets.pair import Pair
from eval.datasets.public import public_pairs
from eval.datasets.simulated import pairs_by_sensor
from eval.datasets.truth import Truth
from eval.metrics import Curve, auc, precision_recall, recall_at, sequence_scores, share
from eval.options.groups import POSITIONS
from eval.options.protocols import PlacesOptions
from eval.parallel import Progress, in_parallel
from eval.protocols.paces import PACES, AtPace, Pace, Placing, Replay, at_pace, placing
from eval.subjects import Subject, gives_places

MODELS = ("longrange", "matcher", "matcher-1bit")
NORMALISED_SAD = "normalised SAD"
BASELINES = ("SAD", NORMALISED_SAD)
SEEDS = 3
LENGTH_M = 600
SEQUENCE_LENGTHS = (1, 2, 4, 10, 30)
CURVE_LENGTH = 4
BEST_PLACES = (1, 5, 20)
ROTATIONS_DEG = (-36, -21, -9, 9, 21, 36)

MOSTLY_MATCHED = 0.7
"""If more than this share of a ride has a match, all of it is on the route, and counts towards the error in metres."""


@dataclass(frozen=True)
class Sequences:
    """With scores summed over `length` views. `recall_at` is by how many of the best places count."""

    length: int
    recall_at: dict[int, float]
    curve: Curve


@dataclass(frozen=True)
class Tracked:
    """Of the places that `recall` reports. The errors need positions, and a panorama."""

    placing: Placing
    curve: Curve
    median_error_m: float | None
    rotation_error_deg: float | None
    memory_bytes: int


@dataclass(frozen=True)
class HalfTaught:
    """How well taught views are told from others. The shares need a model that says `on_route`."""

    auc: float
    on_route_taught: float | None = None
    on_route_untaught: float | None = None
    on_route_other_sets: float | None = None


@dataclass(frozen=True)
class Trial:
    """One model with one seed, or one baseline, on one pair."""

    pair: str
    model: str
    sequences: list[Sequences]
    tracked: Tracked | None = None
    half_taught: HalfTaught | None = None
    paces: Sequence[AtPace] = ()


@dataclass(frozen=True)
class PlacesResults:
    pairs: list[Pair]
    trials: list[Trial]
    seeds: list[int]


def run(options: PlacesOptions, progress: Progress) -> PlacesResults:
    candidates = choose_candidates(options, MODELS, options.backend, options.encoder, protocol_settings=["view_ms"])
    pairs = public_pairs(options) or list(pairs_by_sensor(options, LENGTH_M).values())
    if options.ground_truth and not pairs[0].has_positions:
        options.refuse(POSITIONS, "unless both rides have positions")
    seeds = options.seed_list(SEEDS)
    tasks = []
    for pair in pairs:
        strange = [other for other in pairs if other is not pair and _has_real_frames(other)]
        for candidate in candidates:
            # Cut the views here, so that every worker inherits them.
            pair.truth(candidate.subject(pair.teach.recording, pair.camera, options.seed).view_settings)
            own_seeds = candidate.distinct_seeds(pair.teach.recording, pair.camera, seeds)
            tasks += [partial(measure, candidate, pair, seed, strange, PACES) for seed in own_seeds]
    view_ms = float(options.settings.get("view_ms", 100))
    baseline_tasks = [partial(baseline, pair, name, view_ms) for pair in pairs for name in BASELINES]
    trials = in_parallel([*baseline_tasks, *tasks], progress)
    return PlacesResults(pairs, trials, seeds)


def measure(
    candidate: Candidate, pair: Pair, seed: int, strange: Sequence[Pair] = (), paces: Sequence[Pace] = ()
) -> Trial:
    """One model on one pair. The `strange` pairs are shown to it too, and must not pass for the route.

    A model that gives places also rides at each of the `paces`.
    """
    whole = _taught(candidate, pair, pair.camera, seed)
    view_settings = whole.subject.view_settings
    taught = pair.teach.grids(view_settings)
    truth = pair.truth(view_settings)
    similarity = whole.subject.scores(whole.grids)
    sequences = by_length(similarity, truth) if similarity.shape[1] == len(taught) else []

    half = _taught(candidate, pair, pair.camera, seed, views=max(len(taught) // 2, 1))
    known, unknown = taught_and_untaught(truth, len(taught) // 2)
    if candidate.model is None:
        familiarity = half.subject.familiarity(half.grids)
        return Trial(
            pair.name, candidate.name, sequences, None, HalfTaught(auc(familiarity[known], familiarity[unknown]))
        )

    readings = half.readings()
    half_taught = HalfTaught(
        auc=auc(readings["confidence"][known], readings["confidence"][unknown]),
        on_route_taught=share(readings["on_route"][known]),
        on_route_untaught=share(readings["on_route"][unknown]),
        on_route_other_sets=max((_false_alarms(whole.subject, other) for other in strange), default=None),
    )
    if not gives_places(readings):
        return Trial(pair.name, candidate.name, sequences, None, half_taught)

    needs_fov = paces and pair.camera.fov_deg is None
    with_fov = _taught(candidate, pair, pair.camera_with_fov, seed) if needs_fov else whole
    at_paces = [at_pace(pace, whole, half, with_fov, truth, unknown) for pace in paces]
    return Trial(pair.name, candidate.name, sequences, _tracked(whole, truth), half_taught, at_paces)


def baseline(pair: Pair, name: str, view_ms: float) -> Trial:
    """The sum of absolute differences between views: one of `BASELINES`."""
    view_settings = pair.teach.plain_view_settings(view_ms=view_ms)

    def as_rows(grids: np.ndarray) -> np.ndarray:
        views = grids.reshape(len(grids), -1)
        if view_settings.sensor == "events":  # From events per pixel to events per cell.
            seen_share = np.mean(pair.camera.cells(1, 1) == 0)
            views = views * seen_share * np.prod(pair.camera.size or 1) / views.shape[1]
        return log_standardised(views) if name == NORMALISED_SAD else views

    repeated = as_rows(pair.repeat.grids(view_settings))
    taught = as_rows(pair.teach.grids(view_settings))
    return Trial(pair.name, name, by_length(-cdist(repeated, taught, "cityblock"), pair.truth(view_settings)))


def log_standardised(views: np.ndarray) -> np.ndarray:
    logs = np.log1p(np.maximum(views, 0))
    return (logs - logs.mean(axis=1, keepdims=True)) / (logs.std(axis=1, keepdims=True) + 1e-6)


def by_length(similarity: np.ndarray, truth: Truth) -> list[Sequences]:
    """For each sequence that is shorter than half of both rides."""
    scores = []
    for length in SEQUENCE_LENGTHS:
        if length >= min(similarity.shape) / 2:
            break
        summed, match = sequence_scores(similarity, truth.match, length)
        right = match[np.arange(len(match)), summed.argmax(axis=1)]
        curve = precision_recall(right, summed.max(axis=1), match.any(axis=1).sum())
        scores.append(Sequences(length, {count: recall_at(summed, match, count) for count in BEST_PLACES}, curve))
    return scores


def taught_and_untaught(truth: Truth, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Which repeat views lie on the first `count` taught views, and which do not. One without a position is neither."""
    known = truth.on_first(count)
    return known, ~known & truth.located


def median_error_m(truth: Truth, places: np.ndarray) -> float | None:
    if truth.apart_m is None:
        return None
    errors_m = truth.apart_m[np.arange(len(places)), places]
    matched = truth.match.any(axis=1)
    counted = np.isfinite(errors_m)
    if np.mean(matched) <= MOSTLY_MATCHED:
        counted &= matched
    return float(np.median(errors_m[counted]))


def turned_left(grids: np.ndarray, left_deg: float) -> np.ndarray:
    """Panoramas as they would be after a turn, which need not be by whole columns."""
    columns = grids.shape[-1]
    cycles = np.arange(columns // 2 + 1)
    turned = np.fft.irfft(np.fft.rfft(grids) * np.exp(-1j * cycles * np.radians(left_deg)), columns)
    return np.maximum(turned, 0).astype(np.float32)


def _taught(candidate: Candidate, pair: Pair, camera: Camera, seed: int, views: int | None = None) -> Replay:
    """Taught the first ride, or only its first `views`, and ready to recall the second."""
    subject = candidate.subject(pair.teach.recording, camera, seed)
    subject.teach(pair.teach.grids(subject.view_settings)[:views])
    return Replay(subject, pair.repeat.grids(subject.view_settings))


def _tracked(whole: Replay, truth: Truth) -> Tracked:
    subject = whole.subject
    readings = whole.readings()
    right = truth.match[np.arange(len(readings)), readings["place"]]
    return Tracked(
        placing=placing(readings, truth),
        curve=precision_recall(right, readings["confidence"], truth.match.any(axis=1).sum()),
        median_error_m=median_error_m(truth, readings["place"]),
        rotation_error_deg=_rotation_error_deg(subject, whole.grids, readings) if subject.camera.wraps else None,
        memory_bytes=subject.memory.size_in_bytes(),
    )


def _rotation_error_deg(subject: Subject, grids: np.ndarray, readings: np.ndarray) -> float:
    """The worst, over known rotations of the whole ride, of the median error in the change of turn."""
    errors_deg = []
    for left_deg in ROTATIONS_DEG:
        again = subject.readings(turned_left(grids, left_deg))
        assert again is not None
        errors_deg.append(float(np.median(np.abs(again["turn_deg"] - readings["turn_deg"] + left_deg))))
    return max(errors_deg)


def _has_real_frames(pair: Pair) -> bool:
    return pair.teach.sensor == "frames" and not pair.simulated


def _false_alarms(subject: Subject, other: Pair) -> float:
    """The share of another set's views, brought to this one's size, that pass for the route."""
    size = (subject.view_settings.columns, subject.view_settings.rows)
    views = other.repeat.grids(other.repeat.plain_view_settings())
    readings = subject.readings(np.array([[area_resize(view[0], size)] for view in views], np.float32))
    assert readings is not None
    return share(readings["on_route"])
