"""The thesis's capacity experiment (Verheyen 2022, Fig. 4), continued to ten minutes."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Literal, NamedTuple

import numpy as np

from encoders.optics.views import ViewSettings
from eval.candidates import Candidate, choose_candidates, for_sensor
from eval.datasets.footage import Footage
from eval.datasets.materials import Material, own_materials, simulated_materials
from eval.metrics import auc_of
from eval.options.protocols import CapacityOptions
from eval.parallel import Progress, in_parallel
from eval.subjects import Subject
from lava_models.base.errors import RecordingError

MODELS = ("infomax", "ardin", "ardin-lif", "zhu", "longrange")
SEEDS = 3
THESIS_IMAGE = {"width": 28, "height": 8, "preprocessing": "thesis"}
TAUGHT_S = (8, 16, 24, 32, 64, 128, 300, 600)
STRETCH_S = 4.0
MOST_STRETCHES = 12
SPENT_AUC = 0.75
SCAN_DEG = 16

LENGTH_M = 5 * TAUGHT_S[-1] + 5
"""The longest teaching and a second more, at the simulated 5 m/s."""

REUSE_COST = 0.1
"""A stretch that has been used, or overlaps one, counts as this much further off in log event rate."""

Ride = Literal["replayed", "second ride", "backwards"]


@dataclass(frozen=True)
class Stretch:
    """Views, and each one's events per pixel; that is 1 for frames."""

    grids: np.ndarray
    activity: np.ndarray

    @classmethod
    def of(cls, footage: Footage, view_settings: ViewSettings) -> Stretch:
        grids = footage.grids(view_settings)
        if footage.sensor == "frames":
            return cls(grids, np.ones(len(grids)))
        coarse = footage.grids(footage.plain_view_settings(8, 2, view_settings.view_ms))
        return cls(grids, coarse.mean(axis=(1, 2, 3)))

    def __len__(self) -> int:
        return len(self.grids)

    def __getitem__(self, views: slice | np.ndarray) -> Stretch:
        return Stretch(self.grids[views], self.activity[views])


class Quiz(NamedTuple):
    """Views to score. `familiar` marks the route's, and event rates differ by the share `rate_mismatch`."""

    grids: np.ndarray
    familiar: np.ndarray
    rate_mismatch: float | None = None


@dataclass(frozen=True)
class Trial:
    """One test of a model that has been taught `taught_s` seconds. `familiar` marks the route's views."""

    model: str
    seed: int
    taught_s: int
    ride: Ride
    view_ms: float
    familiarity: np.ndarray
    familiar: np.ndarray
    rate_mismatch: float | None = None

    @property
    def novelty(self) -> np.ndarray:
        """The response as the papers plot it: 0 for a view that is wholly familiar."""
        most = self.familiarity.max()
        return -self.familiarity if most <= 0 else max(most, 1) - self.familiarity

    @property
    def p(self) -> float:
        """The thesis's index P, its Eq. 2."""
        novelty = self.novelty
        return float((novelty[~self.familiar].sum() - novelty[self.familiar].sum()) / max(novelty.sum(), 1e-12))

    @property
    def auc(self) -> float:
        return auc_of(self.familiarity, self.familiar)


@dataclass(frozen=True)
class CapacityResults:
    trials: list[Trial]
    seeds: list[int]

    def spent_after_s(self, model: str) -> int | None:
        """The least teaching after which the replay's AUC, as a mean over the seeds, is below `SPENT_AUC`."""
        replays = [trial for trial in self.trials if trial.model == model and trial.ride == "replayed"]
        for taught_s in TAUGHT_S:
            aucs = [trial.auc for trial in replays if trial.taught_s == taught_s]
            if aucs and np.mean(aucs) < SPENT_AUC:
                return taught_s
        return None


def run(options: CapacityOptions, progress: Progress) -> CapacityResults:
    candidates = choose_candidates(options, MODELS, options.backend, options.encoder)
    if options.teach is None:
        materials = simulated_materials(options, LENGTH_M)
    else:
        materials = own_materials(options, {candidate.finest_sensor for candidate in candidates})
    seeds = options.seed_list(SEEDS)
    tasks = []
    for candidate in candidates:
        material = for_sensor(materials, candidate.finest_sensor)
        # Cut the views here, so that every worker inherits them.
        view_settings = _subject(candidate, material, options.seed).view_settings
        for footage in (material.teach, *material.others):
            footage.grids(view_settings)
        if material.pair:
            material.pair.truth(view_settings)
        tasks += [partial(measure, candidate, material, seed) for seed in seeds]
    return CapacityResults(list(chain(*in_parallel(tasks, progress))), seeds)


