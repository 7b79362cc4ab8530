"""The thesis's studies of the input (Verheyen 2022, chapter 9)."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from eval.candidates import Candidate, choose_candidates
from eval.datasets.own import own_pair
from eval.datasets.pair import Pair
from eval.datasets.simulated import simulated_pair, simulated_scene
from eval.metrics import auc
from eval.options.protocols import InputsOptions
from eval.parallel import Progress, in_parallel
from eval.sim.pictures import read_radiance
from eval.subjects import Subject

MODELS = ("perfect", "infomax", "ardin")
SEEDS = 3
LENGTH_M = 200
DISPLAY_GAMMA = 2.2
RANDOM_IMAGES = 20
MEASURED_IMAGES = 200
STRETCH_VIEWS = 200
SCORED_VIEWS = 60
SCANNED_VIEWS = 12
HEADINGS = 30


class Condition(NamedTuple):
    """The size of a model's image, and how many views it is taught."""

    width: int = 48
    height: int = 12
    views: int = 50


USUAL = Condition()
STUDIES: dict[str, dict[float, Condition]] = {
    "aspect ratio": {round(USUAL.width / height, 1): Condition(height=height) for height in (27, 16, 12, 8, 4, 2, 1)},
    "resolution": {width: Condition(width, width // 4) for width in (8, 16, 24, 32, 48)},
    "taught views": {views: Condition(views=views) for views in (1, 5, 10, 25, 50, 100, 200)},
}


@dataclass(frozen=True)
class ImageStatistics:
    """RMS contrast (Eq. 9.1) with white at 1, and the amplitude spectrum, which falls as 1 / f^`slope` (Eq. 9.5)."""

    rms_contrast: float
    slope: float
    cycles_per_pixel: np.ndarray
    amplitude: np.ndarray


@dataclass(frozen=True)
class Scans:
    """`familiarity` is (turns, places along the taught stretch). The right turn is 0 at each."""

    turns_deg: np.ndarray
    familiarity: np.ndarray

    @property
    def heading_error_deg(self) -> float:
        """A flat scan has no best heading: it counts as the mean of all that tie."""
        return float(np.mean([np.abs(self.turns_deg[scan == scan.max()]).mean() for scan in self.familiarity.T]))


@dataclass(frozen=True)
class Trial:
    """Only a panorama has `scans`."""

    model: str
    seed: int
    condition: Condition
    auc: float
    scans: Scans | None


@dataclass(frozen=True)
class InputsResults:
    statistics: dict[str, ImageStatistics]
    trials: list[Trial]
    seeds: list[int]


def run(options: InputsOptions, progress: Progress) -> InputsResults:
    candidates = choose_candidates(options, MODELS, options.backend, options.encoder)
    photos = options.data_files("photos/*.hdr")
    if options.teach is None:
        pair = simulated_pair(simulated_scene(options, LENGTH_M), options.sensor or "frames")
    else:
        pair = own_pair(options)

    frames = pair.teach.grids(pair.teach.plain_view_settings(256, 256))[:, 0]
    images = {pair.name: frames}
    for photo in photos:
        images[photo.stem] = read_radiance(photo)[None] ** (1 / DISPLAY_GAMMA)
    images["random"] = np.random.default_rng(options.seed).random((RANDOM_IMAGES, *frames.shape[1:]))
    statistics = {name: image_statistics(group) for name, group in images.items()}

    seeds = options.seed_list(SEEDS)
    conditions = sorted({condition for study in STUDIES.values() for condition in study.values()})
    tasks = []
    for candidate in candidates:
        # Cut the views here, so that every worker inherits them.
        pair.truth(candidate.subject(pair.teach.recording, pair.camera, options.seed).view_settings)
        tasks += [partial(measure, candidate, pair, condition, seed) for condition in conditions for seed in seeds]
    return InputsResults(statistics, in_parallel(tasks, progress), seeds)


def image_statistics(frames: np.ndarray) -> ImageStatistics:
    frames = frames[:: max(len(frames) // MEASURED_IMAGES, 1)] / max(frames.max(), 1e-12)
    rows, columns = frames.shape[1:]
    window = np.outer(np.hanning(rows + 2)[1:-1], np.hanning(columns + 2)[1:-1])
    centred = frames - frames.mean(axis=(1, 2), keepdims=True)
    by_frequency = np.abs(np.fft.rfft2(centred * window)).mean(axis=0)

    side = min(rows, columns)
    radius = side * np.hypot(np.fft.fftfreq(rows)[:, None], np.fft.rfftfreq(columns))
    ring = np.rint(radius).astype(int).ravel()
    by_ring = np.bincount(ring, by_frequency.ravel()) / np.maximum(np.bincount(ring), 1)
    cycles = np.arange(1, side // 2 + 1)
    amplitude = by_ring[cycles] / window.sum()

    slope = -np.polyfit(np.log(cycles), np.log(amplitude + 1e-12), 1)[0] if len(cycles) > 1 else math.nan
    contrast = frames.std(axis=(1, 2), ddof=1).mean()
    return ImageStatistics(float(contrast), float(slope), cycles / side, amplitude)


def measure(candidate: Candidate, pair: Pair, condition: Condition, seed: int) -> Trial:
    """Teach views that are spread over the start of the ride; the last of them is the goal."""
    subject = _subject(candidate, pair, condition, seed)
    taught = pair.teach.grids(subject.view_settings)
    repeated = pair.repeat.grids(subject.view_settings)
    nearest = pair.truth(subject.view_settings).nearest
    goal = min(len(taught) // 2, STRETCH_VIEWS)
    subject.teach(taught[np.unique(np.linspace(goal, 0, condition.views).astype(int))])

    known = (nearest >= 0) & (nearest <= goal)
    inside = repeated[_thinned(known)]
    outside = repeated[_thinned(~known)]
    score = auc(subject.familiarity(inside), subject.familiarity(outside))
    scans = scan_all_round(subject, inside) if subject.camera.wraps and len(inside) else None
    return Trial(candidate.name, seed, condition, score, scans)


def scan_all_round(subject: Subject, grids: np.ndarray) -> Scans:
    columns = grids.shape[-1]
    shifts = np.unique(np.rint((np.arange(HEADINGS) / HEADINGS - 0.5) * columns).astype(int))
    places = grids[np.linspace(0, len(grids) - 1, SCANNED_VIEWS).astype(int)]
    turned = np.concatenate([np.roll(places, shift, axis=-1) for shift in shifts])
    return Scans(shifts * 360 / columns, subject.familiarity(turned).reshape(len(shifts), -1))


def _subject(candidate: Candidate, pair: Pair, condition: Condition, seed: int) -> Subject:
    """The size is that of the model's image, if it makes one of a view, and otherwise of the view itself."""
    image = {"width": condition.width, "height": condition.height, "preprocessing": "thesis"}
    view = {"columns": condition.width, "rows": condition.height}
    size = image if candidate.has_settings(*image) else view
    return candidate.subject(pair.teach.recording, pair.camera, seed, **size)


def _thinned(chosen: np.ndarray) -> np.ndarray:
    return np.flatnonzero(chosen)[:: max(chosen.sum() // SCORED_VIEWS, 1)]
