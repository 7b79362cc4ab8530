from dataclasses import replace
from pathlib import Path

import pytest

from hw_configs.profile import Fact, load_profile


@pytest.fixture(scope="session")
def toy_chip():
    """Makes the chip of toy.toml, with any of its limits changed."""
    chip = load_profile(Path(__file__).with_name("toy.toml"))

    def make(**limits):
        facts = {name: Fact(value, "assumed", "Made up") for name, value in limits.items()}
        return replace(chip, limits=replace(chip.limits, **facts))

    return make
