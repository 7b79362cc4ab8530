"""A neuron with more inputs than a core has axons hears them through graded neurons, which each sum a part."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from hw_configs.mapping.cores import DoesNotFitError
from lava_models.circuit import Circuit, Population, Projection
from lava_models.circuit.neurons import Graded
from lava_models.circuit.wiring import Synapses


class Summed(NamedTuple):
    """`feeds` names, for each population of partial sums in `circuit`, the one that it feeds and so delays."""

    circuit: Circuit
    feeds: dict[str, str]


def with_partial_sums(circuit: Circuit, axons: int) -> Summed:
    """No neuron of the result has more than `axons` synapses from one projection."""
    too_wide = [name for name in circuit.neurons if _largest_fan_in(circuit, name) > axons]
    if not too_wide:
        return Summed(circuit, {})
    populations = list(circuit.populations)
    projections = [projection for projection in circuit.projections if projection.target not in too_wide]
    feeds = {}
    for name in too_wide:
        _check_nothing_listens(circuit, name, axons)
        size = circuit.sizes[name]
        one_to_one = Synapses.from_matrix(sparse.eye(size, dtype=np.int32))
        incoming = [(projection, synapses) for projection, synapses in circuit.wired() if projection.target == name]
        for index, (projection, synapses) in enumerate(incoming):
            for number, share in enumerate(_shares(synapses, size, axons)):
                sums = f"{name}_sum{index}_{number}"
                feeds[sums] = name
                populations.append(Population(sums, size, Graded()))
                projections.append(Projection(projection.source, sums, share, projection.weight_exp))
                projections.append(Projection(sums, name, one_to_one))
    return Summed(replace(circuit, populations=tuple(populations), projections=tuple(projections)), feeds)


def _largest_fan_in(circuit: Circuit, name: str) -> int:
    size = circuit.sizes[name]
    fan_in = np.zeros(size, np.int64)
    for projection, synapses in circuit.wired():
        if projection.target != name:
            continue
        if synapses.dense:
            fan_in += circuit.sizes[projection.source]
        else:
            fan_in += np.bincount(synapses.targets.astype(np.intp), minlength=size)
    return int(fan_in.max())


def _check_nothing_listens(circuit: Circuit, name: str, axons: int) -> None:
    """The delay of a step is harmless only then."""
    if any(projection.source == name for projection in circuit.projections):
        raise DoesNotFitError(
            f"a neuron of {name} has more than the {axons:,} inputs of a core, "
            "and partial sums would delay the neurons that it feeds. "
            "It would fit with Graded populations that each sum a part of its inputs."
        )


def _shares(synapses: Synapses, targets: int, axons: int) -> list[Synapses]:
    """The synapses of each run of `axons` sources. Where there are several runs, weights of 0 are left out."""
    sources = len(synapses.starts) - 1
    if sources <= axons:
        return [synapses]
    whole = sparse.csc_matrix(synapses.matrix(targets), dtype=np.int32)
    whole.eliminate_zeros()
    shares = []
    for first in range(0, sources, axons):
        begin = whole.indptr[first]
        end = whole.indptr[min(first + axons, sources)]
        starts = np.clip(whole.indptr, begin, end) - begin
        shares.append(Synapses(starts, whole.indices[begin:end], whole.data[begin:end]))
    return shares
