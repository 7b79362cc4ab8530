"""Kenyon beside stock Lava, Brian2, ordinary rosbags and Tonic, and against itself on fewer cores."""

from __future__ import annotations

import gc
import importlib.util
import itertools
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import kenyon
from encoders.events.array import join
from encoders.events.denoise import KEPT, Denoiser, Denoising
from encoders.writers import write_recording
from eval.bench import inputs
from eval.bench.inputs import best_time
from eval.bench.scaling import run_process
from lava_models.ardin import ardin_circuit, ardin_lif_circuit
from lava_models.base.cores import core_count, one_core
from lava_models.base.errors import BackendError
from lava_models.circuit import EVERYBODY, Circuit
from lava_models.kernels.network import Network

PYTHON_GC_THRESHOLD = 700
PEER_MESSAGES = 25
"""Rosbags makes an object of each event, so it reads only this much of the bag."""

FRAMES_PER_KM = 2000
Row = dict[str, Any]


def against_peers(folder: Path, scale: float) -> list[Row]:
    measures = (
        ("lava", _stock_lava),
        ("brian2", _brian2),
        ("rosbags", _rosbags),
        ("tonic", _tonic),
        ("lava", _lava_against_direct),
        ("numba", _cores),
    )
    rows: list[Row] = []
    for package, measure in measures:
        if importlib.util.find_spec(package):
            rows += measure(folder, scale)
        else:
            rows.append({"task": f"{package} is not installed; `make bench` brings it"})
    return rows


def against_stock_lava(circuit: Circuit, spikes: np.ndarray) -> Row:
    """Both run in Lava, and must give the same output. The time to start them is left out."""
    from lava_models.processes.mushroom_body import MushroomBody, PyMushroomBody
    from lava_models.processes.ports import with_port_type
    from lava_models.runtime.runner import Runner
    from lava_models.runtime.stock_network import StockNetwork

    with closing(StockNetwork(circuit.plain())) as stock:
        stock_output = stock.run(spikes)
        stock_s = best_time(lambda: stock.run(spikes), 1)

    views = spikes.reshape(-1, circuit.steps, circuit.inputs)
    body = MushroomBody(circuit, batch=len(views))
    with one_core():
        runner = Runner(
            body, [body.s_in, body.s_out], {body: with_port_type(PyMushroomBody, "s_in", circuit.input_type)}
        )

    def run_fused() -> np.ndarray:
        runner.send(body.s_in, views)
        return runner.receive(body.s_out)

    with closing(runner):
        _check_same(stock_output, run_fused())
        fused_s = best_time(run_fused, 10)
    steps = len(spikes)
    return _row(
        "the fused process against stock Lava", "steps/s", steps / fused_s, steps / stock_s, "fused on one core"
    )


def _check_same(stock_output: np.ndarray, fused_output: np.ndarray) -> None:
    differing = np.count_nonzero(stock_output != fused_output)
    if differing:
        raise BackendError(
            f"the fused process and stock Lava differ in {differing} of {stock_output.size} outputs, "
            "so their speeds cannot be compared."
        )
    if not stock_output.any():
        raise BackendError("the circuit is silent on this input, which cannot show that it runs as in stock Lava.")


def _row(task: str, unit: str, ours: float, peer: float, note: str = "") -> Row:
    return {"task": task, "unit": unit, "Kenyon": ours, "peer": peer, "ratio": ours / peer, "note": note}


def _scaled(count: float, scale: float, least: int = 0) -> int:
    return max(round(count * scale), least)


def _ardin_input(model: str, views: int) -> np.ndarray:
    """The spikes of so many simulated panoramas."""
    frames = inputs.frames(views)
    memory = kenyon.Memory.untaught(frames, "panorama", model)
    grids = np.concatenate([batch.grids for batch in memory.views(frames)])
    return memory.contents.encoder.start(scan=False).encode(grids)


def _stock_lava(folder: Path, scale: float) -> Iterator[Row]:
    """360 -> 20,000 -> 1. Untaught, the output neuron fires for every view."""
    yield against_stock_lava(ardin_lif_circuit(), _ardin_input("ardin-lif", _scaled(10, scale, least=1)))


