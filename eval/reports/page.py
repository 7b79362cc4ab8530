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

BLUE, ORANGE, GREEN, GREY = "#0072b2", "#d55e00", "#009e73", "#8a8a8a"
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
        kind = {"svg": "svg+xml", "gif": "gif"}[file_name.rpartition(".")[2]]
        self.files[file_name] = data
        self.blocks.append({"image": f"data:image/{kind};base64,{base64.b64encode(data).decode()}", "alt": description})

    def table(self, name: str, rows: Sequence[Row]) -> None:
        columns = list(dict.fromkeys(column for row in rows for column in row))
        self.blocks.append({"columns": columns, "rows": [[shown(row.get(c)) for c in columns] for row in rows]})
        text = io.StringIO()
        cells = ([_stored(row.get(column)) for column in columns] for row in rows)
        csv.writer(text, lineterminator="\n").writerows([map(_stored, columns), *cells])
        self.files[f"{name}.csv"] = text.getvalue().encode()

    def write(self, path: Path, with_files: bool = False) -> None:
        template = resources.files("eval.reports").joinpath("page.html").read_text(encoding="utf-8")
        page = jinja2.Template(template, autoescape=True).render(vars(self))
        others = {path.with_name(name): data for name, data in self.files.items() if with_files}
        for target, data in {**others, path: page.encode(errors="replace")}.items():
            with replacing(target) as partial:
                partial.write_bytes(data)


def shown(value: Any) -> str:
    """A value for people: three significant digits, and nothing for what is unknown."""
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    return "" if value is None else f"{value:,}" if type(value) is int else str(value)


def _stored(value: Any) -> Any:
    return as_text(value) if isinstance(value, str) else "" if shown(value) == "" else value
