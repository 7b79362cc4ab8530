"""Place recognition: is the right taught view found, and is an untaught one known to be so?"""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from encoders.optics.pooling import area_resize
from eval.datasets.rides import Pair, Truth, own_pair, pairs_by_sensor, public_pairs
from eval.metrics import auc, nested, over_seeds, precision_recall, recall_at, sequence_scores, share
from eval.parallel import in_parallel
from eval.reports.page import Report, log_scale, new_figure
from eval.setup import Result, Setup
from eval.subjects import MemorySubject, ModelSpec, Subject

LENGTHS = (1, 2, 4, 10, 30)
TOP = (1, 5, 20)
CURVE_LENGTH = 4
BASELINES = ("SAD", "normalised SAD")
ROTATIONS_DEG = (-36, -21, -9, 9, 21, 36)
Row = dict[str, Any]


def run(setup: Setup) -> Result:
    pairs = [own_pair(setup)] if setup.teach is not None else public_pairs(setup)
    pairs = pairs or list(pairs_by_sensor(setup, 600).values())
    models, seeds = setup.named_models(("longrange", "matcher")), setup.seed_list()
    for pair in pairs:
        for model in models.values():
            pair.truth(setup.subject(model, pair.teach.recording, pair.camera, 0).view_settings)
    tasks: list[tuple[Any, ...]] = [(_baselines, pair, float(setup.settings.get("view_ms", 100))) for pair in pairs]
    for pair in pairs:
        strange = [
            p for p in pairs if p is not pair and p.teach.recording.sensor == "frames" and not p.name.startswith("sim")
        ]
        tasks += [(measure, setup, pair, strange, *named, seed) for named in models.items() for seed in seeds]
    rows = [row for part in in_parallel(lambda f, *a: f(*a), tasks, setup.progress) for row in part]
    keys = ("set", "model")
    sequences = over_seeds([r for r in rows if "length" in r], (*keys, "length"), ("recall at 1",))
    tracked = over_seeds([r for r in rows if "tracked recall" in r], keys, ("tracked recall",))
    halves = over_seeds([r for r in rows if "AUC" in r], keys, ("AUC",))
    headline = {
        "tracked_recall": nested(tracked, keys, "tracked recall"),
        "recall_at_1": nested(sequences, (*keys, "length"), "recall at 1"),
        "median_error_m": nested(tracked, keys, "median error (m)"),
        "rotation_error_deg": nested(tracked, keys, "rotation error (deg)"),
        "on_off_auc": nested(halves, keys, "AUC"),
        "on_route_taught": nested(halves, keys, "on route, taught"),
        "on_route_untaught": nested(halves, keys, "on route, untaught"),
        "on_route_other_recording": nested(halves, keys, "on route, other sets"),
    }
    report = _report(pairs, rows, sequences, tracked, halves, len(seeds))
    return Result(headline, report, seeds, {"tracked": tracked, "sequences": sequences, "half_taught": halves})


def _baselines(pair: Pair, view_ms: float) -> list[Row]:
    view_settings = pair.teach.plain_view_settings(view_ms=view_ms)
    raw = [f.grids(view_settings).reshape(len(f.grids(view_settings)), -1) for f in (pair.repeat, pair.teach)]
    if view_settings.sensor == "events":  # From events per pixel to events per cell.
        raw = [
            views * np.mean(pair.camera.cells(1, 1) == 0) * np.prod(pair.camera.size or 1) / views.shape[1]
            for views in raw
        ]
    logs = [np.log1p(np.maximum(views, 0)) for views in raw]
    normalised = [(v - v.mean(axis=1, keepdims=True)) / (v.std(axis=1, keepdims=True) + 1e-6) for v in logs]
    return [
        row
        for name, views in zip(BASELINES, (raw, normalised), strict=True)
        for row in _by_length({"set": pair.name, "model": name}, -cdist(*views, "cityblock"), pair.truth(view_settings))
    ]


