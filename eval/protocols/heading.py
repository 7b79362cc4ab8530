"""Heading on real frames: does `turn_deg` say how far the second ride's view is shifted?"""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np

from eval.candidates import Candidate, choose_candidates
from eval.datasets.pair import Pair
from eval.datasets.public import STROMOVKA
from eval.datasets.truth import read_column
from eval.options.protocols import HeadingOptions
from eval.parallel import Progress, in_parallel
from eval.subjects import gives_places
from lava_models.base.errors import RecordingError, SettingError

MODELS = ("longrange", "matcher", "matcher-1bit")
SEEDS = 3
WIDTH_PX = 512
"""Shifts are reported for frames of this width, whatever the width of the files."""

TOLERANCE_PX = 17.5


@dataclass(frozen=True)
class Trial:
    """One model with one seed, on the frames that it places at exactly their own index.

    The shifts are how far to the right each frame's content lies: by the set's truth, and by the model's turn.
    """

    model: str
    true_px: np.ndarray
    found_px: np.ndarray
    memory_bytes: int


@dataclass(frozen=True)
class HeadingResults:
    frames: int
    fov_deg: float
    trials: list[Trial]
    seeds: list[int]


def run(options: HeadingOptions, progress: Progress) -> HeadingResults:
    candidates = choose_candidates(options, MODELS, options.backend)
    data = options.data_folder()
    if data is None or not (data / STROMOVKA.name).is_dir():
        raise SettingError(
            "this protocol needs --data DIR with stromovka/ in it; docs/evaluation.md says where to get it."
        )
    pair = STROMOVKA.open(data)
    width, _ = pair.camera.unwrapped_size
    file = data / STROMOVKA.name / "shifts.csv"
    true_px = read_column(file, "right_px") * WIDTH_PX / width
    frames = len(pair.repeat.grids(pair.repeat.plain_view_settings()))
    if len(true_px) != frames:
        raise RecordingError(f"{file} has {len(true_px)} shifts, but the second ride has {frames} frames.")

    seeds = options.seed_list(SEEDS)
    tasks = []
    for candidate in candidates:
        # Cut the views here, so that every worker inherits them.
        pair.truth(candidate.subject(pair.teach.recording, pair.camera_with_fov, options.seed).view_settings)
        own_seeds = candidate.distinct_seeds(pair.teach.recording, pair.camera_with_fov, seeds)
        tasks += [partial(measure, candidate, pair, true_px, seed) for seed in own_seeds]
    assert pair.camera_with_fov.fov_deg
    return HeadingResults(frames, pair.camera_with_fov.fov_deg, in_parallel(tasks, progress), seeds)


def measure(candidate: Candidate, pair: Pair, true_px: np.ndarray, seed: int) -> Trial:
    camera = pair.camera_with_fov
    assert camera.fov_deg
    subject = candidate.subject(pair.teach.recording, camera, seed)
    subject.teach(pair.teach.grids(subject.view_settings))
    readings = subject.readings(pair.repeat.grids(subject.view_settings))
    if readings is None or not gives_places(readings):
        raise SettingError(f"heading needs a model that reports a place and a turn, which {candidate.name} does not.")
    exact = readings["place"] == np.arange(len(readings))
    found_px = shift_px(readings["turn_deg"][exact], camera.fov_deg)
    return Trial(candidate.name, true_px[exact], found_px, subject.memory.size_in_bytes())


def shift_px(turn_deg: np.ndarray, fov_deg: float) -> np.ndarray:
    """Content that lies to the right asks for a turn to the right, which is negative. Each column spans one angle."""
    return -turn_deg * WIDTH_PX / fov_deg
