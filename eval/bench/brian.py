"""Ardin's model in Brian2's `cpp_standalone` mode, for the benchmark only."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import brian2
import numpy as np

from lava_models.ardin import CURRENT_STEP, DRIVEN_STEPS, KC_TO_MBON, PN_TO_KC
from lava_models.circuit import Circuit, Population, Projection
from lava_models.circuit.rules import ThreeFactor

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
_LONG_AGO_S = -1000


class BrianRun(NamedTuple):
    """How long the compiled simulation itself took, and what shows that it did the same work."""

    seconds: float
    kc_spikes: int


def run_in_brian2(circuit: Circuit, spikes: np.ndarray, learning: bool, folder: Path) -> BrianRun:
    """Run `ardin_circuit` in float32."""
    brian2.set_device("cpp_standalone", directory=str(folder))
    brian2.prefs.core.default_float_dtype = np.float32
    brian2.defaultclock.dt = brian2.ms
    brian2.BrianLogger.log_level_error()
    currents = CURRENT_STEP * spikes[:: circuit.steps].astype(np.float32)
    names = {"steps": circuit.steps, "images": brian2.TimedArray(currents, dt=circuit.steps * brian2.ms)}

    pns, kcs, mbons = circuit.populations
    to_pn, to_kc, to_mbon = circuit.projections
    pn = _group(pns, to_pn, names, f"images(t, i) * int(timestep(t, dt) % steps < {DRIVEN_STEPS})", _EULER)
    kc = _group(kcs, to_kc, names, "-g * v", _EULER)
    mbon = _group(mbons, to_mbon, names, "0", _IMPLICIT)

    assert to_kc.conductance
    wiring = circuit.synapses[1].matrix(kcs.size).tocoo()
    claws = brian2.Synapses(pn, kc, on_pre=f"g_post += {to_kc.conductance.quantum * PN_TO_KC}")
    claws.connect(i=wiring.col, j=wiring.row)
    output = _output_synapses(kc, mbon, to_mbon, circuit.steps, learning)
    monitor = brian2.SpikeMonitor(kc, record=False)

    brian2.Network(pn, kc, mbon, claws, output, monitor).run(len(spikes) * brian2.ms, namespace={})
    result = BrianRun(float(brian2.device._last_run_time), int(monitor.num_spikes))
    brian2.device.reinit()
    return result


def _group(cells: Population, incoming: Projection, names: dict, inflow: str, integrate: str) -> brian2.NeuronGroup:
    constants = {name: float(value) for name, value in asdict(cells.neuron).items()}
    keep = 1 - 1 / incoming.conductance.tau_ms if incoming.conductance else 0.0
    group = brian2.NeuronGroup(
        cells.size,
        "v : 1\nu : 1\ng : 1\nspiking : integer",
        threshold="spiking > 0",
        namespace=constants | names | {"keep": keep},
    )
    group.run_regularly(_STEP.format(inflow=inflow, integrate=integrate), when="groups")
    return group


def _output_synapses(
    kc: brian2.NeuronGroup, mbon: brian2.NeuronGroup, projection: Projection, steps: int, learning: bool
) -> brian2.Synapses:
    rule = projection.rule
    assert isinstance(rule, ThreeFactor) and projection.conductance
    transmit = f"g_post += {projection.conductance.quantum} * w"
    if learning:
        pair = f"tag -= int(pre_at != post_at) * exp(-abs(pre_at - post_at) / ({rule.pairing_ms:g} * ms))"
        synapses = brian2.Synapses(
            kc,
            mbon,
            "w : 1\ntag : 1\npre_at : second\npost_at : second",
            namespace={"steps": steps},
            on_pre=f"{transmit}\npre_at = t\n{pair}",
            on_post=f"post_at = t\n{pair}",
        )
        synapses.run_regularly(_learning_step(rule))
    else:
        synapses = brian2.Synapses(kc, mbon, "w : 1", on_pre=transmit)
    synapses.connect()
    synapses.w = KC_TO_MBON
    if learning:
        synapses.pre_at = _LONG_AGO_S * brian2.second
    return synapses


def _learning_step(rule: ThreeFactor) -> str:
    """The amine is the same in every view, so it is a function of the phase, which counts from 0."""
    release = rule.release_step - 1
    amine = f"int(phase >= {release}) * {rule.amine} * {1 - 1 / rule.amine_ms} ** (phase - {release})"
    return f"""
phase = timestep(t, dt) % steps
tag *= int(phase > 0) * {1 - 1 / rule.tag_ms}
w = clip(w + tag * {amine}, {rule.floor}, 100)
"""
