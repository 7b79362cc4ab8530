"""Finds the table in a text file: past titles and comments, with its separator and its names."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from lava_models.base.errors import RecordingError

MAX_PREAMBLE_LINES = 200
MAX_LINE = 100_000
MAX_WORDS = 2
"""A row of a table without a header may have this many cells that are not numbers."""

SEPARATORS = ("\t", ";", "|", ",", None)
"""A comma comes late: beside another separator it is a decimal comma. None is white space."""

ERROR_CELL = re.compile(r"#(N/A|[A-Z/0]+[!?])[,;\t]")
"""A spreadsheet's error, such as #VALUE!, is not a comment."""

_UNIT = re.compile(r" +([\[(])")
"""A unit in brackets stays with its name."""

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?|true|false|nan", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    """The `preamble` is the lines before the first row. A `separator` of None is white space."""

    preamble: list[str]
    names: list[str] | None
    separator: str | None
    width: int

    def split(self, line: str) -> list[str]:
        """The cells of a line; none for a comment or an empty row."""
        return _cells(line, self.separator)


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield file
    except UnicodeDecodeError:
        raise RecordingError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise RecordingError(f"{path}: {error.strerror}.") from None
    except csv.Error as error:
        raise RecordingError(f"{path} is not a table: {error}.") from None


def find_layout(path: Path, is_header: Callable[[list[str]], bool], least_numbers: int) -> Layout:
    """The table begins after a line that `is_header` accepts, or else at the first row of numbers.

    A header may be a comment, if a row with as many cells follows it.
    """
    preamble: list[str] = []
    with open_text(path) as file:
        while len(preamble) < MAX_PREAMBLE_LINES and (line := file.readline(MAX_LINE)):
            for separator in SEPARATORS:
                cells = _cells(line, separator)
                if len(cells) < 2:
                    continue
                if is_header(cells) and (separator or "," not in line):
                    names = _split(_UNIT.sub(r"\1", line), separator)
                    return Layout([*preamble, line], names, separator, len(names))
                width = max(number for number, cell in enumerate(cells, 1) if cell)
                numbers = sum(1 for cell in cells if _NUMBER.fullmatch(cell))
                if numbers >= max(least_numbers, width - MAX_WORDS):
                    return Layout(preamble, _names(preamble, separator, width), separator, width)
            preamble.append(line)
    raise RecordingError(f"{path} has no table of numbers in its first {MAX_PREAMBLE_LINES} lines.")


def _names(preamble: list[str], separator: str | None, width: int) -> list[str] | None:
    """The last line before the rows that has a word for each column."""
    for line in reversed(preamble):
        line = _UNIT.sub(r"\1", line.lstrip(" #%/"))
        for names in (_split(line, separator), re.split(r"[\s,;]+", line.strip())):
            if sum(1 for name in names if name) == width:
                return names
    return None


def _cells(line: str, separator: str | None) -> list[str]:
    if line.lstrip(' \t"').startswith(("#", "%", "//")) and not ERROR_CELL.match(line):
        return []
    cells = _split(line, separator)
    return cells if any(cells) else []


def _split(line: str, separator: str | None) -> list[str]:
    if separator is None:
        return [cell.strip('"') for cell in line.split()]
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]
