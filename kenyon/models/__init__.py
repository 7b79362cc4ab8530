"""The models by name. Each says how to set up an untaught memory, and what can run it."""

from __future__ import annotations

from kenyon.models import longrange, own_circuit, published
from kenyon.models.model import Model

MODELS: dict[str, Model] = {
    "longrange": longrange.LONGRANGE,
    "opponent": longrange.OPPONENT,
    "ardin": published.ARDIN,
    "ardin-lif": published.ARDIN_LIF,
    "zhu": published.ZHU,
    "infomax": published.INFOMAX,
    "perfect": published.PERFECT,
    "matcher": longrange.MATCHER,
}
OWN_CIRCUIT = own_circuit.OWN_CIRCUIT
