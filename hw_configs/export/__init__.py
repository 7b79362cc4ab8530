"""A taught circuit as lava-dl's netx HDF5, or as a NIR graph. Neither holds a learning rule."""

from __future__ import annotations

from pathlib import Path

from hw_configs.export.netx import write_netx
from hw_configs.export.nir_graph import write_nir
from lava_models.base.errors import SettingError
from lava_models.base.files import replacing
from lava_models.circuit import Circuit

WRITERS = {"netx": write_netx, "nir": write_nir}


def export(circuit: Circuit, path: Path, kind: str) -> str:
    """Write `netx` or `nir`. Returns what whoever loads the file must know."""
    if kind not in WRITERS:
        raise SettingError(f"the format is netx or nir, not {kind!r}.")
    if not circuit.integer:
        raise SettingError(f"{kind} has no Izhikevich neuron. The model ardin-lif is the same network in LIF.")
    with replacing(path) as partial:
        return WRITERS[kind](circuit.frozen(), partial)