def measure(setup: Setup, pair: Pair, strange: list[Pair], name: str, model: ModelSpec, seed: int) -> list[Row]:
    """One model on one pair. The `strange` pairs are shown to it too, and must not pass for the route."""
    subject, half = (setup.subject(model, pair.teach.recording, pair.camera, seed) for _ in range(2))
    taught, repeated, truth = (
        pair.teach.grids(subject.view_settings),
        pair.repeat.grids(subject.view_settings),
        pair.truth(subject.view_settings),
    )
    label = {"set": pair.name, "model": name, "seed": seed}
    subject.teach(taught)
    similarity, readings = subject.scores(repeated), subject.readings(repeated)
    rows = _by_length(label, similarity, truth) if similarity.shape[1] == len(taught) else []
    if readings is not None and readings["place"].min() >= 0:
        rows.append(label | _tracked(subject, readings, truth) | _rotated(subject, repeated, readings))
    half.teach(taught[: max(len(taught) // 2, 1)])
    known, readings = truth.match[:, : len(taught) // 2].any(axis=1), half.readings(repeated)
    # A view without a position is neither taught nor untaught.
    unknown = ~known if truth.apart_m is None else ~known & np.isfinite(truth.apart_m).any(axis=1)
    belief = half.familiarity(repeated) if readings is None else readings["confidence"]
    row = label | {"AUC": auc(belief[known], belief[unknown])}
    if readings is not None:
        row |= {
            "on route, taught": share(readings["on_route"][known]),
            "on route, untaught": share(readings["on_route"][unknown]),
        }
        if strange:
            row["on route, other sets"] = max(_false_alarms(subject, other) for other in strange)
    return [*rows, row]


def _by_length(label: Row, similarity: np.ndarray, truth: Truth) -> list[Row]:
    rows = []
    for length in (n for n in LENGTHS if n < min(similarity.shape) / 2):
        summed, match = sequence_scores(similarity, truth.match, length)
        rows.append(label | {"length": length} | {f"recall at {n}": recall_at(summed, match, n) for n in TOP})
        if length == CURVE_LENGTH:
            right = match[np.arange(len(match)), summed.argmax(axis=1)]
            rows[-1]["curve"] = precision_recall(right, summed.max(axis=1), match.any(axis=1).sum())
    return rows


def _tracked(subject: Subject, readings: np.ndarray, truth: Truth) -> Row:
    found, possible = (np.arange(len(readings)), readings["place"]), truth.match.any(axis=1)
    row: Row = {"tracked recall": share(truth.match[found][possible])}
    row["curve"] = precision_recall(truth.match[found], readings["confidence"], possible.sum())
    if truth.apart_m is not None:
        located = np.isfinite(truth.apart_m[found]) & (possible | (np.mean(possible) > 0.7))
        row["median error (m)"] = float(np.median(truth.apart_m[found][located]))
    if isinstance(subject, MemorySubject):
        row["memory (kB)"] = subject.memory.size_in_bytes() / 1000
    return row


def _rotated(subject: Subject, grids: np.ndarray, readings: np.ndarray) -> Row:
    """The worst, over known rotations of the whole ride, of the median error in the change of turn."""
    if not subject.camera.wraps:
        return {}
    errors = []
    spectrum, cycles = np.fft.rfft(grids), np.arange(grids.shape[-1] // 2 + 1)
    for left_deg in ROTATIONS_DEG:
        turned = np.fft.irfft(spectrum * np.exp(-1j * cycles * np.radians(left_deg)), grids.shape[-1])
        again = subject.readings(np.maximum(turned, 0).astype(np.float32))
        assert again is not None
        errors.append(float(np.median(np.abs(again["turn_deg"] - readings["turn_deg"] + left_deg))))
    return {"rotation error (deg)": max(errors)}


def _false_alarms(subject: Subject, other: Pair) -> float:
    """The share of another set's views, brought to this one's size, that pass for the route."""
    size = subject.view_settings.columns, subject.view_settings.rows
    views = other.repeat.grids(other.repeat.plain_view_settings())
    readings = subject.readings(np.array([[area_resize(view[0], size)] for view in views], np.float32))
    return np.nan if readings is None else share(readings["on_route"])


def _report(
    pairs: list[Pair], rows: list[Row], sequences: list[Row], tracked: list[Row], halves: list[Row], seeds: int
) -> Report:
    report = Report(
        "Place recognition",
        f"Each model is taught one ride and asked where the views of another are. Means over {seeds} "
        "seeds; sd is their spread. Only views that have a match count towards recall.",
        [
            (f"{r['tracked recall']:.2f}", f"tracked recall, {r['set']}")
            for r in tracked
            if r["model"] == tracked[0]["model"]
        ],
    )
    report.section(
        "Tracked",
        "The place that `recall` reports, from the views so far. Rotation error is the worst median "
        f"error when the whole second ride is turned by {', '.join(map(str, ROTATIONS_DEG))} degrees.",
    )
    report.table("tracked", tracked)
    report.section(
        "On or off the route",
        "Only the first half is taught; AUC is that of confidence. The last column "
        "has the whole route taught, and is the worst of the other sets in this run, resized to this one.",
    )
    report.table("half_taught", halves)
    report.section(
        "By sequence length",
        "LENS's protocol, with no tracker: scores are summed over a run of views at "
        "the taught pace. SAD is the sum of absolute differences; normalised SAD takes log1p and standardises first.",
    )
    figure, axes = new_figure(2, len(pairs), 5.5, squeeze=False, sharey="row")
    for pair, top, bottom in zip(pairs, *axes, strict=True):
        for index, model in enumerate(dict.fromkeys(r["model"] for r in sequences)):
            line = [r for r in sequences if (r["set"], r["model"]) == (pair.name, model)]
            points = ([r[key] for r in line] for key in ("length", "recall at 1", "recall at 1 sd"))
            top.errorbar(*points, marker=".", color=f"C{index}", label=model)
            curves = {
                "length" in r: r["curve"]
                for r in reversed(rows)
                if "curve" in r and (r["set"], r["model"]) == (pair.name, model)
            }
            for summed, (precision, recall) in curves.items():
                bottom.plot(recall, precision, "-" if summed else "--", color=f"C{index}", linewidth=1)
        log_scale(top, "x")
        top.set(title=pair.name, xlabel="sequence length", ylim=(0, 1.02), xticks=LENGTHS)
        bottom.set(xlabel="recall", xlim=(0, 1), ylim=(0, 1.02))
    axes[0, 0].set_ylabel("recall at 1")
    axes[1, 0].set_ylabel(f"precision (length {CURVE_LENGTH}; dashed: tracked)")
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=6)
    report.figure("places", figure, "Recall by sequence length, and precision against recall")
    report.table("sequences", sequences)
    return report
