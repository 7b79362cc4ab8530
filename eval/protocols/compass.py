"""The autoencoder as a visual compass: the paper's rotational image differences, and displaced views."""

from __future__ import annotations

import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from encoders.autoencoder.network import PAPER_LAYERS, PAPER_SIZE, Autoencoder, standardised
from encoders.autoencoder.training import require_torch, train
from encoders.optics.views import ViewSettings
from encoders.positions.alignment import points_of_views
from eval.datasets.rides import Pair, directions, own_pair, public_pairs, simulated_pair, simulated_scene
from eval.metrics import auc, nested, over_seeds, share
from eval.reports.page import Report, new_figure
from eval.setup import Result, Setup
from eval.sim.render import Light
from eval.sim.sensors import FrameCamera
from lava_models.base.errors import SettingError

TRAINING_IMAGES, SHOWN, TESTED, HELPED_VIEWS = 2607, 5, 40, 120
NEARNESS = (0, 0.5, 1, 2, 4)
"""Stored views are picked this many of a set's tolerances further on than the nearest."""

Row = dict[str, Any]


@dataclass(frozen=True)
class Scan:
    """One view at every heading, in each representation."""

    by_name: dict[str, np.ndarray]

    @classmethod
    def of(cls, autoencoder: Autoencoder, images: np.ndarray) -> Scan:
        codes = {f"code {layer.shape[1]}": layer for layer in autoencoder.layers(images)[-3:]}
        return cls({"pixels": standardised(images), **codes})


def run(setup: Setup) -> Result:
    if setup.encoder is None:
        require_torch()
    if setup.teach is not None:
        pairs = [own_pair(setup)]
    else:
        pairs = [simulated_pair(simulated_scene(setup, setup.length_m or 200), "frames")]
        pairs += [pair for pair in public_pairs(setup) if pair.camera.wraps]
    if not (pairs[0].camera.wraps and pairs[0].teach.positions and pairs[0].repeat.positions):
        raise SettingError("a compass needs 360 degree rides, with positions.")
    with tempfile.TemporaryDirectory(prefix="kenyon-") as folder:
        path = setup.encoder or Path(folder) / "encoder.h5"
        if setup.encoder is None:
            train(_training_images(setup, pairs), PAPER_LAYERS, seed=setup.seed, progress=setup.progress).save(path)
        autoencoder, seeds = Autoencoder.load(path), setup.seed_list(1)
        errors = [row for pair in pairs for row in _heading_errors(autoencoder, pair)]
        models = setup.named_models(("longrange", "infomax"))
        helped = [
            _as_input(replace(setup, encoder=e), pair, *m, seed)
            for pair in pairs
            for m in models.items()
            for e in (None, path)
            for seed in seeds
        ]
    helped = over_seeds(helped, ("set", "model", "input"), ("AUC",))
    report = Report(
        "An autoencoder as a visual compass",
        f"A tied-weight autoencoder with layers of {', '.join(str(len(w)) for w in autoencoder.weights)} units "
        "reduces a panorama to a short code. "
        "A compass turns the view, and picks the heading at which it differs least from a stored one.",
    )
    v_shaped = _paper_figures(report, autoencoder, pairs[0])
    _displacement_figure(report, errors)
    report.section(
        "As a model's input",
        "Half the ride is taught. AUC is that of familiarity; placed is the share of taught views found by `recall`.",
    )
    report.table("as_input", helped)
    nearest = [row for row in errors if not row["further"]]
    report.tiles = [
        (f"{r['median error (deg)']:.1f}°", f"median heading error, {r['set']}, {r['input']}")
        for r in nearest
        if r["input"] in ("pixels", nearest[-1]["input"])
    ]
    headline = {
        "median_heading_error_deg": nested(nearest, ("set", "input"), "median error (deg)"),
        "v_shaped": v_shaped,
        "auc": nested(helped, ("set", "model", "input"), "AUC"),
    }
    return Result(headline, report, seeds, {"errors": errors, "as_input": helped})


