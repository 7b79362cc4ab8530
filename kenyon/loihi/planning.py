"""Whether a memory fits a chip, and what recalling a ride would cost there and on the host."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import nullcontext
from typing import Any, NamedTuple

import numpy as np

from encoders.optics.views import ViewBatch
from hw_configs import energy
from hw_configs.host import HostMeter
from hw_configs.mapping import DoesNotFitError, Placement, fit
from hw_configs.profile import DEFAULT_PROFILE, Costs, Profile, load_profile
from kenyon.backends.selective import FETCHING, PackedSession, packed_network
from kenyon.backends.session import KernelSession
from kenyon.contents import Contents
from kenyon.memory import Memory
from kenyon.pipeline import Pipeline
from lava_models.circuit import Circuit
from lava_models.circuit.neurons import DECAY_UNIT, INPUT_SHIFT, Lif
from lava_models.kernels.counts import Counts

CONSTANTS = "an estimate from Loihi 1's pre-silicon constants"
ESTIMATE = f"{CONSTANTS}; nothing was run on a chip"
ASSUMED_M_PER_VIEW = 0.5
CURRENT_BITS = 24


class _Recall(NamedTuple):
    """What the recall of a ride took."""

    views: int
    counts: Counts
    meter: HostMeter


def plan(
    memory: Memory,
    ride: Iterable[ViewBatch],
    profile: str | os.PathLike[str] = DEFAULT_PROFILE,
    cpu_watts: float | None = None,
) -> dict[str, Any]:
    """Plain data. If the circuit does not fit, `fits` is false and `problem` says why."""
    contents = memory.contents
    chip = load_profile(profile)
    circuit = contents.circuit.frozen()
    facts = {"model": contents.model, "profile": chip.description}
    try:
        placement = fit(circuit, chip)
        recall = _recall_timed(memory, circuit, ride, HostMeter(cpu_watts))
        _check_summed_input(circuit, recall.counts, chip)
    except DoesNotFitError as error:
        return {**facts, "fits": False, "problem": str(error)}
    return {
        **facts,
        "fits": True,
        "basis": f"Every chip figure is {ESTIMATE}.",
        "notes": _notes(circuit, recall.counts),
        **_size(placement, chip),
        **_costs(contents, chip.costs, placement, recall),
        "layers": _layers(chip.costs, placement, recall.counts),
    }


def _recall_timed(memory: Memory, circuit: Circuit, ride: Iterable[ViewBatch], meter: HostMeter) -> _Recall:
    """The times are those of recall on `direct`. The counts are the general kernel's, which alone knows them all."""
    contents = memory.contents
    network = packed_network(contents) if memory.model.readout.selective else None
    blank = ViewBatch(np.zeros((1, *contents.view_settings.shape), np.float32), np.zeros(1))
    loading = PackedSession(contents, network) if network else KernelSession(contents, circuit, scan=True)
    with Pipeline(loading, memory.model.readout(contents)) as untimed:
        untimed.read(blank)  # Loads the compiled kernels.
    general = KernelSession(contents, circuit, scan=True, stopwatch=nullcontext if network else meter.timing)
    timed = PackedSession(contents, network, meter.timing) if network else general
    batches = iter(ride)
    views = 0
    with Pipeline(timed, memory.model.readout(contents), meter.timing) as pipeline:
        while True:
            with meter.timing("reading and pooling"):
                batch = next(batches, None)
            if batch is None:
                return _Recall(views, general.counts(), meter)
            views += len(pipeline.read(batch))
            if timed is not general:
                for _ in general.respond(batch.grids):
                    pass


def _check_summed_input(circuit: Circuit, counts: Counts, chip: Profile) -> None:
    """Weights and thresholds were checked when the circuit was made; sums are checked here, as they ran."""
    bits = int(chip.limits.input_bits)
    ceiling = 2 ** (bits - 1)
    for name in circuit.neurons:
        peak = counts.peak_input[name]
        if peak >= ceiling:
            raise DoesNotFitError(
                f"the summed input of {name} reached {peak:,}, past the chip's {bits} bits. "
                f"It would fit with weights {peak // ceiling + 1} times smaller."
            )


