"""Frozen dataclasses from plain data (TOML, JSON, `--set`), with errors that name the field."""

from __future__ import annotations

import math
import numbers
import os
import sys
import types
import typing
from collections.abc import Mapping
from dataclasses import MISSING, fields, is_dataclass
from pathlib import Path
from typing import Any, Literal, TypeVar

import numpy as np

from lava_models.errors import SettingError

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

T = TypeVar("T")
TYPE_KEY = "type"
"""Where a field may hold one of several dataclasses, this key names the one that it holds."""

_EXPECTED = {int: "a whole number", float: "a number", bool: "true or false", str: "text"}


def from_plain(kind: type[T], values: Any, where: str) -> T:
    """Build the dataclass `kind` from a mapping. `where` names the mapping in errors."""
    if not isinstance(values, Mapping):
        raise SettingError(f"{where} must be a table of settings, not {values!r}.")
    hints = typing.get_type_hints(kind)
    known = {field.name: field for field in fields(kind)}  # type: ignore[arg-type]
    given = {name: value for name, value in values.items() if name != TYPE_KEY}
    for name in given.keys() - known.keys():
        raise SettingError(f"{where} has no setting {name!r}; it has {', '.join(known)}.")
    for name, field in known.items():
        if name not in given and field.default is MISSING and field.default_factory is MISSING:
            raise SettingError(f"{where} needs {name}.")
    return kind(**{k: _convert(hints[k], v, f"{where}: {k}") for k, v in given.items()})


def read_toml(path: str | os.PathLike[str]) -> dict[str, Any]:
    """A TOML file, with its keys in lower case."""
    try:
        table = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise SettingError(f"{path}: {error.strerror}.") from None
    except ValueError as error:
        raise SettingError(f"{path} is not TOML in UTF-8: {error}") from None
    return _folded(table)


def _folded(value: Any) -> Any:
    return {key.lower(): _folded(item) for key, item in value.items()} if isinstance(value, dict) else value


def check_range(name: str, value: float, low: float, high: float) -> None:
    """Refuse a setting outside its stated limits."""
    if not low <= value <= high:
        raise SettingError(f"{name} must be from {low:,} to {high:,}, not {value:,}.")


def check_integers(name: str, values: Any, low: int, high: int) -> None:
    """Refuse a number or an array that hardware would silently round or clip."""
    values = np.asarray(values)
    whole = values.dtype.kind in "biu" or (values.dtype.kind == "f" and np.all(values == np.floor(values)))
    if values.size and not (whole and low <= values.min() and values.max() <= high):
        raise SettingError(f"{name} must be whole numbers from {low} to {high}.")


def _convert(hint: Any, value: Any, where: str) -> Any:
    origin, options = typing.get_origin(hint), typing.get_args(hint)
    if origin in (types.UnionType, typing.Union):
        if value is None and type(None) in options:
            return None
        name = value.get(TYPE_KEY) if isinstance(value, Mapping) else type(value).__name__
        return _convert(next((o for o in options if o.__name__ == name), options[0]), value, where)
    if isinstance(hint, type) and is_dataclass(hint):
        return value if isinstance(value, hint) else from_plain(hint, value, where)
    if origin is Literal:
        if value in options:
            return value
        raise SettingError(f"{where} must be one of {', '.join(options)}, not {value!r}.")
    if origin is tuple:
        if isinstance(value, list | tuple) and options[-1] is ...:
            options = options[:1] * len(value)
        if isinstance(value, list | tuple) and len(value) == len(options):
            return tuple(_convert(o, v, where) for o, v in zip(options, value, strict=True))
        count = "" if options[-1] is ... else f" of {len(options)} values"
        raise SettingError(f"{where} must be a list{count}, not {value!r}.")
    if hint in (int, float):
        number = isinstance(value, numbers.Real) and not isinstance(value, bool)
        if number and abs(value) < math.inf and (hint is float or value == int(value)):
            return hint(value)
    elif isinstance(value, hint):
        return value
    raise SettingError(f"{where} must be {_EXPECTED.get(hint, 'an array')}, not {value!r}.")
