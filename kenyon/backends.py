"""Chooses and opens a back end. One that is asked for by name runs or fails."""

from __future__ import annotations

import logging

from hw_configs.mapping import fit
from hw_configs.profile import DEFAULT_PROFILE, load_profile
from kenyon.contents import Contents
from kenyon.models import MODELS, OWN_CIRCUIT
from kenyon.sessions import HostSession, Session
from lava_models.circuit import Circuit
from lava_models.errors import BackendError
from lava_models.lava_import import INSTALL_HINT, lava_installed
from lava_models.network import Network

BACKENDS = ("lava", "direct", "stock", "loihi", "reference")
log = logging.getLogger("kenyon")


def choose_backend(model: str, backend: str | None) -> str:
    """`backend` if it can run `model`; for None, the model's first that is installed."""
    offered = MODELS.get(model, OWN_CIRCUIT).backends
    if backend is None:
        backend = offered[0]
        if backend == "lava" and not lava_installed():
            backend = offered[1]
            log.warning("Lava is not installed, so %s runs the same kernel. %s", backend, INSTALL_HINT)
    if backend not in BACKENDS:
        raise BackendError(f"there is no back end {backend!r}; choose from {', '.join(BACKENDS)}.")
    if backend not in offered:
        raise BackendError(f"{model} does not run on {backend}; choose from {', '.join(offered)}.")
    if backend in ("lava", "stock", "loihi") and not lava_installed():
        raise BackendError(f"the back end {backend} needs Lava, which is not installed. {INSTALL_HINT}")
    if backend == "loihi":
        from lava_models.chip import require_hardware

        require_hardware()
    return backend


def open_session(
    contents: Contents, backend: str, *, scan: bool, learning: bool = False, live: bool = False
) -> Session:
    """Start a back end. `live` trades throughput for the delay of a single view."""
    running, circuit = contents.encoder.start(scan), contents.network
    if backend == "reference":
        reference = MODELS.get(contents.model, OWN_CIRCUIT).reference(contents)
        return HostSession(contents, scan, running.features, reference)
    assert isinstance(circuit, Circuit)
    circuit = circuit if learning else circuit.frozen()
    if backend == "direct":
        return HostSession(contents, scan, running.encode, Network(circuit))
    if backend == "lava":
        from kenyon.lava_session import LavaSession

        return LavaSession(contents, circuit, scan, live)
    if backend == "stock":
        from lava_models.stock_network import StockNetwork

        return HostSession(contents, scan, running.encode, StockNetwork(circuit.plain(), learning))
    from lava_models.chip import ChipNetwork

    plain = circuit.plain() if learning else fit(circuit, load_profile(DEFAULT_PROFILE)).circuit
    return HostSession(contents, scan, running.encode, ChipNetwork(plain, learning))
