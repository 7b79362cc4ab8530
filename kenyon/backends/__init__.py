"""Chooses and opens a back end. One that is asked for by name runs or fails."""

from __future__ import annotations

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from encoders.spiking.scanning import ScanningEncoder
from hw_configs.mapping import fit
from hw_configs.profile import load_profile
from kenyon.backends.selective import PackedSession, packed_network
from kenyon.backends.session import GraphSession, HostSession, KernelSession, Responder, Session
from kenyon.contents import Contents
from kenyon.reference.front_end import float_features
from lava_models.base.errors import BackendError
from lava_models.runtime.lava_import import INSTALL_HINT, lava_installed

if TYPE_CHECKING:
    from kenyon.models.model import Model

BACKENDS = ("lava", "direct", "stock", "loihi", "reference")
NEED_LAVA = ("lava", "stock", "loihi")
log = logging.getLogger("kenyon")


@dataclass(frozen=True)
class Backend:
    """A way to run one model. `choose_backend` makes it."""

    name: str
    model: Model

    def features(self, encoder: ScanningEncoder, scan: bool) -> Callable[[np.ndarray], np.ndarray]:
        """Starts an encoder: a function from the next views to what their spikes code.

        The reference of a spiking model has an encoder of its own. A baseline has only the real one.
        """
        if self.name == "reference" and self.model.spiking:
            return float_features(encoder, scan)
        return encoder.start(scan).features

    def open(self, contents: Contents, *, scan: bool, learning: bool = False, live: bool = False) -> Session:
        """`live` trades throughput for the delay of a single view. Lava is imported only where it is used."""
        if self.name == "reference":
            return HostSession(contents, scan, self.features(contents.encoder, scan), self.model.reference(contents))
        circuit = contents.circuit if learning else contents.circuit.frozen()
        if self.name == "direct":
            return KernelSession(contents, circuit, scan)
        if self.name == "lava":
            from kenyon.backends.lava_session import LavaSession

            return LavaSession(contents, circuit, scan=scan, learning=learning, live=live)
        if self.name == "stock":
            from lava_models.runtime.stock_network import StockNetwork

            return GraphSession(contents, scan, lambda: StockNetwork(circuit.plain(), learning))
        from lava_models.runtime.chip import ChipNetwork

        placed = circuit if learning else fit(circuit, load_profile())
        return GraphSession(contents, scan, lambda: ChipNetwork(placed.plain(), learning))

    def open_selective(self, contents: Contents, *, live: bool = False) -> Responder:
        """Recall with a scan, for a `selective` readout. Where it can, it works out only what that asks for."""
        network = packed_network(contents) if self.name in ("direct", "lava") else None
        if network is None:
            return self.open(contents, scan=True, live=live)
        if self.name == "direct":
            return PackedSession(contents, network)
        from kenyon.backends.paged_session import PagedSession

        return PagedSession(contents, network, live=live)


def choose_backend(model: Model, name: str | None) -> Backend:
    """The back end of that name if it can run `model`; for None, the model's first that is installed."""
    if name is None:
        name = _default(model)
    if name not in BACKENDS:
        raise BackendError(f"there is no back end {name!r}; choose from {', '.join(BACKENDS)}.")
    if name not in model.backends:
        raise BackendError(f"{model.name} does not run on {name}; choose from {', '.join(model.backends)}.")
    if name in NEED_LAVA and not lava_installed():
        raise BackendError(f"the back end {name} needs Lava, which is not installed. {INSTALL_HINT}")
    if name == "loihi":
        from lava_models.runtime.chip import require_hardware

        require_hardware()
    return Backend(name, model)


def _default(model: Model) -> str:
    if model.backends[0] != "lava" or lava_installed():
        return model.backends[0]
    log.warning("Lava is not installed, so direct runs the same kernel. %s", INSTALL_HINT)
    return "direct"
