"""The flags and the help of `kenyon eval`, made from the protocols' own declarations."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any

from typer import Context, Exit, Option

from eval.options.base import OptionError, Options
from eval.options.protocols import PROTOCOLS
from kenyon_cli.options import reads_recording

SWEEP = "sweep"
SWEEP_SUMMARY = "A TOML file's grid of models, settings and routes, as in places."
SWEEP_KEYWORDS = ("file", "scheduler")
COMMON_KEYWORDS = ("protocol", "out", "help")
READING_KEYWORDS = tuple(inspect.signature(reads_recording(lambda reading: None)).parameters)


def takes_protocol_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Put every protocol's flags in place of the command's `**options`, and list the protocols in its help.

    They are all flags of the one command, so that they may come before the protocol's name too.
    """
    flags = {keyword: flag for kind in PROTOCOLS.values() for keyword, flag in kind.flags().items()}
    parameters = inspect.signature(command, eval_str=True).parameters.values()
    own = [parameter for parameter in parameters if parameter.kind is not parameter.VAR_KEYWORD]
    added = [
        inspect.Parameter(
            keyword,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[flag.kind | None, Option(flag.name, help=flag.help, metavar=flag.metavar)],
        )
        for keyword, flag in flags.items()
    ]
    command.__signature__ = inspect.Signature(own + added)  # type: ignore[attr-defined]
    summaries = {name: kind.__doc__ for name, kind in PROTOCOLS.items()} | {SWEEP: SWEEP_SUMMARY}
    listing = "\n".join(f"{name:10}{summary}" for name, summary in summaries.items())
    command.__doc__ = f"{inspect.getdoc(command)}\n\n\b\n{listing}"
    return command


def show_help(context: Context, wanted: bool) -> None:
    """The help of the command; after a protocol's name, with only the flags that it takes."""
    if not wanted:
        return
    protocol = context.params.get("protocol")
    if protocol == SWEEP:
        _narrow(context, SWEEP_SUMMARY, SWEEP_KEYWORDS)
    elif protocol in PROTOCOLS:
        kind = PROTOCOLS[protocol]
        _narrow(context, f"{kind.__doc__}\n\n{_rules_in_words(context, kind)}", _parameters_of(kind.keywords()))
    print(context.get_help())
    raise Exit


def in_flags(context: Context, error: OptionError, reading: Mapping[str, Any]) -> str:
    """The error's message, with flags in place of keywords. `reading` has the reading options that were given."""
    flags = _flags(context)
    as_given = flags | {"reading": flags[next(iter(reading))]} if reading else flags
    problem = re.sub(r"`(\w+)`", lambda quoted: as_given.get(quoted[1], quoted[0]), error.problem)
    return error.worded(problem, (flags[name] for name in _parameters_of(error.keywords)))


def _narrow(context: Context, description: str, shown: Iterable[str]) -> None:
    context.command.help = description
    kept = {*COMMON_KEYWORDS, *shown}
    context.command.params = [parameter for parameter in context.command.params if parameter.name in kept]


def _rules_in_words(context: Context, kind: type[Options]) -> str:
    flags = _flags(context) | {"reading": "the reading options"}
    lines = []
    for rule in kind.rules:
        ruled = ", ".join(flags[keyword] for keyword in rule.options if keyword in kind.keywords())
        lines.append(f"{'Only' if rule.needs_other else 'Not'} with {flags[rule.other]}: {ruled}.")
    return "\n\n".join(lines)


def _flags(context: Context) -> dict[str, str]:
    return {parameter.name: parameter.opts[0] for parameter in context.command.params if parameter.name}


def _parameters_of(keywords: Iterable[str]) -> list[str]:
    """The command's parameters for these keywords. `reading` has several."""
    groups = (READING_KEYWORDS if keyword == "reading" else [keyword] for keyword in keywords)
    return list(dict.fromkeys(name for group in groups for name in group))