def measure(candidate: Candidate, material: Material, seed: int) -> list[Trial]:
    """Teach ever more of the ride, for as long as it lasts, and test at each length."""
    subject = _subject(candidate, material, seed)
    view_settings = subject.view_settings
    route, pool = _route_and_pool(material, view_settings)
    second = Stretch.of(material.pair.repeat, view_settings) if material.pair else None
    trials = []
    learned = 0
    for taught_s in TAUGHT_S:
        count = round(1000 * taught_s / view_settings.view_ms)
        if count > len(route):
            break
        if subject.tracks:  # To a tracker, more views would be another route.
            subject = _subject(candidate, material, seed)
            learned = 0
        subject.teach(route.grids[learned:count])
        learned = count

        quizzes: dict[Ride, Quiz] = {"replayed": splice(route[:count], pool)}
        if material.pair and second:
            nearest = material.pair.truth(view_settings).nearest
            if on_taught := second[(nearest >= 0) & (nearest < count)]:
                quizzes["second ride"] = splice(on_taught, pool)
        if view_settings.slices > 1 and taught_s == TAUGHT_S[0]:
            quizzes["backwards"] = there_and_back(route.grids[:count])
        for ride, quiz in quizzes.items():
            trials.append(
                Trial(
                    model=candidate.name,
                    seed=seed,
                    taught_s=taught_s,
                    ride=ride,
                    view_ms=view_settings.view_ms,
                    familiarity=_familiarity(subject, ride, quiz),
                    familiar=quiz.familiar,
                    rate_mismatch=quiz.rate_mismatch,
                )
            )
    return trials


def splice(route: Stretch, pool: list[Stretch]) -> Quiz:
    """Follow stretches from all along the route, each with one from the `pool` that has about its event rate."""
    length = len(pool[0])
    starts = np.arange(0, max(len(route) - length, 0) + 1, length)
    starts = starts[np.unique(np.linspace(0, len(starts) - 1, MOST_STRETCHES).round().astype(int))]
    rates = np.array([stretch.activity.mean() for stretch in pool])
    # The stretches are tried in a scattered order, which decides where rates are equal, as for frames.
    cost = 1e-6 * (np.arange(len(pool)) * 0.618 % 1)
    parts = []
    familiar = []
    mismatches = []
    for start in starts:
        own = route[start : start + length]
        log_ratio = np.abs(np.log((rates + 1e-9) / (own.activity.mean() + 1e-9)))
        chosen = int(np.argmin(log_ratio + cost))
        cost[max(chosen - 1, 0) : chosen + 2] += REUSE_COST
        parts += [own.grids, pool[chosen].grids[: len(own)]]
        familiar.append(np.repeat([True, False], len(own)))
        mismatches.append(np.expm1(log_ratio[chosen]))
    return Quiz(np.concatenate(parts), np.concatenate(familiar), float(np.mean(mismatches)))


def there_and_back(grids: np.ndarray) -> Quiz:
    """The views, and then the same events in reverse: the last view first, and its last slice first."""
    return Quiz(np.concatenate([grids, grids[::-1, ::-1]]), np.repeat([True, False], len(grids)))


def _familiarity(subject: Subject, ride: Ride, quiz: Quiz) -> np.ndarray:
    if ride == "second ride":  # It does not face quite as the taught ride did.
        return subject.scanned_familiarity(quiz.grids)
    if ride == "backwards":  # Each way is a ride of its own.
        return np.concatenate([subject.familiarity(way) for way in np.split(quiz.grids, 2)])
    return subject.familiarity(quiz.grids)


def _route_and_pool(material: Material, view_settings: ViewSettings) -> tuple[Stretch, list[Stretch]]:
    """What can be taught, and half-overlapping stretches of other routes."""
    length = max(round(1000 * STRETCH_S / view_settings.view_ms), 1)
    route = Stretch.of(material.teach, view_settings)
    others = [Stretch.of(footage, view_settings) for footage in material.others]
    if not others:  # The last third of the ride stands in for other routes.
        split = 2 * len(route) // 3
        others = [route[split + length :]]
        route = route[:split]
    step = max(length // 2, 1)
    pool = [other[start : start + length] for other in others for start in range(0, len(other) - length + 1, step)]
    if not pool or len(route) < 2 * length:
        raise RecordingError("capacity needs 8 s to teach, and 4 s of another ride (--other), or 24 s in all.")
    return route, pool


def _subject(candidate: Candidate, material: Material, seed: int) -> Subject:
    image = THESIS_IMAGE if candidate.has_settings(*THESIS_IMAGE) else {}
    return candidate.subject(material.teach.recording, material.teach.camera, seed, scan_deg=SCAN_DEG, **image)
