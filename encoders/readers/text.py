"""Events as text or CSV, an event to a line."""

from __future__ import annotations

import io
import re
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from encoders.events.array import make_events, microseconds
from encoders.readers.columns import SAMPLE_ROWS, column_order, named_order, time_scale, unit_in
from encoders.readers.table import ERROR_CELL, MAX_LINE, find_layout, open_text
from encoders.recording import ReadOptions, Recording
from lava_models.base.errors import RecordingError

BLOCK_CHARACTERS = 4 << 20
_TRUTH = {"true": "1", "false": "0"}


class TextRecording(Recording):
    format = "text"
    sensor = "events"

    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(str(path))
        self._path, self._layout = path, find_layout(path, lambda names: bool(named_order(names)), 4)
        preamble = "".join(self._layout.preamble)
        size = re.search(r"(?:resolution|geometry)\W+(\d+)\s*[x,]\s*(\d+)|^(\d+) (\d+)\s*$", preamble, re.I | re.M)
        if size:
            width, height = (int(group) for group in size.groups() if group)
            self.size = (width, height) if width and height else None
        self.unwrapped = "unwrapped: true" in preamble.lower()
        names = None if options.columns else self._layout.names
        order = named_order(names) if names else None
        if names and not order and any(name.lower() in ("x", "y", "t", "p") for name in names):
            raise RecordingError(
                f"{path} has the columns {', '.join(names)}. Say which are x, y, t and p with --columns."
            )
        self._used = order or list(range(self._layout.width))
        sample = next(self._rows(), np.empty((0, len(self._used))))[:SAMPLE_ROWS]
        self._order = [0, 1, 2, 3] if order else column_order(sample, options, self.name)
        stated = "s" if "from_file" in preamble else unit_in(names[order[2]]) if names and order else None
        times = sample[:, self._order[2]]
        self._per_second = time_scale(times, options, self.name, stated, bool(order))
        if self._per_second >= 1e6 and np.any(times % 1) and times.max() < 1000:
            raise RecordingError(f"{path} has times that seem to have thousands separators. Save it without them.")

    def events(self) -> Iterator[np.ndarray]:
        for rows in self._rows():
            x, y, t, p = (rows[:, column] for column in self._order)
            yield make_events(x, y, microseconds(t, self._per_second, self.name), p, self.name)

    def _rows(self) -> Iterator[np.ndarray]:
        line, read, size = len(self._layout.preamble), 0, self._path.stat().st_size
        with open_text(self._path) as file:
            for _ in self._layout.preamble:
                file.readline(MAX_LINE)
            while block := file.read(BLOCK_CHARACTERS) + file.readline(MAX_LINE):
                self.done, read = read / size, read + len(block)
                try:
                    with warnings.catch_warnings():
                        warnings.filterwarnings("ignore", "loadtxt: input contained no data")
                        rows = self._parse_plain(block)
                except ValueError:
                    rows = self._parse_by_line(block, line)
                line += block.count("\n")
                if len(rows):
                    yield rows

    def _parse_plain(self, block: str) -> np.ndarray:
        if "#" in block and ERROR_CELL.search(block):
            raise ValueError("a spreadsheet's error")
        separator = self._layout.separator
        block = block if separator == "," else block.replace(",", ".")
        rows = np.loadtxt(io.StringIO(block), delimiter=separator, quotechar='"', ndmin=2)
        if len(rows) and rows.shape[1] != self._layout.width:
            raise ValueError("another number of columns")
        return rows[:, self._used] if len(rows) else rows

    def _parse_by_line(self, block: str, lines_before: int) -> np.ndarray:
        """Slower: copes with empty rows, words and repeated names, or says which line is wrong."""
        rows, layout = [], self._layout
        for number, line in enumerate(block.split("\n"), lines_before + 1):
            cells = layout.split(line.partition(" #")[0])
            if not cells or cells == layout.names:
                continue
            try:
                if any(cells[max(layout.width, len(layout.names or ())) :]):
                    raise ValueError
                rows.append([float(_TRUTH.get(cells[k].lower(), cells[k]).replace(",", ".")) for k in self._used])
            except (ValueError, IndexError):
                raise RecordingError(
                    f"{self.name}, line {number}: {line[:60]!r} is not an event of {layout.width} values."
                ) from None
        return np.array(rows, np.float64).reshape(-1, len(self._used))
