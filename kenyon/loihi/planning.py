"""Whether a memory fits a chip, and what recalling a ride would cost there and on the host."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from encoders.optics.views import ViewBatch
from hw_configs import energy
from hw_configs.host import HostMeter
from hw_configs.mapping import DoesNotFitError, Placement, fit
from hw_configs.profile import DEFAULT_PROFILE, Profile, load_profile
from kenyon.backends.session import KernelSession
from kenyon.contents import Contents
from kenyon.memory import Memory
from kenyon.pipeline import Pipeline
from lava_models.circuit import Circuit
from lava_models.kernels.counts import Counts

ESTIMATE = "an estimate from Loihi 1's pre-silicon constants; nothing was run on a chip"
ASSUMED_M_PER_VIEW = 0.5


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
        meter = HostMeter(cpu_watts)
        counts, views = _recall_timed(memory, circuit, ride, meter)
        notes = _check_widths(circuit, counts, chip)
    except DoesNotFitError as error:
        return facts | {"fits": False, "problem": str(error)}
    return (
        facts
        | {"fits": True, "basis": f"Every chip figure is {ESTIMATE}.", "notes": notes}
        | _costs(contents, chip, placement, counts, views, meter)
    )


def _recall_timed(memory: Memory, circuit: Circuit, ride: Iterable[ViewBatch], meter: HostMeter) -> tuple[Counts, int]:
    """Recall the ride, timing each stage. Returns its operations and its number of views."""
    contents = memory.contents
    blank = ViewBatch(np.zeros((1, *contents.view_settings.shape), np.float32), np.zeros(1))
    with Pipeline(KernelSession(contents, circuit, scan=True), memory.model.readout(contents)) as untimed:
        untimed.read(blank)  # Loads the compiled kernels.
    session = KernelSession(contents, circuit, scan=True, stopwatch=meter.timing)
    batches = iter(ride)
    views = 0
    with Pipeline(session, memory.model.readout(contents), meter.timing) as pipeline:
        while True:
            with meter.timing("reading and pooling"):
                batch = next(batches, None)
            if batch is None:
                return session.counts(), views
            views += len(pipeline.read(batch))


def _check_widths(circuit: Circuit, counts: Counts, chip: Profile) -> list[str]:
    """Weights and thresholds were checked when the circuit was made; sums are checked here, as they ran."""
    bits, notes = int(chip.limits.input_bits), []
    for population in circuit.populations:
        peak = counts.peak_input[population.name]
        if peak >= 2 ** (bits - 1):
            raise DoesNotFitError(
                f"the summed input of {population.name} reached {peak:,}, past the chip's {bits} bits. "
                f"It would fit with weights {peak // 2 ** (bits - 1) + 1} times smaller."
            )
        if 64 * peak * min(circuit.steps, 4096 / (getattr(population.neuron, "du", 4095) + 1)) > 2**23:
            notes.append(f"The current of {population.name} could pass 24 bits and wrap, as it does in the simulator.")
    if circuit.steps & (circuit.steps - 1):
        notes.append(
            f"The chip may reset neurons only at powers of two, and this circuit's views have {circuit.steps} steps."
        )
    return notes


def _costs(
    contents: Contents, chip: Profile, placement: Placement, counts: Counts, views: int, meter: HostMeter
) -> dict[str, Any]:
    layers, operations = (
        energy.energy_by_layer(counts, chip.costs, placement),
        energy.operations_by_layer(counts, placement),
    )
    one, headings, cores = (
        energy.total(layers),
        len(contents.encoder.shifts),
        Counter(core.population for core in placement.cores),
    )
    static_w = placement.chips * chip.costs.static_w_per_chip.value
    host_s = {stage: seconds / views for stage, seconds in meter.seconds.items()}
    kernel_s = host_s.pop("network")
    per_view = {
        "dynamic": one.mid * headings,
        "static": static_w * view_period_s(contents),
        "host": meter.watts * sum(host_s.values()),
    }
    per_km, basis = views_per_km(contents)
    return {
        "chips": placement.chips,
        "cores": len(placement.cores),
        "cores_available": int(chip.limits.chips) * int(chip.limits.cores_per_chip),
        "neurons": sum(core.neurons for core in placement.cores),
        "synapse_bytes": sum(core.synapse_bytes for core in placement.cores),
        "views": views,
        "headings": headings,
        "latency_s_per_view": energy.latency_s(counts, chip.costs, placement),
        "dynamic_energy_j_per_view": one.mid,
        "dynamic_energy_range_j_per_view": [one.low, one.high],
        "dynamic_energy_j_per_scan": per_view["dynamic"],
        "static_power_w": static_w,
        "static_energy_j_per_scan": per_view["static"],
        "host": {
            "cpu_s_per_scan": host_s,
            "watts": meter.watts,
            "basis": meter.basis,
            "energy_j_per_scan": per_view["host"],
        },
        "kernel_cpu_s_per_scan": kernel_s,
        "energy_j_per_km": {part: joules * per_km for part, joules in per_view.items()}
        | {"total": sum(per_view.values()) * per_km},
        "views_per_km": per_km,
        "views_per_km_basis": basis,
        "layers": {
            name: {
                "cores": cores[name],
                **operations[name],
                "peak_input": counts.peak_input.get(name),
                "dynamic_energy_j": layer.mid,
            }
            for name, layer in layers.items()
        },
    }


def view_period_s(contents: Contents) -> float:
    """As the route was taught, if it had a clock."""
    route = contents.routes[0]
    timed = route.times_us is not None and route.views > 1
    return float(np.ptp(route.times_us)) / 1e6 / (route.views - 1) if timed else contents.view_settings.view_ms / 1000  # type: ignore[arg-type]


def views_per_km(contents: Contents) -> tuple[float, str]:
    known = [
        (r.views, int(r.distances_mm[-1])) for r in contents.routes if r.distances_mm is not None and r.distances_mm[-1]
    ]
    if not known:
        return (
            1000 / ASSUMED_M_PER_VIEW,
            f"assumed: {ASSUMED_M_PER_VIEW} m per view; learn with --positions for the true figure",
        )
    return 1e6 * sum(views for views, _ in known) / sum(mm for _, mm in known), "as taught"
