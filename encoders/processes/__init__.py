"""Encoders as Lava processes. Lava's compiler executes every file here, so keep them inert."""

from lava_models.runtime.lava_import import import_lava

import_lava()

from encoders.processes.optic_flow import OpticFlow  # noqa: E402
from encoders.processes.spike_encoder import SpikeEncoder  # noqa: E402

__all__ = ["OpticFlow", "SpikeEncoder"]