def _brian2(folder: Path, scale: float) -> Iterator[Row]:
    from eval.bench.brian import run_in_brian2

    views = _scaled(400, scale, least=2)
    circuit = ardin_circuit()
    spikes = _ardin_input("ardin", views)
    for task, teacher in (("recall", None), ("learning", np.full(views, EVERYBODY))):
        networks = [Network(circuit) for _ in range(3)]  # A new one for each run, as they learn.
        with one_core():
            ours_s = min(best_time(partial(network.run, spikes, teacher), 1) for network in networks)
        our_kc_spikes = networks[0].counts.spikes["kc"]
        brian = run_in_brian2(circuit, spikes, teacher is not None, folder / task)
        note = f"one core each; KC spikes per view: {our_kc_spikes / views:.0f} and {brian.kc_spikes / views:.0f}"
        yield _row(f"ardin {task} against Brian2", "views/s", views / ours_s, views / brian.seconds, note)


def _rosbags(folder: Path, scale: float) -> Iterator[Row]:
    count = _scaled(40e6, scale)
    bag = folder / "long.bag"
    memory_file = folder / "long.h5"
    write_recording(inputs.LongRide(count), bag)

    # Python's garbage collector takes most of the peer's time.
    peer_s = {
        "rosbags": _time_rosbags(bag, PYTHON_GC_THRESHOLD),
        "rosbags with the garbage collector off": _time_rosbags(bag, 0),
    }
    peer_count = _deserialise(bag)
    command: list[str | Path] = ["-m", "kenyon_cli", "learn", bag, "--camera", "navdataset", "-o", memory_file]
    ours_s = {
        "API": best_time(lambda: kenyon.learn(bag, "navdataset").save(memory_file)),
        "command": min(run_process(command)[0] for _ in range(3)),
    }
    note = f"{count:,} events, default back end; the peer only deserialises, the first {peer_count:,}"
    for peer, way in itertools.product(peer_s, ours_s):
        task = f"a bag to a memory by the {way}, against {peer}"
        yield _row(task, "events/s", count / ours_s[way], peer_count / peer_s[peer], note)
    bag.unlink()


def _time_rosbags(bag: Path, gc_threshold: int) -> float:
    thresholds = gc.get_threshold()
    gc.set_threshold(gc_threshold)
    try:
        return best_time(partial(_deserialise, bag), 2)
    finally:
        gc.set_threshold(*thresholds)


def _deserialise(bag: Path) -> int:
    """Read the bag's first messages as any user of rosbags would, and count their events."""
    from rosbags.highlevel import AnyReader

    count = 0
    with AnyReader([bag]) as reader:
        for connection, _, raw in itertools.islice(reader.messages(), PEER_MESSAGES):
            count += len(reader.deserialize(raw, connection.msgtype).events)  # type: ignore[attr-defined]
    return count


def _tonic(folder: Path, scale: float) -> Iterator[Row]:
    from tonic.functional import denoise_numpy

    ride = inputs.LongRide(_scaled(1e6, scale))
    events = join(list(ride.events()))
    settings = Denoising()

    def denoise() -> np.ndarray:
        denoiser = Denoiser(settings, np.ones(ride.size[::-1], bool), Counter(), ride.name)
        return events[denoiser.judge(events) == KEPT]

    ours_s = best_time(denoise)
    tonic_s = best_time(lambda: denoise_numpy(events, 1000 * settings.background_ms), 1)
    count = len(events)
    yield _row(
        "denoising against Tonic", "events/s", count / ours_s, count / tonic_s, "our four filters against its one"
    )


def _lava_against_direct(folder: Path, scale: float) -> Iterator[Row]:
    views = _scaled(6000, scale, least=10)
    frames = inputs.frames(views)
    memory = kenyon.learn(frames, "panorama", backend="direct")
    lava_s = best_time(lambda: memory.recall(frames, "lava"), 2)
    direct_s = best_time(lambda: memory.recall(frames, "direct"), 2)
    note = f"{views / FRAMES_PER_KM:g} km"
    yield _row("recall on lava against direct", "views/s", views / lava_s, views / direct_s, note)


def _cores(folder: Path, scale: float) -> Iterator[Row]:
    views = _scaled(200, scale, least=2)
    frames = inputs.frames(views)
    memory = kenyon.learn(frames, "panorama", "ardin", "direct")
    all_s = best_time(lambda: memory.recall(frames, "direct"))
    with one_core():
        one_s = best_time(lambda: memory.recall(frames, "direct"))
    task = f"ardin recall on {core_count()} cores against one"
    yield _row(task, "views/s", views / all_s, views / one_s, "with the scan")
