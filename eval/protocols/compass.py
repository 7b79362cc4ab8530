"""The autoencoder as a visual compass: the paper's rotational image differences, and displaced views."""

from __future__ import annotations

import tempfile
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import numpy as np

from encoders.autoencoder.network import PAPER_LAYERS, PAPER_SIZE, Autoencoder, standardised
from encoders.autoencoder.training import require_torch, train
from encoders.optics.views import ViewSettings
from eval.candidates import Candidate, choose_candidates
from eval.datasets.own import own_pair
from eval.datasets.pair import Pair
from eval.datasets.public import PUBLIC_SETS, public_pairs
from eval.datasets.simulated import scene_elsewhere, simulated_pair, simulated_scene
from eval.datasets.truth import GNSS_TOLERANCE_M, directions
from eval.metrics import auc_of, share
from eval.options.protocols import CompassOptions
from eval.parallel import Progress
from eval.sim.render import Light
from eval.sim.sensors import FrameCamera
from eval.subjects import gives_places
from lava_models.base.errors import SettingError

MODELS = ("longrange", "infomax")
SEEDS = 1
LENGTH_M = 200
TRAINING_IMAGES = 2607
TRAINING_TRACK_M = 3000
COMPARED_LAYERS = 3
SHOWN_VIEWS = 5
TURNED_VIEWS = 40
RECALLED_VIEWS = 120

FURTHER = (0, 0.5, 1, 2, 4)
"""Stored views are picked this many of a set's tolerances further on than the nearest."""


@dataclass(frozen=True)
class HeadingError:
    """Medians over the second ride, for one representation and one of `FURTHER`."""

    pair: str
    representation: str
    further: float
    distance_m: float
    error_deg: float


@dataclass(frozen=True)
class AsInput:
    """A model that is taught half of the ride, in pixels or `through_code`. Not every model gives places."""

    pair: str
    model: str
    through_code: bool
    auc: float
    placed_share: float | None


@dataclass(frozen=True)
class CompassResults:
    """`differences` has, for each of the `images`, its difference from itself at each turn of `all_round`."""

    layer_sizes: list[int]
    images: np.ndarray
    reconstructions: np.ndarray
    differences: dict[str, list[np.ndarray]]
    heading_errors: list[HeadingError]
    as_input: list[AsInput]
    seeds: list[int]

    @property
    def v_shaped_share(self) -> dict[str, float]:
        return {name: share(np.array(list(map(is_v_shaped, curves)))) for name, curves in self.differences.items()}


def run(options: CompassOptions, progress: Progress) -> CompassResults:
    candidates = choose_candidates(options, MODELS, options.backend)
    if options.encoder is None:
        require_torch()
    pairs = _pairs(options)
    seeds = options.seed_list(SEEDS)
    with tempfile.TemporaryDirectory(prefix="kenyon-") as folder:
        path = options.encoder or Path(folder) / "encoder.h5"
        if options.encoder is None:
            train(_training_images(options, pairs), PAPER_LAYERS, seed=options.seed, progress=progress).save(path)
        autoencoder = Autoencoder.load(path)
        as_input = [
            _as_input(replace(candidate, encoder=encoder), pair, seed)
            for pair, candidate, encoder, seed in product(pairs, candidates, (None, path), seeds)
        ]
    unseen = pairs[0].repeat.grids(_view_settings(pairs[0], autoencoder.size))[:, 0]
    images = unseen[np.linspace(0, len(unseen) - 1, SHOWN_VIEWS).astype(int)]
    return CompassResults(
        layer_sizes=[len(weights) for weights in autoencoder.weights],
        images=images,
        reconstructions=autoencoder.reconstruct(autoencoder.layers(images)[-1]),
        differences=rotational_differences(autoencoder, images),
        heading_errors=[error for pair in pairs for error in heading_errors(autoencoder, pair)],
        as_input=as_input,
        seeds=seeds,
    )


