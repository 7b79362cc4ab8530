"""Kenyon beside stock Lava, Brian2, ordinary rosbags and Tonic, and against itself on fewer cores."""

from __future__ import annotations

import gc
import importlib.util
import itertools
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import kenyon
from encoders.events.array import join
from encoders.events.denoise import Denoiser, Denoising
from encoders.writers import write_recording
from eval.bench import inputs
from eval.bench.inputs import best_time
from eval.bench.scaling import run_process
from lava_models.ardin import ardin_lif_circuit
from lava_models.base.cores import core_count, one_core
from lava_models.circuit import EVERYBODY, Circuit
from lava_models.kernels.network import Network

PYTHON_GC_THRESHOLD = 700
Row = dict[str, Any]


def against_peers(folder: Path, scale: float) -> list[Row]:
    rows: list[dict[str, Any]] = []
    for needs, measure in (
        ("lava", _stock_lava),
        ("brian2", _brian2),
        ("rosbags", _rosbags),
        ("tonic", _tonic),
        ("lava", _lava_against_direct),
        ("numba", _cores),
    ):
        missing = importlib.util.find_spec(needs) is None
        rows += (
            [{"task": f"{needs} is not installed; `make bench` brings it"}] if missing else list(measure(folder, scale))
        )
    return rows


def _row(task: str, unit: str, ours: float, peer: float, note: str = "") -> Row:
    return {"task": task, "unit": unit, "Kenyon": ours, "peer": peer, "ratio": ours / peer, "note": note}


def _ardin_input(model: str, count: int) -> tuple[Circuit, np.ndarray]:
    frames = inputs.frames(count)
    memory = kenyon.learn(frames[:1], "panorama", model, "direct", settings={"learning_rate": 0})
    assert isinstance(memory.contents.network, Circuit)
    grids = np.concatenate([views.grids for views in memory.views(frames)])
    return memory.contents.network, memory.contents.encoder.start(scan=False).encode(grids)


def _stock_lava(folder: Path, scale: float) -> Iterator[Row]:
    """360 -> 20,000 -> 1. Both run in Lava; the time to start them is left out."""
    from lava_models.processes.mushroom_body import RECALL, BatchMushroomBody, PyBatchMushroomBody
    from lava_models.runtime.runner import Runner
    from lava_models.runtime.stock_network import StockNetwork

    circuit, spikes = ardin_lif_circuit(), _ardin_input("ardin-lif", max(round(10 * scale), 1))[1]
    views, stock = len(spikes) // circuit.steps, StockNetwork(circuit.plain())
    stock_s, expected = best_time(lambda: stock.run(spikes), 2), Network(circuit).run(spikes)
    stock.close()
    body = BatchMushroomBody(circuit, views)
    with one_core():
        runner = Runner(body, [body.order_in, body.s_in, body.s_out], {body: PyBatchMushroomBody})

    def fused() -> np.ndarray:
        runner.send(body.order_in, np.array([RECALL, views] + [0] * views))
        runner.send(body.s_in, spikes.view(np.uint8))
        return runner.receive(body.s_out)

    assert np.array_equal(fused(), expected)
    fused_s = best_time(fused, 10)
    runner.close()
    yield _row(
        "the fused process against stock Lava",
        "steps/s",
        len(spikes) / fused_s,
        len(spikes) / stock_s,
        "fused on one core",
    )


def _brian2(folder: Path, scale: float) -> Iterator[Row]:
    from eval.bench.brian import run_in_brian2
    from lava_models.ardin import ardin_circuit

    count = max(round(400 * scale), 2)
    circuit, spikes = ardin_circuit(), _ardin_input("ardin", count)[1]
    for task, teacher in (("recall", None), ("learning", np.full(count, EVERYBODY))):
        with one_core():
            networks = [Network(circuit) for _ in range(3)]
            ours_s = best_time(lambda: networks.pop().run(spikes, teacher))  # noqa: B023
            (counted := Network(circuit)).run(spikes, teacher)
        brian_s, kc_spikes = run_in_brian2(circuit, spikes, teacher is not None, folder / task)
        note = (
            f"one core each; KC spikes per view: {counted.counts.spikes['kc'] / count:.0f} and {kc_spikes / count:.0f}"
        )
        yield _row(f"ardin {task} against Brian2", "views/s", count / ours_s, count / brian_s, note)


def _rosbags(folder: Path, scale: float) -> Iterator[Row]:
    from rosbags.highlevel import AnyReader

    count, bag, read = round(40e6 * scale), folder / "long.bag", Counter[str]()
    write_recording(inputs.LongRide(count), bag)

    def deserialise() -> None:
        with AnyReader([bag]) as reader:
            messages = itertools.islice(reader.messages(), 25)
            read["events"] = sum(len(reader.deserialize(raw, c.msgtype).events) for c, _, raw in messages)  # type: ignore[attr-defined, misc]

    # The peer makes an object per event, so Python's garbage collector takes most of its time.
    thresholds, peer_s = gc.get_threshold(), {}
    for peer, threshold in (("rosbags", PYTHON_GC_THRESHOLD), ("rosbags with the garbage collector off", 0)):
        gc.set_threshold(threshold)
        peer_s[peer] = best_time(deserialise, 2)
    gc.set_threshold(*thresholds)
    api_s = best_time(lambda: kenyon.learn(bag, "navdataset").save(folder / "long.h5"))
    command: list[str | Path] = ["-m", "kenyon_cli", "learn", bag, "--camera", "navdataset", "-o", folder / "long.h5"]
    cli_s = min(run_process(command)[0] for _ in range(3))
    note = f"{count:,} events, default back end; the peer only deserialises, the first {read['events']:,}"
    for peer, (way, seconds) in itertools.product(peer_s, (("API", api_s), ("command", cli_s))):
        task = f"a bag to a memory by the {way}, against {peer}"
        yield _row(task, "events/s", count / seconds, read["events"] / peer_s[peer], note)
    bag.unlink()


def _tonic(folder: Path, scale: float) -> Iterator[Row]:
    from tonic.functional import denoise_numpy

    events, settings = join(list(inputs.LongRide(round(1e6 * scale)).events())), Denoising()
    ours_s = best_time(
        lambda: events[Denoiser(settings, np.ones((180, 240), bool), Counter(), "ride").judge(events) == 0]
    )
    tonic_s = best_time(lambda: denoise_numpy(events, 1000 * settings.background_ms), 1)
    yield _row(
        "denoising against Tonic",
        "events/s",
        len(events) / ours_s,
        len(events) / tonic_s,
        "our four filters against its one",
    )


def _lava_against_direct(folder: Path, scale: float) -> Iterator[Row]:
    frames = inputs.frames(max(round(6000 * scale), 10))
    memory = kenyon.learn(frames, "panorama", backend="direct")
    lava_s, direct_s = (best_time(lambda: memory.recall(frames, backend), 2) for backend in ("lava", "direct"))  # noqa: B023
    yield _row(
        "recall on lava against direct",
        "views/s",
        len(frames) / lava_s,
        len(frames) / direct_s,
        f"{len(frames) / 2000:g} km",
    )


def _cores(folder: Path, scale: float) -> Iterator[Row]:
    frames = inputs.frames(max(round(200 * scale), 2))
    memory = kenyon.learn(frames, "panorama", "ardin", "direct")
    all_s = best_time(lambda: memory.recall(frames, "direct"))
    with one_core():
        one_s = best_time(lambda: memory.recall(frames, "direct"))
    yield _row(
        f"ardin recall on {core_count()} cores against one",
        "views/s",
        len(frames) / all_s,
        len(frames) / one_s,
        "with the scan",
    )
