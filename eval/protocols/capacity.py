"""The thesis's capacity experiment (Verheyen 2022, Fig. 4), continued to ten minutes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from encoders.readers import open_recording
from eval.datasets.rides import Footage, Pair, own_footage, own_pair, simulated_pair, simulated_scene
from eval.metrics import auc, nested, over_seeds
from eval.parallel import in_parallel
from eval.reports.page import GREY, ORANGE, Report, log_scale, new_figure
from eval.setup import Result, Setup
from eval.subjects import MemorySubject, ModelSpec, Subject, default_name
from lava_models.base.errors import RecordingError, SettingError

MODELS = ("infomax", "ardin", "ardin-lif", "zhu", "longrange")
ON_EVENTS = ("zhu", "longrange", "opponent", "matcher")
THESIS_FRAMES = {"width": 28, "height": 8, "preprocessing": "thesis"}
TAUGHT_S = (8, 16, 24, 32, 64, 128, 300, 600)
STRETCH_S, MOST_STRETCHES = 4.0, 12
SPENT_AUC = 0.75
SCAN_DEG = 16
Row = dict[str, Any]


@dataclass(frozen=True)
class Material:
    """What one sensor saw: the taught ride, other routes, and perhaps a second ride."""

    teach: Footage
    others: list[Footage]
    pair: Pair | None = None


def run(setup: Setup) -> Result:
    materials, seeds = _own(setup) if setup.teach is not None else _simulated(setup), setup.seed_list()
    tasks = []
    for name, model in setup.named_models(MODELS).items():
        preferred = "events" if default_name(model) in ON_EVENTS else "frames"
        material = materials.get(preferred) or next(iter(materials.values()))
        view_settings = _subject(setup, model, material, 0).view_settings
        for footage in (material.teach, *material.others):
            footage.grids(view_settings)
        if material.pair:
            material.pair.truth(view_settings)
        tasks += [(setup, material, name, model, seed) for seed in seeds]
    rows = [row for part in in_parallel(_measure, tasks, setup.progress) for row in part]
    summary = over_seeds(rows, ("ride", "model", "taught (s)"), ("P", "AUC"))
    spent: dict[str, Any] = {row["model"]: None for row in summary}
    for row in reversed([row for row in summary if row["ride"] == "replayed"]):
        spent[row["model"]] = row["taught (s)"] if row["AUC"] < SPENT_AUC else spent[row["model"]]
    keys = ("ride", "model", "taught (s)")
    headline = {"auc": nested(summary, keys, "AUC"), "p": nested(summary, keys, "P"), "spent_after_s": spent}
    return Result(headline, _report(rows, summary, spent, len(seeds)), seeds, {"capacity": summary})


def _simulated(setup: Setup) -> dict[str, Material]:
    length_m = setup.length_m or 5 * TAUGHT_S[-1] + 5
    scene, elsewhere = simulated_scene(setup, length_m), simulated_scene(setup, max(length_m / 2, 200), world=500)
    materials = {}
    for sensor in ("frames", "events"):
        if setup.sensor in (None, sensor):
            pair = simulated_pair(scene, sensor)
            materials[sensor] = Material(pair.teach, Footage.simulated(elsewhere.ride(sensor=sensor)), pair)
    return materials


def _own(setup: Setup) -> dict[str, Material]:
    assert setup.teach is not None
    pair = own_pair(setup) if setup.repeat is not None else None
    teach = pair.teach if pair else own_footage(setup, setup.teach)
    # A start and an end choose a part of the taught ride; the other rides are read whole.
    whole = {name: value for name, value in setup.reading.items() if name not in ("start_s", "end_s")}
    others = [Footage(open_recording(source, **whole), teach.camera) for source in setup.others]
    materials = {str(teach.recording.sensor): Material(teach, others, pair)}
    if setup.video:
        span = {name: value for name, value in setup.reading.items() if name not in whole}
        video = Footage(open_recording(setup.video, offset_s=setup.offset_s, **span), "forward")
        materials["frames"] = Material(video, [Footage(open_recording(v), "forward") for v in setup.other_videos])
    elif setup.other_videos:
        raise SettingError("--other-video needs --video, the video of the taught ride.")
    return materials


def _subject(setup: Setup, model: ModelSpec, material: Material, seed: int) -> Subject:
    settings = THESIS_FRAMES if default_name(model) in ("infomax", "ardin", "ardin-lif", "perfect") else {}
    return setup.subject(model, material.teach.recording, material.teach.camera, seed, scan_deg=SCAN_DEG, **settings)


def _measure(setup: Setup, material: Material, name: str, model: ModelSpec, seed: int) -> list[Row]:
    subject = _subject(setup, model, material, seed)
    view_settings, rows, learned = subject.view_settings, [], 0
    per_stretch = max(round(1000 * STRETCH_S / view_settings.view_ms), 1)
    rides = [
        (footage.grids(view_settings), _activity(footage, view_settings.view_ms))
        for footage in (material.teach, *material.others)
    ]
    (taught, activity), others = rides[0], rides[1:]
    if not others:  # The last third of the ride stands in for other routes.
        split = 2 * len(taught) // 3
        others, taught = [(taught[split + per_stretch :], activity[split + per_stretch :])], taught[:split]
    pool = [
        (g[k : k + per_stretch], a[k : k + per_stretch].mean())
        for g, a in others
        for k in range(0, len(g) - per_stretch + 1, per_stretch // 2 or 1)
    ]
    if not pool or len(taught) < 2 * per_stretch:
        raise RecordingError("capacity needs 8 s to teach, and 4 s of another ride (--other), or 24 s in all.")
    for taught_s in TAUGHT_S:
        count = round(1000 * taught_s / view_settings.view_ms)
        if count > len(taught):
            break
        if isinstance(subject, MemorySubject) and subject.memory.contents.tracking:
            subject, learned = _subject(setup, model, material, seed), 0
        subject.teach(taught[learned:count])
        learned, label = count, {"model": name, "taught (s)": taught_s, "seed": seed}
        tests = {"replayed": (taught[:count], activity[:count])}
        if material.pair:
            nearest = material.pair.truth(view_settings).nearest
            on_taught = np.flatnonzero((nearest >= 0) & (nearest < count))
            second = material.pair.repeat
            tests["second ride"] = (
                second.grids(view_settings)[on_taught],
                _activity(second, view_settings.view_ms)[on_taught],
            )
        rows += [
            label | {"ride": ride} | _spliced(subject, *test, pool, ride != "replayed")
            for ride, test in tests.items()
            if len(test[0])
        ]
        if view_settings.slices > 1 and taught_s == TAUGHT_S[0]:
            forwards, backwards = (subject.familiarity(views) for views in (taught[:count], taught[:count][::-1, ::-1]))
            rows.append(
                label
                | {"ride": "backwards"}
                | _indices(subject, np.append(forwards, backwards), np.arange(2 * count) < count)
            )
    return rows


def _activity(footage: Footage, view_ms: float) -> np.ndarray:
    """Each view's events per pixel; 1 for frames."""
    grids = footage.grids(footage.plain_view_settings(8, 2, view_ms))
    return grids.mean(axis=(1, 2, 3)) if footage.recording.sensor == "events" else np.ones(len(grids))


