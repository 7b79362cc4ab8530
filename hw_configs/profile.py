"""Profiles of chips and CPUs. Every number says where it comes from."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from lava_models.base.errors import SettingError
from lava_models.base.settings import check_integers, check_range, from_plain, read_toml

FOLDER = Path(__file__).with_name("profiles")
DEFAULT_PROFILE = "oheo-gulch"


@dataclass(frozen=True)
class Fact:
    """A number, and how far it can be trusted."""

    value: float
    basis: Literal["measured", "published", "assumed"]
    source: str

    def __post_init__(self) -> None:
        if self.value < 0 or not self.source.strip():
            raise SettingError(f"a profile's number is at least 0 and has a source, unlike {self.value:g}.")

    def __int__(self) -> int:
        return int(self.value)


@dataclass(frozen=True)
class Limits:
    """`graded_spike_bits` is 0 on a chip whose spikes carry no value."""

    chips: Fact
    cores_per_chip: Fact
    neurons_per_core: Fact
    synapse_bytes_per_core: Fact
    input_axons_per_core: Fact
    graded_spike_bits: Fact
    input_bits: Fact

    def __post_init__(self) -> None:
        for name, fact in vars(self).items():
            least = 0 if name == "graded_spike_bits" else 1
            most = 64 if name.endswith("_bits") else 2**40
            check_integers(name, fact.value, least, most)

    @property
    def cores(self) -> int:
        """Of all chips together."""
        return int(self.chips) * int(self.cores_per_chip)


@dataclass(frozen=True)
class Costs:
    """Joules and seconds per operation. `uncertainty` widens an estimate's range by that share."""

    synaptic_op_j: Fact
    weight_update_j: Fact
    active_neuron_j: Fact
    inactive_neuron_j: Fact
    spike_j: Fact
    hop_j: Fact
    hops: Fact
    synaptic_op_s: Fact
    neuron_s: Fact
    barrier_s: Fact
    uncertainty: Fact
    static_w_per_chip: Fact

    def __post_init__(self) -> None:
        check_range("uncertainty", self.uncertainty.value, 0, 1)


@dataclass(frozen=True)
class Profile:
    description: str
    limits: Limits
    costs: Costs


@dataclass(frozen=True)
class CpuProfile:
    description: str
    busy_core_w: Fact


def load_profile(name: str | os.PathLike[str] = DEFAULT_PROFILE) -> Profile:
    """`loihi1`, `oheo-gulch`, `kapoho-point`, or a TOML file like theirs."""
    shipped = {file.stem: file for file in FOLDER.glob("*.toml") if file.stem != "cpu"}
    path = shipped.get(str(name).lower().replace("_", "-"), Path(name))
    if not path.is_file():
        raise SettingError(f"the profile {name} is not {', '.join(sorted(shipped))} or a TOML file.")
    return from_plain(Profile, read_toml(path), str(name))


def cpu_profile() -> CpuProfile:
    return from_plain(CpuProfile, read_toml(FOLDER / "cpu.toml"), "cpu")
