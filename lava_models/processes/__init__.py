"""Circuits as Lava processes. Lava's compiler executes every file here, so keep them inert."""

from lava_models.runtime.lava_import import import_lava

import_lava()

from lava_models.processes.mushroom_body import MushroomBody  # noqa: E402

__all__ = ["MushroomBody"]