def all_round(image: np.ndarray) -> np.ndarray:
    """Row k is the view after turning left by k - width / 2 columns."""
    width = image.shape[1]
    return np.stack([np.roll(image, row - width // 2, axis=1) for row in range(width)])


def representations(autoencoder: Autoencoder, images: np.ndarray) -> dict[str, np.ndarray]:
    """The images as rows: of pixels, and of the deepest layers, the code last."""
    layers = autoencoder.layers(images)[-COMPARED_LAYERS:]
    return {"pixels": standardised(images)} | {f"code {layer.shape[1]}": layer for layer in layers}


def rotational_differences(autoencoder: Autoencoder, images: np.ndarray) -> dict[str, list[np.ndarray]]:
    ahead = autoencoder.size[0] // 2
    curves: dict[str, list[np.ndarray]] = {}
    for image in images:
        codes = representations(autoencoder, all_round(image))
        pixels = codes.pop("pixels")
        *_, code = codes.values()
        rebuilt = autoencoder.reconstruct(code).reshape(len(pixels), -1)
        differences = {
            "original": _difference(pixels, pixels[ahead]),
            "reconstruction": _difference(rebuilt, rebuilt[ahead]),
            "reconstruction against original": _difference(rebuilt, pixels[ahead]),
        }
        differences |= {name: _difference(layer, layer[ahead]) for name, layer in codes.items()}
        for name, curve in differences.items():
            curves.setdefault(name, []).append(curve)
    return curves


def is_v_shaped(curve: np.ndarray) -> bool:
    """Whether differences all round are least within 4 degrees of ahead, and rise to 10 and 20 on each side."""
    ahead = len(curve) // 2
    reach = max(len(curve) // 18, 1)
    outwards = np.array([0, reach // 2, reach])
    rises = np.all(np.diff(curve[ahead - outwards]) > 0) and np.all(np.diff(curve[ahead + outwards]) > 0)
    return bool(rises and abs(curve.argmin() - ahead) <= reach / 5)


def heading_errors(autoencoder: Autoencoder, pair: Pair) -> list[HeadingError]:
    """Each ride is taken to face the way that it travels."""
    view_settings = _view_settings(pair, autoencoder.size)
    taught = pair.teach.grids(view_settings)[:, 0]
    repeated = pair.repeat.grids(view_settings)[:, 0]
    match = pair.truth(view_settings).match
    points = pair.points(view_settings)
    apart_m = np.nan_to_num(points.apart_m(), nan=np.inf)
    tolerance_m = pair.tolerance_m or GNSS_TOLERANCE_M
    taught_deg = _facing_deg(points.taught_m, tolerance_m / 4)
    repeated_deg = _facing_deg(points.repeated_m, tolerance_m / 4)

    samples: dict[tuple[str, float], list[tuple[float, float]]] = {}
    matched = np.flatnonzero(match.any(axis=1))
    for view in matched[np.unique(np.linspace(0, len(matched) - 1, TURNED_VIEWS).astype(int))]:
        nearest = int(np.where(match[view], apart_m[view], np.inf).argmin())
        places = [nearest + int(np.argmax(apart_m[view, nearest:] >= further * tolerance_m)) for further in FURTHER]
        turned = representations(autoencoder, all_round(repeated[view]))
        stored = representations(autoencoder, taught[places])
        for index, (further, place) in enumerate(zip(FURTHER, places, strict=True)):
            if further and place == nearest:  # No other stored view is that far away.
                continue
            for name, scan in turned.items():
                turn_deg = (_difference(scan, stored[name][index]).argmin() / len(scan) - 0.5) * 360
                error_deg = abs((repeated_deg[view] + turn_deg - taught_deg[place] + 180) % 360 - 180)
                samples.setdefault((name, further), []).append((apart_m[view, place], error_deg))
    return [
        HeadingError(pair.name, name, further, *np.median(values, axis=0).tolist())
        for (name, further), values in samples.items()
    ]


def _difference(rows: np.ndarray, stored: np.ndarray) -> np.ndarray:
    return np.abs(rows - stored).mean(axis=1)


def _facing_deg(points_m: np.ndarray, over_m: float) -> np.ndarray:
    east, north = directions(points_m, over_m).T
    return np.degrees(np.arctan2(north, east))


def _pairs(options: CompassOptions) -> list[Pair]:
    if options.teach is None:
        public = public_pairs(options, [public for public in PUBLIC_SETS if public.camera == "panorama"])
        return [simulated_pair(simulated_scene(options, LENGTH_M), "frames"), *public]
    pair = own_pair(options)
    if not (pair.camera.wraps and pair.has_positions):
        raise SettingError("a compass needs 360 degree rides, with positions.")
    return [pair]


def _view_settings(pair: Pair, size: tuple[int, int]) -> ViewSettings:
    columns, rows = size
    return ViewSettings(pair.teach.sensor, columns, rows)


def _training_images(options: CompassOptions, pairs: list[Pair]) -> np.ndarray:
    """The user's taught ride; or those of the public sets, made up to the paper's number from a world of its own."""
    real = [pair.teach.grids(_view_settings(pair, PAPER_SIZE))[:, 0] for pair in pairs if not pair.simulated]
    if options.teach is not None:
        (own,) = real
        return own[:: max(len(own) // TRAINING_IMAGES, 1)]
    scene = scene_elsewhere(options, TRAINING_TRACK_M, worlds_away=700)
    along_m = np.linspace(0, scene.track.length_m, TRAINING_IMAGES - sum(map(len, real)))
    _, rows = PAPER_SIZE
    camera = FrameCamera(scene.world, Light(), rows=rows)
    simulated = np.array([camera.capture(pose) for pose in scene.track.pose(along_m)], np.float32)
    return np.concatenate([simulated, *real])


def _as_input(candidate: Candidate, pair: Pair, seed: int) -> AsInput:
    subject = candidate.subject(pair.teach.recording, pair.camera, seed)
    taught = pair.teach.grids(subject.view_settings)
    repeated = pair.repeat.grids(subject.view_settings)
    truth = pair.truth(subject.view_settings)
    half = max(len(taught) // 2, 1)
    chosen = np.arange(0, len(repeated), max(len(repeated) // RECALLED_VIEWS, 1))
    known = truth.on_first(half)[chosen]

    subject.teach(taught[:half])
    readings = subject.readings(repeated[chosen])
    familiarity = subject.familiarity(repeated[chosen]) if readings is None else readings["familiarity"]
    placed_share = None
    if readings is not None and gives_places(readings):
        placed_share = share(truth.match[chosen, readings["place"]][known])
    return AsInput(pair.name, candidate.name, candidate.encoder is not None, auc_of(familiarity, known), placed_share)
