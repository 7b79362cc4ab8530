"""A report: one HTML page with everything in it, and its tables and plots as files beside it."""

from __future__ import annotations

import base64
import csv
import io
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib import resources
from pathlib import Path
from typing import Any

import jinja2
from matplotlib.figure import Figure

from kenyon.readings import as_text
from lava_models.base.files import replacing

BLUE = "#0072b2"
ORANGE = "#d55e00"
GREEN = "#009e73"
GREY = "#8a8a8a"
_PALETTE = [BLUE, ORANGE, GREEN, "#cc79a7", "#e69f00", "#56b4e9", "#222222", GREY, "#7a4fbf"]
STYLE: Any = {
    "axes.prop_cycle": f"cycler(color={_PALETTE})",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "font.size": 9,
    "legend.frameon": False,
    "svg.hashsalt": "kenyon",
    "text.parse_math": False,
    "axes.formatter.min_exponent": 9,
}
_MEDIA_TYPES = {".svg": "image/svg+xml", ".gif": "image/gif"}
Row = Mapping[str, Any]


def new_figure(rows: int = 1, columns: int = 1, height: float = 3.0, **options: Any) -> tuple[Figure, Any]:
    """A figure as wide as the page, and its axes. Draw inside `matplotlib.rc_context(STYLE)`."""
    figure = Figure((10, height), layout="constrained")
    return figure, figure.subplots(rows, columns, **options)


def log_scale(axes: Any, which: str) -> None:
    """A logarithmic axis with plain numbers on it."""
    getattr(axes, f"set_{which}scale")("log")
    axis = getattr(axes, f"{which}axis")
    axis.set_major_formatter(lambda value, _: f"{value:g}")
    axis.set_minor_formatter(lambda value, _: "")


def legend_above(figure: Figure, axes: Any) -> None:
    """One legend for the whole figure, of the lines in these axes."""
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=6)


@dataclass
class Report:
    """`tiles` are the headline figures: a value, and what it is."""

    title: str
    lead: str
    tiles: list[tuple[str, str]] = field(default_factory=list)
    blocks: list[dict[str, Any]] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)

    def section(self, heading: str, *paragraphs: str) -> None:
        self.blocks.append({"heading": heading, "paragraphs": paragraphs})

    def figure(self, name: str, figure: Figure, description: str) -> None:
        drawing = io.BytesIO()
        figure.savefig(drawing, format="svg", dpi=150, metadata={"Date": None, "Creator": None})
        self.picture(f"{name}.svg", drawing.getvalue(), description)

    def picture(self, file_name: str, data: bytes, description: str) -> None:
        media_type = _MEDIA_TYPES[Path(file_name).suffix]
        self.files[file_name] = data
        self.blocks.append({"image": f"data:{media_type};base64,{base64.b64encode(data).decode()}", "alt": description})

    def table(self, name: str, rows: Sequence[Row]) -> None:
        """The columns are those of all the rows, in the order in which they first appear."""
        headings = list(dict.fromkeys(heading for row in rows for heading in row))
        lines: list[list[Any]] = [list(map(row.get, headings)) for row in rows]
        self.blocks.append({"columns": headings, "rows": [list(map(shown, line)) for line in lines]})
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(map(_stored, line) for line in [headings, *lines])
        self.files[f"{name}.csv"] = text.getvalue().encode()

    def write(self, path: Path, with_files: bool = False) -> None:
        if with_files:
            for name, data in self.files.items():
                _write(path.with_name(name), data)
        template = resources.files("eval.reports").joinpath("page.html").read_text(encoding="utf-8")
        page = jinja2.Template(template, autoescape=True).render(vars(self))
        _write(path, page.encode(errors="replace"))


def shown(value: Any) -> str:
    """A value for people: three significant digits, and nothing for what is unknown."""
    if _is_unknown(value):
        return ""
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    return f"{value:,}" if type(value) is int else str(value)


def _stored(value: Any) -> Any:
    """A value for a CSV file: in full, and never taken for a formula."""
    if _is_unknown(value):
        return ""
    return as_text(value) if isinstance(value, str) else value


def _is_unknown(value: Any) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def _write(path: Path, data: bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(data)
