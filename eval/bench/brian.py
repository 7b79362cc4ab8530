"""Ardin's model in Brian2's `cpp_standalone` mode, for the benchmark only."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path

import brian2 as b
import numpy as np

from lava_models.ardin import CURRENT_STEP, DRIVEN_STEPS
from lava_models.circuit import Circuit

# The same discrete steps as the fused kernel, in one pass over each population per step.
_STEP = """
fresh = int(timestep(t, dt) % steps == 0)
v = fresh * v_rest + (1 - fresh) * v
u = (1 - fresh) * u
g = (1 - fresh) * g
inflow = {inflow}
spiking = int(v > v_threshold)
v = spiking * c + (1 - spiking) * v
u += spiking * d
{integrate}
u += a * (b * (v - v_rest) - u)
g *= keep
"""
_SLOPE = "(k * (v - v_rest) * (v - v_threshold) - u + inflow) / capacitance"
_EULER = f"v += 0.5 * {_SLOPE}\nv += 0.5 * {_SLOPE}"
_IMPLICIT = f"v = (v + {_SLOPE}) / (1 + g / capacitance)"
_PAIRED = "tag -= int(pre_at != post_at) * exp(-abs(pre_at - post_at) / (15 * ms))"
_LEARN = """
phase = timestep(t, dt) % steps
tag *= int(phase > 0) * (1 - 1.0 / 40)
w = clip(w + tag * int(phase >= 39) * 0.5 * 0.95 ** (phase - 39), 0.0001, 100)
"""


def run_in_brian2(circuit: Circuit, spikes: np.ndarray, learning: bool, folder: Path) -> tuple[float, int]:
    """The seconds that the compiled simulation itself takes, in float32, and its number of KC spikes."""
    b.set_device("cpp_standalone", directory=str(folder))
    b.prefs.core.default_float_dtype, b.defaultclock.dt = np.float32, b.ms
    b.BrianLogger.log_level_error()
    images = b.TimedArray(CURRENT_STEP * spikes[:: circuit.steps].astype(np.float32), dt=circuit.steps * b.ms)
    inflows = (f"images(t, i) * int(timestep(t, dt) % steps < {DRIVEN_STEPS})", "-g * v", "0")
    groups = []
    for cells, link, inflow in zip(circuit.populations, circuit.projections, inflows, strict=True):
        keep = 1 - 1 / link.conductance.tau_ms if link.conductance else 0.0
        constants = {name: float(value) for name, value in asdict(cells.neuron).items()}
        names = constants | {"steps": circuit.steps, "keep": keep, "images": images}
        groups.append(
            b.NeuronGroup(
                cells.size, "v : 1\nu : 1\ng : 1\nspiking : integer", threshold="spiking > 0", namespace=names
            )
        )
        groups[-1].run_regularly(
            _STEP.format(inflow=inflow, integrate=_IMPLICIT if cells.size == 1 else _EULER), when="groups"
        )
    pn, kc, mbon = groups
    wiring = circuit.synapses[1].matrix(len(kc)).tocoo()
    claws = b.Synapses(pn, kc, on_pre=f"g_post += {0.93 * wiring.data[0]}")
    claws.connect(i=wiring.col, j=wiring.row)
    if learning:
        output = b.Synapses(
            kc,
            mbon,
            "w : 1\ntag : 1\npre_at : second\npost_at : second",
            namespace={"steps": circuit.steps},
            on_pre=f"g_post += 8 * w\npre_at = t\n{_PAIRED}",
            on_post=f"post_at = t\n{_PAIRED}",
        )
        output.run_regularly(_LEARN)
    else:
        output = b.Synapses(kc, mbon, "w : 1", on_pre="g_post += 8 * w")
    output.connect()
    output.w = 2
    if learning:
        output.pre_at = -1000 * b.second
    monitor = b.SpikeMonitor(kc, record=False)
    b.Network(*groups, claws, output, monitor).run(len(spikes) * b.ms, namespace={})
    result = float(b.device._last_run_time), int(monitor.num_spikes)
    b.device.reinit()
    return result
