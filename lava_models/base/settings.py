"""Settings are frozen dataclasses. A field's annotation declares its meaning and its range:

    fan_in: Annotated[int, setting("The inputs of each KC.", 2, 64)] = 10

msgspec converts and checks the values. This module adds errors that say what would be right.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Collection, Iterable, Mapping
from dataclasses import MISSING, dataclass, fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin, get_type_hints

import msgspec
import numpy as np

from lava_models.base.errors import SettingError

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

T = TypeVar("T")

_TYPE_NAMES = {int: "a whole number", float: "a number", bool: "true or false", str: "text"}


def setting(meaning: str, low: float | None = None, high: float | None = None) -> msgspec.Meta:
    """Declares a field that a user can set."""
    return msgspec.Meta(description=meaning, ge=low, le=high)


def limits(low: float, high: float) -> msgspec.Meta:
    """Declares only the range of a field."""
    return msgspec.Meta(ge=low, le=high)


@dataclass(frozen=True)
class Declaration:
    """What a dataclass says about one field. `default` is `MISSING` where it gives none."""

    name: str
    annotation: Any
    default: Any
    meta: msgspec.Meta | None

    @property
    def meaning(self) -> str | None:
        return self.meta.description if self.meta else None

    @property
    def allowed(self) -> str:
        """The type and the range, in words."""
        return _in_words(self.annotation)


class Settings:
    """Base of dataclasses whose `setting` and `limits` fields are checked whenever one is made."""

    def __post_init__(self) -> None:
        for name, declaration in declarations(type(self)).items():  # type: ignore[arg-type]
            if declaration.meta:
                object.__setattr__(self, name, _converted(getattr(self, name), declaration.annotation, name))


@cache
def declarations(kind: Any) -> dict[str, Declaration]:
    """Every field of the dataclass `kind`, by name."""
    annotations = get_type_hints(kind, include_extras=True)
    declared = {}
    for field in fields(kind):
        annotation = annotations[field.name]
        default = field.default if field.default_factory is MISSING else field.default_factory()
        declared[field.name] = Declaration(field.name, annotation, default, _meta_of(annotation))
    return declared


def from_plain(kind: type[T], values: Any, where: str) -> T:
    """Build the dataclass `kind` from a mapping, such as a TOML table. `where` names the mapping in errors."""
    if not isinstance(values, Mapping):
        raise SettingError(f"{where} must be a table of settings, not {values!r}.")
    declared = declarations(kind)  # type: ignore[arg-type]
    check_names(values, declared, where)
    converted = {}
    for name, declaration in declared.items():
        if name in values:
            converted[name] = _converted(values[name], declaration.annotation, f"{where}: {name}")
        elif declaration.default is MISSING:
            raise SettingError(f"{where} needs {name}.")
    return kind(**converted)


def check_names(given: Iterable[str], known: Collection[str], where: str) -> None:
    """Refuse a name that is not `known`, and list those that are."""
    for name in given:
        if name not in known:
            raise SettingError(f"{where} has no setting {name!r}; it has {', '.join(known)}.")


def check_range(name: str, value: float, low: float, high: float) -> None:
    """Refuse a value outside limits that no declaration can state, as they depend on other values."""
    if not low <= value <= high:
        raise SettingError(f"{name} must be from {low:,} to {high:,}, not {value:,}.")


def check_integers(name: str, values: Any, low: int, high: int) -> None:
    """Refuse a number or an array that hardware would silently round or clip."""
    values = np.asarray(values)
    whole = values.dtype.kind in "biu" or (values.dtype.kind == "f" and np.all(values == np.floor(values)))
    if values.size and not (whole and low <= values.min() and values.max() <= high):
        raise SettingError(f"{name} must be whole numbers from {low} to {high}.")


def read_toml(path: str | os.PathLike[str]) -> dict[str, Any]:
    """A TOML file, with its keys in lower case."""
    try:
        table = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise SettingError(f"{path}: {error.strerror}.") from None
    except ValueError as error:
        raise SettingError(f"{path} is not TOML in UTF-8: {error}") from None
    return _with_lower_case_keys(table)


def _with_lower_case_keys(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {key.lower(): _with_lower_case_keys(item) for key, item in value.items()}


def _converted(value: Any, annotation: Any, where: str) -> Any:
    """Tables within tables go through `from_plain`, as msgspec would pass over their unknown names."""
    table = next((part for part in (annotation, *get_args(annotation)) if is_dataclass(part)), None)
    if isinstance(table, type) and value is not None:
        if get_origin(annotation) is tuple and isinstance(value, list | tuple):
            return tuple(_converted(item, table, where) for item in value)
        if get_origin(annotation) is not tuple:
            return value if isinstance(value, table) else from_plain(table, value, where)
    try:
        return msgspec.convert(_without_numpy(value), annotation, strict=False)
    except msgspec.ValidationError:
        meta = _meta_of(annotation)
        if meta and meta.ge is not None and meta.le is not None and isinstance(value, int | float | np.number):
            check_range(where, _without_numpy(value), meta.ge, meta.le)
        raise SettingError(f"{where} must be {_in_words(annotation)}, not {value!r}.") from None


def _without_numpy(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_without_numpy(item) for item in value]
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value


def _meta_of(annotation: Any) -> msgspec.Meta | None:
    """Of `Annotated[...]`, or of `Annotated[...] | None`."""
    for part in (annotation, *get_args(annotation)):
        if get_origin(part) is Annotated:
            return part.__metadata__[0]
    return None


def _in_words(annotation: Any) -> str:
    origin = get_origin(annotation)
    parts = get_args(annotation)
    if origin is Annotated:
        kind, meta = parts
        return _in_words(kind) if meta.ge is None else f"{_in_words(kind)} from {meta.ge:,} to {meta.le:,}"
    if origin is Literal:
        return f"one of {', '.join(parts)}"
    if origin is tuple:
        length = "" if parts[-1] is ... else f" of {len(parts)} values"
        return f"a list{length}, each {_in_words(parts[0])}"
    if parts:
        return _in_words(parts[0])  # Something, or None.
    return _TYPE_NAMES.get(annotation, "a table of settings")
