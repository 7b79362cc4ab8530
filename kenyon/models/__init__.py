"""The models by name. Each says how to set up an untaught memory, and what can run it."""

from __future__ import annotations

from kenyon.models import longrange, own_circuit
from kenyon.models.model import Model

MODELS: dict[str, Model] = {
    "longrange": longrange.LONGRANGE,
    "matcher": longrange.MATCHER,
}
OWN_CIRCUIT = own_circuit.OWN_CIRCUIT