def _spliced(
    subject: Subject, grids: np.ndarray, activity: np.ndarray, pool: list[tuple[np.ndarray, float]], scan: bool
) -> Row:
    """Follow each stretch of the route with one from elsewhere that has about its event rate."""
    length = len(pool[0][0])
    starts = np.arange(0, max(len(grids) - length, 0) + 1, length)
    starts = starts[np.unique(np.linspace(0, len(starts) - 1, MOST_STRETCHES).round().astype(int))]
    rates = np.array([rate for _, rate in pool])
    # The stretches are tried in a scattered order, which decides where rates are equal, as for frames.
    used = 1e-6 * (np.arange(len(pool)) * 0.618 % 1)
    parts, familiar, mismatch = [], [], []
    for start in starts:
        own, rate = grids[start : start + length], activity[start : start + length].mean()
        apart = np.abs(np.log((rates + 1e-9) / (rate + 1e-9)))
        chosen = int(np.argmin(apart + used))
        used[max(chosen - 1, 0) : chosen + 2] += 0.1
        parts += [own, pool[chosen][0][: len(own)]]
        familiar += [True] * len(own) + [False] * len(own)
        mismatch.append(np.expm1(apart[chosen]))
    readings = subject.readings(np.concatenate(parts)) if scan else None
    familiarity = subject.familiarity(np.concatenate(parts)) if readings is None else readings["familiarity"]
    return _indices(subject, familiarity, np.array(familiar)) | {"rate mismatch": float(np.mean(mismatch))}


