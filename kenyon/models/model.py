"""What a model consists of."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from encoders.events.denoise import Denoising
from encoders.optics.views import Sensor, ViewSettings
from kenyon.backends import BACKENDS
from kenyon.backends.session import RunningNetwork
from kenyon.contents import Contents
from kenyon.learning.teaching import Teacher
from kenyon.models.brief import Brief, Scan
from kenyon.readout.base import Readout
from lava_models.base.settings import Declaration, declarations


@dataclass(frozen=True)
class Model:
    """Everything that tells one model from another.

    settings: what a user can set, by name; see `settings_of`.
    design: sets up an untaught memory.
    teacher, readout: how a ride is learned, and how a response becomes a reading.
    reference: the network in float64, which the back end `reference` runs.
    sensors: those that it was made for, which the protocols give it. It takes the other too.
    backends: those that can run it, the default first.
    """

    name: str
    settings: Mapping[str, Declaration]
    design: Callable[[Brief], Contents]
    teacher: Teacher
    readout: type[Readout]
    reference: Callable[[Contents], RunningNetwork]
    sensors: tuple[Sensor, ...] = ("frames",)
    backends: tuple[str, ...] = BACKENDS

    @property
    def spiking(self) -> bool:
        """Whether its network is a `Circuit`."""
        return "direct" in self.backends


def settings_of(*groups: type, but: Collection[str] = ()) -> dict[str, Declaration]:
    """The `setting` fields of these dataclasses, after those of views and the scan, which every model has."""
    return {
        name: declaration
        for group in (Denoising, ViewSettings, Scan, *groups)
        for name, declaration in declarations(group).items()
        if declaration.meaning and name not in but
    }
