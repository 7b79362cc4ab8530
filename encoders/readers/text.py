"""Events as text or CSV, an event to a line."""

from __future__ import annotations

import io
import re
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from encoders.events.array import make_events, microseconds
from encoders.readers.columns import SAMPLE_ROWS, Order, column_order, named_order, time_scale
from encoders.readers.headers import unit_in
from encoders.readers.table import ERROR_CELL, MAX_LINE, find_layout, open_text
from encoders.recording import ReadOptions, Recording, stated_size
from lava_models.base.errors import RecordingError

BLOCK_CHARACTERS = 4 << 20
_TRUTH = {"true": "1", "false": "0"}
_SIZE = re.compile(
    r"(?:resolution|geometry)\W+(\d{1,9})\s*[x,]\s*(\d{1,9})|^(\d{1,9}) (\d{1,9})\s*$", re.IGNORECASE | re.MULTILINE
)
"""The sensor's width and height: after a word that says so, or alone on a line."""


class TextRecording(Recording):
    format = "text"
    sensor = "events"

    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(str(path))
        self._path = path
        self._layout = find_layout(path, lambda names: named_order(names) is not None, least_numbers=4)
        preamble = "".join(self._layout.preamble)
        self.size = _size_in(preamble)
        self.unwrapped = "unwrapped: true" in preamble.lower()

        names = [] if options.columns else self._layout.names or []
        named = named_order(names)
        if not named and any(name.lower() in Order._fields for name in names):
            raise RecordingError(
                f"{path} has the columns {', '.join(names)}. Say which are x, y, t and p with --columns."
            )
        # Where the names tell them, only x, y, t and p are parsed, and in that order.
        self._parsed = list(named or range(self._layout.width))
        sample = next(self._blocks(), np.empty((0, len(self._parsed))))[:SAMPLE_ROWS]
        self._order = Order(x=0, y=1, t=2, p=3) if named else column_order(sample, options, self.name)

        unit = unit_in(names[named.t]) if named else None
        if "from_file" in preamble:  # The Delft data set's title.
            unit = "s"
        times = sample[:, self._order.t]
        self._per_second = time_scale(times, options, self.name, stated=unit, named=bool(named))
        if self._per_second >= 1e6 and np.any(times % 1) and times.max() < 1000:
            raise RecordingError(f"{path} has times that seem to have thousands separators. Save it without them.")

    def events(self) -> Iterator[np.ndarray]:
        order = self._order
        for rows in self._blocks():
            t_us = microseconds(rows[:, order.t], self._per_second, self.name)
            yield make_events(rows[:, order.x], rows[:, order.y], t_us, rows[:, order.p], self.name)

    def _blocks(self) -> Iterator[np.ndarray]:
        """The table's numbers, many rows at a time."""
        lines_read = len(self._layout.preamble)
        characters_read = 0
        with open_text(self._path) as file:
            file_bytes = self._path.stat().st_size
            for _ in self._layout.preamble:
                file.readline(MAX_LINE)
            while block := file.read(BLOCK_CHARACTERS) + file.readline(MAX_LINE):
                self.done = characters_read / max(file_bytes, 1)
                rows = self._parse_plain(block)
                if rows is None:
                    rows = self._parse_by_line(block, lines_read)
                characters_read += len(block)
                lines_read += block.count("\n")
                if len(rows):
                    yield rows

    def _parse_plain(self, block: str) -> np.ndarray | None:
        """Quickly, if the block is nothing but comments and full rows of numbers."""
        if "#" in block and ERROR_CELL.search(block):
            return None
        separator = self._layout.separator
        if separator != ",":
            block = block.replace(",", ".")
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "loadtxt: input contained no data")
            try:
                rows = np.loadtxt(io.StringIO(block), delimiter=separator, quotechar='"', ndmin=2)
            except ValueError:
                return None
        if rows.shape[1] != self._layout.width or max(self._parsed) >= self._layout.width:
            return None
        return rows[:, self._parsed]

    def _parse_by_line(self, block: str, lines_before: int) -> np.ndarray:
        """Slower: copes with empty rows, words and repeated names, or says which line is wrong."""
        layout = self._layout
        rows = []
        for number, line in enumerate(block.split("\n"), lines_before + 1):
            cells = layout.split(line.partition(" #")[0])
            if not cells or cells == layout.names:
                continue
            row = self._numbers(cells)
            if row is None:
                raise RecordingError(
                    f"{self.name}, line {number}: {line[:60]!r} is not an event of {layout.width} values."
                )
            rows.append(row)
        return np.array(rows, np.float64).reshape(-1, len(self._parsed))

    def _numbers(self, cells: list[str]) -> list[float] | None:
        columns = max(self._layout.width, len(self._layout.names or ()))
        if any(cells[columns:]):
            return None
        try:
            return [_number(cells[index]) for index in self._parsed]
        except (ValueError, IndexError):
            return None


def _number(cell: str) -> float:
    return float(_TRUTH.get(cell.lower(), cell).replace(",", "."))


def _size_in(preamble: str) -> tuple[int, int] | None:
    found = _SIZE.search(preamble)
    if not found:
        return None
    width, height = filter(None, found.groups())
    return stated_size(int(width), int(height))