def _view_settings(pair: Pair, size: tuple[int, int]) -> ViewSettings:
    return replace(pair.teach.plain_view_settings(), columns=size[0], rows=size[1])


def _training_images(setup: Setup, pairs: list[Pair]) -> np.ndarray:
    """The taught rides of real sets, made up to the paper's number from a world of its own."""
    real = [
        pair.teach.grids(_view_settings(pair, PAPER_SIZE))[:, 0]
        for pair in pairs
        if not pair.name.startswith("simulated")
    ]
    if setup.teach is not None:
        return real[0][:: max(len(real[0]) // TRAINING_IMAGES, 1)]
    scene, count = simulated_scene(setup, 3000, world=700), TRAINING_IMAGES - sum(map(len, real))
    camera = FrameCamera(scene.world, Light(), rows=PAPER_SIZE[1])
    simulated = [camera.capture(pose) for pose in scene.track.pose(np.linspace(0, scene.track.length_m, count))]
    return np.concatenate([np.array(simulated, np.float32), *real])


def _turned(image: np.ndarray) -> np.ndarray:
    """Row k is the view after turning left by k - width / 2 columns."""
    width = image.shape[1]
    return np.stack([np.roll(image, k - width // 2, axis=1) for k in range(width)])


def _heading_errors(autoencoder: Autoencoder, pair: Pair) -> list[Row]:
    """Each ride is taken to face the way that it travels."""
    view_settings = _view_settings(pair, autoencoder.size)
    (taught, first), (repeated, second), truth = (
        pair.teach.cut(view_settings),
        pair.repeat.cut(view_settings),
        pair.truth(view_settings),
    )
    assert truth.apart_m is not None and pair.teach.positions and pair.repeat.positions
    unit_m, apart_m = pair.tolerance_m or 10.0, np.nan_to_num(truth.apart_m, nan=np.inf)
    points = (
        points_of_views(pair.teach.positions, first),
        points_of_views(pair.repeat.positions, second, pair.teach.positions),
    )
    facing = [np.degrees(np.arctan2(*directions(p, unit_m / 4).T[::-1])) for p in points]
    located, rows = np.flatnonzero(truth.match.any(axis=1)), []
    for view in located[np.unique(np.linspace(0, len(located) - 1, TESTED).astype(int))]:
        nearest = int(np.where(truth.match[view], apart_m[view], np.inf).argmin())
        stored = [nearest + int(np.argmax(apart_m[view, nearest:] >= k * unit_m)) for k in NEARNESS]
        scan, memories = Scan.of(autoencoder, _turned(repeated[view, 0])), Scan.of(autoencoder, taught[stored, 0])
        for k, (further, place) in enumerate(zip(NEARNESS, stored, strict=True)):
            for name, codes in scan.by_name.items() if not further or place != nearest else ():
                turn_deg = (np.abs(codes - memories.by_name[name][k]).mean(axis=1).argmin() / len(codes) - 0.5) * 360
                error_deg = abs((facing[1][view] + turn_deg - facing[0][place] + 180) % 360 - 180)
                rows.append((name, further, apart_m[view, place], error_deg))
    groups = {
        key: np.median([row[2:] for row in rows if row[:2] == key], axis=0)
        for key in dict.fromkeys(row[:2] for row in rows)
    }
    return [
        {"set": pair.name, "input": n, "further": f, "distance (m)": float(d), "median error (deg)": float(e)}
        for (n, f), (d, e) in groups.items()
    ]


def _as_input(setup: Setup, pair: Pair, name: str, model: Any, seed: int) -> Row:
    subject = setup.subject(model, pair.teach.recording, pair.camera, seed)
    taught, repeated = pair.teach.grids(subject.view_settings), pair.repeat.grids(subject.view_settings)
    chosen, half = slice(None, None, max(len(repeated) // HELPED_VIEWS, 1)), max(len(taught) // 2, 1)
    match = pair.truth(subject.view_settings).match[chosen]
    subject.teach(taught[:half])
    readings, known = subject.readings(repeated[chosen]), match[:, :half].any(axis=1)
    scores = subject.familiarity(repeated[chosen]) if readings is None else readings["familiarity"]
    row = {
        "set": pair.name,
        "model": name,
        "input": "code" if setup.encoder else "pixels",
        "seed": seed,
        "AUC": auc(scores[known], scores[~known]),
    }
    if readings is not None and readings["place"].min() >= 0:
        row["placed"] = share(match[np.arange(len(match)), readings["place"]][known])
    return row


def _paper_figures(report: Report, autoencoder: Autoencoder, pair: Pair) -> dict[str, float]:
    """Returns the share of each kind of curve with its minimum within 4 degrees, rising for 20 to each side."""
    images = pair.repeat.grids(_view_settings(pair, autoencoder.size))[:, 0]
    images = images[np.linspace(0, len(images) - 1, SHOWN).astype(int)]
    report.section("Reconstructions", "Views that the network was not trained on, and what it makes of their codes.")
    figure, axes = new_figure(SHOWN, 2, 6)
    for panels, pictures in zip(axes.T, (images, autoencoder.reconstruct(autoencoder.layers(images)[-1])), strict=True):
        for panel, picture in zip(panels, pictures, strict=True):
            panel.imshow(picture, cmap="gray")
            panel.set_axis_off()
    report.figure("reconstructions", figure, "Originals beside their reconstructions")
    curves: dict[str, list[np.ndarray]] = {}
    middle, reach = autoencoder.size[0] // 2, max(autoencoder.size[0] // 18, 1)
    for image in images:
        scan = Scan.of(autoencoder, _turned(image)).by_name
        rebuilt = autoencoder.reconstruct(list(scan.values())[-1]).reshape(len(scan["pixels"]), -1)
        compared = {
            "original": (scan["pixels"],) * 2,
            "reconstruction": (rebuilt, rebuilt),
            "reconstruction against original": (rebuilt, scan["pixels"]),
        }
        for name, (turned, stored) in (compared | {n: (c, c) for n, c in scan.items() if n != "pixels"}).items():
            curves.setdefault(name, []).append(np.abs(turned - stored[middle]).mean(axis=1))
    report.section(
        "Rotational image differences",
        "The paper's test: each view against itself, turned. For a view against itself the minimum at 0 is "
        "trivial; the V around it is not.",
    )
    figure, axes = new_figure(2, 3, 4.6, sharex=True)
    for panel, (name, group) in zip(axes.flat, curves.items(), strict=False):
        panel.plot((np.arange(2 * middle) / middle - 1) * 180, np.transpose(group)[: 2 * middle], linewidth=0.9)
        panel.set(title=name, ylim=(0, None))
    figure.supxlabel("turn (degrees); mean absolute difference", fontsize=9)
    report.figure("differences", figure, "Difference against turn, for pixels, reconstructions and codes")
    steps = np.array([0, reach // 2, reach])
    return {
        name: share(
            np.array(
                [
                    abs(c.argmin() - middle) <= reach / 5 and np.all(np.diff(c[middle + np.outer((-1, 1), steps)]) > 0)
                    for c in group
                ]
            )
        )
        for name, group in curves.items()
    }


def _displacement_figure(report: Report, errors: list[Row]) -> None:
    report.section(
        "From elsewhere",
        "Views of a second ride against stored views ever further away. Each ride is taken to face the way that it "
        "travels.",
    )
    sets = list(dict.fromkeys(row["set"] for row in errors))
    figure, axes = new_figure(1, len(sets), squeeze=False)
    for panel, name in zip(axes[0], sets, strict=True):
        for kind in dict.fromkeys(row["input"] for row in errors):
            line = sorted(
                (r["distance (m)"], r["median error (deg)"]) for r in errors if (r["set"], r["input"]) == (name, kind)
            )
            panel.plot(*zip(*line, strict=True), marker=".", label=kind)
        panel.set(
            title=name, xlabel="distance from the stored view (m)", ylabel="median heading error (deg)", ylim=(0, None)
        )
    axes[0, 0].legend()
    report.figure("displacement", figure, "Heading error against distance")
    report.table("heading_errors", errors)