def _notes(circuit: Circuit, counts: Counts) -> list[str]:
    """What might go wrong on a chip, though the circuit fits."""
    notes = []
    for name, neuron in circuit.neurons.items():
        tau_steps = DECAY_UNIT / (neuron.du + 1) if isinstance(neuron, Lif) else 1
        highest_current = (counts.peak_input[name] << INPUT_SHIFT) * min(circuit.steps, tau_steps)
        if highest_current > 2 ** (CURRENT_BITS - 1):
            notes.append(f"The current of {name} could pass {CURRENT_BITS} bits and wrap, as it does in the simulator.")
    if circuit.steps.bit_count() != 1:
        notes.append(
            f"The chip may reset neurons only at powers of two, and this circuit's views have {circuit.steps} steps."
        )
    return notes


def _size(placement: Placement, chip: Profile) -> dict[str, int]:
    return {
        "chips": placement.chips,
        "cores": len(placement.cores),
        "cores_available": chip.limits.cores,
        "neurons": sum(core.neurons for core in placement.cores),
        "synapse_bytes": sum(core.synapse_bytes for core in placement.cores),
    }


def _costs(contents: Contents, costs: Costs, placement: Placement, recall: _Recall) -> dict[str, Any]:
    """A scan is one view at every heading. The chip does the network's work, and the host the rest."""
    views, counts, meter = recall
    headings = len(contents.encoder.shifts)
    one_heading = energy.total(energy.energy_by_layer(counts, costs, placement))
    static_w = placement.chips * costs.static_w_per_chip.value
    host_s = {stage: seconds / views for stage, seconds in meter.seconds.items()}
    fetching_s = host_s.pop(FETCHING, 0.0)
    host_s["tracker"] -= fetching_s
    kernel_s = host_s.pop("network") + fetching_s
    scan_j = {
        "dynamic": one_heading.mid * headings,
        "static": static_w * view_period_s(contents),
        "host": meter.watts * sum(host_s.values()),
    }
    scan_j["total"] = sum(scan_j.values())
    scans_per_km, basis = views_per_km(contents)
    return {
        "views": views,
        "headings": headings,
        "latency_s_per_view": energy.latency_s(counts, costs, placement),
        "dynamic_energy_j_per_view": one_heading.mid,
        "dynamic_energy_range_j_per_view": [one_heading.low, one_heading.high],
        "dynamic_energy_j_per_scan": scan_j["dynamic"],
        "static_power_w": static_w,
        "static_energy_j_per_scan": scan_j["static"],
        "host": {
            "cpu_s_per_scan": host_s,
            "watts": meter.watts,
            "basis": meter.basis,
            "energy_j_per_scan": scan_j["host"],
        },
        "kernel_cpu_s_per_scan": kernel_s,
        "energy_j_per_km": {part: joules * scans_per_km for part, joules in scan_j.items()},
        "views_per_km": scans_per_km,
        "views_per_km_basis": basis,
    }


def _layers(costs: Costs, placement: Placement, counts: Counts) -> dict[str, dict[str, Any]]:
    """Per view and heading. The placement's partial sums were not run, so they have no peak and no learning."""
    cores = energy.cores_by_layer(placement)
    estimates = energy.energy_by_layer(counts, costs, placement)
    layers = {}
    for name, operations in energy.operations_by_layer(counts, placement).items():
        layers[name] = {
            "cores": len(cores[name]),
            **operations._asdict(),
            "peak_input": counts.peak_input.get(name),
            "dynamic_energy_j": estimates[name].mid,
        }
        if name not in counts.peak_input:
            del layers[name]["weight_updates"]
    return layers


def view_period_s(contents: Contents) -> float:
    """As the first route was taught, if it had a clock."""
    route = contents.routes[0]
    if route.times_us is None or route.views < 2:
        return contents.view_settings.view_ms / 1000
    return float(np.ptp(route.times_us)) / 1e6 / (route.views - 1)


def views_per_km(contents: Contents) -> tuple[float, str]:
    """Over the routes that were taught with positions, and where that figure comes from."""
    views = 0
    length_mm = 0
    for route in contents.routes:
        if route.distances_mm is not None and route.distances_mm[-1]:
            views += route.views
            length_mm += int(route.distances_mm[-1])
    if length_mm:
        return 1e6 * views / length_mm, "as taught"
    basis = f"assumed: {ASSUMED_M_PER_VIEW} m per view; learn with --positions for the true figure"
    return 1000 / ASSUMED_M_PER_VIEW, basis
