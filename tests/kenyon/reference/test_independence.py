"""The references run none of the code that they check, and take none of its constants."""

import ast
import importlib
import inspect
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import kenyon
import kenyon.reference
from encoders.autoencoder.network import Autoencoder
from encoders.spiking.scanning import ScanningEncoder
from kenyon.reference.front_end import float_features

CHECKED = ("encoders.spiking", "lava_models.kernels")
ALSO_CHECKED = (
    "encoders.autoencoder.network.Autoencoder.layers",
    "encoders.autoencoder.network.standardised",
    "encoders.autoencoder.code.as_views",
    "lava_models.circuit.Circuit.plain",
    "lava_models.circuit.wiring.Synapses.matrix",
)
FRAMES = np.random.default_rng(0).random((2, 8, 60))
OWN_CIRCUIT = kenyon.Circuit(
    65,
    4,
    [kenyon.Population("out", 1, kenyon.Lif(du=4095, dv=0, vth=1))],
    [kenyon.Projection("input", "out", kenyon.AllToAll(1), rule=kenyon.TeacherGated(-1))],
    "out",
)
FEW_KCS = {"kc_count": 50}
SETTINGS = {"zhu": FEW_KCS | {"view_ms": 5}, "ardin": FEW_KCS, "ardin-lif": FEW_KCS}


class ProductRan(Exception):
    pass


def refuse(*arguments, **keywords):
    raise ProductRan


def disable_the_product(monkeypatch):
    """Every function and method of the encoders and the kernels. Settings can still be made and read."""
    for target in ALSO_CHECKED:
        monkeypatch.setattr(target, refuse)
    modules = [module for name, module in sys.modules.items() if name.startswith(CHECKED)]
    owners = [*modules]
    for module in modules:
        owners += [kind for kind in vars(module).values() if inspect.isclass(kind) and is_checked(kind)]
    for owner in owners:
        for name, value in list(vars(owner).items()):
            if callable(value) and not inspect.isclass(value) and is_checked(value) and not is_a_setting(name):
                monkeypatch.setattr(owner, name, refuse)


def is_a_setting(name):
    """`whole` and `after_filter` only make other settings."""
    return name.startswith("__") or name in ("whole", "after_filter")


def is_checked(value):
    return str(getattr(value, "__module__", "")).startswith(CHECKED)


@pytest.mark.parametrize(
    ("model", "behind_autoencoder"),
    [*product(["longrange", "ardin", "ardin-lif", "zhu"], [False, True]), ("opponent", False), ("circuit", False)],
)
def test_a_reference_learns_and_recalls_with_the_product_disabled(model, behind_autoencoder, tmp_path, monkeypatch):
    encoder = tmp_path / "e.h5" if behind_autoencoder else None
    if encoder:
        weights = np.random.default_rng(0).standard_normal((16, 480))
        Autoencoder((60, 8), [weights], [np.zeros(16)], [np.zeros(480)], np.zeros(16), 20.0).save(encoder)
    settings = {"scan_deg": 4} | SETTINGS.get(model, {})
    chosen = OWN_CIRCUIT if model == "circuit" else model
    memory = kenyon.Memory.untaught(FRAMES, "panorama", chosen, settings=settings, encoder=encoder)

    disable_the_product(monkeypatch)
    memory.add(FRAMES, backend="reference")
    assert np.isfinite(memory.recall(FRAMES[:1], "reference")["familiarity"]).all()
    with pytest.raises(ProductRan):
        memory.recall(FRAMES, "direct")


@pytest.mark.parametrize(
    "path", sorted(Path(kenyon.reference.__file__).parent.glob("*.py")), ids=lambda path: path.stem
)
def test_a_reference_imports_only_classes_from_the_rest_of_kenyon(path):
    packages = ("encoders", "hw_configs", "kenyon", "lava_models")
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            assert not any(alias.name.startswith(packages) for alias in node.names)
        if isinstance(node, ast.ImportFrom) and node.module.startswith(packages) and ".reference" not in node.module:
            module = importlib.import_module(node.module)
            assert all(inspect.isclass(getattr(module, alias.name)) for alias in node.names), node.module


def test_an_unknown_encoder_has_no_reference():
    with pytest.raises(kenyon.BackendError, match="ScanningEncoder has no float reference"):
        float_features(ScanningEncoder(columns=2, rows=2), scan=False)
