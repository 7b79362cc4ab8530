"""Importing Lava 0.10 safely, on every Python from 3.10 on."""

from __future__ import annotations

import dataclasses
import importlib
import importlib.util
import multiprocessing
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from lava_models.base.errors import BackendError

INSTALL_HINT = "Run `make setup`, or `uv pip install '.[lava]'`, in Kenyon's folder."


def lava_installed() -> bool:
    return importlib.util.find_spec("lava") is not None


def import_lava() -> None:
    """Import Lava. On Python 3.11 and later, call this before any `import lava...` of your own."""
    if "lava.magma.runtime.runtime" in sys.modules:
        return
    if not lava_installed():
        raise BackendError(f"Lava is not installed. {INSTALL_HINT}")
    importlib.import_module("lava.magma.core.process.variable")
    with _hashable_encoders():
        importlib.import_module("lava.magma.compiler.var_model")
    with start_method(None):  # Lava sets the method, which fails if it has been set before.
        importlib.import_module("lava.magma.core.process.process")
    if multiprocessing.get_start_method(allow_none=True) is None:
        multiprocessing.set_start_method("fork")


@contextmanager
def start_method(method: str | None) -> Iterator[None]:
    """Set how `multiprocessing` starts processes, and then put the program's own choice back."""
    before = multiprocessing.get_start_method(allow_none=True)
    multiprocessing.set_start_method(method, force=True)
    try:
        yield
    finally:
        multiprocessing.set_start_method(before, force=True)


@contextmanager
def _hashable_encoders() -> Iterator[None]:
    """Lava uses its `...Encoder` dataclasses as field defaults; Python 3.11 wants those hashable."""
    original = dataclasses.dataclass

    def dataclass(cls: Any = None, /, **options: Any) -> Any:
        if cls is not None and cls.__name__.endswith("Encoder"):
            options["unsafe_hash"] = True
        return original(cls, **options)

    dataclasses.dataclass = dataclass
    try:
        yield
    finally:
        dataclasses.dataclass = original
