"""A spiking network as data. Every back end, count and export is derived from a `Circuit`."""

from lava_models.base.plain import EVERYBODY, INPUT, NOBODY
from lava_models.circuit.structure import Circuit, Population, Projection

__all__ = ["EVERYBODY", "INPUT", "NOBODY", "Circuit", "Population", "Projection"]