def _indices(subject: Subject, familiarity: np.ndarray, familiar: np.ndarray) -> Row:
    response = subject.novelty(familiarity)
    index = (response[~familiar].sum() - response[familiar].sum()) / max(response.sum(), 1e-12)  # Eq. 2
    trace = (np.arange(len(response)) * subject.view_settings.view_ms / 1000, response, familiar)
    return {"P": float(index), "AUC": auc(familiarity[familiar], familiarity[~familiar]), "trace": trace}


def _report(rows: list[Row], summary: list[Row], spent: dict[str, Any], seeds: int) -> Report:
    longest = {model: max(r["taught (s)"] for r in summary if r["model"] == model) for model in spent}
    report = Report(
        "Capacity: how much route a model can hold",
        f"A model is taught ever more of a ride. Stretches of {STRETCH_S:g} s of that ride then alternate with "
        "stretches of "
        "other routes of about the same event rate, so half of the test is unfamiliar. P is the thesis's index, "
        "(unfamiliar - familiar response) / total; AUC is the chance that a taught view is the more familiar of a "
        "pair. "
        "Views are scored one by one, with no tracker; those of a second ride at their best heading within "
        f"{SCAN_DEG} degrees. Bands are the sd over {seeds} seeds.",
        [
            (
                f"{at} s" if at else f"> {longest[model]} s",
                f"until {model} is spent (AUC below {SPENT_AUC} on the replay)",
            )
            for model, at in spent.items()
        ],
    )
    report.section(
        "P and AUC",
        "The thesis replays the taught data itself, which flatters every model. A true second ride is the harder test.",
    )
    rides = [ride for ride in ("replayed", "second ride") if any(r["ride"] == ride for r in summary)]
    figure, axes = new_figure(2, len(rides), 5.5, squeeze=False, sharex=True, sharey="row")
    for (row, measure), (column, ride) in ((m, r) for m in enumerate(("P", "AUC")) for r in enumerate(rides)):
        panel = axes[row, column]
        for index, model in enumerate(spent):
            line = [r for r in summary if (r["ride"], r["model"]) == (ride, model)]
            seconds, mean, sd = (np.array([r[key] for r in line]) for key in ("taught (s)", measure, f"{measure} sd"))
            panel.plot(seconds, mean, marker=".", color=f"C{index}", label=model)
            panel.fill_between(seconds, mean - sd, mean + sd, color=f"C{index}", alpha=0.2, linewidth=0)
        panel.axhline(SPENT_AUC if row else 0, color=GREY, linewidth=0.6, linestyle="--")
        log_scale(panel, "x")
        panel.set(ylabel=measure, title="" if row else ride, xlabel="taught (s)" if row else "")
        panel.set_xticks([s for s in TAUGHT_S if s <= max(longest.values())])
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=6)
    report.figure("capacity", figure, "P and AUC against the length taught")
    report.section(
        "The responses (the thesis's Figure 4)", "Novelty on the replayed ride. Shaded stretches are from other routes."
    )
    figure, axes = new_figure(len(spent), 4, 1.4 * len(spent) + 0.5, squeeze=False, sharey="row", sharex="col")
    for one in (
        r for r in rows if r["ride"] == "replayed" and r["seed"] == rows[0]["seed"] and r["taught (s)"] <= TAUGHT_S[3]
    ):
        row, column = list(spent).index(one["model"]), TAUGHT_S.index(one["taught (s)"])
        time_s, response, familiar = one["trace"]
        panel = axes[row, column]
        panel.plot(time_s, response, color=f"C{row}", linewidth=0.7)
        panel.fill_between(
            time_s, 0, 1, where=~familiar, color=ORANGE, alpha=0.1, linewidth=0, transform=panel.get_xaxis_transform()
        )
        panel.set(title="" if row else f"{one['taught (s)']} s taught", ylabel="" if column else one["model"])
    figure.supxlabel("time (s)", fontsize=9)
    report.figure("responses", figure, "Each model's response over time")
    report.section("The figures", "'backwards' sets the taught events against the same events in reverse order.")
    report.table("capacity", summary)
    return report
