"""What training does without torch. Training itself is tested in `tests/dl`."""

import sys
from types import ModuleType

import numpy as np
import pytest

from encoders.autoencoder.training import train
from kenyon import BackendError, SettingError

PANORAMAS = np.ones((3, 10, 100))


def test_without_torch_it_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(BackendError, match="pip install torch"):
        train(PANORAMAS)


@pytest.mark.parametrize(
    ("layers", "epochs", "message"),
    [((), 1, "at least 2 units"), ((8, 1), 1, "at least 2 units"), ((500_001,), 1, "at most"), ((8,), 0, "epochs")],
)
def test_sizes_are_checked_before_any_work(layers, epochs, message, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", ModuleType("torch"))
    with pytest.raises(SettingError, match=message):
        train(PANORAMAS, layers, epochs)
