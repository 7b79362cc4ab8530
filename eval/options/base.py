"""How options are declared, and how one that would have no effect is refused."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from numbers import Integral, Real
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, TypeVar

from lava_models.base.errors import SettingError

T = TypeVar("T", bound="Options")


class Flag(NamedTuple):
    """How the command line gives an option: `kind` is the type of its value there."""

    name: str
    help: str
    kind: Any = Path
    limits: tuple[float, float] | None = None
    metavar: str | None = None


def flag(name: str, help: str, kind: Any = Path, **more: Any) -> dict[str, Flag]:
    """The metadata of a field that the command line offers too."""
    return {"flag": Flag(name, help, kind, **more)}


class Rule(NamedTuple):
    """These `options` have an effect only with the option `other`, or else only without it."""

    options: tuple[str, ...]
    other: str
    needs_other: bool

    @property
    def reason(self) -> str:
        return f"without `{self.other}`" if self.needs_other else f"with `{self.other}`"


def only_with(other: str, *options: str) -> Rule:
    return Rule(options, other, needs_other=True)


def not_with(other: str, *options: str) -> Rule:
    return Rule(options, other, needs_other=False)


class OptionError(SettingError):
    """An option that a protocol does not take. Keywords are in backquotes, for the command line to respell."""

    def __init__(self, problem: str, protocol: str, keywords: Sequence[str]) -> None:
        super().__init__(problem, protocol, keywords)
        self.problem = problem
        self.protocol = protocol
        self.keywords = keywords

    def __str__(self) -> str:
        return self.worded(self.problem, self.keywords)

    def worded(self, problem: str, options: Iterable[str]) -> str:
        return f"{problem}; {self.protocol} takes {', '.join(options)}."


@dataclass(frozen=True, kw_only=True)
class Options:
    """Base of each protocol's options. One that is None or empty has not been given."""

    protocol: ClassVar[str]
    rules: ClassVar[tuple[Rule, ...]] = ()

    def __post_init__(self) -> None:
        given = self.given()
        for rule in self.rules:
            if (rule.other in given) != rule.needs_other:
                self.refuse(rule.options, rule.reason)
        for keyword, declared in self.flags().items():
            if declared.limits and keyword in given:
                _check_number(keyword, given[keyword], declared.kind, *declared.limits)

    @classmethod
    def keywords(cls) -> list[str]:
        return [field.name for field in fields(cls)]

    @classmethod
    def flags(cls) -> dict[str, Flag]:
        return {field.name: field.metadata["flag"] for field in fields(cls) if field.metadata}

    @classmethod
    def of(cls: type[T], values: Mapping[str, Any]) -> T:
        """As the constructor, but a keyword that the protocol lacks is an `OptionError`."""
        for keyword in values:
            if keyword not in cls.keywords():
                raise cls.error(f"`{keyword}` is not an option of {cls.protocol}")
        return cls(**{keyword: value for keyword, value in values.items() if is_given(value)})

    @classmethod
    def error(cls, problem: str) -> OptionError:
        return OptionError(problem, cls.protocol, cls.keywords())

    def given(self) -> dict[str, Any]:
        return {keyword: value for keyword in self.keywords() if is_given(value := getattr(self, keyword))}

    def refuse(self, keywords: Iterable[str], reason: str) -> None:
        """Raise if one of these options was given. `reason` completes "... has no effect"."""
        given = self.given()
        for keyword in keywords:
            if keyword in given:
                raise self.error(f"`{keyword}` has no effect {reason}")


def is_given(value: Any) -> bool:
    return bool(value) if isinstance(value, list | tuple | Mapping) else value is not None


def _check_number(keyword: str, value: Any, kind: type, low: float, high: float) -> None:
    wanted, in_words = (Integral, "a whole number") if kind is int else (Real, "a number")
    if not isinstance(value, wanted):
        raise SettingError(f"{keyword} must be {in_words}, not {value!r}.")
    if not low <= float(value) <= high:  # type: ignore[arg-type]
        raise SettingError(f"{keyword} must be from {low:,} to {high:,}, not {value:,}.")
